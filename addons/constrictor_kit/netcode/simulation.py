"""One PredictedBody's ticks: run from a buffer on the authority, and predicted on its owner."""

import zlib
from typing import TYPE_CHECKING, Any

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.netcode.footing import PIXELS_PER_M, Footing
from addons.constrictor_kit.netcode.inputs import InputProperties
from addons.constrictor_kit.netcode.properties import UNSENDABLE, access_all
from addons.constrictor_kit.netcode.replicated import SKEW_STEPS_PER_TICK, STATE_BYTES_MAX
from constrictor_kit.input_buffer import InputBuffer
from constrictor_kit.input_format import UNKNOWN, TickInput
from constrictor_kit.predictor import Predictor
from constrictor_kit.snapshot_stream import BodyBlock
from constrictor_kit.timed import SECOND_US
from godot import Engine, Node2D, Quaternion, StringName, Transform2D

if TYPE_CHECKING:
    from addons.constrictor_kit.netcode.replication import Replication
    from addons.constrictor_kit.predicted_body import PredictedBody

NOTICED = 0.001
"""A smaller error is mended, but is rounding, and is not reported. In 2D, a tenth of a pixel."""
_UNCONFIRMED_MAX_S = 2
_PACKETS_PER_INPUT = 5
"""Each input is sent in this many packets, unless it is confirmed sooner."""
_DRIFT_MAX_S = 0.1
_SKEW_MAX_US = 100_000
_GATHER, _SIMULATE = StringName("_gather_input"), StringName("_simulate")


