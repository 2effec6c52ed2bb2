"""Runs the starter game, and evaluates each line of standard input in it, between frames."""

import json
import math
import queue
import sys
import threading

from game import player as player_module
from game import rules

import godot
from godot import Engine, Input, SceneTree, Vector2, Vector3, exposed, load


class Puppet:
    """Its attributes are the names that a line can use."""

    def __init__(self, tree):
        self.tree, self.game = tree, self.add_game(tree.root)
        self.menu, self.hud = self.game.get_node("Front/Menu"), self.game.get_node("Hud")
        self.connection = self.game.get_node("Connection")
        self.debugger = self.game.get_node("NetworkDebugger")
        self.notes = []

    def add_game(self, parent):
        game = load("res://game/game.tscn").instantiate()
        parent.add_child(game)
        return game

    def add_guest(self):
        """One more whole game in this process. It reads the same flags, and so joins too."""
        screen = godot.SubViewport()
        screen.own_world_3d = True
        self.tree.root.add_child(screen)
        self.tree.set_multiplayer(godot.SceneMultiplayer(), screen.get_path())
        self.add_game(screen)

    def players(self):
        return {player.nickname: player for player in self.game.spawner.get_children()}

    def me(self):
        return self.hud.player

    def scores(self):
        return {score.name: [score.kills, score.deaths] for score in self.hud.scoreboard.scores}

    def place(self, name, x, z):
        self.players()[name].enter_at(Vector3(x, 0, z))

    def each_tick(self, action):
        self.tree.physics_frame.connect(action)

    def aim_at(self, name):
        """At the head that is drawn, as a perfect hand would."""
        head = self.players()[name].get_node("NetworkSmoother/View/Model/Helmet")
        way = head.global_position - self.me().eyes.global_position
        self.me().yaw = math.atan2(-way.x, -way.z)
        self.me().pitch = math.asin(way.normalized().y)

    def count_shots(self, name):
        self.players()[name].gun.fired.connect(lambda end: self.notes.append(name))

    def zigzag(self, ticks):
        is_left = Engine.get_physics_frames() // ticks % 2
        Input.action_press("left" if is_left else "right")
        Input.action_release("right" if is_left else "left")

    def cheat(self, *numbers):
        """Send these as walk, yaw and pitch, past every check that the client makes."""
        layout = self.me().body.simulation.inputs.format
        layout.pack = lambda _: layout._numbers.pack(*map(float, numbers), False, True)


@exposed
class StarterPuppet(SceneTree):
    async def _initialize(self):
        Engine.max_fps = 60
        player_module.is_aiming = lambda: True  # With no window, no mouse can be captured.
        await self.process_frame
        puppet, lines = Puppet(self), queue.SimpleQueue()
        names = {name: getattr(puppet, name) for name in dir(puppet) if name[0] != "_"}
        names |= {"Input": Input, "Vector2": Vector2, "Vector3": Vector3, "rules": rules}
        threading.Thread(target=lambda: [*map(lines.put, sys.stdin)], daemon=True).start()
        while True:
            await self.process_frame
            if not lines.empty():
                number, source = lines.get().split(" ", 1)
                print("answer", number, json.dumps(eval(source, names), default=tuple))
