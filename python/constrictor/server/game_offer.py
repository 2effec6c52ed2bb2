"""The game that a server offers, and how a client is brought into it: its map, then a Welcome."""

from collections.abc import Callable
from dataclasses import replace

from constrictor.match.match import MatchConfig
from constrictor.server.connection import Connection
from constrictor.server.map_uploads import MapUploads
from constrictor.server.outbox import Channel, Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.shared.mode_info import ModeInfo
from constrictor.wire.lobby import SERVER_NAME_CHARS_MAX, ServerInfo
from constrictor.wire.map_transfer import MapReceipt, MapRequest
from constrictor.wire.messages import PROTOCOL, Challenge, MapChange, ProtocolError, Welcome


class GameOffer:
    def __init__(
        self,
        slots: PlayerSlots,
        outbox: Outbox,
        entropy: Callable[[int], bytes],
        listing: ServerInfo,
        salt: bytes,
    ) -> None:
        """`salt` is the password's, if there is one. Call `present` before anything else."""
        self._slots, self._outbox, self._entropy = slots, outbox, entropy
        self._listing, self._salt = listing, salt
        self.uploads = MapUploads(outbox, entropy)

    def present(self, config: MatchConfig, mode: ModeInfo) -> list[int]:
        """Return the peers whose download of the last map is cut off."""
        self.config, self._mode, self.is_withdrawn = config, mode, False
        kb_per_s = config.rules.server.map_upload_kb_per_s
        return self.uploads.offer(config.layout.digest, config.map_file, kb_per_s)

    def withdraw(self) -> None:
        """Have the clients wait while the server loads another map."""
        self.is_withdrawn = True
        for slot in self._slots:
            slot.begin_map_change()
        for _, connection in self._slots.connected():
            self._change_map(connection)

    def describe(self) -> ServerInfo:
        return replace(
            self._listing,
            mode=self._mode.title[:SERVER_NAME_CHARS_MAX],
            map=self.config.layout.name[:SERVER_NAME_CHARS_MAX],
            people=self._slots.people,
            bots=len(self._slots) - self._slots.people,
            players_max=self.config.rules.server.players_max,
            has_password=bool(self._salt),
        )

    def challenge(self, connection: Connection) -> Challenge:
        """Name the map to load. From now on, only the answer to this one counts."""
        layout = self.config.layout
        connection.nonce, connection.map_digest = self._entropy(16), layout.digest
        return Challenge(PROTOCOL, layout.name, layout.digest, self._salt, connection.nonce)

    def check_map(self, connection: Connection, digest: str | None) -> None:
        if digest != connection.map_digest:
            name = self.config.layout.name
            raise ProtocolError(f"Your copy of the map {name} differs from the server's.")

    def serve_map(
        self, connection: Connection, message: MapRequest | MapReceipt, now_us: int
    ) -> None:
        """Raises `ProtocolError` if the map is not one that the server sends."""
        peer, has_slot = connection.peer, connection.player is not None
        if self.uploads.file:
            connection.note_fetching(now_us)
        if isinstance(message, MapReceipt):
            if self.uploads.confirm(peer, message.receipt):
                connection.packets.charge(-1)  # It was the server that asked for this one.
        elif message.map_digest == self.uploads.digest:
            channel = Channel.RELIABLE if has_slot else Channel.GREETING
            self.uploads.start(peer, channel, message.first_chunk)
        elif not has_slot:  # The map has changed since its challenge. The admitted are told anyway.
            self._outbox.send(peer, Channel.GREETING, self.challenge(connection))

    def welcome(self, slot: PlayerSlot, connection: Connection, now_us: int) -> bool:
        """Begin a client's session, unless it must first load the map. Return whether it began."""
        config = self.config
        is_outdated = self.is_withdrawn or connection.map_digest != config.layout.digest
        if is_outdated:
            slot.begin_map_change()
        if is_outdated or connection.is_loading:
            if slot.loading_since_us is None:
                slot.loading_since_us = now_us
            self._change_map(connection)
            return False
        slot.is_changing_map = False
        connection.is_welcomed, connection.welcomed_us = True, now_us
        connection.welcomes_unanswered += 1
        connection.uplinks_us.clear()  # The server's clock may have skipped as it loaded.
        welcome = Welcome(slot.player, slot.token, config.mode, config.rules, self._mode)
        self._outbox.tell([slot], welcome)
        return True

    def _change_map(self, connection: Connection) -> None:
        """Tell a client to wait for the server's next map, or else to load it."""
        connection.is_loading, connection.is_welcomed = True, False
        connection.nonce, connection.fetching_since_us = b"", None
        challenge = None if self.is_withdrawn else self.challenge(connection)
        self._outbox.send(connection.peer, Channel.LOADING)
        self._outbox.send(connection.peer, Channel.RELIABLE, MapChange(challenge))
