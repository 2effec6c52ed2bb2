"""The console, metrics and Agones, on a real server."""

import http.client
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from prometheus_client.parser import text_string_to_metric_families

from support.matches import QUICK, client, server
from support.processes import until


def type_in(game, line):
    game.process.stdin.write(line + "\n")
    game.process.stdin.flush()


def scrape(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", "/metrics")
    families = list(text_string_to_metric_families(connection.getresponse().read().decode()))
    connection.close()
    return {sample.name: sample.value for family in families for sample in family.samples}


def test_a_host_watches_bans_and_stops():
    with server("--metrics-port", 0, "--min-players", 2) as host:
        port = int(host.wait_for_output(r"Metrics at http://127.0.0.1:(\d+)")[1])
        with client(host.address, "--name", "{0}%s\x1b[2J\n[b]x") as player:
            player.wait_for_output("Joined as")
            until(lambda: scrape(port)["constrictor_clients"] == 1, "the client to be counted")
            assert scrape(port)["constrictor_tick_seconds_count"] > 0
            type_in(host, "list")
            host.wait_for_output(r"^  0  127.0.0.1 \d+ ms +\{0\}%s\[2J \[b\]x$")
            type_in(host, "ban 0")
            assert (player.wait(), "You were banned." in player.output) == (1, True)
        with client(host.address) as again:
            assert (again.wait(), "You are banned" in again.output) == (1, True)
        type_in(host, "stop")
        assert host.wait() == 0


class Sidecar(BaseHTTPRequestHandler):
    """Agones's REST interface: a POST of an empty JSON object, answered with another."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fits = body == {} and self.headers["Content-Type"] == "application/json"
        self.server.calls.append(self.path)
        is_starting = self.path == "/ready" and self.server.calls.count("/ready") < 3
        self.send_response(400 if not fits else 503 if is_starting else 200)
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


def test_agones_hears_ready_health_and_shutdown():
    with HTTPServer(("127.0.0.1", 0), Sidecar) as sidecar:
        sidecar.calls = calls = []
        threading.Thread(target=sidecar.serve_forever, daemon=True).start()
        flags = ("--config", QUICK, "--bots", 2, "--min-players", 0)
        with server(*flags, env={"AGONES_SDK_HTTP_PORT": sidecar.server_port}) as host:
            until(
                lambda: calls.count("/health") >= 2 and "/allocate" in calls,
                "health and allocation",
            )
            host.process.terminate()
            assert host.wait() == 0
        sidecar.shutdown()
    assert [call for call in calls if call != "/health"] == [
        *["/ready"] * 3,
        "/allocate",
        "/shutdown",
    ]
    assert calls[-1] == "/shutdown"
