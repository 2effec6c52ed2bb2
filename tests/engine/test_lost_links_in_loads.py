"""A real client's address changes while it plays no match. It reconnects, and keeps its slot."""

import pytest

from benchmarks.lossy_proxy import LossyProxy
from benchmarks.processes import read_log
from constrictor_kit.bad_link import PERFECT
from support.matches import client, server, wait_for_event
from support.network import ROUTER, Network
from support.processes import Game


def order(host, line):
    print(line, file=host.process.stdin, flush=True)


def test_a_pause_and_a_change_of_map_are_outlasted(tmp_path):
    (rules := tmp_path / "rules.toml").write_text("server.countdown_s = 0")
    log, seen = tmp_path / "log", tmp_path / "seen"
    with (
        server("--mode", "deathmatch", "--config", rules, "--log", log) as host,
        LossyProxy(host.port, PERFECT) as proxy,
        client(proxy.address, "--log", seen, "--fps", 10) as ann,
    ):
        wait_for_event(seen, "match_start")
        order(host, "pause")
        host.wait_for_output("Paused")
        proxy.should_move = True
        ann.wait_for_output("Trying to reconnect(?s:.*)^Joined as player 0")
        for line in ("resume", "play deathmatch:island", "end"):
            order(host, line)
        ann.wait_for_output("loading the next map")
        proxy.should_move = True
        ann.wait_for_output("next map(?s:.*)Trying to reconnect(?s:.*)^Joined as player 0")
        assert (len(read_log(log, "join")), read_log(log, "leave")) == (1, [])


@pytest.mark.only_on("linux")
def test_a_first_dial_outlasts_a_system_that_refuses_to_send(tmp_path):
    """A missing route stands in for macOS, which refuses likewise while it asks its user."""
    with Network() as network:
        computer, router = network.add_computer(), network.router
        computer.ip(f"route add unreachable {ROUTER}/32")
        with Game("server", "--map", "arena", "--no-announce", program=router.game) as host:
            host.wait_for_output("^Listening")
            with client(ROUTER, "--fps", 10, program=computer.game) as ann:
                ann.wait_for_output("^Connecting")
                with pytest.raises(AssertionError, match="within"):
                    ann.wait_for_output("Loading|No server", timeout=2)
                computer.ip(f"route delete unreachable {ROUTER}/32")
                ann.wait_for_output("^Joined as player 0")
