"""Draw a heat map of deaths and print a table of weapons, from a folder of recordings.

python examples/analysis/heat_map.py FOLDER [OUT.png]
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from constrictor.analysis import RecordingError, read_recording

NOT_WEAPONS = ["zone", "fall", "hazard", "bleeding", "left"]


def read_events(folder: Path) -> pd.DataFrame:
    tables = []
    for path in sorted(folder.glob("*.replay")):
        try:
            recording = read_recording(path)
        except (OSError, RecordingError) as error:
            print(f"Skipped: {error}", file=sys.stderr)
        else:
            tables.append(pd.DataFrame(recording.events).assign(map=recording.map))
    if not tables:
        sys.exit(f"There are no recordings in {folder}")
    return pd.concat(tables, ignore_index=True)


def weapon_table(events: pd.DataFrame) -> pd.DataFrame:
    shots = events.query("event == 'shot'")["item"].replace("fists", "melee").value_counts()
    kills = events.query("event == 'death' and cause not in @NOT_WEAPONS").groupby("cause")
    table = pd.DataFrame({"shots": shots, "kills": kills.size()}).fillna(0).astype(int)
    table["headshot_share"] = kills["headshot"].mean().round(2)
    table["median_range_m"] = kills["distance_m"].median().round(1)
    return table.sort_values("kills", ascending=False)


def heat_map(deaths: pd.DataFrame) -> Figure:
    maps = deaths.groupby("map")
    figure = Figure(figsize=(7 * len(maps), 6), layout="constrained")
    for number, (name, here) in enumerate(maps, start=1):
        axes = figure.add_subplot(1, len(maps), number, aspect="equal", facecolor="black")
        cells = axes.hexbin(here["x"], here["z"], gridsize=16, cmap="inferno")
        axes.set(title=f"{name}: {len(here)} deaths", xlabel="x (m)", ylabel="z (m)")
        axes.invert_yaxis()  # North is -z, and is at the top of the game's own map.
        figure.colorbar(cells, label="deaths")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Map the deaths in a folder of recordings.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, nargs="?", default=Path("deaths.png"))
    options = parser.parse_args()
    events = read_events(options.folder)
    deaths = events.query("event == 'death' and cause != 'left'")
    if deaths.empty:
        sys.exit("Nobody died in those matches")
    print(weapon_table(events).to_string())
    heat_map(deaths).savefig(options.out)
    print(f"Drew {options.out}")
