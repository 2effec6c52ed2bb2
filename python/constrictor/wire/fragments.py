"""Cuts long news into packets of our own size.

ENet would cut it at 1,392 bytes, which some tunnels drop, and Godot cannot be told otherwise.
"""

from constrictor.wire.messages import NEWS, ProtocolError

FRAGMENT_BYTES_MAX = 1000
_MORE, _LAST = b"\xff", b"\xfe"
"""These stand where a whole message has its kind."""


def split(message: bytes) -> list[bytes]:
    if len(message) <= FRAGMENT_BYTES_MAX:
        return [message]
    size = FRAGMENT_BYTES_MAX - len(_MORE)
    *firsts, last = (message[at : at + size] for at in range(0, len(message), size))
    return [*(_MORE + piece for piece in firsts), _LAST + last]


class Reassembler:
    def __init__(self) -> None:
        self._pieces = b""

    def add(self, packet: object) -> list[object]:
        """Return the message that this packet completes, if any. Raises `ProtocolError`."""
        if not isinstance(packet, bytes) or packet[:1] not in (_MORE, _LAST):
            return [packet]
        whole, self._pieces = self._pieces + packet[1:], b""
        if len(whole) > NEWS.bytes_max:
            raise ProtocolError("a message of the wrong type or size")
        if packet[:1] == _LAST:
            return [whole]
        self._pieces = whole
        return []
