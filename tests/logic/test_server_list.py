"""What the menus make of announcements, answers, invitations and a server's status."""

from dataclasses import replace

import msgpack
import numpy as np
import pytest

from constrictor.config.command_line import parse, parse_address
from constrictor.interface.hosting import HostPlan, solo_plan
from constrictor.interface.invitation import invitation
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
KEY, NEW_KEY, RELAY = "a" * 26, "b" * 26, Address("relay.example", 27450)
CODED = RELAY._replace(code="BCD-FGH-JKM", fingerprint=KEY)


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
    status = ServerStatus(port=5000, fingerprint=KEY, **upnp)
    made = invitation(HostPlan(is_public=True), status, ["192.168.1.7", "10.0.0.2"])
    assert advice in made.advice
    assert ("name a relay in Settings" in made.advice) == (status.upnp != "mapped")
    assert (parse_address(f"Ann: {made.line}!").text, made.code) == (f"{address}/{KEY}", "")


@pytest.mark.parametrize("own_addresses", [[], ["192.168.1.7"]])
def test_a_registered_host_gets_a_code_and_a_line_that_names_the_relay(own_addresses):
    status = ServerStatus(port=5000, fingerprint=KEY, invitation=CODED.text)
    made = invitation(HostPlan(is_public=True, relay=RELAY), status, own_addresses)
    assert (made.code, parse_address(made.line)) == (CODED.code, CODED)


@pytest.mark.parametrize("hides_address", [False, True])
def test_a_host_with_no_code_is_told_why_and_a_hidden_address_stays_hidden(hides_address):
    plan = HostPlan(is_public=True, relay=RELAY, hides_address=hides_address)
    waiting = ServerStatus(port=5000, fingerprint=KEY)
    assert f"Asking {RELAY}" in invitation(plan, waiting, ["192.168.1.7"]).advice
    made = invitation(plan, replace(waiting, relay_problem="It is full."), ["192.168.1.7"])
    assert "No join code: It is full. The game keeps trying." in made.advice
    assert (made.code, "192.168.1.7" in made.advice + made.line) == ("", not hides_address)


def test_the_relay_is_used_only_by_a_public_host_and_a_hidden_one_asks_no_router():
    plan = HostPlan(relay=RELAY, is_listed=True, hides_address=True, upnp=True)
    flags = [
        parse(each.arguments())
        for each in (
            plan,
            replace(plan, is_public=True),
            replace(plan, is_public=True, is_listed=False, hides_address=False),
            replace(plan, is_public=True, relay=None),
        )
    ]
    assert [(each.relay, each.public, each.relay_only, each.upnp) for each in flags] == [
        (None, False, False, False),
        (RELAY, True, True, False),
        (RELAY, False, False, True),
        (None, False, False, True),
    ]


def test_public_games_come_last_by_ping_and_are_never_probed():
    servers, other = ServerList(), CODED._replace(code="222-333-444")
    servers.take_public([(CODED, replace(INFO, name="Far"), 80), (other, INFO, 30)])
    rows = servers.rows([FAR])
    assert [(row.source, row.address, row.name, row.ping) for row in rows[1:]] == [
        ("Public", other, "Ann's game", "~30 ms"),
        ("Public", CODED, "Far", "~80 ms"),
    ]
    assert servers.unasked(rows) == [FAR]
    assert [row.source for row in servers.rows([], [CODED])] == ["Recent", "Public"]


def test_only_the_first_few_saved_codes_are_looked_up():
    servers, saved = ServerList(), [CODED._replace(code=f"222-333-44{n}") for n in range(2, 9)]
    rows = servers.rows(saved, [FAR])
    assert servers.unasked(rows) == [*saved[:4], FAR]
    assert [row.note for row in rows] == ["Asking"] * 4 + [""] * 3 + ["Asking"]


def test_one_server_is_one_row_which_expects_the_key_that_last_worked():
    servers = ServerList()
    servers.hear(HERE, INFO, 0)
    old, new = HERE._replace(fingerprint=KEY), HERE._replace(fingerprint=NEW_KEY)
    (row,) = servers.rows([old], [new])
    assert (row.address, row.is_favourite, row.name) == (new, True, "Ann's game")
    servers.answers[HERE] = Answer(INFO, 3)
    assert servers.unasked([row]) == []


def test_a_newer_invitation_replaces_the_saved_fingerprint():
    old, new = FAR._replace(fingerprint=KEY), Address("FAR.example", 27460, "", NEW_KEY)
    before = Settings().with_favourite_toggled(old).having_visited(old).having_visited(CODED)
    after = before.having_visited(new)
    assert (after.favourite_servers, after.recent_servers) == ((new.text,), (new.text, CODED.text))
    assert before.with_changes(before, after) == after
    assert after.having_visited(FAR).favourite_servers == (new.text,)
    assert after.is_favourite(FAR)
    assert after.with_favourite_toggled(old).favourite_servers == ()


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
