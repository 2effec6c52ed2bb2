"""Runs in the engine, for test_own_art.py."""

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.client.view import Effect, View
from constrictor.config.rules_file import make_rules
from constrictor.interface.settings import Settings
from constrictor.presentation import skeleton
from constrictor.shared import body
from constrictor.shared.commands import AIM
from constrictor.shared.entities import Entity
from constrictor.shared.events import Corpse
from constrictor.shared.traits import Traits, TraitsChanged
from constrictor.wire import packets
from godot import RenderingServer, ResourceLoader, Theme, Vector3, exposed
from tests.support.presentation_set import PresentationSet
from tools.artmaker.person import HEADGEAR

RULES = {"weapons": {"rifle": {"model": "blaster"}, "smg": {"model": "absent"}}}
ROBOT = len(HEADGEAR)
"""The slot that wears the first style after the built-in ones."""
JOINTS = ("Head", "RightHand", "LeftHand", "LeftFoot", "LeftLowerLeg", "LeftUpperLeg", "Hips")


@exposed
class OwnArtSet(PresentationSet):
    def prepare(self):
        robot = ResourceLoader.load("res://scenes/characters/robot.tscn")
        people = self.presentation.get_node("People")
        people.characters = [*people.characters, robot]

    def play(self):
        RenderingServer.render_loop_enabled = False
        yield from self.open("arena")
        view = self.view = View(self.world.layout, "royale", make_rules(RULES), player=0)
        view.phase, self.people = "playing", self.presentation.get_node("People")
        self.presentation.configure(Settings(quality="low"))
        self.presentation.begin(view, self.world)
        self.gun, self.feet = view.armoury.item_names.index("rifle"), self.world.layout.spawns[0]
        theme = Theme()
        self.presentation.library.lend_icons(theme)
        found = {
            "icon": theme.get_icon("blaster", "Hud").resource_path,
            "sound": self.presentation.get_node("Speakers").stream("far_blaster").resource_path,
        }
        found["muzzle"] = yield from self.hold_it()
        yield from self.drop_it()
        found |= yield from self.wear_it()
        yield from self.hide_it()
        yield from self.dress_up()
        yield from self.tint_them()
        return found

    def photograph(self, name, frames=30):
        for _ in range(frames):
            self.draw()
        yield
        RenderingServer.force_draw()
        self.get_viewport().get_texture().get_image().save_png(str(self.folder / f"{name}.png"))

    def hold_it(self):
        view = self.view
        view.position, view.body["stance"], self.pitch_rad = self.feet, body.ON_FOOT, 1.2
        for name, weapon, buttons in (
            ("absent", "smg", 0),
            ("hip", "rifle", 0),
            ("aimed", "rifle", AIM),
        ):
            view.armoury.equip(view.body, (weapon,))
            view.body["buttons"] = buttons
            self.draw(Effect(packets.SHOT, 0, view.armoury.item_names.index(weapon), (0, 99, 0)))
            yield from self.photograph(name)
        camera = self.presentation.camera
        muzzle = Vector3(*self.presentation.get_node("Camera/Hands").muzzle(camera))
        return list(camera.transform.affine_inverse() * muzzle)

    def drop_it(self):
        view = self.view
        view.body["stance"] = body.DEAD
        view.items["position"][0], view.items["kind"][0] = self.feet, self.gun
        view.items_version += 1
        self.look(self.feet + np.array([0.1, 1.5, 0.3]), self.feet)
        yield from self.photograph("dropped")
        view.items["kind"][0] = 0
        view.items_version += 1

    def wear_it(self):
        avatars = self.view.avatars = np.zeros(1, AVATAR)
        avatars[["player", "position", "stance", "weapon"]] = (
            ROBOT,
            self.feet,
            body.ON_FOOT,
            self.gun,
        )
        avatars["grounded"] = True
        self.look(self.feet + np.array([1.7, 1.3, -1]), self.feet + np.array([0, 1, 0]))
        yield from self.photograph("standing")
        found = {"standing": self.joints()}
        found["grip"] = (self.people.locate(ROBOT, skeleton.HELD) - self.feet).tolist()
        avatars["aiming"], avatars["pitch_rad"] = True, 0.8
        yield from self.photograph("aiming")
        found["aiming"], found["running"] = self.joints(), []
        avatars["aiming"], avatars["pitch_rad"], avatars["velocity"] = False, 0, (0, 0, -5)
        for _ in range(40):
            self.draw()
            found["running"].append(self.joints())
        yield from self.photograph("running")
        self.view.avatars = avatars[:0]
        self.draw(
            Corpse(ROBOT, 0, tuple(self.feet.tolist()), 0, False, (0, 0, 0), (0, 0, 60), False)
        )
        for _ in range(150):
            yield
            self.draw()
        yield from self.photograph("fallen", 0)
        return found | {"fallen": self.joints()}

    def hide_it(self):
        """The server hides whoever is behind 2 m of smoke, and so must the picture."""
        view = self.view
        view.avatars, view.now_us = np.zeros(1, AVATAR), 9_000_000
        view.avatars[["player", "position", "stance", "weapon"]] = (
            2,
            self.feet,
            body.ON_FOOT,
            self.gun,
        )
        for name, eye, radius_m in (
            ("thin_smoke", (1.7, 1.3, -1), 0.3),
            ("in_smoke", (2.5, 1.3, -1.5), 5),
        ):
            centre = self.feet + np.array([0.8, 1.3, -0.6])
            view.entities = {0: Entity("smoke", centre, radius_m=radius_m, display="object")}
            self.look(self.feet + eye, self.feet + np.array([0, 1, 0]))
            yield from self.photograph(name, 2)

    def dress_up(self):
        """The built-in person against the sky: not there, in a hat, and under a parachute."""
        view, feet = self.view, self.feet + np.array([0, 150, 0])
        view.entities, avatars = {}, np.zeros(1, AVATAR)
        avatars[["player", "position", "stance"]] = 3, feet, body.ON_FOOT
        self.look(feet + np.array([0, 1.82, -3]), feet + np.array([0, 1.82, 0]))
        for name, count in (("nobody", 0), ("hat", 1)):
            view.avatars = avatars[:count]
            yield from self.photograph(name, 2)
        avatars["stance"], avatars["position"] = body.PARACHUTING, feet + np.array([0, -3, 2])
        yield from self.photograph("parachute", 5)

    def tint_them(self):
        """The imported character and the built-in one, side by side against the sky."""
        view, feet = self.view, self.feet + np.array([0, 150, 0])
        avatars = view.avatars = np.zeros(2, AVATAR)
        avatars[["stance", "grounded"]], avatars["player"] = (body.ON_FOOT, True), (ROBOT, 3)
        avatars["position"] = feet + np.array([(0.7, 0, 0), (-0.7, 0, 0)])
        self.look(feet + np.array([0, 1, -2]), feet + np.array([0, 1.1, 0]))
        for name, tint in (("tinted", "#ff20ff"), ("untinted", None)):
            changes = [TraitsChanged(player, Traits(tint=tint)) for player in (ROBOT, 3)]
            view.traits = {change.player: change.traits for change in changes}
            self.draw(*changes)
            yield from self.photograph(name)

    def joints(self):
        """Return where the engine has the imported bones, from the avatar's feet."""
        (bones,) = self.people.find_children("*", "Skeleton3D", True, False)
        poses = {name: bones.get_bone_global_pose(bones.find_bone(name)) for name in JOINTS}
        return {
            name: (tuple(bones.global_transform * pose.origin) - self.feet).tolist()
            for name, pose in poses.items()
        }
