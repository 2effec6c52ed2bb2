"""Zone generation: draws a match's nested circles, and runs them on the server."""

import dataclasses
from typing import Any, ClassVar

from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.zone_phase import ZonePhase
from constrictor.config.rules import Phase
from constrictor.match import safe_zone
from constrictor.match.state import State
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.timed import Shrink
from godot import PROPERTY_USAGE_STORAGE, Engine, export, export_group, exposed, rpc
from scripts.maps.marker import PLAY_AREAS, CircleMarker
from scripts.maps.physics_queries import WORLD_LAYER
from scripts.mechanics.safe_zone_phase import SafeZonePhase
from scripts.mechanics.settings import RuleSettings, default_of, setting, tidy


def _as_resource(table: dict[str, Any]) -> ZonePhase:
    phase = SafeZonePhase()
    for name, value in table.items():
        setattr(phase, name, value)
    return phase


def _as_table(phase: ZonePhase | None) -> dict[str, Any]:
    """An empty slot lacks every key, and is refused as that would be in a file."""
    return {
        field.name: tidy(getattr(phase, field.name, field.default))
        for field in (dataclasses.fields(Phase) if phase else ())
    }


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/shrinking_zone.svg", tool=True)
class SafeZone(RuleSettings, ShrinkingZone):
    """The battle royale's zone. In a map it previews the circles, and overrides the server's.

    The match's ticks drive it, the map's play area is its first circle, and the game's own
    messages tell the clients.
    """

    KEYS: ClassVar = {name: f"zone.{name}" for name in ("phases", "placement", "small_match_pace")}
    UNUSED = (
        *("clock", "autostart", "radius_m", "seed", "ground_mask", "lowest_ground_m"),
        *("target_group", "hurt_interval_s"),
    )

    phases = export(list[ZonePhase], default=list(map(_as_resource, default_of("zone.phases"))))
    """In order. The last must close to 0, and hurt."""
    placement = setting("zone.placement")
    """rim: each circle touches the last one's edge. disc: it lies anywhere inside."""
    export_group("Pace")
    small_match_pace = setting("zone.small_match_pace")
    """Scales every wait and shrink for 2 players, and rises to 1 for 100."""

    _area: Circle | None = None
    _tick_us = 0

    def plan(self, state: State, players: int) -> list[Shrink]:
        self._area = state.layout.play_area
        self._read([])
        return safe_zone.plan_zone(state, players)

    def advance(self, state: State, plan: list[Shrink]) -> None:
        before, self._tick_us = state.zone, state.now_us
        safe_zone.advance_zone(state, plan)
        if state.zone is not None and state.zone is not before:
            self._read(state.zone.as_numbers())

    def now_us(self) -> int:
        return self._tick_us

    def first_circle(self) -> Circle:
        limits = self._play_area()
        return self._area or (limits.circle() if limits else super().first_circle())

    def find_ground(self) -> Ground | None:
        """For the preview. A match uses the bake, which also knows what can be walked to."""
        if (limits := self._play_area()) is None:
            return None
        self._rays.aim(WORLD_LAYER)
        return self._rays.survey(limits.circle(), limits.water_m())

    def rule_value(self, name: str) -> object:
        return list(map(_as_table, self.phases)) if name == "phases" else super().rule_value(name)

    def _play_area(self) -> CircleMarker | None:
        areas = self.get_tree().get_nodes_in_group(PLAY_AREAS) if self.is_inside_tree() else []
        return next((node for node in areas if isinstance(node, CircleMarker)), None)

    def _ready(self) -> None:
        if Engine.is_editor_hint():
            super()._ready()
        self.set_process(False)

    def _decides(self) -> bool:
        return False  # The match does.

    @rpc("authority")
    def _subscribe(self, has_heard: bool) -> None:
        """Closed to clients, whose every message goes through the validator."""

    def _validate_property(self, info: dict[str, Any]) -> None:
        """Unchanged phases are not saved, or the scene would hold on to today's defaults."""
        super()._validate_property(info)
        if info["name"] == "phases" and self.rule_value("phases") == default_of("zone.phases"):
            info["usage"] &= ~PROPERTY_USAGE_STORAGE

    def _get_configuration_warnings(self) -> list[str]:
        return super()._get_configuration_warnings() or self._ground_faults()
