"""Everything 3D but the map, and all sound. It reads a `View` and nothing else."""

from constrictor.client.view import Cue, View
from constrictor.interface.settings import Settings
from constrictor.play import body
from constrictor.play.commands import UNITS_PER_RADIAN
from constrictor.wire import packets
from godot import (
    Camera3D,
    CapsuleMesh,
    ImmediateMesh,
    Mesh,
    MeshInstance3D,
    MultiMesh,
    MultiMeshInstance3D,
    Node3D,
    Transform3D,
    Vector3,
    exposed,
)
from scripts.maps.map_world import MapWorld
from scripts.stage.zone_wall import ZoneWall


@exposed
class Stage(Node3D):
    zoom = 1.0
    free_camera: Transform3D | None = None

    def _ready(self) -> None:
        self.camera = self.get_node_as("Camera", Camera3D)
        self._wall = self.get_node_as("ZoneWall", ZoneWall)
        self._people, self._tracers = MultiMesh(), ImmediateMesh()
        self._people.transform_format, self._people.mesh = MultiMesh.TRANSFORM_3D, CapsuleMesh()
        people, tracers = MultiMeshInstance3D(), MeshInstance3D()
        people.multimesh, tracers.mesh = self._people, self._tracers
        self.add_child(people)
        self.add_child(tracers)

    def configure(self, settings: Settings) -> None:
        pass

    def begin(self, view: View, world: MapWorld) -> None:
        self.show()
        self.camera.make_current()

    def end(self) -> None:
        self.hide()
        self.camera.clear_current()

    def play_interface_sound(self, name: str) -> None:
        pass

    def draw(self, view: View, yaw_rad: float, pitch_rad: float, delta: float) -> None:
        eyes_m = float(body.heights_m(view.body["crouched"])) - 0.18
        eye = Vector3(*view.position) + Vector3.UP * eyes_m
        self.camera.position = eye
        self.camera.rotation = Vector3(pitch_rad + view.body["kick"] / UNITS_PER_RADIAN, yaw_rad, 0)
        self._wall.draw(view)
        self._people.instance_count = len(view.figures)
        for row, (x, y, z) in enumerate(view.figures["position"].tolist()):
            self._people.set_instance_transform(row, Transform3D().translated(Vector3(x, y + 1, z)))
        self._tracers.clear_surfaces()
        for cue in view.happenings:
            if isinstance(cue, Cue) and cue.kind == packets.SHOT and cue.player == view.subject:
                self._tracers.surface_begin(Mesh.PRIMITIVE_LINES)
                self._tracers.surface_add_vertex(eye - Vector3.UP * 0.2)
                self._tracers.surface_add_vertex(Vector3(*cue.position))
                self._tracers.surface_end()
