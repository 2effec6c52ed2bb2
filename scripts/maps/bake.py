"""The `bake` and `pack` commands. Each does its work, then quits with an exit code."""

import sys
from collections.abc import Iterator
from pathlib import Path

from constrictor.config.command_line import parse
from constrictor.maps.level import Level
from constrictor.maps.survey import MapError
from godot import OS, Node, Node3D, exposed
from scripts.maps import bake_process, bake_store, catalogue, map_files, packing
from scripts.maps.catalogue import MapSource
from scripts.maps.colliders import add_map, wait_for_colliders
from scripts.maps.level_scene import LevelScene, file_key
from scripts.maps.map_baker import bake_map
from scripts.maps.physics_queries import PhysicsQueries

_NOTES_MAX = 20


@exposed
class Bake(Node3D):
    _scene: Node | None = None

    def _ready(self) -> None:
        bake_process.end_with_parent()
        self._exit_code = 0
        self._world = PhysicsQueries(self)
        self._steps = self._bake_all()

    def _process(self, delta: float) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self._quit(self._exit_code)
        except SystemExit as refusal:
            self._quit(2 if refusal.code else 0)
        except Exception:
            self._quit(1)
            raise

    def _quit(self, code: int) -> None:
        self.set_process(False)
        self.get_tree().quit(code)

    def _bake_all(self) -> Iterator[None]:
        options = parse(OS.get_cmdline_user_args() or ["bake"])
        is_packing = options.command == "pack"
        for chosen in catalogue.map_names() if options.map is None else [options.map]:
            source = catalogue.source_of(chosen)
            name = bake_process.name_from_parent() or catalogue.name_of(source)
            try:
                if is_packing:
                    yield from self._pack(source, name, options.scale, options.out)
                else:
                    yield from self._bake(source, name, options.out)
            except (MapError, OSError) as error:
                known = catalogue.map_names()
                is_unknown = isinstance(source, str) and source not in known
                hint = f". Known maps: {', '.join(known)}" * is_unknown
                failure = "Cannot pack " if is_packing else bake_process.FAILURE
                print(f"{failure}{name!r}: {error}{hint}", file=sys.stderr)
                self._exit_code = 1
            finally:
                if self._scene is not None:
                    self._scene.free()
                    self._scene = None

    def _bake(self, source: MapSource, name: str, out: Path | None) -> Iterator[None]:
        def report(step: str) -> None:
            print(f"{bake_process.PROGRESS}{name}: {step}", flush=True)

        scene: Node
        if isinstance(source, str):
            scene = self._scene = yield from catalogue.open_map(source)
            key = (source, (yield from add_map(self, scene)), catalogue.hash_sources(source))
        else:
            key = file_key(file := map_files.open_file(source))
            self.add_child(scene := LevelScene())
            self._scene = scene
            yield from scene.build(file.data)
            yield from wait_for_colliders()
            _tell_of(scene.level, name)
        report("starting")
        with bake_store.turn_to_bake(key[0]):
            if (baked := bake_store.find(*key)) is None:
                baked = bake_map(scene, self._world, key, report, name)
                bake_store.save(baked, bake_store.cache_folder())
        if out is not None:
            bake_store.save(baked, out)
        report("done")

    def _pack(self, source: MapSource, name: str, scale: float, out: Path) -> Iterator[None]:
        if isinstance(source, str):
            scene = self._scene = yield from catalogue.open_map(source)
            yield from add_map(self, scene)
            level = packing.level_of_scene(scene)
        else:
            assert isinstance(source, Path)
            _tell_of(level := packing.level_of_file(source), name)
        print(f"Wrote {out}: {packing.save(level, scale, out) / 1e6:.1f} MB")


def _tell_of(level: Level, name: str) -> None:
    for note in level.notes[:_NOTES_MAX]:
        print(f"{name}: left out {note}")
