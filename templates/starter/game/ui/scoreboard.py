"""Everyone's score, on Tab and at a round's end.

The server sends it whole. It could not be read from the players, since hidden ones are not sent.
"""

from typing import Any

from game import rules
from game.player import colour_of

from godot import Control, Input, Label, PackedScene, export, exposed, onready, rpc


@exposed
class Scoreboard(Control):
    row_scene = export(PackedScene)
    title = onready("%Title", Label)
    table = onready("%Table", Control)

    def __init__(self) -> None:
        self.scores: list[rules.Score] = []
        self.is_round_over = False

    def _process(self, delta: float) -> None:
        self.visible = self.is_round_over or Input.is_action_pressed("scoreboard")

    @rpc("authority", "reliable", call_local=True)
    def show_scores(self, rows: list[list[Any]], is_round_over: bool, winner: str | None) -> None:
        self.scores = [rules.Score(*row) for row in rows]
        self.is_round_over = is_round_over
        if is_round_over:
            self.title.text = f"{winner or 'Nobody'} wins"
        else:
            self.title.text = f"First to {rules.KILLS_TO_WIN} kills"
        for old_row in self.table.get_children():
            old_row.free()
        for score in self.scores:
            self.add_row(score)

    def add_row(self, score: rules.Score) -> None:
        row = self.row_scene.instantiate()
        row.get_node_as("Name", Label).text = score.name
        row.get_node_as("Name", Label).modulate = colour_of(score.slot).lightened(0.25)
        row.get_node_as("Kills", Label).text = str(score.kills)
        row.get_node_as("Deaths", Label).text = str(score.deaths)
        self.table.add_child(row)
