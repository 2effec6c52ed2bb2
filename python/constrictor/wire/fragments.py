"""Fits reliable messages to our own size of packet: long ones are cut up, and short ones share.

ENet would cut at 1,392 bytes, which some tunnels drop, and Godot cannot be told otherwise. Godot
also sends each RPC at once, so a roster of 250 players would be a burst of 250 datagrams.
"""

from collections.abc import Iterable, Iterator

import msgpack

from constrictor.wire.messages import SERVER_MESSAGES, ProtocolError

FRAGMENT_BYTES_MAX = 1000
_MORE, _LAST, _SEVERAL = b"\xff", b"\xfe", b"\xfd"
"""These stand where a whole message has its kind."""
_LENGTH_BYTES_MAX = 3
"""What MessagePack puts before a list, and before each message in it."""
_ROOM_BYTES = FRAGMENT_BYTES_MAX - len(_SEVERAL) - _LENGTH_BYTES_MAX


def pack(messages: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the packets that carry these messages, in order."""
    run: list[bytes] = []
    run_bytes = 0
    for message in messages:
        message_bytes = _LENGTH_BYTES_MAX + len(message)
        if run_bytes + message_bytes > _ROOM_BYTES:
            yield from _packets_of(run)
            run, run_bytes = [], 0
        run.append(message)
        run_bytes += message_bytes
    yield from _packets_of(run)


def _packets_of(run: list[bytes]) -> list[bytes]:
    if len(run) > 1:
        return [_SEVERAL + msgpack.packb(run)]
    return split(run[0]) if run else []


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
        """Return the messages that this packet completes, if any. Raises `ProtocolError`."""
        if not isinstance(packet, bytes) or packet[:1] not in (_MORE, _LAST, _SEVERAL):
            return [packet]
        if packet[:1] == _SEVERAL:
            return _messages_in(packet)
        whole, self._pieces = self._pieces + packet[1:], b""
        if len(whole) > SERVER_MESSAGES.bytes_max:
            raise ProtocolError("a message of the wrong type or size")
        if packet[:1] == _LAST:
            return [whole]
        self._pieces = whole
        return []


def _messages_in(packet: bytes) -> list[object]:
    if len(packet) > FRAGMENT_BYTES_MAX:
        raise ProtocolError("a message of the wrong type or size")
    try:
        messages = msgpack.unpackb(packet[1:])
    except (ValueError, msgpack.UnpackException) as error:
        raise ProtocolError("a malformed list of messages") from error
    if not isinstance(messages, list):
        raise ProtocolError("a malformed list of messages")
    return messages
