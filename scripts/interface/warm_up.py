"""Draws a made-up moment of a match behind the loading page, before the server expects answers.

A driver compiles each shader when it is first used. On a slow computer that stalls the first
frame for longer than a server waits for a player who has been let in.
"""

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.client.view import Effect, View
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import TICK_S
from constrictor.shared import body
from constrictor.shared.entities import Entity
from constrictor.shared.events import point
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.wire import packets
from constrictor_kit.arrays import UP
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Shrink
from godot import DisplayServer, RenderingServer
from scripts.interface.hud.hud import Hud
from scripts.maps.map_world import MapWorld
from scripts.presentation.presentation import Presentation


def warm_up(presentation: Presentation, hud: Hud, world: MapWorld) -> None:
    view = View(world.layout, "royale", make_rules(), player=0)
    view.phase, view.position = "playing", world.layout.spawns[0]
    view.body["stance"], view.body["position"] = body.ON_FOOT, view.position
    view.armoury.equip(view.body, ("rifle",))
    x, _, z = ahead = point(view.position - (0, 0, 5))
    view.avatars = np.zeros(1, AVATAR)
    view.avatars[["player", "position", "stance"]] = 1, ahead, body.ON_FOOT
    view.items[0], view.items_version = (ahead, 1, 0, 0), 1
    view.zones = [Shrink(0, SECOND_US, 0, Circle(x, z, 2), Circle(x, z, 1), 0)]
    view.hills = [OpenHill(0, SECOND_US, ahead, 1)]
    view.airdrops = [Airdrop(0, SECOND_US, ahead, ahead)]
    view.flight = Flight(0, SECOND_US, ahead, (x, ahead[1], z - 1))
    view.entities = {
        row: Entity(kind, ahead, start_us=0, radius_m=1, display="object")
        for row, kind in enumerate(("smoke", "frag", "unknown"))
    }
    view.events = [Effect(packets.SHOT, shooter, 1, ahead) for shooter in (0, 1)]
    presentation.zone.set_block_signals(True)  # No listener should hear of a made-up phase.
    presentation.begin(view, world)
    hud.begin(view, world.minimap)
    # A tick on the ground, with a shot and the zone's tint; then the whole map, from the plane.
    for stance in (body.ON_FOOT, body.IN_PLANE):
        view.body["stance"] = stance
        presentation.draw(view, 0, -0.5, TICK_S)
        hud.present(view, presentation.camera, 1, TICK_S)
        RenderingServer.force_draw(False)
        view.events, view.position = [], view.position + UP * (world.layout.top_m + 100)
    # A driver may put the work off until its result is wanted.
    if DisplayServer.get_name() != "headless":
        presentation.get_viewport().get_texture().get_image()
    hud.end()
    presentation.end()
    presentation.zone.forget()
    presentation.zone.set_block_signals(False)
