"""A server and a client in one window, with a switch and a live figure for each netcode node."""

from addons.constrictor_kit.network_debugger import NetworkDebugger
from addons.constrictor_kit.sight_filter import SightFilter
from examples.kit.netcode_meters import KeyTimer, Mean, Speedometer
from examples.kit.netcode_player import SPEED
from examples.kit.netcode_world import DRONE_SPEED, NetcodeWorld
from godot import (
    CheckButton,
    Control,
    ENetMultiplayerPeer,
    Engine,
    Label,
    SceneMultiplayer,
    Vector2,
    Vector3,
    export,
    exposed,
)

LOOPBACK = "127.0.0.1"
TICKS_PER_S = 30
"""Fewer than the frames, as in most online games, or there would be nothing to smooth."""
REWIND_MAX_S = 1.0
SWITCH_S = 1.0
"""Nothing is measured for this long after a change, which must first cross the link."""


@exposed
class Netcode(Control):
    server = export(NetcodeWorld)
    client = export(NetcodeWorld)
    debugger = export(NetworkDebugger)
    """The client's, which spoils the link."""

    def __init__(self) -> None:
        self.figures = {
            "Predict": Mean(3, "{:.0f} ms"),
            "Smooth": Mean(240, "{:.0%}"),
            "Replica": Mean(240, "{:.0%}"),
            "Rewind": Mean(40, "{:.0%}"),
            "Sight": Mean(10 * TICKS_PER_S, "{:.0%}"),
        }
        """By the name of their switch."""
        self.keys, self.runner, self.drone = KeyTimer(), Speedometer(), Speedometer()
        self.wait_s = SWITCH_S

    def _enter_tree(self) -> None:
        self.usual_ticks_per_s = Engine.physics_ticks_per_second
        Engine.physics_ticks_per_second = TICKS_PER_S
        # Each half of the tree has a multiplayer API of its own, as two computers would.
        for half in ("Rows/Views/Left", "Rows/Views/Right"):
            self.get_tree().set_multiplayer(SceneMultiplayer(), f"{self.get_path()}/{half}")

    def _exit_tree(self) -> None:
        Engine.physics_ticks_per_second = self.usual_ticks_per_s

    def _ready(self) -> None:
        host, guest = ENetMultiplayerPeer(), ENetMultiplayerPeer()
        host.set_bind_ip(LOOPBACK)
        host.create_server(0, 1)
        guest.set_bind_ip(LOOPBACK)
        guest.create_client(LOOPBACK, host.host.get_local_port())
        self.server.multiplayer.multiplayer_peer = host
        self.client.multiplayer.multiplayer_peer = guest
        self.server.body.input_peer = guest.get_unique_id()
        self.server.player.shot.connect(self.on_server_shot)

    def is_on(self, switch: str) -> bool:
        return self.get_node_as(f"%{switch}", CheckButton).button_pressed

    def on_switched(self, is_on: bool, switch: str) -> None:
        self.client.draw_player_by(self.is_on("Predict"), self.is_on("Smooth"))
        self.client.draw_drone_by(self.is_on("Replica"))
        self.server.player.rays.rewind_max_s = REWIND_MAX_S if self.is_on("Rewind") else 0.0
        self.server.enemy.get_node_as("SightFilter", SightFilter).enabled = self.is_on("Sight")
        self.figures[switch].samples.clear()
        self.wait_s = SWITCH_S

    def on_lag_changed(self, round_trip_ms: float) -> None:
        self.debugger.lag_ms = round_trip_ms

    def on_jitter_changed(self, jitter_ms: float) -> None:
        self.debugger.jitter_ms = jitter_ms

    def on_loss_changed(self, percent: float) -> None:
        self.debugger.loss = percent / 100

    def on_server_shot(self, start: Vector3, end: Vector3, is_hit: bool) -> None:
        if self.server.player.looks_on_target:
            self.note("Rewind", is_hit)

    def note(self, switch: str, sample: float) -> None:
        if self.wait_s <= 0:
            self.figures[switch].samples.append(sample)

    def _physics_process(self, delta: float) -> None:
        if self.server.is_enemy_hidden:
            self.note("Sight", self.client.enemy.visible)

    def _process(self, delta: float) -> None:
        if self.client.body.is_owner():
            self.wait_s -= delta
            self.measure_motion(delta)
        for switch, figure in self.figures.items():
            # The other column keeps its last figure, to compare.
            live, kept = ("On", "Off") if self.is_on(switch) else ("Off", "On")
            self.say(f"%{switch}{live}", str(figure)).modulate.a = 1.0
            self.get_node_as(f"%{switch}{kept}", Label).modulate.a = 0.6
        self.say("%Lag", f"Round trip: {self.debugger.lag_ms:.0f} ms")
        self.say("%Jitter", f"Jitter: {self.debugger.jitter_ms:.0f} ms")
        self.say("%Loss", f"Loss: {self.debugger.loss:.0%}")

    def measure_motion(self, delta: float) -> None:
        client = self.client
        self.runner.step(client.player_model.global_position, delta)
        self.drone.step(client.drone_model.global_position, delta)
        if self.keys.step(client.controls.get_walk(), self.runner.speed, delta):
            self.note("Predict", self.keys.delay_s * 1000)
        velocity = client.player.velocity
        if self.keys.has_settled() and Vector2(velocity.x, velocity.z).length() > SPEED * 0.99:
            self.note("Smooth", self.runner.is_uneven(SPEED))
        self.note("Replica", self.drone.is_uneven(DRONE_SPEED))

    def say(self, path: str, text: str) -> Label:
        label = self.get_node_as(path, Label)
        label.text = text
        return label
