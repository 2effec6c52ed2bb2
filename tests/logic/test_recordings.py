"""Recording a match, verifying it, and watching it again."""

import ast
import dataclasses
import functools
import tomllib
from types import SimpleNamespace

import numpy as np
import pytest
import tomli_w

from benchmarks import forgery
from benchmarks.forgery import read, rewritten
from constrictor.client.view import Effect
from constrictor.core.ticks import tick_start_us
from constrictor.match.mechanics import pure_mechanics
from constrictor.replay import aim, build, contents, numbering
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import Mismatch, Unverifiable, verify
from constrictor.shared import body
from constrictor.shared.commands import COMMAND
from constrictor.shared.events import Casualty, Corpse, Ended, Shots
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.wire import packets
from constrictor.wire.messages import Leave, PlayerLeft, Started
from constrictor_kit.bad_link import Conditions
from constrictor_kit.timed import Shrink
from support import recordings
from support.memory_game import MemoryGame
from support.processes import ROOT
from support.recordings import BUILD, FIXTURES

LAYOUT = flat_layout(16)
FIRST_FORMAT = (FIXTURES / "format_1.replay").read_bytes()
PHASES = [
    {"radius_share": 0.6, "wait_s": 0.5, "shrink_s": 1, "damage_per_s": 5},
    {"radius_share": 0, "wait_s": 1.5, "shrink_s": 0, "damage_per_s": 300},
]
BRIEF = {
    "zone": {"small_match_pace": 1, "phases": PHASES},
    "loot": {"filled_share": 0.3},
    "weapons": {"rifle": {"damage": 4}},
}


@functools.cache
def royale():
    game = MemoryGame(BRIEF, layout=LAYOUT, bots=5, min_players=0, start_us=2**32 * 1000)
    files, truth = recordings.record(game), {}

    def remember():
        if game.host.match and game.tick not in truth:
            truth[game.tick] = game.state.bodies[:5].copy(), game.state.items.copy()

    game.after_tick = remember
    game.run_until(lambda: game.logged(Ended), 10)
    data = files[0].getvalue()
    return SimpleNamespace(game=game, data=data, truth=truth, start=game.state.start_tick)


def verified(data, layout=LAYOUT, build=BUILD):
    recording = read(data)
    return list(verify(recording, layout, BoxWorld(), pure_mechanics(), build)) == list(
        range(recording.blocks)
    )


def test_a_recorded_match_verifies():
    assert read(royale().data).blocks > 1 and read(royale().data).is_complete
    assert verified(royale().data)


def test_a_match_with_a_bad_link_newcomers_leavers_and_an_early_stop_verifies():
    rules = {"hill": {"teams": True}, "weapons": {"rifle": {"damage": 1}}}
    game = MemoryGame(rules, mode="hill", layout=LAYOUT, bots=2)
    files, link = recordings.record(game), Conditions(200, 20, 0.1)
    (first,) = game.start(1, link=link, fps=20, pilot="auto", party="hush-hush")
    game.join("Late", fps=5, party="hush-hush")
    first.frozen = True  # So that the server has to run several of its Commands in one tick.
    game.run(0.3)
    first.frozen = False
    game.run(1)
    first.request(Leave())
    game.run_until(lambda: game.logged(PlayerLeft), 2)
    game.run(0.05)
    game.host.stop("Enough.")
    data = files[0].getvalue()
    inputs = read(data).block(0).input
    assert set(inputs["calls"]["call"]) == {0, 1, 2, 3}
    assert inputs["commands"]["batch"].any() and inputs["commands"]["rewind_us"].any()
    assert read(data).names[-2:] == ["P0", "Late"]
    assert not any(b"hush" in b"".join(chunk) for chunk in recordings.sections_of(data))
    assert verified(data)


def test_a_command_turned_by_one_unit_is_caught_at_its_tick_and_player():
    tick = royale().start + 25
    with pytest.raises(Mismatch, match=rf"^first differs at tick {tick}, .* of player 3 \([^,]*$"):
        verified(forgery.with_a_turned_command(royale().data, tick, 3))


def test_a_moved_zone_is_caught_when_it_was_announced():
    with pytest.raises(Mismatch, match=rf"tick {royale().start + 90}, .* in the zone$"):
        verified(forgery.with_a_moved_zone(royale().data, phase=1))


@pytest.mark.parametrize(
    ("table", "column", "words"),
    [("poses", "x_mm", "the pose"), ("standings", "kills", "the stand")],
)
def test_what_a_viewer_would_see_cannot_be_forged_either(table, column, words):
    def edit(block):
        (block.story | block.motion)[table][column][:1] += 16

    with pytest.raises(Mismatch, match=f"in {words}.* of player 0"):
        verified(rewritten(royale().data, edit))


