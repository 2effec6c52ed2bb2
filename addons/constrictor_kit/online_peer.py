"""A `SecurePeer` that makes its own ENet peer, and hosts and joins by code through a relay."""

import errno
import socket
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from addons.constrictor_kit.network import remote_address
from addons.constrictor_kit.online import known_hosts, relay_client
from addons.constrictor_kit.online.background import run_in_background
from addons.constrictor_kit.online.bridge import Endpoint
from addons.constrictor_kit.online.dialer import RELAYED, Attempt, Dialer
from addons.constrictor_kit.online.relay_client import RelayFailure, RelayHost
from addons.constrictor_kit.secure_peer import BROKEN, KEY_FILE, SecurePeer
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import Address, parse_host, parse_invitation
from constrictor_kit.timed import SECOND_US, microseconds
from godot import (
    ERR_CANT_CREATE,
    ERR_INVALID_PARAMETER,
    OK,
    Callable,
    ENetMultiplayerPeer,
    MultiplayerPeer,
    ProjectSettings,
    export,
    exposed,
    signal,
)

DIALS_MAX = 3
_SILENT = "The server answered, and then fell silent. Try again."
_STRANGER_US = 5 * SECOND_US
"""What answers at a code's address, and then says nothing for this long, is not its host."""
_OBSERVE_EVERY_US = 2 * SECOND_US
"""Often enough for any router to keep the port's mapping."""


