"""A host's, a guest's and a browser's dealings with a relay, on the background thread.

The main thread reads their attributes, each of which is replaced whole.
"""

import asyncio
import random
import ssl
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from addons.constrictor_kit.online.background import resolve, run_in_background
from addons.constrictor_kit.online.bridge import Bridge, Endpoint
from addons.constrictor_kit.online.host_key import guest_context
from addons.constrictor_kit.online.relay_stream import RelayStream
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import Address, code_for
from constrictor_kit.relay_protocol import RelayError, split_endpoint

ANSWER_S = 5.0
RETRY_MAX_S = 16.0
BRIDGES_MAX = 250
"""Each has two sockets, and Windows can watch only 512."""
_LINGER_S = 30
"""A host keeps a dead bridge's port, lest a connection that came over it pass for a local one."""

T = TypeVar("T")


class RelayFailure(Exception):
    """In words for a player."""


@asynccontextmanager
async def _connect(relay: Address) -> AsyncIterator[RelayStream]:
    """Whatever goes wrong inside comes out as a `RelayFailure`."""
    name, stream = f"{relay.host}:{relay.port}", None
    try:
        async with asyncio.timeout(ANSWER_S):
            if not (numbers := await asyncio.wrap_future(resolve(relay.host))):
                raise RelayFailure(
                    f"No IPv4 address was found for the relay {relay.host}. Check its name."
                )
            ends = await asyncio.open_connection(
                numbers, relay.port, ssl=guest_context(), limit=protocol.LINE_BYTES_MAX
            )
        yield (stream := RelayStream(*ends, protocol.FromRelay))
    except (RelayError, ssl.SSLError) as error:
        sent = error if isinstance(error, RelayError) else "something else"
        raise RelayFailure(f"{name} is not a relay of this version: it sent {sent}.") from None
    except OSError:
        raise RelayFailure(
            f"The relay at {name} does not answer. Check its address and your connection, "
            "or try again in a minute."
        ) from None
    finally:
        if stream:
            stream.close()


async def _read(stream: RelayStream, wait_s: float = ANSWER_S) -> Any:
    async with asyncio.timeout(wait_s):
        message = await stream.read()
    if isinstance(message, protocol.Refused):
        raise RelayFailure(message.reason or "The relay refused.")
    if isinstance(message, protocol.Ping):
        stream.send(protocol.Pong())
    return message


async def _expect(stream: RelayStream, kind: type[T]) -> T:
    async with asyncio.timeout(ANSWER_S):
        while not isinstance(message := await _read(stream), kind):
            pass
    return message


def _is_credible(address: str, relay: Endpoint) -> bool:
    """Only a relay on this computer can mean this computer."""
    return not address.startswith("127.") or relay[0].startswith("127.")


async def browse(relay: Address, game: str) -> list[protocol.Listed]:
    """Each ping is the whole way, through the relay. Raises `RelayFailure`."""
    async with _connect(relay) as stream, asyncio.timeout(2 * ANSWER_S):
        began_s, own_ms, games = time.perf_counter(), None, list[protocol.Listed]()
        stream.send(protocol.Browse(protocol.VERSION, game))
        while not isinstance(message := await _read(stream), protocol.ListEnd):
            own_ms = round((time.perf_counter() - began_s) * 1000) if own_ms is None else own_ms
            if isinstance(message, protocol.Listed) and len(games) < protocol.LISTED_MAX:
                games.append(replace(message, ping_ms=message.ping_ms + own_ms))
        return games


