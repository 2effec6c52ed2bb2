"""What the HUD says, read from the views of clients in real matches."""

import math
import unicodedata

import pytest

from constrictor.config.rules_file import make_rules
from constrictor.core.text import isolated
from constrictor.interface import advice, feed, standings
from constrictor.interface.advice import Banner, Prompt
from constrictor.interface.landmarks import landmarks, way_to_safety
from constrictor.interface.net_graph import Sample, Traffic
from constrictor.match.state import PendingDamage
from constrictor.shared import body, zones
from constrictor.shared.commands import JUMP, USE, Intent
from constrictor.shared.events import Casualty
from constrictor.wire.messages import Mark, Said, Say
from constrictor_kit import compass
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from support.memory_game import MemoryGame

HARD_NAMES = ["[font_size=900]x", "{0}%s", "a\nb", "\x1b[31mred", "x" * 10_000, "\u202eabc", "שלום"]


def slay(game, victim, by):
    game.state.pending_damage.append(PendingDamage(victim.player, by.player, "rifle", 500))
    game.run(0.2)


def last(client, kind):
    return [what for what in client.events if isinstance(what, kind)][-1]


@pytest.mark.parametrize(("east", "south", "degrees"), [(0, -1, 0), (1, 0, 90), (-1, 1, 225)])
def test_the_heading_is_the_bearing_of_what_one_faces(east, south, degrees):
    assert compass.bearing_deg(east, south) == pytest.approx(degrees)
    assert compass.heading_deg(math.atan2(-east, -south)) == pytest.approx(degrees)


def test_the_compass_is_right_across_north():
    assert (compass.turn_deg(350, 10), compass.turn_deg(10, 350)) == (20, -20)
    assert [compass.reading(heading) for heading in (359.4, 359.6, 0.4)] == ["359", "0", "0"]
    labels = [compass.tick_label(degrees) for degrees in (-45, -15, 0, 90, 360, 375, 405)]
    assert labels == ["NW", "345", "N", "E", "N", "15", "NE"]


def test_the_way_to_safety_ends_on_the_nearest_point_of_the_rim():
    assert way_to_safety(Circle(10, 0, 5), 10, 20) == (10, 5)
    assert way_to_safety(Circle(10, 0, 5), 12, 0) is None
    assert way_to_safety(Circle(10, 0, 0), 10, 0) is None


def test_clocks_and_places_read_as_people_say_them():
    times = [advice.clock_text(us) for us in (-5, 0, 1, 59_000_001, 600_000_000)]
    assert times == ["0:00", "0:00", "0:01", "1:00", "10:00"]
    places = [standings.ordinal(place) for place in (1, 2, 3, 4, 11, 13, 22, 112)]
    assert places == ["1st", "2nd", "3rd", "4th", "11th", "13th", "22nd", "112th"]


@pytest.mark.parametrize(
    ("by", "cause", "down", "line"),
    [
        (2, "rifle", False, (2, "rifle", "", 1)),
        (2, "melee", True, (2, "fists", "knocked down", 1)),
        (2, "zone", False, (2, "", "finished", 1)),
        (None, "zone", False, (1, "", "fell to the zone", None)),
        (None, "fall", True, (1, "", "is down", None)),
        (None, "unheard of", False, (1, "", "died", None)),
    ],
)
def test_the_feed_says_who_fell_and_how(by, cause, down, line):
    assert feed.feed_line(Casualty(1, by, cause, False, down, 0), make_rules())[:4] == line


@pytest.mark.parametrize("name", HARD_NAMES, ids=range(len(HARD_NAMES)))
def test_a_name_is_plain_isolated_text_wherever_it_appears(name):
    game = MemoryGame(min_players=2)
    ann, other = game.join("Ann"), game.join(name)
    game.run_until(lambda: ann.session and ann.view.body["stance"], 5)
    other.request(Say(name[:160], team_only=False))
    slay(game, ann, by=other)
    view, fall = ann.view, last(ann, Casualty)
    shown = isolated(view.name_of(other.player))
    assert len(shown) <= 26
    assert {unicodedata.category(char) for char in shown[1:-1]}.isdisjoint({"Cc", "Cf"})
    assert feed.death_notice(fall, view) == f"Eliminated by {shown} (Rifle)"
    assert standings.verdict(view) == ("You placed 2nd", f"Winner: {shown}", False)
    line = feed.chat_line(last(ann, Said), view)
    assert line.startswith(f"{shown}: \u2068")
    assert line.splitlines() == [line]
    assert feed.announcement(fall, other.view) == f"Eliminated {isolated('Ann')}"


def test_a_stopped_zone_is_not_announced_as_the_next_to_a_client_whose_clock_is_behind():
    game = MemoryGame(min_players=1)
    ann, circle = game.join("Ann"), Circle(0, 0, 9)
    game.run_until(lambda: ann.session, 5)
    words = [
        feed.announcement(Shrink(ann.view.now_us + 1, 0, phase, circle, circle, 0), ann.view)
        for phase in (1, zones.STOPPED)
    ]
    assert words == ["The next zone is on the map", None]


