"""Godot's CharacterBody3D template in two functions, with a dash, a wall jump and a gun."""

from godot import CharacterBody3D, Engine, Vector2, Vector3, export, exposed

SPEED, JUMP_SPEED, DASH_SPEED = 5.0, 4.5, 15.0


@exposed
class Walker(CharacterBody3D):
    yaw = export(float, range=(-4, 4))
    jump = dash = fire = False
    dash_ticks, health, title = 0, 100.0, ""

    def __init__(self):
        self.walk, self.aim = Vector2(), Vector3()
        self.steer = lambda walker, tick: None
        self.on_shot = lambda walker: None
        self.events, self.tags = [], []
        self.ticks = self.runs = self.replays = 0

    def _gather_input(self):
        self.walk, self.jump, self.dash, self.fire = Vector2(), False, False, False
        self.ticks += 1
        self.steer(self, self.ticks)

    def _simulate(self, delta, is_replay):
        self.runs, self.replays = self.runs + (not is_replay), self.replays + is_replay
        for _ in range(self.get_node("Trigger").step(delta, self.fire)):
            if not is_replay:
                self.on_shot(self)
        if not self.is_inside_tree():
            return
        self.rotation.y = self.yaw
        if not self.is_on_floor():
            self.velocity += self.get_gravity() * delta
        if self.jump and (self.is_on_floor() or self.is_on_wall()):
            self.velocity.y = JUMP_SPEED
            self.note("jump" if self.is_on_floor() else "wall jump", is_replay)
        if self.dash and not self.dash_ticks:
            self.dash_ticks = Engine.physics_ticks_per_second // 4
            self.note("dash", is_replay)
        self.dash_ticks = max(self.dash_ticks - 1, 0)
        heading = (self.basis * Vector3(self.walk.x, 0, self.walk.y)).normalized()
        heading *= DASH_SPEED if self.dash_ticks else SPEED
        self.velocity = Vector3(heading.x, self.velocity.y, heading.z)
        self.move_and_slide()

    def note(self, event, is_replay):
        if not is_replay:
            self.events.append(event)
