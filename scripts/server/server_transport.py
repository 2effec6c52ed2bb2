"""The server's `OnlinePeer`: gives what arrives to `ConnectionHandler`, and sends the `Outbox`."""

import errno
import socket
from argparse import Namespace
from pathlib import Path

from addons.constrictor_kit.network import keep_unreliable_packets
from addons.constrictor_kit.online_peer import OnlinePeer
from constrictor.core.limits import HANDSHAKE_US, PLAYERS_MAX
from constrictor.server.connection import FETCHING_US
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.outbox import Channel, Outgoing, as_packets
from constrictor.server.packet_batches import Arrival
from constrictor.wire import announcement
from constrictor.wire.messages import BANNER
from constrictor_kit.timed import SECOND_US
from godot import OK, ENetPacketPeer, MultiplayerPeer
from scripts.net import receive_buffer
from scripts.net.link import Link
from scripts.server.error_watch import ErrorWatch

HANG_UP_WAIT_US = 2 * SECOND_US
"""A peer that is sent away gets this long to acknowledge its disconnect message."""
_RELIABLE_US = 12 * SECOND_US
"""Once a client is in, a message that cannot get through ends its link, and it reconnects."""
_SOCKET_SLOTS = PLAYERS_MAX + 50
"""Spare ones, to tell callers that the server is full. ENet walks them all on every send."""
_MALFORMED_RPC_STRIKES = 20
"""Heavy, since few are heard of once the engine's error lines are being rationed."""


class ListenError(Exception):
    pass


