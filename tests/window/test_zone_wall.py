"""The zone's wall, as it is drawn."""

from pathlib import Path

from support.presentation_run import run_presentation

WINDOW = ("--audio-driver", "Dummy", "--resolution", "160x90")


def test_the_wall_shows_where_damage_starts_from_both_sides_at_the_lowest_and_highest_ground(
    display, tmp_path
):
    script = Path(__file__).with_name("zone_wall_set.py")
    looks = run_presentation(script, tmp_path, *WINDOW, env={"DISPLAY": display})
    assert [look["inside"] for look in looks] == [True, False, True, False]
    for look in looks:
        assert look["all"] > 0.7, looks
        assert look["short"] < 0.01 and look["beyond"] > 0.7, looks
        assert look["tinted"] == (not look["inside"])
