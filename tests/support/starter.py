"""The starter game of a project from `constrictor new`, under a test's control."""

import json
import shutil
import uuid

from support.new_projects import launcher
from support.processes import ROOT, Game, until


class Puppet(Game):
    """The starter game, in which `ask` evaluates Python. starter_puppet.py has the names."""

    def __init__(self, project, *flags):
        script = project / f".puppets/{uuid.uuid4().hex}.py"  # Hidden, so that it causes no import.
        script.parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / "tests/engine/starter_puppet.py", script)
        words = "godot", "--", "--headless", "--script", script, "--", *flags
        super().__init__(*words, program=launcher(project))
        self._asked = 0

    def ask(self, source):
        self._asked += 1
        print(self._asked, source, file=self.process.stdin, flush=True)
        answer = self.wait_for_output(f"^answer {self._asked} (.*)|^Traceback|^SCRIPT ERROR")[1]
        assert answer, f"{source} failed"
        return json.loads(answer)

    def until(self, source, timeout=40):
        until(lambda: self.ask(f"bool({source})"), source, timeout)
