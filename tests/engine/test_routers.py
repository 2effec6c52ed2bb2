"""Joining by a code through NAT routers, on a made-up internet with no way out."""

import itertools
import json
import math
import operator
import socket
from pathlib import Path

import pytest

from constrictor.config.command_line import DEFAULT_PORT, INVITATION_OPENING, parse_address
from constrictor.wire.messages import TOKEN_BYTES
from support.desk import logged
from support.internet import KEEPS_PORTS, RANDOMISES_PORTS, Internet, capturing
from support.matches import wait_for_event
from support.network import Computer
from support.processes import Game, run_game, until

RULES = """
server = { countdown_s = 0.5, connections_per_address = 2 }
royale = { plane = false, second_life_phases = 0 }
deathmatch = { score_limit = 1000 }
zone.phases = [
    { radius_share = 0.6, wait_s = 600.0, shrink_s = 1.0, damage_per_s = 1.0 },
    { radius_share = 0.0, wait_s = 1.0, shrink_s = 1.0, damage_per_s = 1.0 },
]
"""


class Server(Game):
    def __init__(self, computer: Computer, folder: Path, *flags: object) -> None:
        folder.mkdir(exist_ok=True)
        self.log, self._status = folder / "server.jsonl", folder / "status.json"
        (rules := folder / "rules.toml").write_text(RULES)
        files = "--log", self.log, "--status", self._status, "--config", rules
        super().__init__("server", "--map", "arena", *files, *flags, program=computer.game)

    @property
    def status(self) -> dict:
        return json.loads(self._status.read_text())

    def invitation(self) -> str:
        self.wait_for_output("Invitation: ")
        return wait_for_event(self.log, "invitation")[0]["text"]

    def order(self, command: str) -> None:
        print(command, file=self.process.stdin, flush=True)


class Guest(Game):
    def __init__(self, name: str, computer: Computer, folder: Path, *flags: object) -> None:
        self.log, self.data = folder / f"{name}.jsonl", folder / name
        own = "--headless", "--fps", 20, "--name", name, "--log", self.log
        env = {"XDG_DATA_HOME": self.data}
        super().__init__("join", *flags, *own, env=env, program=computer.game)

    @property
    def player(self) -> int:
        return int(self.wait_for_output(r"^Joined as player (\d+)")[1])

    def routes(self, count: int = 1) -> list[str]:
        """Wait until it has joined that often."""
        self.wait_for_output(rf"(^Joined as(.*\n)+?){{{count}}}")
        return [line["route"] for line in wait_for_event(self.log, "joined", count)]

    def samples(self) -> list[dict]:
        return logged(self.log, "sample")


def wait_for_play(server: Server, *guests: Guest) -> None:
    """Wait until the server logs a new shot by each guest, and each sees someone come or go."""

    def progress(guest: Guest) -> tuple[int, int]:
        seen = [sample["known"] for sample in guest.samples()]
        changes = sum(before != after for before, after in itertools.pairwise(seen))
        return len(logged(server.log, "shot", player=guest.player)), changes

    starts = {guest: progress(guest) for guest in guests}
    until(lambda: all(all(map(operator.gt, progress(g), starts[g])) for g in guests), "play")


@pytest.mark.alone
def test_each_router_gets_its_route_and_a_relays_restart_costs_nobody_their_place(tmp_path):
    with Internet() as internet:
        relay, home = internet.start_relay(), internet.add_home(KEEPS_PORTS)
        flags = "--relay", internet.relay, "--mode", "deathmatch", "--bots", 6, "--min-players", 4
        server = internet.enter_context(Server(home.add_computer(), tmp_path, *flags))
        text = server.invitation()
        code = parse_address(text).code
        (settings := tmp_path / "Kept/constrictor/settings.toml").parent.mkdir(parents=True)
        settings.write_text(f'relay = "{internet.relay}"')
        double = internet.add_home(KEEPS_PORTS, behind=internet.add_home(KEEPS_PORTS))
        ways = {
            "Neighbour": (home, text),
            "Kept": (internet.add_home(KEEPS_PORTS), code.lower().replace("-", "")),
            "Double": (double, code, "--relay", internet.relay),
            "Random": (internet.add_home(RANDOMISES_PORTS), f"{INVITATION_OPENING} {text}"),
        }
        guests = []
        for name, (place, *words) in ways.items():
            guest = Guest(name, place.add_computer(), tmp_path, *words, "--autopilot")
            guests.append(internet.enter_context(guest))
            guest.routes()
        routes = [["direct"], ["punched"], ["punched"], ["relayed"]]
        assert [guest.routes() for guest in guests] == routes
        wait_for_play(server, *guests)

        *unrelayed, relayed = guests
        relay.kill_group()
        until(lambda: server.status["relay_problem"], "the host to miss the relay")
        assert server.status["invitation"] == ""
        wait_for_play(server, *unrelayed)
        internet.start_relay()
        assert until(lambda: server.status["invitation"], "the host to register again") == text
        assert relayed.routes(2) == ["relayed", "relayed"]
        wait_for_play(server, *guests)
        assert [logged(guest.log, "reconnecting") for guest in unrelayed] == [[], [], []]
        assert logged(server.log, "leave") == []