def test_the_lobby_and_the_drop_say_what_to_do_next():
    game = MemoryGame({"royale": {"plane": True}, "server": {"countdown_s": 1.5}}, min_players=2)
    ann = game.join()
    game.run(0.3)
    assert advice.banner(ann.view, "").title == "Waiting for 1 more player"
    game.join("Bob")
    game.run(0.3)
    assert advice.banner(ann.view, "").title == "Starting in 2"
    game.run(2.5)
    assert advice.prompt(ann.view, None).text.startswith("Jump")
    wait = advice.clock_text(ann.view.zone.start_us - ann.view.now_us)
    timer = advice.zone_timer(ann.view.zone, ann.view.now_us)
    assert timer == (f"Zone moves in {wait}", 0, False)
    ann.pilot.intent = Intent(JUMP)
    game.run(0.3)
    assert advice.prompt(ann.view, None) == Prompt("jump", "Open the parachute")


def test_a_second_life_is_promised_and_counted_down():
    game = MemoryGame({"royale": {"second_life_phases": 1}}, min_players=2)
    ann, bob = game.start()
    game.run(0.3)
    assert advice.has_second_life(ann.view)
    slay(game, ann, by=bob)
    assert advice.banner(ann.view, "how") == Banner("Second life in 3", "how")
    game.run(3.2)
    assert not advice.has_second_life(ann.view)
    assert advice.banner(ann.view, "") == Banner()


def test_a_squad_sees_its_pings_and_its_wounded():
    game = MemoryGame({"royale": {"squad_size": 2}}, min_players=3)
    ann, bob, cat = game.start(3)
    ann.body["position"] = bob.body["position"] + (1, 0, 0)
    bob.request(Mark((5.0, 0.0, 6.0)))
    slay(game, bob, by=cat)
    assert standings.squad(ann.view) == [bob.player]
    assert {"ping", "downed"} <= {mark.kind for mark in landmarks(ann.view)}
    assert {mark.kind for mark in landmarks(cat.view)} <= {"zone"}
    assert advice.banner(bob.view, "").title == "Knocked down"
    assert advice.prompt(ann.view, None) == Prompt("use", f"Hold to revive {isolated('P1')}")
    ann.pilot.intent = Intent(USE)
    game.run(1)
    assert advice.task(ann.view)[:2] == ("Reviving", pytest.approx(0.25, abs=0.05))


def test_the_prompt_names_the_item_that_the_server_then_hands_over():
    game = MemoryGame({"royale": {"loadout": ["rifle"]}}, min_players=2)
    ann, _ = game.start()
    item = ann.body["position"] + (0, 0, -1), game.state.armoury.item_names.index("smg"), 9, 0
    ann.view.items[0] = game.state.items[0] = item
    assert advice.prompt(ann.view, game.config.world)[:3] == ("use", "SMG", "smg")
    ann.pilot.intent = Intent(USE)
    game.run(0.2)
    assert item[1] in ann.body["weapons"]


def test_a_contest_shows_its_sides_its_overtime_and_its_order():
    game = MemoryGame({"deathmatch": {"time_limit_s": 1.0}}, mode="deathmatch", min_players=2)
    ann, bob = game.start()
    assert advice.time_limit(ann.view).text == "0:01"
    assert standings.places(ann.view) == {ann.player: 1, bob.player: 1}
    game.run(1.5)
    assert advice.time_limit(ann.view).text == "+1:00"
    slay(game, ann, by=bob)
    assert standings.rivals(bob.view) == (("You", 1), ("P0", 0))
    assert [row.player for row in standings.ranked(ann.view)] == [bob.player, ann.player]
    assert standings.places(ann.view) == {ann.player: 2, bob.player: 1}
    assert standings.verdict(bob.view).is_victory


def test_a_view_with_no_player_is_never_prompted_or_placed():
    game = MemoryGame(min_players=3)
    ann, bob, _ = game.start(3)
    slay(game, ann, by=bob)
    game.run_until(lambda: ann.view.is_watching and ann.view.body["stance"] == body.ON_FOOT, 6)
    watching = f"Watching {isolated('P1')}"
    assert advice.banner(ann.view, "how") == Banner(watching, "You placed 3rd  ·  how")
    assert advice.prompt(ann.view, None).action == "fire"
    ann.view.player = None
    assert advice.banner(ann.view, "") == Banner()
    assert advice.prompt(ann.view, None) == Prompt()


def test_the_net_graph_turns_totals_into_rates():
    traffic = Traffic("punched")
    for step in range(9):
        traffic.samples.append(
            Sample(step * 250_000, 42_400, 0.05, step * 2000, step * 500, 3, -800)
        )
    figures = ["42 ms", "5%", "8.0 kB/s", "2.0 kB/s", "3", "-0.8 ms", "punched"]
    assert list(traffic.figures().values()) == figures
