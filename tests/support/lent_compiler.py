"""Zig does not start under Wine, so a Windows set-up is lent Linux's, through two files."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from os import environ

from constrictor_launcher import engine, environments, project, targets
from support.processes import ROOT

_WINDOWS_SIDE = """
import json, pathlib, sys, time
here = pathlib.Path(__file__).parent
(here / "draft").write_text(json.dumps(sys.argv[1:]))
(here / "draft").replace(here / "request")
while not (here / "answer").exists():
    time.sleep(0.1)
code, said = json.loads((here / "answer").read_text())
(here / "answer").unlink()
print(ascii(said))
sys.exit(code)
"""


@contextmanager
def lent_compiler(windows):
    """Give the value for `CC`."""
    folder, is_over = windows.drive / "compiler", threading.Event()
    folder.mkdir(exist_ok=True)
    (folder / "cc.py").write_text(_WINDOWS_SIDE)
    zig = [environments.ensure(ROOT, "compiler"), "-m", "ziglang", "cc"]
    zig += ["-target", targets.named("windows").zig, "-s", "-O2"]  # Shares the exports' libc.
    env = environ | project.tool_variables(engine.find())

    def serve():
        while not is_over.wait(0.1):
            if (request := folder / "request").exists():
                words = [word.replace("\\", "/") for word in json.loads(request.read_text())]
                request.unlink()
                words = [re.sub(r"^(-L)?C:", rf"\1{windows.drive}", word) for word in words]
                words = [
                    word.replace("/Include", "/include") for word in words
                ]  # Case counts here.
                done = subprocess.run([*zig, *words], env=env, capture_output=True, text=True)
                (folder / "draft").write_text(json.dumps([done.returncode, done.stderr]))
                (folder / "draft").replace(folder / "answer")

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield f"{windows.path(windows.python)} {windows.path(folder / 'cc.py')}"
    finally:
        is_over.set()
