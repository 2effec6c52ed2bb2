"""One end of a TLS connection between a game and a relay. It uses no engine."""

import asyncio
from typing import Any

from constrictor_kit.relay_protocol import FromRelay, RelayError, ToRelay, decode, encode

UNSENT_BYTES_MAX = 256 * 1024
"""More than the longest list of games. The other end is cut off if it leaves this much unread."""


class RelayStream:
    """Open the reader with `LINE_BYTES_MAX` as its limit."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, kinds: Any
    ) -> None:
        """`kinds` is what this end reads: `ToRelay` or `FromRelay`."""
        self._reader, self._writer, self._kinds = reader, writer, kinds
        self.remote: tuple[str, int] = writer.get_extra_info("peername")
        self.local: tuple[str, int] = writer.get_extra_info("sockname")

    async def read(self) -> Any:
        """Raises `RelayError`, or OSError once the connection has ended."""
        try:
            return decode(await self._reader.readuntil(), self._kinds)
        except asyncio.LimitOverrunError:
            raise RelayError("a message that is too long") from None
        except asyncio.IncompleteReadError:
            raise ConnectionResetError("the connection was closed") from None

    def send(self, message: ToRelay | FromRelay) -> None:
        transport = self._writer.transport
        if transport.is_closing():
            return
        if transport.get_write_buffer_size() > UNSENT_BYTES_MAX:
            transport.abort()
        else:
            transport.write(encode(message))

    def close(self) -> None:
        """What has been sent still goes out."""
        if not self._writer.is_closing():
            self._writer.close()