class Simulation:
    def __init__(
        self,
        body: "PredictedBody",
        replication: "Replication",
        inputs: InputProperties,
        footing: Footing | None,
    ) -> None:
        self.inputs, self.footing = inputs, footing
        self._body, self._replication, self.parent = body, replication, body.get_parent()
        self._state = [*body.shared, *access_all(body, body.private_state)]
        self._timers: dict[str, FireTimer] = {}
        self._timers_as_of = -1
        self._noticed = NOTICED * (PIXELS_PER_M if isinstance(self.parent, Node2D) else 1)
        self._default_peer = body.get_input_peer()
        self.time_s = body.time_on(body.clock)
        self.peer = 0
        """The owner, as the authority last noticed."""
        self.view_ms: int | None = None
        """While a client's input runs on the authority, the moment that it claims to have seen."""
        self.reset()

    def reset(self) -> None:
        ticks_per_s = Engine.physics_ticks_per_second
        neutral: tuple[int, int, bytes] = self.inputs.format.neutral
        self.buffer = InputBuffer(neutral, max(ticks_per_s // 2, 2))
        self._claimed = UNKNOWN
        # Numbered from the tick, so that a node made later never repeats a number.
        self._predictor = Predictor[tuple[int, bytes]](
            _UNCONFIRMED_MAX_S * ticks_per_s, Engine.get_physics_frames()
        )
        self._verdict: BodyBlock | None = None
        self._is_started = False

    def take_over(self) -> None:
        """On a client, as the authority says that this computer steers the body."""
        self._body.reset(is_client=False)
        self._body.input_peer = self._replication.multiplayer.get_unique_id()
        self.reset()

    def wanted_peer(self) -> int:
        return self._body.input_peer or self._default_peer

    def run_locally(self, delta: float) -> None:
        """A tick on an authority that is also the owner."""
        self._carry()
        if self.parent.can_process():
            self.parent.call(_GATHER)
            self._step(self.inputs.read(), delta, False)

    def run_buffered(self, delta: float) -> None:
        """A tick on the authority, for a client."""
        self._carry()
        due = self.buffer.take()
        if not self.parent.can_process():
            self._claimed = UNKNOWN
            return
        for view_ms, self._claimed, data in due:
            self.view_ms = None if view_ms == UNKNOWN else view_ms
            self._step(data, delta, False)
        self.view_ms = None
        self._note_pace(len(due))

    def hear(self, block: BodyBlock) -> None:
        layout = self.inputs.format
        self.buffer.put(block.number, layout.split(block.data), layout.guess)

    def keep_time(self) -> None:
        clock = self._body.clock
        if clock and abs(self.time_s - clock.now()) > _DRIFT_MAX_S:
            self.time_s = clock.now()

    def verdict(self) -> BodyBlock:
        """Tell the owner its state, unless its checksum shows that it knows."""
        try:
            state = self._save()
        except TypeError:  # The other players must still get their snapshots.
            self._body.complain_once(f"its state holds {UNSENDABLE}")
            state = b""
        if len(state) > STATE_BYTES_MAX:
            self._body.report_size()
        is_due = len(state) <= STATE_BYTES_MAX and _checksum(state) != self._claimed
        return BodyBlock(self._body.key, self.buffer.last_run, state if is_due else b"")

    def take_verdict(self, block: BodyBlock) -> None:
        """It waits for the next tick, since `move_and_slide` takes its delta from the frame."""
        self._verdict = block

    def predict(self, delta: float, view_us: int) -> None:
        """A tick on a client that is the owner."""
        self._carry()
        if not self.parent.can_process():
            return
        if self._verdict:
            self._reconcile(self._verdict, delta)
            self._verdict = None
        if self._is_started:
            self.parent.call(_GATHER)
            self._step(data := self.inputs.read(), delta, False)
            self._predictor.record((view_us // 1000 & 0xFFFF, data), self._save())

    def uplink(self, ticks_per_packet: int) -> BodyBlock:
        guesses = self._predictor.recent(_PACKETS_PER_INPUT * ticks_per_packet)
        inputs = [TickInput(view, _checksum(result), data) for _, (view, data), result in guesses]
        return BodyBlock(self._body.key, self._predictor.number, self.inputs.format.join(inputs))

    def _note_pace(self, inputs_run: int) -> None:
        """When a tick runs no input, or two, the body's state belongs to another moment.

        Saying so lets others draw it at an even speed, and catch up by a twentieth.
        """
        body = self._body
        if inputs_run != 1:
            most = SKEW_STEPS_PER_TICK * max(_SKEW_MAX_US // self._replication.tick_us, 2)
            body.skew = max(min(body.skew + (inputs_run - 1) * SKEW_STEPS_PER_TICK, most), -most)
        elif body.skew:
            body.skew -= 1 if body.skew > 0 else -1

    def _find_timers(self) -> dict[str, FireTimer]:
        """By path, since a weapon may be picked up on one computer before another."""
        if self._timers_as_of != FireTimer.comings_and_goings:
            self._timers_as_of = FireTimer.comings_and_goings
            nodes = self.parent.find_children("*", "", True, False)
            timers = (node for node in nodes if isinstance(node, FireTimer))
            self._timers = {str(self.parent.get_path_to(timer)): timer for timer in timers}
        return self._timers

    def _carry(self) -> None:
        if self.footing:
            self.footing.carry()

    def _step(self, data: bytes, delta: float, is_replay: bool) -> None:
        footing = self.footing
        self.inputs.write(data)
        self.time_s += self._replication.tick_us / SECOND_US
        if footing:
            footing.rebuild()
        life = self._body.life
        self.parent.call(_SIMULATE, delta, is_replay)
        if footing and life == self._body.life:
            footing.note(self._replication.platforms)

    def _reconcile(self, verdict: BodyBlock, delta: float) -> None:
        predictor, body, truth = self._predictor, self._body, verdict.data
        predictor.confirm(verdict.number)
        if not truth or truth == predictor.expected:
            return
        expected, typed = predictor.expected, self.inputs.read()
        now_us, before = self._replication.now_us, None if body.moved is None else body.read()
        if not self._restore(truth):
            return

        def step(given: tuple[int, bytes]) -> bytes:
            self._step(given[1], delta, True)
            return self._save()

        for timer in (timers := list(self._find_timers().values())):
            timer.set_block_signals(True)
        predictor.replay(truth, step)
        for timer in filter(None, timers):
            timer.set_block_signals(False)
        self.inputs.write(typed)  # The mouse may have moved since the last tick.
        if before is not None:
            after = body.read()
            body.history.add(now_us - self._replication.tick_us, after)
            if self._is_started and before.life == after.life:
                body.absorb(body.local_pose(before, now_us), body.local_pose(after, now_us))
        if self._is_started:
            self._replication.report(body, self._errors(expected, truth))
        self._is_started = True

    def _save(self) -> bytes:
        footing, moved = self.footing, self._body.moved
        motion = [None if moved is None else moved.transform]
        if footing:
            key = 0 if footing.platform is None else footing.platform.key
            motion = [footing.pose(), moved.velocity, footing.is_on_floor, footing.lean, key]
        values = [accessor.get() for accessor in self._state]
        memories = {path: timer.memory for path, timer in self._find_timers().items()}
        return godot.var_to_bytes([self.time_s, self._body.life, motion, values, memories])

    def _restore(self, state: bytes) -> bool:
        time_s, life, (pose, *motion), values, memories = godot.bytes_to_var(state)
        if len(values) != len(self._state):
            self._body.report_mismatch()
            return False
        if self.footing:
            velocity, is_on_floor, lean, key = motion
            platform = self._replication.entities.get(key) if key else None
            if key and platform is None:  # Its spawn has not arrived yet.
                return False
            self.footing.restore(is_on_floor, lean, platform)
            self.footing.place(pose)
            self._body.moved.velocity = velocity
        elif pose is not None:
            self._body.moved.transform = pose
        self.time_s, self._body.life = time_s, life
        for accessor, value in zip(self._state, values, strict=True):
            if accessor.get() != value:
                accessor.set(value)
        for path, timer in self._find_timers().items():
            timer.memory = memories.get(path, timer.memory)
        return True

    def _errors(self, expected: bytes, truth: bytes) -> dict[str, float]:
        """A teleport is no error: nobody could have guessed it."""
        guessed, real = self._named(expected), self._named(truth)
        if guessed.pop(":life") != real.pop(":life"):
            return {}
        if guessed.get("platform") != real.get("platform"):  # The positions are in two spaces.
            return {"platform": 1.0}
        errors = {name: _gap(guessed.get(name), value) for name, value in real.items()}
        return {
            name: error
            for name, error in errors.items()
            if not error <= (self._noticed if name in ("position", "velocity") else NOTICED)
        }

    def _named(self, state: bytes) -> dict[str, Any]:
        _, life, (pose, *motion), values, memories = godot.bytes_to_var(state)
        named = {":life": life}
        if pose is not None:
            turn = (
                pose.x
                if isinstance(pose, Transform2D)
                else pose.basis.orthonormalized().get_rotation_quaternion()
            )
            named |= {"position": pose.origin, "rotation": turn}
        if motion:
            velocity, is_on_floor, _, platform = motion
            named |= {"velocity": velocity, "is_on_floor": is_on_floor, "platform": platform}
        names = (accessor.name for accessor in self._state)
        return named | dict(zip(names, values, strict=True)) | dict(memories)


def _gap(old: Any, new: Any) -> float:
    """Return how far apart two values are, or 1 if they differ in a way that has no size."""
    if old == new:
        return 0.0
    if isinstance(old, int | float) and isinstance(new, int | float):
        return float(abs(old - new))
    if isinstance(old, Quaternion) and isinstance(new, Quaternion):
        return 2 * min((old - new).length(), (old + new).length())  # Nearly the angle.
    return (
        float(old.distance_to(new))
        if type(old) is type(new) and hasattr(old, "distance_to")
        else 1.0
    )


def _checksum(state: bytes) -> int:
    return zlib.crc32(state) & 0xFFFF
