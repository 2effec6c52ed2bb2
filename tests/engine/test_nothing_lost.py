"""What a host has made outlives another server, a clock that steps back and a bad next game."""

import os
import time
import tomllib

from constrictor.config.command_line import ROTATION_MAX
from constrictor.storage import files
from support.gltf_levels import Gltf
from support.matches import LOOPBACK, server, wait_for_event
from support.processes import run_game, until

NO_WAITS = "server = { countdown_s = 0, results_s = 0 }\n"
BRIEF = "deathmatch = { time_limit_s = 1, overtime_s = 0 }\n"
BOTS_ALONE = "--bots", 2, "--min-players", 0
PICKY = """from constrictor.modding import ScoredMode
class Picky(ScoredMode):
    name = "picky"
    def lacks(self, layout):
        return "a moat" if self.rules.melee.damage == 1 else None
"""


def order(host, *lines):
    print(*lines, sep="\n", file=host.process.stdin, flush=True)


def test_two_servers_wait_their_turn_at_the_bans_and_play_on_meanwhile(tmp_path):
    (bans := tmp_path / "bans.toml").write_text('# Mine\n[bans."192.0.2.9"]\n')
    with server("--state", tmp_path) as first, server("--state", tmp_path) as second:
        with files.locked(bans, 0):
            order(first, "ban 192.0.2.1", "unban 192.0.2.9")
            order(second, "ban 192.0.2.2", "mute 192.0.2.3")
            for host, done in ((first, "^Unbanned"), (second, "^Muted")):
                host.wait_for_output(done)
                order(host, "status", "stop")
                host.wait_for_output("^Stopping")
            assert tomllib.loads(bans.read_text()) == {"bans": {"192.0.2.9": {}}}
        assert (first.wait(), second.wait()) == (0, 0)
    saved = tomllib.loads(text := bans.read_text())
    assert (sorted(saved["bans"]), [*saved["mutes"]]) == (["192.0.2.1", "192.0.2.2"], ["192.0.2.3"])
    assert text.startswith("# Mine\n")


def test_servers_that_share_the_bans_follow_each_other_and_a_persons_edits(tmp_path):
    def wait_for_list(host, kind, text):
        start = len(host.output)
        until(lambda: order(host, kind) or text in host.output[start:], f"{text!r} in {kind}")

    with server("--state", tmp_path) as first, server("--state", tmp_path) as second:
        order(first, "ban 192.0.2.1", "mute 192.0.2.2")
        wait_for_list(second, "mutes", "192.0.2.2")
        order(second, "unban 192.0.2.1")
        wait_for_list(first, "bans", "Nobody is banned")

        files.update(bans := tmp_path / "bans.toml", lambda data: data + b"[bans.nobody]\n", 999)
        first.wait_for_output("bans.toml is not applied: .*'nobody' is not an IPv4 address")
        wait_for_list(first, "mutes", "192.0.2.2")
        files.update(bans, lambda data: data.replace(b"nobody", b'"192.0.2.3"'), 999)
        wait_for_list(first, "bans", "192.0.2.3")


def test_reloaded_rules_are_given_up_only_when_no_game_suits_them(tmp_path):
    rules, log, mod = (tmp_path / name for name in ("rules.toml", "log.jsonl", "picky.py"))
    rules.write_text(f"{NO_WAITS}weapons.smg.speed_m_per_s = 9")
    mod.write_text(PICKY)
    flags = "--config", rules, "--log", log, "--mod", mod, "--mode", "deathmatch", *BOTS_ALONE
    with server(*flags) as host:
        wait_for_event(log, "match_start")
        host.wait_for_output("^weapons.smg.speed_m_per_s: does nothing")

        rules.write_text(f"{NO_WAITS}{BRIEF}melee.damage = 1\nweapons.smg.gravity_m_per_s2 = 9")
        order(host, "reload", "play picky", "end")
        host.wait_for_output("^weapons.smg.gravity_m_per_s2: does nothing")
        host.wait_for_output("Not played: .*it needs a moat$")
        wait_for_event(log, "match_end", 2)  # The old rules would take eight minutes.

        rules.write_text(NO_WAITS)
        order(host, "reload", "play picky", "end")
        until(lambda: wait_for_event(log, "match_start")[-1]["mode"] == "picky", "the mod's match")
        played = len(wait_for_event(log, "match_start"))
        rules.write_text(f"{NO_WAITS}melee.damage = 1")
        order(host, "reload", "end")
        host.wait_for_output("No game suits the reloaded rules")
        assert wait_for_event(log, "match_start", played + 1)[-1]["mode"] == "picky"


def test_with_the_clock_put_back_a_server_keeps_its_newest_recording_and_its_bakes(tmp_path):
    (replays := tmp_path / "replays").mkdir()
    (bakes := tmp_path / "cache/maps").mkdir(parents=True)
    earlier = [bakes / f"map.file-{number}.bake" for number in range(5 * ROTATION_MAX)]
    for path in (*earlier, replays / "2030-01-01_00-00-00_hill.replay"):
        path.write_bytes(bytes(2000))
        os.utime(path, (time.time() + 3600,) * 2)
    for name, width_m in (("a.glb", 10), ("b.glb", 11)):
        level = Gltf()
        level.node("Floor", (0, -0.5, 0), mesh=level.mesh(), scale=[width_m, 1, 10])
        (tmp_path / name).write_bytes(level.glb())
    # The launcher has its own use for the variable, so a mod sets it.
    cache = f"import os\nos.environ['CONSTRICTOR_CACHE'] = {str(bakes.parent)!r}\n"
    (tmp_path / "mod.py").write_text(cache + PICKY)
    (tmp_path / "rules.toml").write_text(f"{NO_WAITS}{BRIEF}")
    flags = "--mod", "mod.py", "--config", "rules.toml", "--fast", "--matches", 2, *BOTS_ALONE
    games = "--rotation", f"deathmatch:{tmp_path / 'a.glb'},deathmatch:{tmp_path / 'b.glb'}"
    record = "--record", replays, "--record-limit", 0.001
    host = run_game("server", *LOOPBACK, *flags, *games, *record, cwd=tmp_path)
    assert host.wait() == 0
    assert "Baking" not in host.output.partition("Listening")[2]
    assert ROTATION_MAX < len(list(bakes.glob("*.bake"))) < len(earlier)
    (kept,) = replays.iterdir()
    assert kept.name in host.output.rpartition("Recording to")[2]