def test_the_hosts_own_router_also_decides_the_route(tmp_path):
    with Internet() as internet:
        internet.start_relay()
        forwarding = internet.add_home(KEEPS_PORTS)
        forwarding.forward(DEFAULT_PORT, forwarded := forwarding.add_computer())
        double = internet.add_home(KEEPS_PORTS, behind=internet.add_home(KEEPS_PORTS))
        for route, host, nat in (
            ("direct", forwarded, RANDOMISES_PORTS),
            ("punched", double.add_computer(), KEEPS_PORTS),
            ("relayed", internet.add_home(RANDOMISES_PORTS).add_computer(), KEEPS_PORTS),
        ):
            folder, computer = tmp_path / route, internet.add_home(nat).add_computer()
            flags = "--relay", internet.relay, "--mode", "deathmatch", "--bots", 9
            with (
                Server(host, folder, *flags) as server,
                Guest("Ann", computer, folder, server.invitation(), "--autopilot") as ann,
            ):
                assert ann.routes() == [route]
                wait_for_play(server, ann)


def test_a_hidden_host_goes_by_real_addresses_and_the_wire_gives_nothing_away(tmp_path):
    password, party, chat = "correct horse", "marmalade", "meet me at the old mill"
    with Internet() as internet:
        internet.start_relay()
        hosts, anns, bobs = (internet.add_home(KEEPS_PORTS) for _ in range(3))
        hosts.add_computer()  # Or the host would have the same private address as Ann.
        host, anns_computer = hosts.add_computer(), anns.add_computer()
        capture = internet.enter_context(capturing(anns_computer, tmp_path / "packets"))
        flags = "--relay", internet.relay, "--relay-only", "--password", password
        server = internet.enter_context(Server(host, tmp_path, *flags, "--min-players", 2))
        way = server.invitation(), "--password", password

        def join(name, computer, *more):
            return internet.enter_context(Guest(name, computer, tmp_path, *way, *more))

        ann = join("Annabelle", anns_computer, "--party", party)
        assert ann.routes() == ["relayed"]
        bob = join("Bobbington", bobs.add_computer())
        spawns = {
            line["player"]: line["position"] for line in wait_for_event(server.log, "spawn", 2)
        }
        server.order(f"say {chat}")

        # If all relayed players had one address, this third would be refused, or would watch Ann.
        spectator = join("Spectator", bobs.add_computer())
        assert (bob.routes(), spectator.routes()) == (["relayed"], ["relayed"])
        watched = until(lambda: spectator.samples()[10:], "a view")[-1]["position"]
        assert min(spawns, key=lambda each: math.dist(spawns[each], watched)) == bob.player
        third = join("Third", bobs.add_computer())
        third.wait_for_output("Too many connections from your address")

        server.order("ban Bobbington")
        server.wait_for_output(f"Banned {bobs.public_address}")
        assert (bob.wait(), spectator.wait()) == (1, 1)
        ann.wait_for_output("^Winner: Annabelle")
        join("Again", bobs.add_computer()).wait_for_output("banned")
        assert (logged(ann.log, "reconnecting"), logged(ann.log, "left")) == ([], [])

        (token,) = (path.read_bytes() for path in ann.data.glob("constrictor/tokens/[!.]*"))
        assert len(token) == TOKEN_BYTES
        words = password, party, chat, "Annabelle", "Bobbington", hosts.public_address, host.address
        secrets = [token, *(word.encode() for word in words), socket.inet_aton(host.address)]
        match, control = capture.split_at_control(hosts.public_address, b" ".join(secrets))
        secrets.append(socket.inet_aton(hosts.public_address))  # The control has it in its header.
        assert [secret for secret in secrets if secret in control] == secrets
        assert match.count(socket.inet_aton(internet.relay.partition(":")[0])) > 300
        assert [secret for secret in secrets if secret in match] == []


def test_a_code_with_no_relay_says_where_to_name_one(tmp_path):
    (settings := tmp_path / "constrictor/settings.toml").parent.mkdir()
    settings.write_text('relay = "two words"')
    game = run_game("join", "bcd fgh jkm", "--headless", env={"XDG_DATA_HOME": tmp_path})
    assert game.wait() == 2
    game.wait_for_output("BCD-FGH-JKM does not name its relay.*--relay.*line 1: relay: 'two words'")
