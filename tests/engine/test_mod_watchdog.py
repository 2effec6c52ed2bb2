"""A mod that never returns is stopped and named, and one that is only held up is left alone."""

import signal
import sys
import time

import pytest

from support.processes import Game, run_game, until

SERVER = ("server", "--bind", "127.0.0.1", "--port", 0, "--bots", 2, "--min-players", 0, "--fast")
HEAD = """import itertools, re, sys, threading, time
from constrictor.modding import ScoredMode
sys.modules["scripts.system.mod_watchdog"].LIMIT_S = 0.1
matches = itertools.count()
class Stuck(ScoredMode):
    name = "stuck"
    def start(self, state, players):
        number = next(matches)
"""
FIRST_LINE = len(HEAD.splitlines()) + 1
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")


def mod_of(folder, *lines):
    """The nth match runs the nth line."""
    body = "".join(f"        if number == {n}: {line}\n" for n, line in enumerate(lines))
    stubborn = "def stubborn():\n  while True:\n    try: time.sleep(99)\n    except: pass\n"
    (path := folder / "stuck.py").write_text(HEAD + body + stubborn)
    return path


def test_each_way_of_never_returning_ends_only_its_match(tmp_path):
    lines = ["any(False for _ in itertools.count())", "time.sleep(999)"]
    if sys.platform != "win32":
        lines += ["threading.Event().wait()", "re.match('(a+)+b', 'a' * 99)"]
    mod = mod_of(tmp_path, *lines, "stubborn()")
    server = run_game(*SERVER, "--mod", mod, "--matches", len(lines) + 1)
    assert server.wait() == 0, server.output
    for line in (*range(len(lines)), len(lines) + 3):
        assert f"stuck.py, line {FIRST_LINE + line}: start did not finish" in server.output


def test_work_that_many_threads_share_is_not_counted_many_times_over(tmp_path):
    work = "hashlib.pbkdf2_hmac('sha256', b'', b'', 10_000)"
    source = f"""import hashlib, sys, threading, time
from constrictor.modding import ScoredMode
sys.modules["scripts.system.mod_watchdog"].LIMIT_S = 0.5
def toil(end_s):
    while time.process_time() < end_s: {work}
class Shared(ScoredMode):
    name = "shared"
    def start(self, state, players):
        end_s = time.process_time() + 2.5
        threads = [threading.Thread(target=toil, args=[end_s]) for _ in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        raise ValueError("it has finished")
"""
    (mod := tmp_path / "shared.py").write_text(source)
    server = run_game(*SERVER, "--mod", mod, "--matches", 1)
    assert server.wait() == 0 and "ValueError: it has finished" in server.output, server.output


def test_a_mod_that_never_finishes_loading_is_named(tmp_path):
    (mod := tmp_path / "stuck.py").write_text(HEAD + "while True: pass")
    server = run_game(*SERVER, "--mod", mod)
    assert server.wait() == 2 and f"line {FIRST_LINE}: <module> did not finish" in server.output


@posix_only
def test_neither_suspension_nor_a_debugger_counts_but_what_cannot_be_stopped_is_named(tmp_path):
    suspend = f"print('to be suspended'); time.sleep(0.1); signal.raise_signal({signal.SIGSTOP:d})"
    lines = (
        f"import signal; {suspend}; 1 / 0",
        "breakpoint(); 1 / 0",
        "sum(itertools.count())",
    )
    with Game(*SERVER, "--mod", mod_of(tmp_path, *lines)) as server:
        server.wait_for_output("to be suspended")
        time.sleep(1)  # Here and below, time itself is what must do no harm.
        until(lambda: server.signal_group(signal.SIGCONT) and "Zero" in server.output, "it goes on")
        server.wait_for_output(r"ZeroDivisionError[\s\S]*stuck\.py\(\d+\)start")
        time.sleep(1)
        print("continue", file=server.process.stdin, flush=True)
        assert server.wait() != 0
    assert server.output.count("The mod has failed") == 2 and "did not finish" not in server.output
    assert f'stuck.py", line {FIRST_LINE + 2} in start' in server.output
