"""What the menus make of announcements, answers, invitations and a server's status."""

from dataclasses import replace

import msgpack
import numpy as np
import pytest

from constrictor.config.command_line import parse, parse_address
from constrictor.interface.hosting import HostPlan, solo_plan
from constrictor.interface.invitation import address_in, invitation
from constrictor.interface.server_list import FORGET_US, NEARBY_MAX, Answer, ServerList, as_line
from constrictor.interface.settings import FAVOURITE_SERVERS_MAX, Settings
from constrictor.reporting import server_status
from constrictor.reporting.server_status import ServerStatus
from constrictor.server.outbox import Channel
from constrictor.wire import announcement
from constrictor.wire.lobby import AskInfo, ServerInfo
from constrictor.wire.messages import GREETINGS, HELLOS, PROTOCOL, Disconnect
from constrictor_kit.address import Address
from support.fuzzing import mutate
from support.memory_game import MemoryGame

INFO = ServerInfo(PROTOCOL, 27460, b"one", "Ann's game", "Deathmatch", "arena", 2, 7, 16)
HERE, FAR, GONE = (Address(host, 27460) for host in ("192.0.2.1", "far.example", "gone.example"))


def test_the_list_has_nearby_games_then_favourites_then_recent_ones():
    servers = ServerList()
    servers.hear(HERE, INFO, 0)
    servers.hear(Address("198.51.100.1", 27460), INFO, 0)  # The same, by another interface.
    servers.answers |= {
        HERE: Answer(INFO, 3),
        FAR: Answer(protocol=1),
        GONE: Answer(refusal="No answer"),
    }
    rows = servers.rows([FAR], [GONE, HERE, FAR])
    assert [(row.source, *row[3:9]) for row in rows] == [
        ("Nearby", "Ann's game", "Deathmatch", "arena", "2/16 + 7 bots", "3 ms", ""),
        ("Favourite", "far.example:27460", "", "", "", "", "Older version"),
        ("Recent", "gone.example:27460", "", "", "", "", "No answer"),
    ]
    servers.forget_silent(FORGET_US + 1)
    assert (servers.rows(), HERE in servers.answers) == ([], False)


def test_a_flood_of_announcements_fills_only_so_much():
    servers = ServerList()
    for host in range(100):
        for port in range(1, 50):
            servers.hear(Address(f"10.0.0.{host}", port), ServerInfo(PROTOCOL, port), 0)
        assert len(servers.rows()) == min(8 * (host + 1), NEARBY_MAX)


def test_a_later_versions_announcement_is_read_and_marked():
    fields = {"protocol": 9, "port": 27460, "name": "Next", "region": ["north"]}
    servers = ServerList()
    servers.hear(HERE, announcement.decode(announcement.MARK + b"\0" + msgpack.packb(fields)), 0)
    assert [(row.name, row.note) for row in servers.rows()] == [("Next", "Newer version")]


def test_fuzzed_announcements_come_out_as_one_plain_line_or_not_at_all():
    random, heard = np.random.default_rng(0), 0
    longest = ServerInfo(PROTOCOL, 65535, bytes(16), *["\U0001f40d" * 48] * 3, 250, 250, 250)
    assert announcement.decode(announcement.encode(longest)) == longest
    for _ in range(10_000):
        data = mutate(random, announcement.encode(INFO))
        if isinstance(data, bytes) and (info := announcement.decode(data)):
            (servers := ServerList()).hear(HERE, info, 0)
            fields, heard = as_line(servers.rows()[0]).split("\t"), heard + 1
            assert len(fields) <= 6
            assert all(" " <= char != "\x7f" for char in "".join(fields))
    assert 1000 < heard < 9000


def test_a_server_describes_itself_a_few_times_to_someone_who_takes_no_slot():
    host = MemoryGame(password="x", bots=2, listing=INFO).host
    handler = host.connection_handler
    handler.connected(2, "192.0.2.1", 0)
    for _ in range(50):
        handler.greeted(2, HELLOS.encode(AskInfo()), 0)
    sent = [
        GREETINGS.decode(out.data) for out in host.outbox.take() if out.channel is Channel.GREETING
    ]
    game = {"mode": host.lobby.mode.info.title, "map": host.config.layout.name, "players_max": 250}
    info = replace(INFO, **game, people=0, bots=2, has_password=True)
    assert (sent[1:-1], type(sent[-1]), len(host.slots)) == ([info] * 8, Disconnect, 2)


@pytest.mark.parametrize(
    ("upnp", "advice", "address"),
    [
        ({}, "forward UDP port 5000 to 192.168.1.7 on", "192.168.1.7:5000"),
        (
            {"upnp": "failed", "upnp_problem": "no"},
            "failed: no. For the internet, forward UDP port 5000",
            "192.168.1.7:5000",
        ),
        ({"upnp": "mapped", "public_address": "203.0.113.9"}, "UPnP worked", "203.0.113.9:5000"),
    ],
)
def test_an_invitation_says_what_to_forward_and_can_be_pasted_into_join(upnp, advice, address):
    made = invitation(ServerStatus(port=5000, **upnp), ["192.168.1.7", "10.0.0.2"])
    assert advice in made.advice
    assert str(parse_address(address_in(f"Ann: {made.line}!"))) == address


def test_a_status_is_read_whole_or_not_at_all():
    status, random = (
        ServerStatus("failed", problem="port 1 is in use\n名", problems=1),
        np.random.default_rng(0),
    )
    data = server_status.encode(status)
    assert server_status.decode(data) == status
    assert server_status.decode(data[:-3]) is None
    read = [
        server_status.decode(d) for _ in range(2000) if isinstance(d := mutate(random, data), bytes)
    ]
    assert {type(each) for each in read} == {ServerStatus, type(None)}


def test_only_a_public_host_waits_for_start_and_upnp_is_never_on_unasked():
    solo = parse(solo_plan("hill", "hard").arguments())
    assert (solo.map, solo.bots, solo.bind, solo.wait_for_start) == ("arena", 7, "127.0.0.1", False)
    public = parse(HostPlan(is_public=True, name="--upnp").arguments())
    assert (public.wait_for_start, public.upnp, public.name) == (True, False, "--upnp")
    assert parse(HostPlan(is_public=True, upnp=True).arguments()).upnp
    assert not parse(HostPlan(upnp=True).arguments()).upnp


def test_favourites_are_toggled_and_limited():
    settings = Settings(favourite_servers=("far.example",)).with_favourite_toggled(FAR)
    assert settings.favourite_servers == ()
    for port in range(1, 30):
        settings = settings.with_favourite_toggled(Address("far.example", port))
    assert settings.favourite_servers[-1] == f"far.example:{FAVOURITE_SERVERS_MAX}"