def test_another_build_is_blamed_only_if_the_match_comes_out_otherwise():
    other = {"simulation code": "xyz"}
    assert verified(royale().data, build=other)
    with pytest.raises(
        Mismatch, match=r"another build \(simulation code abc, here xyz\), and first"
    ):
        verified(rewritten(royale().data, secret=bytes(16)), build=other)
    with pytest.raises(Mismatch, match="another build: the map flat has changed"):
        verified(royale().data, dataclasses.replace(LAYOUT, digest="1" * 64))


@pytest.mark.parametrize("part", build.SYSTEM_PARTS)
def test_a_difference_on_another_system_is_no_verdict(part):
    honest = rewritten(royale().data, build={part: "theirs"})
    assert verified(honest, build={part: "ours"})
    drifted = forgery.with_a_turned_command(honest, royale().start + 25, 3)
    with pytest.raises(Unverifiable, match=rf"nothing against it.*\({part} theirs, here ours\)"):
        verified(drifted, build={part: "ours"})
    with pytest.raises(Mismatch, match=r"^first differs") as caught:
        verified(drifted, build={part: "theirs"})
    assert not isinstance(caught.value, Unverifiable)


def test_another_simulation_version_is_declined_but_every_block_opens():
    with pytest.raises(Unverifiable, match=r"simulation version 1, .* only version 3"):
        verified(FIRST_FORMAT)
    recording = read(FIRST_FORMAT)
    blocks = [recording.block(number) for number in range(recording.blocks)]
    assert all(len(b.input["commands"]) and len(b.motion["poses"]) for b in blocks)
    replay_player = ReplayPlayer(recording, LAYOUT)
    while replay_player.now_us < replay_player.end_us:
        replay_player.advance(500_000)
    view = replay_player.view
    assert (view.info.title, view.info.teams, view.phase) == ("Battle royale", True, "results")


def test_the_build_covers_every_module_that_a_match_imports():
    root, seen, waiting = ROOT / "python", set(), ["constrictor.match.match"]
    while waiting:
        stem = root / waiting.pop().replace(".", "/")
        path = (
            stem / "__init__.py"
            if stem.parent.name == "match" and stem.is_dir()
            else stem.with_suffix(".py")
        )
        if path.is_file() and path not in seen:
            seen.add(path)
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ImportFrom):
                    waiting += [node.module, *(f"{node.module}.{one.name}" for one in node.names)]
    in_kit = {path for path in seen if path.parent.name == "constrictor_kit"}
    assert {path.stem for path in in_kit} == set(build.KIT_MODULES)
    places = [path.relative_to(root / "constrictor").with_suffix("") for path in seen - in_kit]
    modules = {path.as_posix() for path in places if path.parts[0] not in build.SIMULATION_PACKAGES}
    only_declare = {"config/command_line", "core/schema", "core/text", "world/queries"}
    assert modules - only_declare == set(build.SIMULATION_MODULES)


def test_the_format_has_room_for_all_of_todays_game():
    stored = {name.partition("_")[0] for name in contents.INPUT["commands"].names}
    assert set(COMMAND.names) - stored == {"view_ms"}
    assert sorted(numbering.STANCES) == list(range(body.DOWNED + 1))
    assert sorted(numbering.TASKS) == list(range(body.CLIMBING + 1))
    state = royale().game.state
    assert (len(state.bodies), len(state.items)) <= (contents.SLOTS, contents.ITEM_ROWS)


def later_rules():
    """As a release with other keys, weapons and limits would have written them."""
    table = tomllib.loads(read(royale().data).header.rules)
    table["gravity"], table["server"]["sight_m"], table["royale"]["squad_size"] = 3, 99, 50
    table["weapons"] = {"bow": {"draw_s": 1, "model": "smg"}, **table["weapons"]}
    del table["melee"]
    return tomli_w.dumps(table)


def test_other_rules_do_not_verify_but_can_be_watched():
    items = ["fists", *read(royale().data).header.items[1:]]
    items[items.index("rifle")] = "bow"
    data = rewritten(royale().data, rules=later_rules(), items=tuple(items))
    with pytest.raises(Mismatch, match="comes from other rules: gravity: is not a known key"):
        verified(data)
    view = ReplayPlayer(read(data), LAYOUT).view
    assert (view.rules.server.sight_m, view.rules.royale.squad_size) == (99, 1)
    assert {view.armoury.item_names[weapon] for weapon in view.avatars["weapon"]} == {"bow"}
    assert view.rules.weapons["bow"].model == "smg"


