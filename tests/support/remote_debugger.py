"""The editor's half of the engine's debugger protocol, for a game started with `--remote-debug`."""

import io
import socket
import struct
import time
from contextlib import contextmanager
from typing import NamedTuple

from support.binding import engine
from support.processes import TIMEOUT_S

NIL, BOOL, INT, FLOAT, STRING, VECTOR2, OBJECT, CALLABLE = 0, 1, 2, 3, 4, 5, 24, 25
STRING_NAME, DICTIONARY, ARRAY, INT32_ARRAY, STRING_ARRAY = 21, 27, 28, 30, 34
WIDE = 1 << 16
MAIN_THREAD = 1


class ObjectId(NamedTuple):
    number: int


class Stopped(NamedTuple):
    reason: str
    can_step: bool
    stack: list[tuple[str, int, str]]
    """A path, a line and a function, innermost first."""


def encode(value) -> bytes:
    if isinstance(value, bool):
        return struct.pack("<II", BOOL, value)
    if isinstance(value, int):
        return struct.pack("<Iq", INT | WIDE, value)
    if isinstance(value, str):
        text = value.encode()
        return struct.pack("<II", STRING, len(text)) + text + bytes(-len(text) % 4)
    return struct.pack("<II", ARRAY, len(value)) + b"".join(map(encode, value))


def decode(stream):
    def read(code):
        return struct.unpack(f"<{code}", stream.read(struct.calcsize(code)))[0]

    def text():
        size = read("I")
        return stream.read(size + -size % 4)[:size].decode().rstrip("\0")

    header = read("I")
    readers = {
        NIL: lambda: None,
        BOOL: lambda: bool(read("I")),
        INT: lambda: read("q" if header & WIDE else "i"),
        FLOAT: lambda: read("d" if header & WIDE else "f"),
        STRING: text,
        STRING_NAME: text,
        VECTOR2: lambda: (read("f"), read("f")),
        OBJECT: lambda: ObjectId(read("Q")),
        CALLABLE: lambda: callable,
        DICTIONARY: lambda: {decode(stream): decode(stream) for _ in range(read("I"))},
        ARRAY: lambda: [decode(stream) for _ in range(read("I"))],
        INT32_ARRAY: lambda: [read("i") for _ in range(read("I"))],
        STRING_ARRAY: lambda: [text() for _ in range(read("I"))],
    }
    return readers[header & 0xFF]()


class RemoteEditor:
    def __init__(self, game, connection):
        self.game, self.thread = game, MAIN_THREAD
        self._deadline_s = time.monotonic() + TIMEOUT_S  # A running game never falls silent.
        self._connection, self._stream = connection, connection.makefile("rb")

    def send(self, name, *arguments):
        body = encode([name, self.thread, arguments])
        self._connection.sendall(struct.pack("<I", len(body)) + body)

    def receive(self, *names):
        """Return the name and the arguments of the next such message, and drop those before it."""
        while size := self._stream.read(4):
            assert time.monotonic() < self._deadline_s, f"still waiting for any of {names}"
            body = io.BytesIO(self._stream.read(*struct.unpack("<I", size)))
            body.seek(8)  # Past the header of the Array that holds these three.
            if (name := decode(body)) in names:
                _thread = decode(body)
                return name, decode(body)
        raise AssertionError(f"the game ended before it sent any of {names}")

    def set_breakpoint(self, path, line, is_set=True):
        self.send("breakpoint", path, line, is_set)

    def stopped(self) -> Stopped:
        can_step, reason, _, self.thread = self.receive("debug_enter")[1]
        self.send("get_stack_dump")
        fields = self.receive("stack_dump")[1][1:]
        return Stopped(reason, can_step, list(zip(*[iter(fields)] * 3, strict=True)))

    def resume(self, command="continue"):
        self.send(command)
        self.receive("debug_exit")
        self.thread = MAIN_THREAD

    def step(self, command) -> tuple[str, int]:
        """Return where it stops next."""
        self.resume(command)
        return self.stopped().stack[0][:2]

    def variables(self, level=0) -> tuple[dict, dict, dict]:
        """Return the locals, the members and the globals."""
        self.send("get_stack_frame_vars", level)
        found = {}, {}, {}
        for _ in range(self.receive("stack_frame_vars")[1][0]):
            name, kind, _, value = self.receive("stack_frame_var")[1]
            found[kind][name] = value
        return found

    def evaluate(self, expression, level=0):
        self.send("evaluate", expression, level)
        name, arguments = self.receive("evaluation_return", "debug_exit")
        assert name == "evaluation_return", "the game went on"
        return arguments[3]

    def run_until_printed(self, text):
        """Fail if the game stops first."""
        while True:
            name, arguments = self.receive("output", "debug_enter")
            assert name == "output", f"it stopped: {arguments}"
            if any(text in printed for printed in arguments[0]):
                return


@contextmanager
def debugged(project, *arguments, **options):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(TIMEOUT_S)
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        with (
            engine(project, "--remote-debug", address, *arguments, **options) as game,
            server.accept()[0] as connection,
        ):
            connection.settimeout(TIMEOUT_S)
            yield RemoteEditor(game, connection)
