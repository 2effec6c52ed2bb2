"""One PredictedBody's ticks: run from a buffer on the authority, and predicted on its owner."""

import zlib
from collections.abc import Callable, Mapping

from addons.constrictor_kit.netcode.body_state import BodyState
from addons.constrictor_kit.netcode.inputs import InputProperties
from addons.constrictor_kit.netcode.synced import STATE_BYTES_MAX, TOO_LARGE, SyncedNode
from addons.constrictor_kit.netcode.trail import Reading, Trail
from constrictor_kit.input_buffer import InputBuffer
from constrictor_kit.input_format import UNKNOWN, TickInput
from constrictor_kit.predictor import Predictor
from constrictor_kit.snapshot_stream import BodyBlock
from godot import Engine, StringName

_UNCONFIRMED_MAX_S = 2
_PACKETS_PER_INPUT = 5
"""Each input is sent in this many packets, unless it is confirmed sooner."""
_DRIFT_MAX_S = 0.1
_GATHER, _SIMULATE = StringName("_gather_input"), StringName("_simulate")


class Simulation:
    def __init__(
        self,
        synced: SyncedNode,
        inputs: InputProperties,
        platforms: Mapping[int, Trail],
        report: Callable[[dict[str, float]], None],
    ) -> None:
        """`report` is given the size of each property's error, after a correction."""
        self.synced, self.inputs, self.parent = synced, inputs, synced.node.get_parent()
        self.state = BodyState(synced, platforms)
        self._trail, self._footing = synced.trail, self.state.footing
        self._platforms, self._report = platforms, report
        self._default_peer: int = synced.node.get_default_peer()
        self.is_over = False
        """The body has left the tree, which any call to the maker's code can make it do."""
        self.peer = 0
        """The owner, as the authority last noticed."""
        self.reset()

    def reset(self) -> None:
        ticks_per_s = Engine.physics_ticks_per_second
        neutral: tuple[int, int, bytes] = self.inputs.format.neutral
        self.buffer = InputBuffer(neutral, max(ticks_per_s // 2, 2))
        self.claimed = UNKNOWN
        """The checksum that came with the last input to be run."""
        # Numbered from the tick, so that a node made later never repeats a number.
        self._first_number = first = Engine.get_physics_frames()
        self._predictor = Predictor[tuple[int, bytes]](_UNCONFIRMED_MAX_S * ticks_per_s, first)
        self._verdict: BodyBlock | None = None
        self._is_started = self._is_in_step = False
        """Until our first inputs arrive, the authority runs neutral ones, which is no error."""
        self.leave_the_ground()

    def leave_the_ground(self) -> None:
        if self._footing:
            self._footing.restore(False, None, None)

    def read(self) -> Reading:
        """Return the body as it is here, to be drawn between ticks."""
        if footing := self._footing:
            return Reading(footing.pose(), self._trail.life, footing.platform)
        return Reading(self.parent.get_transform(), self._trail.life)

    def notice_owner(self) -> bool:
        """On the authority. Return whether the body has changed hands."""
        before, self.peer = self.peer, self.synced.node.input_peer or self._default_peer
        if self.peer != before:
            self.buffer.restart()
        return self.peer != before

    def run_locally(self, delta: float) -> None:
        """A tick on an authority that is also the owner."""
        if not self.is_over and self._begin_tick():
            self._run_own_input(delta)

    def take_inputs(self) -> list[tuple[int, int, bytes]]:
        """Begin a tick on the authority, for a client. Return the inputs that it is to run."""
        due = self.buffer.take()
        if not self._begin_tick():
            self.claimed = UNKNOWN
            return []
        if len(due) != 1 or self._trail.skew:
            self._trail.note_pace(len(due))
        return due

    def hear(self, number: int, data: bytes) -> None:
        layout, buffer = self.inputs.format, self.buffer
        buffer.put(number, layout.split(data, number - buffer.queue.newest), layout.guess)

    def prepare_snapshot(self) -> None:
        rest = self._footing.describe() if self._footing else self.synced.extras[1:]
        self.synced.extras = self.peer, *rest
        clock = self.synced.node.clock
        if clock and abs(self.state.time_s - clock.now()) > _DRIFT_MAX_S:
            self.state.time_s = clock.now()

    def verdict(self) -> BodyBlock:
        """Tell the owner its state, unless its checksum shows that it knows."""
        try:
            state = self.state.save()
        except Exception as error:  # The other players must still get their snapshots.
            self.synced.complain(f"its state cannot be sent: {error}")
            state = b""
        if len(state) > STATE_BYTES_MAX:
            self.synced.complain(TOO_LARGE)
        is_due = len(state) <= STATE_BYTES_MAX and _checksum(state) != self.claimed
        return self._trail.key, self.buffer.last_run, state if is_due else b""

    def imitate(self) -> None:
        """A tick on a client that is not the owner."""
        if not self.synced.is_hidden:
            self.synced.node.input_peer, *description = self.synced.extras
            if self._footing:
                self._footing.pretend(description, self.synced.velocity)

    def take_verdict(self, block: BodyBlock) -> None:
        """It waits for the next tick, since `move_and_slide` takes its delta from the frame."""
        self._verdict = block

    def predict(self, delta: float, view_us: int) -> None:
        """A tick on a client that is the owner."""
        if not self._begin_tick():
            return
        if self._verdict:
            self._reconcile(self._verdict, delta)
            self._is_in_step |= self._verdict[1] > self._first_number
            self._verdict = None
        if self._is_started and (data := self._run_own_input(delta)) is not None:
            self._predictor.record((view_us // 1000 & 0xFFFF, data), self.state.save())

    def uplink(self) -> BodyBlock:
        guesses = self._predictor.recent(_PACKETS_PER_INPUT * self._trail.time.ticks_per_packet)
        inputs = [TickInput(view, _checksum(result), data) for _, (view, data), result in guesses]
        return self._trail.key, self._predictor.number, self.inputs.format.join(inputs)

    def _run_own_input(self, delta: float) -> bytes | None:
        """Return the input, if the body is still there afterwards."""
        if not self.is_over:
            self.parent.call(_GATHER)
        if self.is_over:
            return None
        self._step(data := self.inputs.read(), delta, False)
        return None if self.is_over else data

    def _begin_tick(self) -> bool:
        """Return whether the body is to run. Even if it is paused, its platform carries it."""
        if self._footing and self._footing.platform:
            self._footing.carry()
        is_running: bool = self.parent.can_process()
        return is_running

    def _step(self, data: bytes, delta: float, is_replay: bool) -> None:
        if not self.is_over:
            self.inputs.write(data)
            self.move(delta, is_replay)

    def move(self, delta: float, is_replay: bool) -> None:
        """Run the inputs that have been written."""
        footing, trail, life = self._footing, self._trail, self._trail.life
        self.state.time_s += trail.time.tick_s
        if footing:
            footing.rebuild()
        self.parent.call(_SIMULATE, delta, is_replay)
        if footing and life == trail.life and not self.is_over:
            footing.note(self._platforms)

    def _reconcile(self, verdict: BodyBlock, delta: float) -> None:
        predictor, state, trail = self._predictor, self.state, self._trail
        _, number, truth = verdict
        predictor.confirm(number)
        if not truth or truth == predictor.expected:
            return
        expected, typed = predictor.expected, self.inputs.read()
        before = None if trail.moved is None else self.read()
        if not state.restore(truth):
            return

        def step(given: tuple[int, bytes]) -> bytes:
            self._step(given[1], delta, True)
            return b"" if self.is_over else state.save()

        with state.timers_muted():
            predictor.replay(truth, step)
        if self.is_over:
            return
        self.inputs.write(typed)  # The mouse may have moved since the last tick.
        if before:
            after = self.read()
            trail.correct(
                trail.time.now_us - trail.time.tick_us, before if self._is_started else after, after
            )
        if self._is_in_step and (errors := state.errors(expected, truth)):
            self._report(errors)
        self._is_started = True


def _checksum(state: bytes) -> int:
    return zlib.crc32(state) & 0xFFFF
