"""Makes a recording's bytes, and never one that the reader would refuse as too large."""

from constrictor.core import schema
from constrictor.replay import container, contents
from constrictor.replay.columns import pack_section
from constrictor.replay.contents import INPUT, MOTION, STORY, Block, Header


class Writer:
    """The file is `opening`, and then what `pack` returns for each block in turn."""

    def __init__(self, header: Header) -> None:
        first = pack_section(schema.flatten(header, named=True), {}, {})
        self.opening = container.OPENING + container.pack_chunk([first, b"", b""])
        self._blocks, self._file_bytes, self._story_bytes = 0, len(self.opening), 0

    def pack(self, block: Block) -> bytes:
        """Raises OverflowError when the recording can take no more."""
        story = pack_section(schema.flatten(block.notes, named=True), block.story, STORY)
        rest = pack_section(None, block.motion, MOTION), pack_section(None, block.input, INPUT)
        chunk = container.pack_chunk([story, *rest])
        self._blocks += 1
        self._file_bytes += len(chunk)
        self._story_bytes += contents.story_bytes(story, block.notes, block.story)
        if (
            self._blocks > contents.BLOCKS_MAX
            or self._file_bytes > container.FILE_BYTES_MAX
            or self._story_bytes > contents.STORY_BYTES_MAX
        ):
            raise OverflowError("it is as long as a recording can be")
        return chunk
