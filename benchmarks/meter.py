"""Measures a server from inside, the same way for ours and for the stock one."""

import ctypes
import sys
import time

from godot import ENetConnection, ENetMultiplayerPeer


class Meter:
    """CPU is the whole process's, every thread included. Bytes are ENet's count of UDP payload."""

    def __init__(self, peer: ENetMultiplayerPeer, clients: int) -> None:
        self._host, self._clients = peer.host, clients
        self._pop_bytes()
        self._began_s, self._cpu_s = time.monotonic(), time.process_time()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began_s

    def read(self, ticks: int) -> dict[str, float]:
        seconds, cpu_s = self.seconds, time.process_time() - self._cpu_s
        down, up = (count / self._clients / seconds / 1000 for count in self._pop_bytes())
        return {
            "cpu_ms": cpu_s * 1000 / ticks,
            "ticks_per_s": ticks / seconds,
            "down_kb_per_s": down,
            "up_kb_per_s": up,
            "memory_mb": _peak_memory_bytes() / 1e6,
        }

    def _pop_bytes(self) -> tuple[float, float]:
        sent = self._host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA)
        return sent, self._host.pop_statistic(ENetConnection.HOST_TOTAL_RECEIVED_DATA)


def _peak_memory_bytes() -> int:
    if sys.platform == "win32":
        counters, own = (ctypes.c_size_t * 9)(), ctypes.c_void_p(-1)  # PROCESS_MEMORY_COUNTERS
        ctypes.windll.psapi.GetProcessMemoryInfo(own, counters, ctypes.sizeof(counters))
        return int(counters[1])
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak * (1 if sys.platform == "darwin" else 1024)
