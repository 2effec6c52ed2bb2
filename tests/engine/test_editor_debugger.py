"""Breakpoints, error breaks and the profiler, through the protocol that the editor speaks."""

import time

import pytest

from support.binding import SOURCE, copy_project
from support.remote_debugger import ObjectId, debugged

SUBJECT, DAMAGE, RELAY = "debugged/subject.py", "library/damage.py", "debugged/relay.gd"
ERRORS = ["^SCRIPT ERROR", "^Traceback"]
LOOK_S = 0.6
"""As long as a person takes, at least, over a game that has stopped."""


def at(comment, file=SUBJECT):
    lines = (SOURCE / file).read_text().splitlines()
    [number] = (n for n, text in enumerate(lines, 1) if text.endswith(f"  # {comment}"))
    return f"res://{file}", number


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("debugged") / "a projèct")


@pytest.fixture
def play(project):
    def start(method, *breakpoints, flags=(), **options):
        marks = ",".join(f"{path}:{line}" for path, line in breakpoints)
        flags = (*flags, "--breakpoints", marks) if marks else flags
        return debugged(project, *flags, "res://debugged/subject.tscn", "--", method, **options)

    return start


def test_a_breakpoint_in_a_plain_module_shows_each_levels_variables(play):
    with play("walk", at("dealt's result", DAMAGE)) as editor:
        stop = editor.stopped()
        assert stop.can_step
        assert stop.stack == [
            (*at("dealt's result", DAMAGE), "dealt"),
            (*at("first call"), "Subject.walk"),
            (*at("ready"), "Subject._ready"),
        ]
        local, _, module = editor.variables(0)
        assert local == {"amount": 7, "reduced": 5}
        assert module == {"ARMOUR": 2, "python": callable}
        local, members, module = editor.variables(1)
        assert local == {"hit": 7}
        assert isinstance(members.pop("self"), ObjectId)
        assert members == {"speed": 2.5, "frames": 0, "each_frame": None, "target": (1, 2)}
        assert module == {"LIVES": 3, "python": callable}


def test_the_evaluator_takes_the_engines_expressions_and_pythons(play):
    with play("fail", at("absorb", DAMAGE), expected_errors=ERRORS) as editor:
        editor.stopped()
        assert editor.evaluate("amount + ARMOUR + strength") == 6
        assert editor.evaluate("speed * LIVES", level=1) == 7.5
        assert editor.evaluate("python.call('[amount * n for n in (1, 2)]')") == [4, 8]
        failure = editor.evaluate("python.call('shield.absorb(1)')", level=1)
        assert failure == "ZeroDivisionError: division by zero"


def test_steps_go_over_into_and_out_and_a_long_statement_is_one_step(play):
    with play("walk", at("walk"), at("long statement")) as editor:
        assert editor.stopped().stack[0][:2] == at("walk")
        assert editor.step("next") == at("first call")
        assert editor.step("step") == at("dealt", DAMAGE)
        assert editor.step("out") == at("long statement")
        assert editor.step("step") == at("second call")
        assert editor.step("next") == at("walked")
        assert editor.step("next") == at("process")
        editor.resume()
        editor.run_until_printed("frame 20")


def test_a_step_over_an_await_stays_in_its_coroutine(play):
    with play("wait", at("before the await")) as editor:
        editor.stopped()
        assert editor.step("next") == at("await")
        assert editor.step("next") == at("after the await")
        assert editor.evaluate("frames - before") > 0


def test_steps_cross_between_python_and_gdscript(play):
    with play("cross", at("into GDScript")) as editor:
        editor.stopped()
        assert editor.step("step") == at("relay", RELAY)
        assert editor.step("step") == at("called back")
        assert editor.step("out") == at("relay again", RELAY)
        assert editor.step("next") == at("relayed", RELAY)


@pytest.mark.parametrize(
    ("command", "place"), [("step", at("called back")), ("next", at("relay again", RELAY))]
)
def test_a_step_from_gdscript_needs_no_breakpoint_in_python(play, command, place):
    with play("cross", at("relay", RELAY)) as editor:
        editor.stopped()
        time.sleep(LOOK_S)
        assert editor.step(command) == place


