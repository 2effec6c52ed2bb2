"""Zone generation: draws a match's circles on the server, and holds them on a client."""

import dataclasses
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.zone_phase import ZonePhase
from constrictor.client.view import View
from constrictor.config.rules import Phase, Rules
from constrictor.shared import zones
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.timed import Shrink
from godot import PROPERTY_USAGE_STORAGE, Engine, export, export_group, exposed
from scripts.maps.marker import PLAY_AREAS, CircleMarker
from scripts.maps.physics_queries import WORLD_LAYER
from scripts.mechanics.leads import find_lead, on_unload
from scripts.mechanics.safe_zone_phase import SafeZonePhase
from scripts.mechanics.settings import RuleSettings, default_of, setting, tidy

_RULES = ("phases", "placement", "small_match_pace", "radius_m", "seed", "hurt_interval_s")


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

    The match drives it, and the game's own messages carry it to the clients and into recordings.
    """

    KEYS: ClassVar = {name: f"zone.{name}" for name in _RULES}

    driven = True
    carried = True

    radius_m = setting("zone.radius_m")
    """Of the first circle, which is centred on the map's play area, and never larger than it."""
    phases = export(list[ZonePhase], default=list(map(_as_resource, default_of("zone.phases"))))
    """In order. The last must close to 0, and hurt."""
    placement = setting("zone.placement")
    """rim: each circle touches the last one's edge. disc: it lies anywhere inside."""
    export_group("Pace")
    small_match_pace = setting("zone.small_match_pace")
    """Scales every wait and shrink for 2 players, and rises to 1 for 100."""

    _layout: Layout | None = None
    _lead: "SafeZone | None" = None
    _mirrors: "tuple[SafeZone, ...]" = ()
    _follows_views = False

    def prepare(
        self, rules: Rules, layout: Layout, secret: bytes, now_us: int, players: int
    ) -> Self:
        """On the server, become a new match's zone."""
        self.receive(self.get_message())  # It drops the last match's plans, and tells nobody.
        self._enter(rules, layout)
        self.secret, self.pace = secret, zones.pace(rules.zone, players)
        self.advance(now_us)
        self.receive([])  # A stop. Last, since a listener may answer it with a start.
        self._unsent: list[Shrink] = [self.shrink] if self.shrink else []
        if not self.announced.is_connected(self._carry):
            self.announced.connect(self._carry)
        return self

    def step(self, now_us: int) -> list[Shrink]:
        self.advance(now_us)
        for mirror in self._mirrors_in_tree():
            mirror.advance(now_us)
        unsent, self._unsent = self._unsent, []
        return unsent

    def follow(self, view: View) -> None:
        """On a client or in a replay, catch up with a view. Calling it again changes nothing."""
        self._follows_views = True
        self.advance(view.now_us)
        if view.layout is not self._layout:
            self._enter(view.rules, view.layout)
        if view.zone == self.shrink:
            return
        if self.shrink and self.shrink in view.zones:
            fresh = view.zones[view.zones.index(self.shrink) + 1 :]
        else:  # A late join, another match, or a seek backward.
            self.forget()
            self._enter(view.rules, view.layout)
            fresh = view.zones[-1:]
        for shrink in fresh:
            self.receive(shrink.as_numbers())

    def forget(self) -> None:
        """The view that it followed is gone."""
        self.receive([])

    def now_us(self) -> int:
        return self._lead.now_us() if self._lead else super().now_us()

    def damage_due(self) -> float:
        return ShrinkingZone.damage_due(self._lead or self)

    def emit_hurt(self, players: list[int], places: Floats, damage: float) -> None:
        super().emit_hurt(players, places, damage)
        for mirror in self._mirrors_in_tree():
            mirror.emit_hurt(players, places, damage)

    def first_circle(self) -> Circle:
        if self._lead and self._lead._layout:
            return self._lead.first_circle()
        if self._layout:
            return zones.first_circle(self._layout.play_area, self.radius_m)
        limits = self._play_area()
        return (
            zones.first_circle(limits.circle(), self.radius_m) if limits else super().first_circle()
        )

    def find_ground(self) -> Ground | None:
        """A match has the bake's, which knows what can be walked to. The preview casts rays."""
        if not Engine.is_editor_hint() or (limits := self._play_area()) is None:
            return super().find_ground()
        self.rays.aim(WORLD_LAYER)
        return self.rays.survey(limits.circle(), limits.water_m())

    def start(self) -> None:
        """In a match, begin its circles again. Its recording will then not verify."""
        if not (zone := self._lead or self)._follows_views:  # A replay has no server to ask.
            ShrinkingZone.start(zone)

    def stop(self) -> None:
        """In a match, end the zone for everyone. Its recording will then not verify."""
        ShrinkingZone.stop(self._lead or self)

    def rule_value(self, name: str) -> object:
        return list(map(_as_table, self.phases)) if name == "phases" else super().rule_value(name)

    def set_rule_value(self, name: str, value: Any) -> None:
        if name == "phases":
            value = [_as_resource(dataclasses.asdict(phase)) for phase in value]
        super().set_rule_value(name, value)

    def _enter(self, rules: Rules, layout: Layout) -> None:
        self.adopt(rules)
        self._layout, self.ground = layout, layout.ground

    def _carry(self, message: list[Any]) -> None:
        if message != self.get_message():
            return  # An earlier listener has overruled it.
        area = self.first_circle()
        stop = Shrink(self.now_us(), 0, zones.STOPPED, area, area, 0.0)
        self._unsent.append(Shrink.from_numbers(message) if message else stop)

    def _mirrors_in_tree(self) -> Iterator["SafeZone"]:
        """Each has its own listeners and its own `target_group`."""
        return (zone for zone in self._mirrors if zone and zone.is_inside_tree())

    def _mirror_lead(self, phase: int = 0) -> None:
        """Read what holds now, since a listener may have overruled the signal."""
        assert self._lead is not None
        self.receive(self._lead.get_message())

    def _forget_map(self) -> None:
        self._layout = self.ground = None

    def _play_area(self) -> CircleMarker | None:
        areas = self.get_tree().get_nodes_in_group(PLAY_AREAS) if self.is_inside_tree() else []
        return next((node for node in areas if isinstance(node, CircleMarker)), None)

    def _ready(self) -> None:
        super()._ready()
        on_unload(self, self._forget_map)
        if lead := find_lead(self, SafeZone):
            self._lead, lead._mirrors = lead, (*filter(None, lead._mirrors), self)
            lead.phase_announced.connect(self._mirror_lead)
            lead.stopped.connect(self._mirror_lead)
            self._mirror_lead()

    def _validate_property(self, info: dict[str, Any]) -> None:
        """Unchanged phases are not saved, or the scene would hold on to today's defaults."""
        super()._validate_property(info)
        if info["name"] == "phases" and self.rule_value("phases") == default_of("zone.phases"):
            info["usage"] &= ~PROPERTY_USAGE_STORAGE
