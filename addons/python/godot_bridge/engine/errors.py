"""What becomes of an exception that reaches the engine."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import _godot
from godot_bridge.engine import settings

EXIT_CODE_INTERRUPTED = 130
_OWN_FOLDER = os.path.dirname(os.path.dirname(__file__))

after_report: Callable[[BaseException], None] | None = None
"""For the engine's debugger, which pauses the game there."""

_reporting = threading.local()
_exit_code: int | None = None
_already_reported: set[tuple[str, str, int | None]] | None = None


@contextmanager
def without_repeats() -> Iterator[None]:
    """One mistake in a module that fifty scripts import is one error."""
    global _already_reported
    _already_reported = set()
    try:
        yield
    finally:
        _already_reported = None


def report(error: BaseException) -> None:
    """Quit if a game asked to; otherwise print a traceback as one of the engine's errors."""
    if isinstance(error, getattr(sys.modules.get("bdb"), "BdbQuit", ())):
        error = SystemExit(1)  # `quit` in pdb.
    is_exit = isinstance(error, SystemExit | KeyboardInterrupt)
    if is_exit and not _godot.singleton("Engine").is_editor_hint():
        _request_exit(error)
        return
    import traceback  # Slow to import, and a good run never needs it.

    summary = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in summary.stack if not _is_plumbing(frame.filename)]
    summary.stack = traceback.StackSummary.from_list(frames)
    text = _printable("".join(summary.format()).rstrip())
    if getattr(_reporting, "active", False):
        print(text, file=sys.__stderr__)  # A Python logger failed while logging an error.
        return
    if isinstance(error, SyntaxError) and error.filename:
        function, file, line = "<module>", error.filename, error.lineno
    elif frames:
        function, file, line = frames[-1].name, frames[-1].filename, frames[-1].lineno
    else:
        function, file, line = "", "", 0
    cause = _printable("".join(summary.format_exception_only()).strip())
    if _already_reported is not None:
        if (cause, file, line) in _already_reported:
            return
        _already_reported.add((cause, file, line))
    _reporting.active = True
    try:
        if _godot.singleton("EngineDebugger").is_active():
            # The editor shows a game's errors in its Debugger panel, and only prints in Output.
            sys.stderr.write(f"{text}\n")  # In one piece, since two threads may fail together.
            text = cause
        file = _printable(_godot.singleton("ProjectSettings").localize_path(file)) if file else ""
        _godot.print_script_error(text, function, file, line or 0)
    finally:
        _reporting.active = False
    if after_report and _exit_code is None:
        after_report(error)
    if _is_fatal():
        _request_exit(SystemExit(1))


def _is_fatal() -> bool:
    """With no window, a program that has failed half-way would otherwise hang unnoticed."""
    return bool(
        settings.value_of(settings.EXIT_ON_ERROR)
        and not _godot.singleton("Engine").is_editor_hint()
        and _godot.singleton("DisplayServer").get_name() == "headless"
    )


def _is_plumbing(filename: str) -> bool:
    return filename.startswith((_OWN_FOLDER, "<frozen importlib")) or filename.endswith(
        os.path.join("importlib", "__init__.py")
    )


def _printable(text: str) -> str:
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _request_exit(error: BaseException) -> None:
    global _exit_code
    code = error.code if isinstance(error, SystemExit) else EXIT_CODE_INTERRUPTED
    if code is not None and not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    if _exit_code is None:  # The frame runs on, and what fails after this is only a consequence.
        _exit_code = code or 0
    if _godot.singleton("Engine").get_main_loop():
        _quit()
    else:
        _godot.Callable(_quit).call_deferred()


def _quit() -> None:
    main_loop = _godot.singleton("Engine").get_main_loop()
    if hasattr(main_loop, "quit"):
        main_loop.quit(_exit_code)
    else:
        # A bare MainLoop offers no way to stop it from outside, nor to set the exit code.
        sys.stdout.flush()
        os._exit(_exit_code or 0)
