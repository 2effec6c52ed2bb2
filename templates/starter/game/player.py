"""How a player moves. Its owner predicts each tick, and the server has the last word.

The nodes in player.tscn name the properties that they send. List a new one there:

    PredictedBody > Inputs          What `_gather_input` sets
    PredictedBody > State           What `_simulate` keeps between ticks, and others should see
    PredictedBody > Private State   The same, for the owner alone, such as a cooldown
    NetworkReplica > State          What only the server changes, and `_simulate` does not read
"""

import math

from game import rules
from game.gun import Gun

from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from godot import (
    Basis,
    CharacterBody3D,
    Color,
    DisplayServer,
    Input,
    InputEvent,
    InputEventMouseMotion,
    Node3D,
    Timer,
    Vector2,
    Vector3,
    clampf,
    export,
    export_group,
    exposed,
    onready,
    signal,
    wrapf,
)

PITCH_MAX = 1.5


@exposed
class Player(CharacterBody3D):
    jumped_out = signal()
    """On the server only, as is `died`."""
    died = signal(killer=object)

    speed_m_per_s = export(float, default=8.0)
    jump_m_per_s = export(float, default=7.0)
    gravity_m_per_s2 = export(float, default=20.0)
    fall_max_m_per_s = export(float, default=14.0)
    radians_per_pixel = export(float, default=0.003, range=(0.0005, 0.02, 0.0005))
    hitboxes = export(list[RewindHitbox])

    # A client can send any value. The server keeps it finite, and within its export's range.
    export_group("Inputs")
    walk = export(Vector2)
    yaw = export(float, range=(-math.pi, math.pi))
    pitch = export(float, default=-0.3, range=(-PITCH_MAX, PITCH_MAX))
    jump = export(bool)
    fire = export(bool)

    body = onready("PredictedBody", PredictedBody)
    eyes = onready("Eyes", Node3D)
    gun = onready("Eyes/Gun", Gun)
    respawn_timer = onready("Respawn", Timer)

    # Given once, as it spawns.
    peer = 1
    nickname = rules.DEFAULT_NAME
    slot = 0

    # The PredictedBody's state, besides the transform and the velocity.
    is_aboard = False
    is_alive = True

    # The NetworkReplica's state.
    health = rules.FULL_HEALTH

    def is_in_play(self) -> bool:
        return self.is_alive and not self.is_aboard

    def _unhandled_input(self, event: InputEvent) -> None:
        """The mouse is read as it moves, so that the camera turns in every frame."""
        if isinstance(event, InputEventMouseMotion) and is_aiming() and self.body.is_owner():
            pixels = event.screen_relative / DisplayServer.screen_get_max_scale()
            turn = pixels * self.radians_per_pixel
            self.yaw = wrapf(self.yaw - turn.x, -math.pi, math.pi)
            self.pitch = clampf(self.pitch - turn.y, -PITCH_MAX, PITCH_MAX)

    def _gather_input(self) -> None:
        """Once a tick, on the owner."""
        self.walk = Input.get_vector("left", "right", "forward", "back")
        self.jump = is_pressed("jump")
        self.fire = is_pressed("fire") and is_aiming()

    def _simulate(self, delta: float, is_replay: bool) -> None:
        """One tick, on the owner and on the server. After a wrong guess, the owner replays it."""
        self.basis = Basis(Vector3.UP, self.yaw)
        self.eyes.rotation = Vector3(self.pitch, 0, 0)
        # Fire before moving, from where the player was when they aimed.
        self.gun.step(delta, self.fire and self.is_in_play(), is_replay)
        if self.is_in_play():
            self.move(delta)
        elif self.is_aboard and self.jump and self.multiplayer.is_server():
            self.jumped_out.emit()

    def move(self, delta: float) -> None:
        walk = self.walk.limit_length(1.0)  # Or a longer one would be faster.
        run = self.basis * Vector3(walk.x, 0, walk.y) * self.speed_m_per_s
        if not self.is_on_floor():
            rise = max(self.velocity.y - self.gravity_m_per_s2 * delta, -self.fall_max_m_per_s)
        elif self.jump:
            rise = self.jump_m_per_s
        else:
            rise = 0.0
        self.velocity = Vector3(run.x, rise, run.z)
        self.move_and_slide()

    def _physics_process(self, delta: float) -> None:
        for hitbox in self.hitboxes:
            hitbox.disabled = not self.is_in_play()

    # Only the server calls the rest.

    def board(self, parking: Vector3) -> None:
        """The body waits unseen at `parking`, while a camera rides the airship."""
        self.enter_at(parking)
        self.is_aboard = True

    def enter_at(self, place: Vector3) -> None:
        self.is_aboard = False
        self.is_alive = True
        self.health = rules.FULL_HEALTH
        self.velocity = Vector3()
        self.respawn_timer.stop()
        self.body.teleport(place)

    def hurt(self, damage: float, attacker: int | None = None) -> None:
        """`attacker` is a peer id."""
        if not self.is_in_play():
            return
        self.health = rules.health_after(self.health, damage)
        if self.health == 0:
            self.is_alive = False
            self.respawn_timer.start()
            self.died.emit(attacker)

    def _on_gun_struck(self, target: Node3D, damage: float) -> None:
        if isinstance(target, Player):
            target.hurt(damage, self.peer)


def colour_of(slot: int) -> Color:
    """Each slot's hue is far from the last one's."""
    return Color.from_hsv((0.08 + slot * 7 / rules.PLAYERS_MAX) % 1, 0.75, 0.95)


def is_aiming() -> bool:
    return Input.mouse_mode == Input.MOUSE_MODE_CAPTURED


def is_pressed(action: str) -> bool:
    """A tap that is over before the next tick counts too."""
    return Input.is_action_pressed(action) or Input.is_action_just_pressed(action)
