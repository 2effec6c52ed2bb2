"""Runs the method that its first argument names. Tests find its lines by their comments."""

import collections
import enum
import sys
import threading
import timeit

import damage

from godot import OS, Node, Thread, Vector2, export, exposed, load

LIVES = 3


class Stance(enum.Enum):
    PRONE = 1


class Unprintable:
    def __repr__(self):
        raise SystemExit


@exposed
class Subject(Node):
    speed = export(float, default=2.5)
    frames = 0
    each_frame = None

    def _ready(self):
        self.target = Vector2(1, 2)
        return getattr(self, OS.get_cmdline_user_args()[0])()  # ready

    def _process(self, delta):
        self.frames += 1  # process
        if self.each_frame:
            self.each_frame()
        if self.frames % 20 == 0:
            print(f"frame {self.frames}, traced: {bool(sys.gettrace())}")

    def idle(self):
        pass

    def walk(self):
        hit = 7  # walk
        left = damage.dealt(hit)  # first call
        squares = sorted(  # long statement
            [number * number for number in range(left)],
            reverse=True,
        )
        left = damage.dealt(squares[0])  # second call
        print("walked", left)  # walked

    async def wait(self):
        before = self.frames  # before the await
        await self.get_tree().create_timer(0.1).timeout  # await
        print("waited", self.frames - before)  # after the await

    def cross(self):
        load("res://debugged/relay.gd").new().relay(self)  # into GDScript

    def called_back(self):
        return LIVES  # called back

    def fail(self):
        shield = damage.Shield()
        shield.strength = 0
        shield.absorb(4)  # fail

    def fail_each_frame(self):
        self.each_frame = self.fail

    def quit_beside_a_stopped_thread(self):
        def stop(answer):
            breakpoint()

        threading.Thread(target=stop, args=[42], daemon=True).start()
        self.get_tree().create_timer(0.5).timeout.connect(self.get_tree().quit)

    def fail_in_threads(self):
        threading.Thread(target=self.fail).start()
        self.thread = Thread()
        self.thread.start(lambda: {}["key"])

    def work_in_a_thread(self):
        threading.Thread(target=self.walk).start()

    def keep_a_thread_busy(self):
        def spin():
            while True:
                pass

        threading.Thread(target=spin, daemon=True).start()
        scan = sys.modules["godot_bridge.debugger.tracing"].breakpoints.scan_all
        print("a scan took", min(timeit.repeat(scan, number=1, repeat=3)), "s")

    def load_broken(self):
        load("res://debugged/broken.py")  # load

    def work_each_frame(self):
        self.each_frame = self.work

    def work(self):  # work
        for amount in range(3):
            damage.dealt(amount)
        OS.delay_msec(5)

    def hang(self):
        print("hanging")
        while not self.has_meta("released"):  # loop
            self.frames += 1  # loop's body
        print("released")

    def hold_odd_values(self):
        freed, cycle = Node(), []
        freed.free()
        cycle.append(cycle)
        self.text = "\0\ud800" + "x" * 10**7
        self.rows = [list(range(1000))] * 1000
        self.keys = {(1, 2): 1, 1: 2, 1.5: 3}
        self.big, self.unwritable = 2**70, 10**5000
        self.stance, self.unprintable = Stance.PRONE, Unprintable()
        self.queue = collections.deque(range(10**5))
        breakpoint()  # odd values
        print("went on")  # after odd values