class ServerTransport:
    def __init__(self, link: Link, options: Namespace, key_file: Path | None) -> None:
        """With no file, the key is new."""
        self.address = _check_free(
            "127.0.0.1" if options.relay_only else options.bind, options.port
        )
        self._link, self._api, self.peer = link, link.api, OnlinePeer()
        self.peer.banner, self.peer.game = BANNER, announcement.GAME
        self.peer.bind_ip, self.peer.key_file = self.address, str(key_file or "")
        self.peer.relay, self.peer.relay_only = str(options.relay or ""), options.relay_only
        self.peer.code_seed = "public" * options.public  # Strangers keep the codes that they saw.
        self.port = self._listen(options.port)
        self._peers: dict[int, ENetPacketPeer] = {}
        self._leaving: dict[int, int] = {}
        self._commands: list[Arrival] = []
        self._now_us = 0
        self._errors = ErrorWatch()

    @property
    def is_drained(self) -> bool:
        return not self._leaving

    def serve(self, connection_handler: ConnectionHandler, now_us: int) -> None:
        self._connection_handler, api, link = connection_handler, self._api, self._link
        # A last resort. It must not come before our own limits, since a download is a handshake.
        api.auth_timeout = (FETCHING_US + 2 * HANDSHAKE_US) / SECOND_US
        api.auth_callback = lambda peer, data: connection_handler.greeted(peer, data, self._now_us)
        api.peer_authenticating.connect(self._connected)
        api.peer_connected.connect(self._entered)
        api.peer_disconnected.connect(self._disconnected)
        api.peer_authentication_failed.connect(self._disconnected)
        api.peer_packet.connect(
            lambda peer, _: connection_handler.strike(peer, "raw packets", self._now_us)
        )
        link.on_commands = lambda peer, data: self._commands.append((peer, data, self._now_us))
        link.on_request = lambda peer, data: connection_handler.request(peer, data, self._now_us)
        api.multiplayer_peer = self.peer
        self._errors.start(api, now_us)

    def poll(self, now_us: int) -> None:
        """Commands wait for `deliver_commands`. Raises `ListenError` if the socket is lost."""
        self._now_us = now_us
        with self._errors.rationed(now_us) as culprits:
            self._api.poll()
        if self.peer.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
            self._listen_again()
        for peer in culprits:
            self._connection_handler.strike(peer, "malformed RPCs", now_us, _MALFORMED_RPC_STRIKES)
        for peer in [peer for peer, due_us in self._leaving.items() if now_us >= due_us]:
            self._disconnected(peer)
            self._api.disconnect_peer(peer)

    def deliver_commands(self) -> None:
        self._connection_handler.all_commands(self._commands)
        self._commands.clear()

    def send(self, outbox: list[Outgoing]) -> None:
        if outbox:
            with self._errors.rationed(self._now_us):  # A rogue's handshake can make a send fail.
                self.peer.begin_batch()
                self._send(outbox)
                self.peer.end_batch()

    def _send(self, outbox: list[Outgoing]) -> None:
        rpc_id, peers, snapshot = self._link.rpc_id, self._peers, Channel.SNAPSHOT
        for peer, channel, data in as_packets(outbox):
            if peer not in peers:
                continue
            if channel is snapshot:
                rpc_id(peer, "snapshot", data)
            elif channel is Channel.RELIABLE:
                rpc_id(peer, "message", data)
            elif channel is Channel.GREETING:
                self._api.send_auth(peer, data)
            elif channel is Channel.ADMIT:
                self._api.complete_auth(peer)
            elif peers[peer].get_state() != ENetPacketPeer.STATE_CONNECTED:
                continue  # ENet ends a connection a moment before it says so.
            elif channel is Channel.LOADING:
                _time_out_after(peers[peer], HANDSHAKE_US)
            elif channel is Channel.LOADED:
                _time_out_after(peers[peer], _RELIABLE_US)
            else:
                self.peer.end_batch()  # Its last words go first.
                peers[peer].peer_disconnect_later()
                self._leaving[peer] = self._now_us + HANG_UP_WAIT_US

    def close(self) -> None:
        self._errors.stop()
        self._peers.clear()
        self._link.close()

    def _connected(self, peer: int) -> None:
        self._peers[peer] = connection = self.peer.get_peer(peer)
        keep_unreliable_packets(self.peer, peer)
        _time_out_after(connection, HANDSHAKE_US)
        self._connection_handler.connected(peer, self.peer.address_of(peer), self._now_us)

    def _entered(self, peer: int) -> None:
        if peer in self._peers:
            _time_out_after(self._peers[peer], _RELIABLE_US)
        self._connection_handler.entered(peer, self._now_us)

    def _listen(self, port: int) -> int:
        older_files = receive_buffer.open_files()
        if self.peer.create_server(port, _SOCKET_SLOTS) != OK:
            raise ListenError(self.peer.failure)
        port = int(self.peer.host.get_local_port())
        receive_buffer.enlarge(port, older_files)
        return port

    def _listen_again(self) -> None:
        """The engine closes the whole socket on one failed send or receive (godot#115890)."""
        for peer in list(self._peers):
            self._disconnected(peer)
        self._link.close()
        self._listen(self.port)
        self._api.multiplayer_peer = self.peer
        print("The network failed for a moment. Listening again; players will reconnect.")

    def _disconnected(self, peer: int) -> None:
        self._peers.pop(peer, None)
        self._leaving.pop(peer, None)
        self._connection_handler.disconnected(peer, self._now_us)


def _time_out_after(peer: ENetPacketPeer, silence_us: int) -> None:
    """ENet's own limit can be as short as five seconds. Ours, which give a reason, come first."""
    peer.set_timeout(32, silence_us // 1000, silence_us // 1000)


def _check_free(bind: str, port: int) -> str:
    """Try the address first, since the engine's failure names no cause. Return it as numbers."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
            trial.bind((bind, port))
            return str(trial.getsockname()[0])
    except (socket.gaierror, UnicodeError, TypeError):
        pass
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ListenError(f"port {port} is in use; choose another with --port") from None
        if error.errno != errno.EADDRNOTAVAIL:
            raise ListenError(f"cannot listen on port {port}: {error.strerror}") from None
    raise ListenError(f"--bind {bind[:80]!r} is not an IPv4 address of this computer")
