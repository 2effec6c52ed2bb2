"""A player sends only its input. The host moves it, fires its gun and keeps its health."""

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from godot import Input, Vector2, Vector3, export, exposed, rpc, signal


@exposed
class Player(godot.CharacterBody3D):
    speed_m_per_s = export(float, default=8.0)
    damage = export(float, default=15.0)
    trigger = export(FireTimer)
    respawn = export(godot.Timer)
    head = export(godot.Camera3D)
    ray = export(godot.RayCast3D)
    died = signal()
    health, points, is_aboard = 100.0, 0, False  # The Sync node sends these to the friend.
    look, walk, is_jumping, is_firing = Vector2(), Vector2(), False, False

    def _ready(self) -> None:
        self.is_mine = self.name == str(self.multiplayer.get_unique_id())
        self.seat = self.get_node_as(f"../../Airship/Seat{int(self.name != '1')}", godot.Node3D)
        self.get_node_as("Hud", godot.CanvasLayer).visible = self.head.current = self.is_mine
        self.get_node_as("Body", godot.Node3D).visible = not self.is_mine

    def _unhandled_input(self, event: godot.InputEvent) -> None:
        if isinstance(event, godot.InputEventMouseButton):
            Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
        elif event.is_action_pressed("ui_cancel"):
            Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
        elif isinstance(event, godot.InputEventMouseMotion) and Input.mouse_mode:
            self.look -= event.screen_relative * 0.003 / godot.DisplayServer.screen_get_max_scale()
            self.look.y = godot.clampf(self.look.y, -1.5, 1.5)

    def _process(self, delta: float) -> None:
        if self.is_aboard:  # Both computers work out where the airship is, so this does not lag.
            self.position = self.seat.global_position
        if self.is_mine and not self.is_queued_for_deletion():
            walk = Input.get_vector("left", "right", "forward", "back")
            keys = map(Input.is_action_pressed, ("jump", "fire"))
            self.take_input.rpc_id(1, self.look, walk, *keys)
            self.face(self.look)
        self.visible = self.health > 0
        self.get_node_as("%Health", godot.ProgressBar).value = self.health
        self.get_node_as("%Points", godot.Label).text = str(self.points)

    def face(self, look: Vector2) -> None:
        self.rotation.y, self.head.rotation.x = look.x % godot.TAU, godot.clampf(look.y, -1.5, 1.5)

    @rpc("any_peer", "unreliable_ordered", call_local=True)
    def take_input(self, look: Vector2, walk: Vector2, is_jumping: bool, is_firing: bool) -> None:
        if self.name == str(self.multiplayer.get_remote_sender_id()) and (look + walk).is_finite():
            self.walk, self.is_jumping, self.is_firing = walk.limit_length(), is_jumping, is_firing
            self.face(look)

    def _physics_process(self, delta: float) -> None:
        self.is_aboard &= not (self.is_multiplayer_authority() and self.is_jumping)
        if not self.is_multiplayer_authority() or self.is_aboard or self.health <= 0:
            return
        up = 7.0 * self.is_jumping if self.is_on_floor() else max(self.velocity.y - 20 * delta, -14)
        self.velocity = self.basis * Vector3(self.walk.x, 0, self.walk.y) * self.speed_m_per_s
        self.velocity.y = up
        self.move_and_slide()
        for _ in range(self.trigger.step(delta, self.is_firing)):
            self.ray.force_raycast_update()
            self.show_shot.rpc()
            if isinstance(target := self.ray.get_collider(), Player):
                target.hurt(self.damage)

    @rpc("authority", "unreliable", call_local=True)
    def show_shot(self) -> None:
        self.get_node_as("Shot", godot.AnimationPlayer).play("fire")

    def hurt(self, damage: float) -> None:
        if self.health > 0 and not self.is_aboard:
            self.health -= damage
            if self.health <= 0:
                self.respawn.start()
                self.died.emit()
