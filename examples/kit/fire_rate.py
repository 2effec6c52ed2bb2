"""Two guns with the trigger held, at a frame rate that you choose. Only one keeps its rate."""

from collections import deque

from addons.constrictor_kit.fire_timer import FireTimer
from godot import Color, Control, Label, Rect2, Vector2, export, exposed

SHOWN_S = 5.0
NAIVE, ACCUMULATOR = Color(1, 0.45, 0.35), Color(0.4, 0.85, 0.55)


class NaiveGun:
    """The usual cooldown: a shot a frame at most, and the time left over is thrown away."""

    def __init__(self) -> None:
        self.cooldown_s = 0.0

    def step(self, delta: float, interval_s: float) -> int:
        self.cooldown_s -= delta
        if self.cooldown_s > 1e-9:
            return 0
        self.cooldown_s = interval_s
        return 1


@exposed
class FireRate(Control):
    timer = export(FireTimer)
    frames_per_s = export(float, default=2.0, range=(2, 60))

    def _ready(self) -> None:
        self.on_rate_changed(self.frames_per_s)

    def on_rate_changed(self, frames_per_s: float) -> None:
        self.frames_per_s, self.naive, self.waited_s = frames_per_s, NaiveGun(), 0.0
        self.frames: deque[tuple[int, int]] = deque(maxlen=round(SHOWN_S * frames_per_s))
        self.timer.reset()
        # Pulling the trigger fires both at once. The chart is of the frames that follow.
        self.naive.step(0, self.timer.interval_s)
        self.timer.step(0, True)
        self.get_node_as("%Rate", Label).text = f"{frames_per_s:.0f} frames a second"

    def _process(self, delta: float) -> None:
        # The guns get frames of their own, so that the slider stays smooth at two a second.
        frame_s = 1 / self.frames_per_s
        self.waited_s += delta
        while self.waited_s >= frame_s:
            self.waited_s -= frame_s
            naive = self.naive.step(frame_s, self.timer.interval_s)
            self.frames.append((naive, self.timer.step(frame_s, True)))
        for gun, name in enumerate(("Naive", "Accumulator")):
            shots = [frame[gun] for frame in self.frames]
            rate = sum(shots) / max(len(shots), 1) / frame_s
            latest = ", ".join(map(str, shots[-8:]))
            text = f"{name}: {rate:.1f} shots a second.    By frame: {latest}"
            self.get_node_as(f"%{name}", Label).text = text
        self.queue_redraw()

    def _draw(self) -> None:
        """A column is a frame, and a dot is a shot."""
        width, height = self.size.x / (SHOWN_S * self.frames_per_s), self.size.y / 2
        for column, frame in enumerate(self.frames):
            for gun, colour in enumerate((NAIVE, ACCUMULATOR)):
                cell = Rect2(column * width, gun * height + 40, width, height - 56)
                self.draw_rect(cell, Color(1, 1, 1, 0.04 + 0.04 * (column % 2)))
                for shot in range(frame[gun]):
                    self.draw_circle(
                        Vector2(cell.get_center().x, cell.end.y - 24 - 34 * shot), 13, colour
                    )
