"""The engine's own peer, dressed as an `OnlinePeer`, to measure the game without encryption."""

from typing import Any

from godot import ENetMultiplayerPeer, exposed, signal
from scripts.client import client_transport
from scripts.server import server_transport


@exposed
class PlainPeer(ENetMultiplayerPeer):
    relay_changed = signal()
    fingerprint = invitation = relay_problem = failure = ""
    route, stray, inner = "direct", b"", None

    def create_server(self, *given: Any, **_: Any) -> Any:
        self.set_bind_ip("127.0.0.1")
        return super().create_server(*given)

    def create_client(self, *given: Any, **_: Any) -> Any:
        return super().create_client("127.0.0.1", int(given[0].partition(":")[2]))

    def address_of(self, peer: int) -> str:
        return "127.0.0.1"

    def was_blocked(self) -> bool:
        return False

    begin_batch = end_batch = was_blocked


def stop_encrypting() -> None:
    for module in (client_transport, server_transport):
        vars(module)["OnlinePeer"] = PlainPeer
