"""Tells an Agones sidecar that this server is ready, healthy and done. All of it off the tick."""

import http.client
import threading
import time

HEALTH_EVERY_S = 2.0
RETRY_EVERY_S = 0.5
SHUTDOWN_WAIT_S = 3.0
_TIMEOUT_S = 1.0


class Agones:
    def __init__(self, port: int) -> None:
        self.is_ready = self.is_playing = False
        self._port, self._beat_s = port, time.monotonic()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def beat(self) -> None:
        """Call on every frame. Health is reported only meanwhile, so a hung server is replaced."""
        self._beat_s = time.monotonic()

    def shut_down(self) -> None:
        self._ending.set()
        self._thread.join(SHUTDOWN_WAIT_S + 2 * _TIMEOUT_S)

    def _run(self) -> None:
        told_ready = told_playing = False
        healthy_s = -HEALTH_EVERY_S
        while not self._ending.wait(RETRY_EVERY_S):  # The sidecar may start later than we do.
            told_ready = told_ready or (self.is_ready and self._post("/ready"))
            # Players can join without an allocator. Unallocated, a match could be scaled away.
            told_playing = told_playing or (
                told_ready and self.is_playing and self._post("/allocate")
            )
            now_s = time.monotonic()
            due = now_s - healthy_s >= HEALTH_EVERY_S and now_s - self._beat_s < HEALTH_EVERY_S
            if due and self._post("/health"):
                healthy_s = now_s
        until_s = time.monotonic() + SHUTDOWN_WAIT_S
        while not self._post("/shutdown") and time.monotonic() < until_s:
            time.sleep(RETRY_EVERY_S)

    def _post(self, path: str) -> bool:
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=_TIMEOUT_S)
        try:
            connection.request("POST", path, "{}", {"Content-Type": "application/json"})
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()