def test_any_moment_shows_what_was_true_then():
    replay_player = ReplayPlayer(read(royale().data), LAYOUT)
    view, start = replay_player.view, royale().start
    for tick in (start + 180, start + 12, start + 177, start + 63, start):
        replay_player.followed = 2
        replay_player.seek(tick_start_us(tick))
        bodies, items = royale().truth[tick]
        living, is_sampled = body.is_present(bodies).nonzero()[0], (tick - start) % 12 == 0
        assert view.avatars["player"].tolist() == living.tolist()
        error_m = np.abs(view.avatars["position"] - bodies["position"][living]).max()
        assert error_m < (0.0081 if is_sampled else 0.15)
        assert isinstance(view.events[0], Started) and view.result is None
        assert view.zone.phase == (tick >= start + 90)
        if is_sampled:
            own = bodies[view.subject]
            assert view.body["health"] == np.ceil(own["health"])
            assert view.body["loaded"].tolist() == own["loaded"].tolist()
            assert (view.items["kind"] == items["kind"]).all() and items["kind"].any()


@pytest.mark.parametrize("frame_us", [70_000, 900_000])
def test_playing_through_tells_everything_once(frame_us):
    replay_player, game, heard = ReplayPlayer(read(royale().data), LAYOUT), royale().game, []
    while replay_player.now_us < replay_player.end_us:
        replay_player.advance(frame_us)
        heard += replay_player.view.events
    shots = [
        effect for effect in heard if isinstance(effect, Effect) and effect.kind == packets.SHOT
    ]
    assert len(shots) == sum(len(volley.players) for volley in game.logged(Shots)) > 10
    assert [fall for fall in heard if isinstance(fall, Casualty)] == game.logged(Casualty)
    assert sum(isinstance(what, Corpse) for what in heard) == len(game.logged(Corpse)) >= 3
    (result,), view = game.logged(Ended), replay_player.view
    assert (view.phase, view.result.winners) == ("results", result.winners)
    assert tuple(view.standings[row.player] for row in result.standings) == result.standings
    for shown, real in zip(view.zones, game.logged(Shrink), strict=True):
        assert shown.end_us == real.end_us and shown.target == pytest.approx(real.target, abs=1e-3)


def test_the_camera_finds_kills_and_goes_round_the_players():
    replay_player = ReplayPlayer(read(FIRST_FORMAT), LAYOUT)
    first = replay_player.recording.deaths[0]
    replay_player.seek(replay_player.end_us)
    while (time_us := replay_player.find_kill(-1)) is not None:
        replay_player.seek(time_us)
    assert replay_player.now_us <= tick_start_us(first["tick"]) - 3_000_000
    replay_player.followed = int(first["player"])
    replay_player.seek(tick_start_us(int(first["tick"]) + 30))
    assert (replay_player.view.subject, replay_player.view.body["stance"]) == (
        first["player"],
        body.DEAD,
    )
    replay_player.seek(tick_start_us(int(first["tick"]) + 190))
    assert replay_player.view.subject == first["by"]
    seen = []
    for _ in replay_player.in_play():
        replay_player.follow_next(-1)
        replay_player.advance(0)
        seen.append(replay_player.view.subject)
    assert sorted(seen) == replay_player.in_play()


def test_the_first_format_is_still_read_the_same():
    """This file is never made again, and these values never change."""
    recording = read(FIRST_FORMAT)
    replay_player = ReplayPlayer(recording, LAYOUT)
    view = replay_player.view
    assert (recording.start_us, recording.end_us) == (25_483_333, 44_450_000)
    assert recording.names == ["Adder", "Asp", "Boa", "Boomslang"]
    assert replay_player.recording.deaths[["player", "by"]].tolist() == [(0, 3), (3, 1), (1, 2)]
    assert aim.join_aim(recording.block(3).input["commands"])[0][[0, -1]].tolist() == [8562, 41237]
    replay_player.seek(recording.start_us + 12_050_000)
    assert view.subject == 2 and view.position == pytest.approx([-17.76, 3.008, 4.968])
    assert view.avatars["yaw_rad"] == pytest.approx([1.6935, 1.9144, 3.4238, 3.9515], abs=1e-4)
    assert (view.avatars["stance"] == body.ON_FOOT).all()
    assert {view.armoury.item_names[weapon] for weapon in view.avatars["weapon"]} == {"rifle"}
    assert view.circle == pytest.approx((-2.605, 9.028, 45.604), abs=1e-3)
    assert view.airdrops[0].target == (-11.5, 3.0, 24.5) and view.flight.duration_us == 6_000_000
    assert np.count_nonzero(view.items["kind"]) == 64
    replay_player.seek(replay_player.end_us)
    assert view.result.winners == (2, 3)
