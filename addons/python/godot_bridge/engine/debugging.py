"""Python's own debuggers: debugpy for `--python-debug`, and pdb for `breakpoint()`."""

import os
import sys
from functools import cache, partial

import _godot
from godot_bridge.engine.errors import EXIT_CODE_INTERRUPTED

FLAG = "--python-debug"
DEFAULT_PORT = 5678
_ADDRESS = "127.0.0.1"  # Whoever attaches can run any code, so never another.


def install(has_panel: bool) -> None:
    """`has_panel` says that the editor runs this process, and so that it has no terminal."""
    sys.breakpointhook = partial(_enter_pdb, has_panel)
    if (port := debugpy_port()) is not None:
        _wait_or_exit(port)


def debugpy_port() -> str | None:
    """Return the port as it was written, or None if debugpy was not asked for."""
    for argument in _godot.singleton("OS").get_cmdline_args():
        flag, has_port, port = argument.partition("=")
        if flag == FLAG:
            return port if has_port else str(DEFAULT_PORT)
    return None


def _wait_or_exit(port: str) -> None:
    """The engine has no main loop yet, and so no way to be asked to quit."""
    try:
        _wait_for_debugger(port)
    except KeyboardInterrupt:
        os._exit(EXIT_CODE_INTERRUPTED)
    except (ImportError, RuntimeError, ValueError) as error:
        print(f"Cannot wait for a debugger: {error}", file=sys.stderr, flush=True)
        os._exit(1)


def _wait_for_debugger(port: str) -> None:
    if not (port.isdecimal() and int(port) <= 65535):
        raise ValueError(f"{FLAG}={port} does not give a port from 0 to 65535")
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # Its warning is about `os` and `site`.
    try:
        import debugpy
    except ModuleNotFoundError:
        raise ImportError("debugpy is not installed. An exported game never has it") from None
    debugpy.configure(subProcess=False)
    address, bound_port = debugpy.listen((_ADDRESS, int(port)))
    print(f"Waiting for a debugger to attach to {address}:{bound_port} ...", flush=True)
    debugpy.wait_for_client()


def _enter_pdb(has_panel: bool, *, header: str | None = None) -> None:
    caller = sys._getframe(1)
    if has_panel or not _has_input():
        return _warn_once(caller.f_code.co_filename, caller.f_lineno)
    import pdb

    debugger = pdb.Pdb(nosigint=True)  # Ctrl-C goes on quitting the game.
    if header is not None:
        debugger.message(header)
    debugger.set_trace(caller)


def _has_input() -> bool:
    try:
        # On Windows all devices and pipes look alike.
        is_null = os.name == "posix" and os.path.samestat(os.fstat(0), os.stat(os.devnull))
    except OSError:
        return False
    return sys.stdin is not None and not is_null


@cache
def _warn_once(file: str, line: int) -> None:
    place = _godot.singleton("ProjectSettings").localize_path(file)
    message = (
        f"breakpoint() at {place}:{line} did not stop, because this run has no terminal. It "
        "stops in a game that is run from the editor or from a terminal. For a tool script, start "
        f"the editor with {FLAG} and attach a debugger to port {DEFAULT_PORT}."
    )
    print(message, file=sys.stderr)
