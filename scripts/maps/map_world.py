"""The loaded map: its scene as a child, and the answers to the rules' questions about it."""

import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from constrictor.loops import library
from constrictor.maps import survey
from constrictor.maps.baked import Baked
from constrictor.maps.survey import MapError
from constrictor.world.layout import Layout
from constrictor.world.queries import Contacts, RayCaster, RayHits
from constrictor_kit.arrays import Floats, Mask
from godot import Node, Node3D, exposed, signal
from scripts.maps import bake_process, bake_store, catalogue, map_files, scenery
from scripts.maps.catalogue import MapSource
from scripts.maps.colliders import add_map, wait_for_colliders
from scripts.maps.level_scene import LevelScene, file_key
from scripts.maps.map_files import MapFile, Sought
from scripts.maps.navigation_baker import collider_triangles
from scripts.maps.path_finder import PathFinder
from scripts.maps.physics_queries import PhysicsQueries

ANSWER_WAIT_S = 20.0
PATH_HEIGHT_ERROR_M = 1.7
"""Under a player's height, so that no corner settles on the floor above."""

_Result = TypeVar("_Result")
_Steps: TypeAlias = Generator[str | None, None, _Result]


@exposed
class MapWorld(Node3D):
    """Implements `World`. It must stay at the origin, and be the only one in its viewport."""

    progressed = signal("text")
    loaded = signal()
    unloaded = signal()
    failed = signal("reason")

    layout: Layout
    minimap: NDArray[np.uint8]
    """(rows, columns, RGB) over the square around the play area, with north (-z) at the top."""

    file: MapFile | None = None
    """What the map was read from, unless it is a scene."""

    _source: MapSource = ""
    _loading: Generator[str | None, None, None] | None = None
    _scene: Node | None = None
    _paths: PathFinder | None = None
    _physics: PhysicsQueries

    def load_map(self, name: MapSource, *, drawn: bool, navigation: bool) -> None:
        """Replace any map by this one, over the next frames. Ends in `loaded` or `failed`."""
        self.unload()
        self._source, self._loading = name, self._load(name, drawn, navigation)
        self.set_process(True)

    def unload(self) -> None:
        """Remove the map, or give up loading it."""
        self._stop()
        self.file = None
        if self._scene is not None:
            self._scene.free()
            self._scene = None
            self.unloaded.emit()

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        return self._physics.cast_rays(starts, ends)

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        return self._physics.are_clear(starts, ends)

    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        return self._physics.touch_capsules(centres, heights_m, radius_m)

    def find_path(self, start: Floats, goal: Floats) -> Floats:
        if self._paths is None:
            raise RuntimeError("find_path needs a map loaded with navigation=True")
        # The navigation mesh only roughly follows the ground's height.
        corners = self._paths.find_path(start, goal)
        feet, floored = survey.settle(self._physics, corners, PATH_HEIGHT_ERROR_M)
        return np.where(floored[:, None], feet, corners)

    def sight_rays(self) -> RayCaster:
        """Return the cheapest caster of this map's rays that is installed. It takes a while."""
        try:
            from constrictor.maps.embree_rays import EmbreeRays
        except ImportError:
            return self
        assert self._scene is not None
        return EmbreeRays(collider_triangles(self._scene))

    def _ready(self) -> None:
        self._physics = PhysicsQueries(self)
        library.use_compiled_or_warn()  # Whatever runs the rules has a world.

    def _process(self, delta: float) -> None:
        if self._loading is None:
            self.set_process(False)
            return
        try:
            progress = next(self._loading)
        except StopIteration:
            self._loading = None
            self.loaded.emit()
        except Exception as error:
            self.unload()
            self.failed.emit(catalogue.explain_failure(self._source, error))
            if not isinstance(error, MapError | OSError):
                raise
        else:
            if progress:
                self.progressed.emit(progress)

    def _exit_tree(self) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._loading is not None:
            self._loading.close()
        if self._paths is not None:
            self._paths.free()
        self._loading = self._paths = None

    def _load(self, source: MapSource, drawn: bool, navigation: bool) -> _Steps[None]:
        """Each `yield` gives up the frame, with any text for `progressed`."""
        yield f"Loading {catalogue.name_of(source)}"
        opening = self._open_scene(source) if isinstance(source, str) else self._open_file(source)
        baked = yield from opening
        scene = self._scene
        assert scene is not None
        if navigation:
            self._paths = PathFinder()
            yield from self._paths.build(baked.walkways)
        if drawn:
            yield "Building the scenery"
            yield from scene.draw() if isinstance(scene, LevelScene) else scenery.draw(scene)
        deadline_s, spawn = time.monotonic() + ANSWER_WAIT_S, baked.layout.spawns[0]
        while not survey.settle(self, spawn[None])[1][0] or (
            navigation and not len(self.find_path(spawn, spawn))
        ):
            if time.monotonic() > deadline_s:
                raise MapError("its colliders or its navigation do not answer")
            yield None
        self.layout, self.minimap = baked.layout, baked.minimap

    def _open_scene(self, name: str) -> _Steps[Baked]:
        scene = self._scene = yield from catalogue.open_map(name)
        if isinstance(scene, Node3D):
            scene.hide()  # Until `scenery.draw`.
        digest = yield from add_map(self, scene)
        key = (name, digest, catalogue.hash_sources(name))
        yield None
        return bake_store.find(*key) or (yield from _bake(name, name, key))

    def _open_file(self, source: Path | Sought) -> _Steps[Baked]:
        file = self.file = map_files.open_file(source)
        self.add_child(scene := LevelScene())
        self._scene = scene
        yield from scene.build(file.data)
        yield from wait_for_colliders()
        key = file_key(file)
        baked = bake_store.find(*key) or (yield from _bake(str(file.path), file.name, key))
        return replace(baked, layout=replace(baked.layout, name=file.name))


def _bake(chosen: str, name: str, key: tuple[str, str, str]) -> _Steps[Baked]:
    process, cause = bake_process.BakeProcess(chosen, name), ""
    try:
        running = True
        while running:
            running = process.is_running()
            for line in process.take_lines():
                if line.startswith(bake_process.FAILURE):
                    cause = line.partition(f"{name!r}: ")[2] or line.partition(": ")[2]
                elif line.startswith(bake_process.PROGRESS):
                    yield line
                elif line:
                    print(line)
            yield None
    finally:
        code = process.stop()
    if baked := bake_store.find(*key):
        return baked
    raise MapError(
        cause or (f"its bake ended with code {code}" if code else "it changed meanwhile")
    )
