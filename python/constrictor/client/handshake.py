"""The client's side of the handshake."""

from dataclasses import dataclass

from constrictor.core.text import NAME_CHARS_MAX, plain_line
from constrictor.wire import password as passwords
from constrictor.wire.messages import (
    GREETINGS,
    HELLOS,
    PROTOCOL,
    TOKENS_MAX,
    Challenge,
    Disconnect,
    Greeting,
    Hello,
    ProtocolError,
    protocol_of,
    version_mismatch,
)


@dataclass(frozen=True)
class Identity:
    name: str
    party: str = ""
    password: str = ""
    tokens: tuple[bytes, ...] = ()
    """From earlier visits, newest last. One may win back a body that is still in play."""
    resuming: bool = False
    look: int = 0
    fingerprint: str = ""
    """Of the server that it is shown to."""


def read_greeting(data: object) -> Greeting:
    if (version := protocol_of(data)) not in (PROTOCOL, None):
        return Disconnect(version_mismatch(server=version, client=PROTOCOL), is_error=True)
    try:
        greeting: Greeting = GREETINGS.decode(data)
    except ProtocolError:
        return Disconnect("That is not a Constrictor server.", is_error=True)
    return greeting


def proof_for(challenge: Challenge, identity: Identity) -> bytes:
    if not (challenge.salt and identity.password):
        return b""
    key = passwords.stretch(identity.password, challenge.salt)
    return passwords.prove(key, challenge.nonce, identity.fingerprint)


def answer(challenge: Challenge, identity: Identity, map_digest: str | None) -> bytes:
    proof = proof_for(challenge, identity)
    name, party = (plain_line(text, NAME_CHARS_MAX) for text in (identity.name, identity.party))
    tokens = identity.tokens[-TOKENS_MAX:]
    return HELLOS.encode(
        Hello(PROTOCOL, map_digest, name, party, proof, tokens, identity.resuming, identity.look)
    )