def test_python_is_traced_only_while_a_breakpoint_could_stop_it(play):
    with play("idle") as editor:
        editor.run_until_printed("traced: False")
        editor.set_breakpoint(*at("process"))
        assert editor.stopped().stack[0][:2] == at("process")
        editor.send("set_skip_breakpoints", True)
        editor.resume()
        editor.run_until_printed("traced: False")
        editor.send("set_skip_breakpoints", False)
        assert editor.stopped().stack[0][:2] == at("process")
        editor.set_breakpoint(*at("process"), False)
        editor.set_breakpoint(*at("walk"))
        editor.resume()
        editor.run_until_printed("traced: True")
        editor.set_breakpoint(*at("walk"), False)
        editor.run_until_printed("traced: False")


def test_breakpoints_can_be_set_in_a_caller_and_removed_during_a_stop(play):
    with play("walk", at("dealt", DAMAGE)) as editor:
        editor.stopped()
        editor.set_breakpoint(*at("second call"))
        assert editor.step("continue") == at("second call")
        editor.set_breakpoint(*at("second call"), False)
        editor.set_breakpoint(*at("dealt", DAMAGE), False)
        assert editor.step("next") == at("walked")


def test_a_breakpoint_holds_in_lines_that_a_reload_adds(project):
    script, path = project / "not-a-module.py", "res://not-a-module.py"
    source = (
        "from godot import *\n"
        "@exposed\n"
        "class Loop(SceneTree):\n"
        "    def _process(self, delta):\n"
        "        first = 1\n"
    )
    script.write_text(source)
    with debugged(project, "--breakpoints", f"{path}:5", "--script", path) as editor:
        editor.stopped()
        script.write_text(source + "\n\n        second = 2\n")
        editor.set_breakpoint(path, 5, False)
        editor.set_breakpoint(path, 8)
        editor.send("reload_scripts", path)
        assert editor.step("continue") == (path, 8)
        assert editor.variables()[2] == {"python": callable}


def test_a_breakpoint_stops_a_python_thread(play):
    with play("work_in_a_thread", at("first call")) as editor:
        assert editor.stopped().stack == [(*at("first call"), "Subject.walk")]
        assert editor.variables()[0] == {"hit": 7}
        assert editor.step("next") == at("long statement")


def test_a_busy_thread_does_not_hold_up_the_search_for_breakpoints(play):
    with play("keep_a_thread_busy") as editor:
        # A wait of 5 ms for the GIL at each line would make one scan take over half a second.
        assert float(editor.game.wait_for_output(r"a scan took (\S+) s")[1]) < 0.25


def test_pause_and_a_step_lead_to_the_next_line_of_python(play):
    with play("idle") as editor:
        editor.run_until_printed("frame 20")
        editor.send("break")
        editor.stopped()
        time.sleep(LOOK_S)
        assert editor.step("step") == at("process")


def test_pause_reaches_an_endless_loop(play):
    with play("hang") as editor:
        editor.run_until_printed("hanging")
        editor.send("break")
        editor.stopped()
        assert editor.step("step") in (at("loop"), at("loop's body"))
        editor.evaluate("set_meta('released', true)")
        editor.resume()
        editor.run_until_printed("released")


def test_breakpoint_stops_in_the_editor_and_any_value_is_shown_small(play):
    with play("hold_odd_values") as editor:
        assert editor.stopped().stack[0][:2] == at("odd values")
        local, members, _ = editor.variables()
        shown = local | members
        assert shown["text"] == "\\0\\ud800" + "x" * 498 + "..."
        assert shown["rows"][0] == [*range(100), "... 900 more"]
        assert shown["keys"] == {"(1, 2)": 1, 1: 2, "1.5": 3}
        assert shown["big"] == str(2**70)
        assert shown["stance"] == "<Stance.PRONE: 1>"
        assert shown["queue"] == "deque([0, 1, 2, 3, 4, 5, ...])"
        assert shown["freed"] == "<freed Node>"
        assert shown["cycle"] == [[[[["... 1 more"]]]]]
        assert shown["unprintable"] == "<Unprintable that raised SystemExit when read>"
        assert "int" in shown["unwritable"]
        assert len(repr(shown)) < 20_000
        assert editor.step("next") == at("after odd values")