class RelayHost:
    """Stays registered until `close`, and carries each relayed guest to the game's socket."""

    def __init__(
        self, relay: Address, register: protocol.Register, game: Endpoint, *, is_hidden: bool
    ) -> None:
        """`game` is what the socket is bound to."""
        self.code = code_for(register.fingerprint, protocol.salt_of(register.secret))
        self.registration: tuple[Endpoint, str] | None = None
        """The relay, and the ticket to send there from the game's socket."""
        self.problem = ""
        self.punches: deque[Endpoint] = deque(maxlen=64)
        self.guests: dict[Endpoint, str] = {}
        """The real address behind each bridge."""
        self._relay, self._register, self._game, self._is_hidden = relay, register, game, is_hidden
        self._listing: dict[str, Any] = {}
        self._job = run_in_background(self._stay_registered())

    def publish(self, listing: dict[str, Any]) -> None:
        self._listing = listing

    def close(self) -> None:
        self._job.cancel()

    async def _stay_registered(self) -> None:
        wait_s = 0.5
        async with asyncio.TaskGroup() as self._bridges:
            while self.problem != protocol.REPLACED:
                began_s = time.monotonic()
                try:
                    async with _connect(self._relay) as stream:
                        await self._serve(stream)
                except RelayFailure as failure:
                    self.problem, self.registration = str(failure), None
                has_lasted = time.monotonic() - began_s > 2 * RETRY_MAX_S
                wait_s = 1.0 if has_lasted else min(2 * wait_s, RETRY_MAX_S)
                await asyncio.sleep(wait_s * random.uniform(0.5, 1))  # Not every host at once.

    async def _serve(self, stream: RelayStream) -> None:
        bound, port = self._game
        nearby = [f"{stream.local[0] if bound == '0.0.0.0' else bound}:{port}"]
        stream.send(replace(self._register, local_endpoints=[] if self._is_hidden else nearby))
        ticket = (await _expect(stream, protocol.Registered)).ticket
        self.problem, self.registration = "", (stream.remote, ticket)
        publishing = asyncio.create_task(self._keep_publishing(stream))
        try:
            while True:
                match await _read(stream, 3 * protocol.PING_EVERY_S):
                    case protocol.Punch(endpoint) if endpoint and not self._is_hidden:
                        if _is_credible(endpoint, stream.remote):
                            self.punches.append(split_endpoint(endpoint))
                    case protocol.Circuit() as circuit if len(self.guests) < BRIDGES_MAX:
                        self._open_bridge(stream.remote, circuit)
        finally:
            publishing.cancel()

    async def _keep_publishing(self, stream: RelayStream) -> None:
        published: dict[str, Any] = {}
        while True:
            if self._listing != published:
                stream.send(protocol.Publish(published := self._listing))
            await asyncio.sleep(1)

    def _open_bridge(self, relay: Endpoint, circuit: protocol.Circuit) -> None:
        bound, port = self._game
        with suppress(OSError):  # With no socket to spare, the guest's attempt times out.
            game = "127.0.0.1" if bound == "0.0.0.0" else bound, port
            bridge, address = Bridge(relay, circuit.ticket, game), circuit.guest_address
            self.guests[bridge.endpoint] = address if _is_credible(address, relay) else relay[0]
            self._bridges.create_task(self._carry(bridge))

    async def _carry(self, bridge: Bridge) -> None:
        with bridge:
            await bridge.carry()
            await asyncio.sleep(_LINGER_S * bridge.is_ready)
            del self.guests[bridge.endpoint]


class RelayGuest:
    """Looks a code up. After `want_bridge`, it carries this guest's traffic until `close`."""

    def __init__(self, address: Address) -> None:
        self.found: protocol.Found | None = None
        self.relay: Endpoint = ("", 0)
        self.bridge: Bridge | None = None
        self.failure = ""
        self._game: Endpoint | None = None
        self._job = run_in_background(self._run(address))

    def want_bridge(self, game: Endpoint) -> None:
        self._game = game

    def close(self) -> None:
        self._job.cancel()

    async def _run(self, address: Address) -> None:
        try:
            async with _connect(address) as stream:
                stream.send(protocol.Lookup(protocol.VERSION, address.code))
                self.relay = stream.remote
                self.found = self._checked(await _expect(stream, protocol.Found), address)
                while self._game is None:
                    await asyncio.sleep(0.02)
                stream.send(protocol.AskCircuit())
                ticket = (await _expect(stream, protocol.Circuit)).ticket
                self.bridge = Bridge(stream.remote, ticket, self._game)
        except RelayFailure as failure:
            self.failure = str(failure)
            return
        with self.bridge:
            await self.bridge.carry()

    def _checked(self, found: protocol.Found, address: Address) -> protocol.Found:
        is_its_key = code_for(found.fingerprint, found.salt) == address.code
        if not is_its_key or address.fingerprint not in ("", found.fingerprint):
            raise RelayFailure(
                "The relay named a host whose key does not fit the invitation. "
                "Ask the host for a new one, perhaps on another relay."
            )
        nearby = [each for each in found.local_endpoints if _is_credible(each, self.relay)]
        endpoint = found.endpoint if _is_credible(found.endpoint, self.relay) else ""
        return replace(found, local_endpoints=nearby, endpoint=endpoint)
