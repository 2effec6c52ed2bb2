"""Asks one server what it is playing, and times its answers. It joins nothing."""

from constrictor.client import handshake
from constrictor.client.transport import LinkEvent, PacketKind
from constrictor.core.text import plain_line
from constrictor.interface.server_list import Answer
from constrictor.wire.announcement import tidied
from constrictor.wire.lobby import AskInfo, ServerInfo
from constrictor.wire.messages import HELLOS, Disconnect
from constrictor_kit.address import Address
from constrictor_kit.timed import SECOND_US
from godot import Node
from scripts.client.client_transport import ClientTransport
from scripts.net.link import add_link
from scripts.system.process import monotonic_us

WAIT_US = 4 * SECOND_US
_SAMPLES = 4


class ServerProbe:
    """It uses the game's own port, which is the only one that a host is sure to have opened."""

    def __init__(self, parent: Node, address: Address) -> None:
        self._link = add_link(parent)
        self._transport = ClientTransport(self._link, address, joins=False)
        self._until_us, self._asked_us = monotonic_us() + WAIT_US * (2 if address.code else 1), 0
        self._trips_us: list[int] = []
        self._answer = Answer(refusal="No answer")

    def poll(self) -> Answer | None:
        """Call once a frame, until it returns the answer. Then `close` it."""
        for kind, data, _ in self._transport.poll():
            if kind is LinkEvent.CLOSED:
                return self._answer
            if kind is LinkEvent.OTHER_VERSION and isinstance(data, int):
                return Answer(protocol=data)
            if kind is LinkEvent.CONNECTED:
                self._until_us += WAIT_US
            if kind is not PacketKind.GREETING:
                continue
            greeting = handshake.read_greeting(data)
            if isinstance(greeting, Disconnect):
                return Answer(refusal=plain_line(greeting.reason, 60) or "Refused")
            if isinstance(greeting, ServerInfo) and self._asked_us:
                self._trips_us.append(monotonic_us() - self._asked_us)
                self._answer = Answer(tidied(greeting), round(min(self._trips_us) / 1000))
                if len(self._trips_us) == _SAMPLES:
                    return self._answer
            if isinstance(greeting, ServerInfo) or not self._asked_us:
                self._asked_us = monotonic_us()
                self._transport.send(PacketKind.GREETING, HELLOS.encode(AskInfo()))
        return self._answer if monotonic_us() > self._until_us else None

    def close(self) -> None:
        self._transport.close()
        self._link.get_parent().queue_free()