def test_an_error_pauses_the_game_where_it_was_raised(play):
    with play("fail", expected_errors=ERRORS) as editor:
        stop = editor.stopped()
        assert (stop.reason, stop.can_step) == ("ZeroDivisionError: division by zero", False)
        assert [level[:2] for level in stop.stack] == [
            at("absorb", DAMAGE),
            at("fail"),
            at("ready"),
        ]
        local, members, _ = editor.variables()
        assert (local["amount"], members["strength"]) == (4, 0)
        editor.resume()
        editor.run_until_printed("frame 20, traced: False")


def test_a_syntax_error_pauses_at_its_line(play, project):
    (project / "debugged/broken.py").write_text("fine = 1\nbroken = = 2\n")
    with play("load_broken", expected_errors=ERRORS) as editor:
        stop = editor.stopped()
        assert stop.reason == "SyntaxError: invalid syntax"
        assert [level[:2] for level in stop.stack[:2]] == [
            ("res://debugged/broken.py", 2),
            at("load"),
        ]
        assert editor.variables()[0] == {}


def test_an_error_in_each_frame_pauses_once_and_not_while_ignored(play):
    with play("idle", at("ready"), expected_errors=ERRORS) as editor:
        editor.stopped()
        editor.evaluate("python.call('self.fail_each_frame()')")
        editor.send("set_ignore_error_breaks", True)
        editor.resume()
        editor.receive("error")
        editor.send("set_ignore_error_breaks", False)
        assert editor.stopped().stack[0][:2] == at("absorb", DAMAGE)
        editor.resume()
        for _ in range(100):
            assert editor.receive("error", "debug_enter")[0] == "error"


def test_errors_in_both_kinds_of_thread_pause_those_threads(play):
    with play("fail_in_threads", expected_errors=ERRORS) as editor:
        stops = [editor.receive("debug_enter")[1] for _ in range(2)]
        reasons = {reason.partition(":")[0]: thread for _, reason, _, thread in stops}
        assert reasons.keys() == {"ZeroDivisionError", "KeyError"}
        editor.thread = reasons["ZeroDivisionError"]
        assert editor.variables()[0]["amount"] == 4
        editor.run_until_printed("frame")


def test_a_game_that_quits_waits_for_a_stopped_thread(play):
    with play("quit_beside_a_stopped_thread") as editor:
        editor.stopped()
        time.sleep(3 * LOOK_S)
        assert editor.variables()[0] == {"answer": 42}
        editor.send("continue")
        assert editor.game.wait() == 0


def test_the_profiler_lists_each_frames_calls_and_times(play):
    work = "{}::{}::Subject.work".format(*at("work"))
    with play("work_each_frame") as editor:
        editor.send("profiler:servers", True, [64, False])
        signatures, frames = {}, []
        while True:
            kinds = "servers:function_signature", "servers:profile_frame", "servers:profile_total"
            kind, fields = editor.receive(*kinds)
            if kind == "servers:function_signature":
                signatures[fields[1]] = fields[0]
                continue
            frames.append(functions_in(fields, signatures))
            if kind == "servers:profile_total":
                break
            if len(frames) == 5:
                editor.send("profiler:servers", False)
    *_, frame, total = frames
    [dealt] = (name for name in frame if name.endswith("::dealt"))
    [process] = (name for name in frame if name.endswith("::Subject._process"))
    assert (frame[work][0], frame[dealt][0]) == (1, 3)
    _, self_s, total_s = frame[process]
    assert 0.005 <= frame[work][1] <= total_s - self_s + 1e-5
    assert total[dealt][0] == sum(each[dealt][0] for each in frames[:-1] if each)
    assert all(name.startswith("res://") and "addons" not in name for name in frame)


def functions_in(fields, signatures):
    """Return each one's calls, own time and inclusive time."""
    index = 7
    for _ in range(fields[6]):  # The servers' own times.
        index += 2 + fields[index + 1]
    rows = zip(*[iter(fields[index + 1 :])] * 5, strict=True)
    return {signatures[number]: costs[:3] for number, *costs in rows}


def test_a_game_that_quits_while_traced_and_profiled_leaves_nothing_behind(play):
    with play("idle", at("process")) as editor:
        editor.stopped()
        editor.send("profiler:servers", True, [64, False])
        editor.evaluate("get_tree().quit(3)")
        editor.resume()
        assert editor.game.wait() == 3
