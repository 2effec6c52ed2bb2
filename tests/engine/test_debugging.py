"""Debuggers on a real server: debugpy through `--debug`, and pdb through `breakpoint()`."""

import json
import socket

from support.binding import copy_project
from support.processes import ROOT, TIMEOUT_S, Game
from support.remote_debugger import debugged

SERVER = ("server", "--bind", "127.0.0.1", "--port", 0, "--mode", "deathmatch")
MAIN = ROOT / "scripts/main.py"


class DebugSession:
    """The client's half of the Debug Adapter Protocol, as VS Code speaks it."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._sent = 0
        self._received = []

    def send(self, command, **arguments):
        self._sent += 1
        request = {"seq": self._sent, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(request).encode()
        self._stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._stream.flush()
        return self._sent

    def wait_for(self, **fields):
        while not (found := [m for m in self._received if fields.items() <= m.items()]):
            length = int(self._stream.readline().partition(b":")[2])
            self._stream.readline()
            self._received.append(json.loads(self._stream.read(length)))
        assert found[0].get("success", True), found[0]
        return found[0].get("body")

    def ask(self, command, **arguments):
        return self.wait_for(request_seq=self.send(command, **arguments))


def test_a_debug_adapter_session_stops_on_a_line_of_a_node_script():
    lines = MAIN.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "options = parse(" in text)
    launch = json.loads((ROOT / ".vscode/launch.json").read_text())["configurations"][0]
    with Game(*SERVER, "--debug", "--debug-port", 0) as server:
        port = int(server.wait_for_output(r"debugger to attach to 127\.0\.0\.1:(\d+)")[1])
        with socket.create_connection(("127.0.0.1", port), TIMEOUT_S) as connection:
            session = DebugSession(connection)
            session.ask("initialize", adapterID="debugpy", linesStartAt1=True, pathFormat="path")
            session.send("attach", **launch | {"connect": {"host": "127.0.0.1", "port": port}})
            session.wait_for(event="initialized")
            session.ask("setBreakpoints", source={"path": str(MAIN)}, breakpoints=[{"line": line}])
            session.ask("configurationDone")
            thread = session.wait_for(event="stopped")["threadId"]
            top = session.ask("stackTrace", threadId=thread)["stackFrames"][0]
            assert (top["source"]["path"], top["line"]) == (str(MAIN), line)
            answer = session.ask("evaluate", expression="self.is_inside_tree()", frameId=top["id"])
            assert answer["result"] == "True"
            session.ask("continue", threadId=thread)
            server.wait_for_output("(?i)listening")
            print("stop", file=server.process.stdin, flush=True)
            assert server.wait() == 0


def test_in_a_game_that_the_editor_runs_the_breakpoints_are_then_debugpys(tmp_path):
    subject = copy_project(tmp_path) / "debugged/subject.py"
    line = subject.read_text().splitlines().index("        hit = 7  # walk") + 1
    flags = "--python-debug=0", "--breakpoints", f"res://debugged/subject.py:{line}"
    with debugged(tmp_path, *flags, "res://debugged/subject.tscn", "--", "walk") as editor:
        port = int(editor.game.wait_for_output(r"debugger to attach to 127\.0\.0\.1:(\d+)")[1])
        with socket.create_connection(("127.0.0.1", port), TIMEOUT_S) as connection:
            session = DebugSession(connection)
            session.ask("initialize", adapterID="debugpy", linesStartAt1=True, pathFormat="path")
            session.send("attach", connect={"host": "127.0.0.1", "port": port})
            session.wait_for(event="initialized")
            marks = [{"line": line + 1}]
            session.ask("setBreakpoints", source={"path": str(subject)}, breakpoints=marks)
            session.ask("configurationDone")
            session.ask("continue", threadId=session.wait_for(event="stopped")["threadId"])
            editor.run_until_printed("walked")


def test_a_taken_debug_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ("--debug", "--debug-port", taken.getsockname()[1])
        with Game(*SERVER, *arguments, expected_errors=["Traceback"]) as server:
            assert server.wait() == 1
    assert "Cannot wait for a debugger" in server.output


def test_breakpoint_takes_the_terminal_from_the_console_and_gives_it_back(tmp_path):
    mod = tmp_path / "stopping.py"
    mod.write_text(
        "import godot, sys\n"
        "from constrictor.modding import ScoredMode\n"
        "class Stopping(ScoredMode):\n"
        "    name = title = 'stopping'\n"
        "def tick():\n"
        "    if sys.stdin is not sys.__stdin__:\n"
        "        frame.disconnect(tick)\n"
        "        answer = 6\n"
        "        breakpoint()\n"
        "        print('went on')\n"
        "frame = godot.Engine.get_main_loop().process_frame\n"
        "frame.connect(tick)\n"
    )
    with Game(*SERVER, "--mod", mod) as server:
        server.wait_for_output(r"stopping\.py\(\d+\)tick")
        for command in ("p answer * 7", "p answer * 8", "continue"):
            print(command, file=server.process.stdin, flush=True)
        server.wait_for_output(r"42\n.*48\n.*went on")
        print("stop", file=server.process.stdin, flush=True)
        assert server.wait() == 0
