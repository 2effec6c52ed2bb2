"""Windows has no exec, so the starter stays as the engine's parent, and keeps out of its way."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

assert sys.platform == "win32"

ATTACH_PARENT_PROCESS = -1
CTRL_CLOSE_EVENT = 2
CLOSING_WAIT_S = 20
PROCESS_SET_QUOTA_AND_TERMINATE = 0x101
JOB_LIMITS = 9
KILL_ON_CLOSE_AND_FREE_CHILDREN = 0x3000
JOB_LIMITS_WORDS, JOB_FLAGS_WORD = 36, 4  # Of 32 bits, in JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
kernel32 = ctypes.WinDLL("kernel32")


def start(engine: Path, given: list[str], engine_arguments: Callable[[], list[str]]) -> NoReturn:
    join_the_callers_console()
    command = [str(engine), *engine_arguments()]
    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(leave_it_to_the_engine)
    kernel32.SetConsoleCtrlHandler(handler, True)
    sys.stdout.flush()
    child = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    end_with_us(child.pid)
    code = child.wait()
    is_alone = kernel32.GetConsoleProcessList((ctypes.c_ulong * 2)(), 2) == 1
    if code and is_alone and not given:  # The window would close on the message.
        with suppress(EOFError):
            input("Press Enter to close this window.")
    sys.stdout.flush()
    os._exit(ctypes.c_int(code).value)  # Shutting Python down would wait for a handler that sleeps.


def join_the_callers_console() -> None:
    """A game is a windowed program, so that it opens no console. It still prints to a caller's."""
    has_console = kernel32.AttachConsole(ATTACH_PARENT_PROCESS) or kernel32.GetConsoleCP()
    for name, device, mode in (
        ("stdin", "CONIN$", "r"),
        ("stdout", "CONOUT$", "w"),
        ("stderr", "CONOUT$", "w"),
    ):
        if getattr(sys, name) is None:
            path = device if has_console else os.devnull
            setattr(sys, name, open(path, mode, encoding="utf-8"))  # noqa: SIM115


def leave_it_to_the_engine(event: int) -> bool:
    """Once a console is closed, Windows ends each process as soon as its handler returns."""
    if event >= CTRL_CLOSE_EVENT:
        time.sleep(CLOSING_WAIT_S)
    return True


def end_with_us(pid: int) -> None:
    """So that whoever kills the starter kills the engine, but not what the engine has opened."""
    job = kernel32.CreateJobObjectW(None, None)
    limits = (ctypes.c_uint32 * JOB_LIMITS_WORDS)()
    limits[JOB_FLAGS_WORD] = KILL_ON_CLOSE_AND_FREE_CHILDREN
    kernel32.SetInformationJobObject(job, JOB_LIMITS, limits, ctypes.sizeof(limits))
    process = kernel32.OpenProcess(PROCESS_SET_QUOTA_AND_TERMINATE, False, pid)
    kernel32.AssignProcessToJobObject(job, process)