@exposed(global_name=True, icon="icons/online_peer.svg")
class OnlinePeer(SecurePeer):
    """Use it in place of ENetMultiplayerPeer. It is encrypted, and with a `relay`, friends can
    join by a code with no port forwarded.
    """

    relay_changed = signal()
    """On a host, when `code`, `invitation` or `relay_problem` has."""
    games_found = signal(games=list, problem=str)
    """Answers `browse`. Each game is a dictionary of `invitation`, `ping_ms` and `listing`."""

    relay = export(str, default="")
    """HOST:PORT. A host registers there, and a guest looks a bare code up there."""
    relay_only = export(bool, default=False)
    """A host then takes guests through the relay alone, and never reveals its address to them."""
    code_seed = export(str, default="")
    """Change it for another code, as between a listed game and a private one."""
    game = export(str, default="")
    """Which of a relay's lists to be in, and to browse. By default, the project's name."""
    bind_ip = export(str, default="*")
    """The address of this computer that a host listens on."""
    key_file = export(str, default=KEY_FILE)
    """The host's key. With none, it has a new key and a new code each time."""
    known_hosts_folder = export(str, default="user://known_hosts")
    """Where a guest remembers each address's key. With none, it accepts a changed key."""
    timeout_s = export(float, default=12.0, range=(0, 60, 0.5, "or_greater", "suffix:s"))
    """How long a guest tries to get in. 0 is for ever."""

    def __init__(self) -> None:
        super().__init__()
        self.code = self.invitation = ""
        """A host has these while it is registered with its relay."""
        self.relay_problem = ""
        """Why it is not. It keeps trying, unless another server has taken the code over."""
        self.route = ""
        """A guest's, once connected: direct, punched or relayed."""
        self._host: RelayHost | None = None
        self._dialer: Dialer | None = None
        self._observe_us = 0

    def create_server(self, port: int, max_clients: int = 32) -> int:
        """Listen, and register with `relay` if there is one. On an error, see `failure`."""
        if error := self._check_unused():
            return error
        bind = "127.0.0.1" if self.relay_only else self.bind_ip
        try:
            relay = self._named_relay() if self.relay or self.relay_only else None
        except ValueError as problem:
            return self._refuse(problem)
        if not (0 <= port <= 65535 and 1 <= max_clients <= 4095):
            return self._refuse("The port must be up to 65535, and max_clients from 1 to 4095")
        try:  # Try it first, since the engine's failure names no cause.
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
                trial.bind(("0.0.0.0" if bind == "*" else bind, port))
                bound = trial.getsockname()[0]
        except (OSError, UnicodeError, TypeError) as problem:
            cause = getattr(problem, "strerror", "that is not an IPv4 address")
            is_taken = getattr(problem, "errno", 0) == errno.EADDRINUSE
            cause = ". Is another game hosting?" if is_taken else f" of {bind[:80]}: {cause}."
            self.failure = f"Cannot listen on port {port}{cause}"
            return ERR_CANT_CREATE
        if error := self._load_key(self.key_file):
            return error
        inner = ENetMultiplayerPeer()
        inner.set_bind_ip("*" if bind == "*" else bound)
        if inner.create_server(port, max_clients) != OK:
            self.failure = f"The engine cannot listen on port {port}."
            return ERR_CANT_CREATE
        if relay and self._key:
            port, self._relay = inner.host.get_local_port(), relay
            # Each relay is told another secret, so none can take the code that another gave. And
            # a code that was given out while hidden never leads to this computer's address.
            purpose = str(relay).lower(), port, self.relay_only, self.code_seed
            secret = self._key.secret_for(" ".join(map(str, purpose)))
            asking = protocol.Register(protocol.VERSION, secret, self.fingerprint, self._game(), [])
            self._host = RelayHost(relay, asking, (bound, port), is_hidden=self.relay_only)
        return self._wrap(inner)

    def create_client(self, text: str, port: int = 0) -> int:
        """Join an address, a code or an invitation. `port` is for an address that names none."""
        if error := self._check_unused():
            return error
        try:
            address = parse_invitation(text, port)
            relay = self._named_relay() if self.relay and not address.host else None
            self._address = address.by_way_of(relay)
        except ValueError as problem:
            return self._refuse(problem)
        if not 1 <= self._address.port <= 65535:
            return self._refuse("Give the port too, as in example.org:27460")
        self._key, self._status[0] = None, MultiplayerPeer.CONNECTION_CONNECTING
        self._began_us, self._dials, self._avoided = self._now_us, 0, set[Endpoint]()
        self._dial()
        return OK

    def publish(self, listing: dict[str, Any]) -> int:
        """Put a host in its relay's list, with up to 1 KiB of texts, numbers and booleans."""
        if not self._host:
            return self._refuse("Only a host with a relay can be listed")
        with suppress(ValueError, TypeError):
            if protocol.is_listing(listing := dict(listing)):
                self._host.publish(listing)
                return OK
        return self._refuse("A listing is up to 1 KiB of texts, finite numbers and booleans")

    def browse(self) -> int:
        """Ask `relay` for its list. `games_found` follows, whether or not this peer is in use."""
        try:
            relay = self._named_relay()
        except ValueError as problem:
            return self._refuse(problem)
        job = run_in_background(relay_client.browse(relay, self._game()))
        job.add_done_callback(
            lambda done: Callable(lambda: self._tell(relay, done)).call_deferred()
        )
        return OK

    def address_of(self, peer: int) -> str:
        """Return a peer's real IP address, even if it is relayed."""
        if peer not in self._connections:
            return ""
        endpoint = remote_address(self.inner, peer)
        return self._host.guests.get(endpoint, endpoint[0]) if self._host else endpoint[0]

    def was_blocked(self) -> bool:
        """Tell whether this computer has refused to send a guest's first packets."""
        return bool(self._dialer and self._dialer.was_blocked)

    def set_bind_ip(self, address: str) -> None:
        self.bind_ip = address

    def _named_relay(self) -> Address:
        try:
            return parse_host(self.relay)
        except ValueError as problem:
            raise ValueError(f"Name a relay: {problem}" if self.relay else "Name a relay") from None

    def _game(self) -> str:
        name: str = self.game or ProjectSettings.get_setting("application/config/name", "")
        return "".join(filter(str.isprintable, name))[: protocol.GAME_CHARS_MAX]

    def _refuse(self, problem: object) -> int:
        self.failure = f"{str(problem).rstrip('.')}."
        return ERR_INVALID_PARAMETER

    def _tell(self, relay: Address, job: Future[list[protocol.Listed]]) -> None:
        try:
            listed, problem = job.result(), ""
        except RelayFailure as failure:
            listed, problem = [], str(failure)
        games = [
            {
                "invitation": relay._replace(code=each.code, fingerprint=each.fingerprint).text,
                "ping_ms": each.ping_ms,
                "listing": each.listing,
            }
            for each in listed
        ]
        self.games_found.emit(games, problem)

    def _poll(self) -> None:
        super()._poll()
        if self._host:
            self._follow_relay(self._host)
        elif self._dialer and self._status[0] == MultiplayerPeer.CONNECTION_CONNECTING:
            self._follow_dialer(self._dialer)

    def _follow_relay(self, host: RelayHost) -> None:
        registration, send = host.registration, self.host.socket_send
        if not registration:
            self._observe_us = 0
        elif self._now_us >= self._observe_us and not self.relay_only:
            relay, ticket = registration
            send(*relay, protocol.TicketDatagram(protocol.TicketUse.OBSERVE, ticket).pack())
            self._observe_us = self._now_us + _OBSERVE_EVERY_US
        while host.punches:
            send(*host.punches.popleft(), protocol.MARK)
        news = host.code if registration else "", host.problem
        if news != (self.code, self.relay_problem):
            self.code, self.relay_problem = news
            address = self._relay._replace(code=self.code, fingerprint=self.fingerprint)
            self.invitation = address.text if self.code else ""
            self.relay_changed.emit()

    def _dial(self) -> None:
        self._dials, self.stray = self._dials + 1, b""
        self._attempt: Attempt | None = None
        self._dialer = Dialer(self._address, self._avoided)

    def _follow_dialer(self, dialer: Dialer) -> None:
        if not self._attempt and (attempt := dialer.poll(self._now_us)) and attempt.peer:
            self._attempt, self.route, self.fingerprint = attempt, attempt.route, dialer.fingerprint
            inner, attempt.peer = attempt.peer, None
            self._reached_us = self._now_us
            self._wrap(inner)
            self._exchange_keys()
        elif dialer.failure:
            self._fail(dialer.failure)
        elif self._may_be_stranger() and self._now_us - self._reached_us > _STRANGER_US:
            self._on_exchange_failed(_SILENT)
        elif self.timeout_s and self._now_us - self._began_us > microseconds(self.timeout_s):
            self._fail(BROKEN if self._attempt else dialer.advice)

    def _may_be_stranger(self) -> bool:
        """A host's local address may be another computer's on this network."""
        return bool(
            self._address.code and self._attempt and self.route != RELAYED and not self._links
        )

    def _objection_to(self, fingerprint: str) -> str:
        objection = super()._objection_to(fingerprint)
        if objection or not self._dialer or self._address.code or not self.known_hosts_folder:
            return objection
        folder = Path(ProjectSettings.globalize_path(self.known_hosts_folder))
        return known_hosts.objection_to(fingerprint, self._address, folder)

    def _on_exchange_failed(self, reason: str) -> None:
        """Dial again if a packet may have been damaged, or if another route may do."""
        if not (self._dialer and (attempt := self._attempt)) or self._dials >= DIALS_MAX:
            self._fail(reason)
        elif reason == BROKEN or self._may_be_stranger():
            if reason != BROKEN:
                self._avoided.add(attempt.endpoint)
            self._unwrap()
            self._dialer.close()
            self._dial()
        else:
            self._fail(reason)

    def _close(self) -> None:
        super()._close()
        self._let_go()
        self.code = self.invitation = self.relay_problem = self.route = ""

    def _let_go(self) -> None:
        for part in (self._host, self._dialer):
            if part:
                part.close()
        self._host = self._dialer = None

    def __del__(self) -> None:
        """Replacing an API's peer is a way to leave."""
        self._let_go()
