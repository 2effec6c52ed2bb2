"""The state of the match: players left, kills and the zone's timer; or scores, time and hill."""

from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from constrictor.client.view import View
from constrictor.config.rules import Contest
from constrictor.interface import advice, standings
from godot import Control, Label, ProgressBar, exposed, onready
from scripts.interface.hud.style import Style


@exposed
class MatchStatus(Control):
    zone: ShrinkingZone

    _zone_bar = onready("%ZoneBar", ProgressBar)

    def _ready(self) -> None:
        self._labels = {x.name: x for x in self.find_children("*", "Label") if isinstance(x, Label)}
        self._zone, self._contest, self._second_life = (
            self.get_node_as(f"%{name}", Control) for name in ("Zone", "Contest", "SecondLife")
        )

    def refresh(self, view: View, style: Style) -> None:
        labels, own = self._labels, view.standings.get(view.subject)
        labels["Alive"].text = str(view.status.in_play)
        labels["Kills"].text = str(own.kills if own else 0)
        self._second_life.visible = advice.has_second_life(view)
        labels["SecondLifeText"].text = advice.second_life_timer(view)
        squads = standings.squads_left(view)
        labels["Squads"].text, labels["Squads"].visible = squads, bool(squads)
        timer = advice.zone_timer(self.zone.shrink, self.zone.now_us())
        self._zone.visible = bool(timer.text)
        labels["ZoneTimer"].text = timer.text
        labels["ZoneTimer"].self_modulate = style.urgency(timer.is_urgent)
        self._zone_bar.value, self._zone_bar.self_modulate = timer.share, style.colour("zone")
        contest = standings.contest_of(view)
        self._contest.visible = contest is not None
        if contest is not None:
            self._show_contest(view, contest, style)

    def _show_contest(self, view: View, contest: Contest, style: Style) -> None:
        labels, limit = self._labels, advice.time_limit(view)
        for name, role, side in zip(
            ("Own", "Rival"), ("ally", "enemy"), standings.rivals(view), strict=True
        ):
            labels[f"{name}Name"].text, labels[f"{name}Score"].text = side.name, str(side.score)
            bar = self.get_node_as(f"%{name}Bar", ProgressBar)
            bar.value, bar.self_modulate = side.score / contest.score_limit, style.colour(role)
        labels["Time"].text = limit.text
        labels["Time"].self_modulate = style.urgency(limit.is_urgent)
        labels["Goal"].text = advice.hill_state(view) or f"First to {contest.score_limit}"
