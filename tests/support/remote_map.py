"""A MapWorld in a real engine process, called as if it were here."""

import pickle
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from support.processes import TIMEOUT_S, Game

PROBE = Path(__file__).with_name("map_probe.py")
SCENE = f"""[gd_scene format=3]
[ext_resource type="Script" path="{PROBE.as_posix()}" id="1"]
[node name="MapProbe" type="Node3D"]
script = ExtResource("1")
"""
LEGS_MAX = 30


class RemoteMap:
    """Any method not defined here is the probe's, or else its MapWorld's."""

    def __init__(self, game: Game, link) -> None:
        self.game, self._link = game, link

    def __getattr__(self, request):
        return partial(self._ask, request)

    def load(self, name, drawn=False, navigation=True, until="") -> str | None:
        """Return why it failed, or "". With `until`, return None as soon as that is reported."""
        answer = self._ask("load", name, drawn, navigation, until)
        failure, self.progress, self.layout, self.minimap = answer
        return failure

    def walk(self, start, goal):
        """Follow paths as a bot would, asking again at the end of each. Returns every corner."""
        corners = [start]
        for _ in range(LEGS_MAX):
            here = corners[-1]
            corners += list(self.find_path(here, goal))
            if min(np.linalg.norm(corners[-1] - point) for point in (here, goal)) < 0.5:
                break
        return np.array(corners)

    def _ask(self, request, *args):
        pickle.dump((request, args), self._link)
        self._link.flush()
        return pickle.load(self._link)


@contextmanager
def remote_map(*engine_args, **options) -> Iterator[RemoteMap]:
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        scene = Path(folder, "probe.tscn")
        scene.write_text(SCENE)
        listener.settimeout(TIMEOUT_S / 2)
        arguments = (*(engine_args or ["--headless"]), scene, "--", listener.getsockname()[1])
        with Game("godot", "--", *arguments, **options) as game:
            with listener.accept()[0] as connection, connection.makefile("rwb") as link:
                connection.settimeout(TIMEOUT_S)
                yield RemoteMap(game, link)
            game.wait()
