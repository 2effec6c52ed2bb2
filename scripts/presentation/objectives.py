"""What players head for: hills, airdrops, launch pads and their teammates' pings."""

import numpy as np

from constrictor.client.view import View
from constrictor.interface.landmarks import AIRDROP_SHOWN_US
from constrictor.interface.palette import Colours, Rgb
from constrictor.presentation.retargeting import axes
from constrictor.shared.timed import HILL_HEIGHT_M, OpenHill
from constrictor_kit.arrays import UP
from godot import (
    Color,
    Material,
    MeshInstance3D,
    Node3D,
    PackedScene,
    ShaderMaterial,
    Vector3,
    export,
    exposed,
)
from scripts.art.flattening import flatten
from scripts.presentation import beacons
from scripts.presentation.meshes import COPY, MeshBatch, copies_at, quads

_PAD_GLOW = (0.37, 0.9, 1.0)


@exposed
class Objectives(Node3D):
    falling_crate = export(PackedScene)
    opened_crate = export(PackedScene)
    launch_pad = export(PackedScene)
    """Of radius 1, and facing -z. It is drawn at each of the map's launch volumes."""
    beacon_material = export(Material)

    colours: Colours

    def _ready(self) -> None:
        self._rings = [self.get_node_as(name, MeshInstance3D) for name in ("Hill", "NextHill")]
        self._beacons = MeshBatch(self, quads(beacons.SQUARES), self.beacon_material, shadows=False)
        self._falling, self._opened, self._pads = (
            MeshBatch(self, flatten(scene), None, shadows=True)
            for scene in (self.falling_crate, self.opened_crate, self.launch_pad)
        )
        self._shown: tuple[object, ...] = ()

    def begin(self, view: View) -> None:
        pads = [volume for volume in view.layout.volumes if volume.effect == "launch"]
        copies, self._shown = copies_at([pad.position for pad in pads]), ()
        for rows, pad in zip(copies["rows"], pads, strict=True):
            east, _, south = pad.velocity
            side = np.array([-south, 0, east] if east or south else [1, 0, 0], float)
            rows[:, :3] = axes(UP, side) * (pad.radius_m, 1, pad.radius_m)
        self._pads.show(copies)
        self._pad_lights = beacons.beacons_at(copies["rows"][:, :, 3], _PAD_GLOW, 0.6, 3, 0)

    def draw(self, view: View) -> None:
        now_us, colours = view.now_us, self.colours
        falling = [drop.at(now_us) for drop in view.airdrops if now_us < drop.end_us]
        lit = [drop.target for drop in view.airdrops if now_us < drop.end_us + AIRDROP_SHOWN_US]
        pings = [
            (position, colours.enemy if view.marked[player].kind == "enemy" else colours.own)
            for player, (position, _) in view.marks.items()
        ]
        hills = [(hill, *self._hill_look(view, hill)) for hill in view.hills]
        if (showing := (falling, lit, pings, hills, len(view.airdrops), colours)) == self._shown:
            return
        self._shown = showing
        self._falling.show(copies_at(falling))
        landed = [drop.target for drop in view.airdrops if now_us >= drop.end_us]
        self._opened.show(copies_at(landed))
        lights = [
            self._pad_lights,
            beacons.beacons_at(lit, colours.airdrop, 0.7, 90, 2.6),
            *(beacons.beacons_at([at], colour, 0.14, 14, 0.8) for at, colour in pings),
        ]
        for ring in self._rings:
            ring.hide()
        for ring, (hill, colour, stripes, is_open) in zip(self._rings, hills, strict=False):
            self._place_ring(ring, hill, colour, stripes, is_open)
            above = hill.centre + UP * HILL_HEIGHT_M
            lights.append(beacons.beacons_at(above, colour, 0.6 if is_open else 0.2, 60, 0))
        self._beacons.show(np.concatenate(lights, dtype=COPY))

    def _hill_look(self, view: View, hill: OpenHill) -> tuple[Rgb, Rgb, bool]:
        """Return its colour, that of its stripes, and whether it is open."""
        colours, status = self.colours, view.status
        if view.now_us < hill.start_us:
            return colours.next_zone, colours.next_zone, False
        if status.hill_contested:
            return colours.hill, colours.danger, True
        colour = colours.of_team(status.hill_holder, view.team_of(view.subject))
        return colour, colour, True

    def _place_ring(
        self, ring: MeshInstance3D, hill: OpenHill, colour: Rgb, stripes: Rgb, is_open: bool
    ) -> None:
        ring.show()
        ring.position = Vector3(*hill.centre) + Vector3.UP * (HILL_HEIGHT_M / 2 + 0.03)
        ring.scale = Vector3(hill.radius_m, HILL_HEIGHT_M, hill.radius_m)
        material = ring.material_override
        assert isinstance(material, ShaderMaterial)
        material.set_shader_parameter("colour", Color(*colour))
        material.set_shader_parameter("stripes", Color(*stripes))
        material.set_shader_parameter("strength", 1.0 if is_open else 0.45)
