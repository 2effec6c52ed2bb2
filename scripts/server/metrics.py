"""Serves Prometheus metrics over HTTP, from threads of its own."""

from prometheus_client import Counter, Gauge, Histogram

from constrictor.server.host import Host
from constrictor.server.workload import Workload
from constrictor_kit.timed import SECOND_US
from godot import Node
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting
from scripts.server.metrics_http import MetricsServer
from scripts.system import output

_TICK_BUCKETS_S = (0.001, 0.002, 0.004, 0.006, 0.008, 0.012, 0.0167, 0.033, 0.1)


class Metrics:
    """Raises OSError if it cannot listen."""

    def __init__(self, address: str, port: int, server: Node) -> None:
        self._server = MetricsServer(address, port)
        self.port = self._server.server_address[1]
        self._ticks = Histogram("constrictor_tick_seconds", "Work a tick", buckets=_TICK_BUCKETS_S)
        self._matches = Counter("constrictor_matches", "Matches played to their end")
        self._clients = Gauge("constrictor_clients", "Connected clients")
        self._alive = Gauge("constrictor_players_alive", "Living players, bots included")
        self._overloaded = Gauge("constrictor_overloaded", "1 while optional work is being shed")
        dropped = Gauge("constrictor_output_dropped_lines", "Lines of output that nobody read")
        dropped.set_function(output.dropped_lines)
        shots = Counter("constrictor_shots", "Shots fired")
        spawns = Counter("constrictor_spawns", "Spawns, by whether an enemy saw", ["seen"])
        phases = Counter("constrictor_zone_phases", "Zone phases announced", ["phase"])
        server.get_node_as("Shooting", Shooting).fired.connect(lambda _, count: shots.inc(count))
        respawner = server.get_node_as("Respawner", Respawner)
        respawner.picked.connect(lambda _, seen: spawns.labels(str(seen).lower()).inc())
        zone = server.get_node_as("SafeZone", SafeZone)
        zone.phase_announced.connect(lambda phase: phases.labels(phase).inc())
        self._matches_counted = 0

    def note_tick(self, host: Host, workload: Workload, busy_us: int) -> None:
        self._ticks.observe(busy_us / SECOND_US)
        self._matches.inc(host.matches_played - self._matches_counted)
        self._matches_counted = host.matches_played
        self._clients.set(len(host.slots.connected()))
        self._alive.set(host.alive)
        self._overloaded.set(workload.is_overloaded)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
