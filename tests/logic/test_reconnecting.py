"""The client's real state machine against the real host, over in-memory links that break."""

import os

import numpy as np
import pytest

from constrictor.client.connection import ConnectionState as State
from constrictor.client.transport import LinkEvent, PacketKind
from constrictor.client.view import Respawned
from constrictor.server import admin
from constrictor.server.outbox import Channel
from constrictor.shared.commands import Intent
from constrictor.wire import fragments
from constrictor.wire.messages import (
    HELLOS,
    REQUESTS,
    SERVER_MESSAGES,
    Disconnect,
    PlayerJoined,
    PlayerLeft,
    Said,
    Say,
    StillHere,
    StillLoading,
)
from constrictor_kit.bad_link import BAD_LINK, Conditions
from support.memory_game import MemoryGame
from support.visits import FILES, MOMENTS, RULES, WITH_A_SLOT, finish, plays, run_to, serve, visit

NO_ANSWER = "The server stopped answering."
LEFT = Disconnect("You left.", is_error=False)


def seconds_until(game, done, limit_s=200):
    began_us = game.now_us
    game.run_until(done, limit_s)
    return (game.now_us - began_us) / 1e6


def vanish(game):
    game.is_listening, game.host.is_finished = False, True
    for link in game.links.values():
        link.is_dead = True


def test_a_first_join_goes_through_the_states_in_order_and_says_so():
    game = MemoryGame(mode="deathmatch")
    ann = game.join(link=Conditions(100))
    states = [ann.connection.state.name]
    ann.loader.load_s = 0.2
    game.after_tick = lambda: states.append(ann.connection.state.name)
    game.run_until(lambda: plays(ann), 3)
    expected = ["DIALLING", "GREETING", "LOADING", "JOINING", "ACCEPTED", "PLAYING"]
    assert list(dict.fromkeys(states)) == expected
    assert (ann.progress, ann.story) == (["Connecting to 127.0.0.1:1", "Joining"], ["joined"])


@pytest.mark.parametrize("fault", ["new address", "hang-up"])
@pytest.mark.parametrize("moment", list(MOMENTS)[1:])
def test_a_link_that_is_lost_at_any_moment_costs_no_slot_and_repeats_no_work(moment, fault):
    game, ann = visit(moment, link=BAD_LINK)
    if fault == "hang-up":
        game.host.connection_handler.disconnected(ann.peer, game.server_us)
        ann.link.down.receive(2**62)
        ann.link.carry(ann.link.down, (Channel.HANG_UP, b""), reliable=True)
    else:
        ann.link.is_dead = True
    assert seconds_until(game, lambda: "interrupted" in ann.story) < 10.5
    assert ann.interruption == (NO_ANSWER if fault == "new address" else "The connection was lost.")
    if moment in ("paused", "waiting for the server's load"):
        run_to(ann, MOMENTS[moment])
    finish(game)
    game.run_until(lambda: plays(ann), 30)
    assert ann.story[-2:] == ["interrupted", "joined"] and ann.story.count("interrupted") == 1
    assert (len(game.logged(PlayerJoined)), game.logged(PlayerLeft)) == (1, [])
    assert len(set(ann.loader.loads)) == len(ann.loader.loads)
    shares = [int(line.split()[2][:-1]) for line in ann.progress if line.startswith("Downloading")]
    assert shares == sorted(shares) and bool(shares) == moment.startswith("downloading")


@pytest.mark.parametrize("moment", list(MOMENTS)[1:])
def test_a_cut_of_five_seconds_is_ridden_out(moment):
    game, ann = visit(moment)
    ann.cut(5)
    game.run(6)
    finish(game)
    game.run_until(lambda: plays(ann), 20)
    assert "interrupted" not in ann.story


def test_a_resumed_player_keeps_their_body_and_the_way_that_they_face():
    game, ann = visit("playing")
    ann.pilot.intent, ann.body["health"] = Intent(yaw_rad=2.0), 42
    game.run(0.3)
    ann.cut(12)
    game.run_until(lambda: ann.story[-2:] == ["interrupted", "joined"] and plays(ann), 16)
    faced = [event.yaw_rad for event in ann.events if isinstance(event, Respawned)]
    assert (ann.view.body["health"], faced[-1]) == (42, pytest.approx(2.0, abs=0.01))


def test_a_player_whose_body_was_given_up_faces_as_a_newcomer_does():
    game, ann = visit("playing", {"server": {"reconnect_s": 2}})
    told, token = [], ann.token
    begin = ann.begin_session

    def spy(welcome, local_us):
        session = begin(welcome, local_us)
        session.follow_on = lambda sent, *, is_resumed: told.append((sent, is_resumed))
        return session

    ann.begin_session = spy
    ann.cut(12)
    game.run_until(lambda: told, 16)
    assert (told, ann.token != token) == ([(0, False)], True)


def test_a_new_link_starts_with_no_part_of_the_last():
    game, ann = visit("playing")
    ann.link.events += [
        (PacketKind.RELIABLE, fragments.split(bytes(2000))[0]),
        (LinkEvent.CLOSED, ""),
        (PacketKind.RELIABLE, SERVER_MESSAGES.encode(Disconnect("Too late.", is_error=True))),
    ]
    game.run_until(lambda: ann.story[1:] and plays(ann), 2)
    welcome = next(data for _, data in ann.received if len(data) > 2000)
    ann.link.events += [(PacketKind.RELIABLE, piece) for piece in fragments.split(welcome)]
    game.run(0.2)
    assert ann.story == ["joined", "interrupted", "joined", "changing", "changed"]


def test_a_new_session_keeps_nothing_of_the_last_one_s_clock():
    game, ann = visit("playing")
    ann.link.events.append((LinkEvent.CLOSED, ""))
    game.run_until(lambda: ann.story[2:], 2)
    assert not ann.clock.is_fed


def test_a_slot_that_was_promised_is_claimed_although_its_welcome_never_came():
    game, ann = visit("accepted", link=Conditions(200))
    game.run_until(lambda: game.logged(PlayerJoined), 1)
    ann.link.is_dead = True
    game.run_until(lambda: plays(ann), 15)
    assert (len(game.logged(PlayerJoined)), ann.story) == (1, ["interrupted", "joined"])


def test_a_slow_load_that_follows_a_reconnection_outlasts_the_time_for_redialling():
    game, ann = visit("playing", {"server": {"reconnect_s": 10}}, fps=4)
    ann.link.is_dead, ann.loader.load_s = True, 40
    serve(game)
    game.run_until(lambda: ann.story[1:] and plays(ann), 60)


def test_a_handshake_message_out_of_turn_is_ignored():
    game, ann = visit("playing")
    said = [data for channel, data in ann.received if channel is Channel.GREETING]
    welcome = [data for channel, data in ann.received if channel is Channel.RELIABLE]
    ann.link.events += [(PacketKind.GREETING, data) for data in said]
    bob = game.join("Bob", fps=10)
    bob.loader.load_s = 5
    run_to(bob, State.LOADING)
    bob.link.events += [(PacketKind.RELIABLE, data) for data in welcome]
    game.run(0.5)
    assert (ann.connection.state, bob.connection.state) == (State.PLAYING, State.LOADING)


def test_a_request_is_sent_only_in_a_session():
    game, ann = visit("joining")
    ann.connection.request(Say("Early", team_only=False))
    game.run_until(lambda: plays(ann), 2)
    ann.connection.request(Say("Hello", team_only=False))
    game.run(0.3)
    assert [event.text for event in ann.events if isinstance(event, Said)] == ["Hello"]


def test_a_link_that_is_dead_one_way_is_lost_although_messages_still_come():
    game, ann = visit("paused")
    ann.link.send = lambda kind, data: None
    game.after_tick = lambda: game.paused_us % 7 or admin.run("say Hello", game.host)
    assert 6.4 < seconds_until(game, lambda: "interrupted" in ann.story) < 7.2
    assert sum(b"Hello" in data for _, data in ann.received) > 10


@pytest.mark.parametrize("moment", ["loading", "paused", "waiting for the server's load"])
def test_one_keepalive_is_open_at_a_time_and_an_answered_link_lasts(moment):
    game, ann = visit(moment)
    keepalive = (HELLOS if moment == "loading" else REQUESTS).encode(StillLoading())
    game.run(10)
    assert 15 <= ann.sent.count(keepalive) <= 20
    ann.sent.clear()
    ann.link.is_dead = True
    assert 6.4 < seconds_until(game, lambda: "interrupted" in ann.story) < 7.2
    assert ann.sent.count(keepalive) <= 1


def test_a_stall_of_the_client_counts_as_one_second_of_silence():
    _, ann = visit("loading")
    ann.link.is_dead = True
    stalls = 0
    while "interrupted" not in ann.story and stalls < 20:
        ann.offset_us, stalls = ann.offset_us + 100_000_000, stalls + 1
        ann.frame()
    assert stalls in (7, 8)


def test_a_client_that_slept_in_play_resumes_at_once_with_its_body():
    game, ann = visit("playing")
    ann.body["health"], ann.frozen = 42, True
    game.run(7.5)
    ann.frozen = False
    game.run(0.7)
    assert (ann.story, ann.view.body["health"]) == (["joined", "interrupted", "joined"], 42)


@pytest.mark.parametrize(
    ("moment", "tries_s"), [("playing", 30), ("paused", 120), ("loading the next map", 120)]
)
def test_it_gives_up_when_the_server_can_have_kept_its_slot_no_longer(moment, tries_s):
    game, ann = visit(moment, fps=4)
    game.host.is_finished = True
    ann.cut(999)
    game.run_until(lambda: "interrupted" in ann.story, 8)
    assert seconds_until(game, lambda: ann.disconnect) == pytest.approx(tries_s, abs=0.6)
    assert (ann.disconnect, ann.story[-2:]) == (
        Disconnect(NO_ANSWER, True),
        ["interrupted", "closed"],
    )
    assert tries_s / 3 < len(game.links) <= tries_s


def test_a_port_that_is_closed_twice_running_ends_it_at_once():
    game, ann = visit("playing")
    vanish(game)
    game.run_until(lambda: "interrupted" in ann.story, 8)
    game.run_until(lambda: ann.connection.state is State.WAITING and len(game.links) == 2, 1)
    ann.cut(3.5)  # One attempt in between goes unanswered, so the count starts again.
    assert 3.5 < seconds_until(game, lambda: ann.disconnect) < 5
    assert (ann.disconnect.reason, len(game.links)) == (NO_ANSWER, 5)


@pytest.mark.parametrize(
    ("server", "system", "is_blocked", "wait_s", "advice"),
    [
        ("10.0.0.2", "linux", False, 6, "that UDP is open."),
        ("10.0.0.2", "linux", True, 6, "this computer's network."),
        ("10.0.0.2", "darwin", False, 6, "> Local Network."),
        ("10.0.0.2", "darwin", True, 30, "> Local Network."),
        ("127.0.0.1", "darwin", False, 6, "that UDP is open."),
    ],
)
def test_a_first_dial_is_the_only_one_and_waits_for_macos_to_ask_its_user(
    server, system, is_blocked, wait_s, advice
):
    vanish(game := MemoryGame())
    ann = game.join(fps=10, connects=False)
    ann.is_blocked = is_blocked
    ann.connect(server, system)
    assert seconds_until(game, lambda: ann.disconnect) == pytest.approx(wait_s, abs=0.2)
    assert ann.refusal.startswith(f"No server answered at {server}:1. Check the address, and")
    assert (ann.refusal.endswith(advice), ann.story, len(game.links)) == (True, ["closed"], 1)


def test_a_refusal_ends_a_reconnection_with_its_own_reason():
    game, ann = visit("playing", address="192.0.2.7")
    ann.cut(9)
    admin.run("ban ann", game.host)
    game.run_until(lambda: ann.disconnect, 12)
    assert ann.story == ["joined", "interrupted", "closed"]
    assert ann.disconnect == Disconnect("You are banned from this server.", is_error=True)


@pytest.mark.parametrize("moment", WITH_A_SLOT)
def test_the_server_s_goodbye_is_final(moment):
    game, ann = visit(moment)
    admin.run("kick ann", game.host)
    game.run(1)
    assert (ann.disconnect.reason, len(game.links)) == ("You were kicked.", 1)


@pytest.mark.parametrize("moment", ["accepted", "playing", "waiting for the server's load"])
@pytest.mark.parametrize("data", [b"\x77\x90", b"\xfd\x01", b"\x00\x90", None])
def test_a_bad_message_ends_it_with_the_fault(moment, data):
    game, ann = visit(moment)
    ann.link.down.send((Channel.RELIABLE, data), 0)
    game.run(0.2)
    assert ann.disconnect.reason.startswith("The server sent a ") and ann.story[-1] == "closed"


def narrow(client, fragments_let_through=0):
    """Have each link stick in its first large message, and carry nothing that comes after that."""

    def block():
        link = client.link
        if "poll" not in vars(link):
            usual, stuck = link.poll, []

            def poll():
                for kind, data, local_us in usual():
                    if not stuck and len(data or "") > 576:
                        stuck.append(data)
                        for fragment in fragments.split(data)[:fragments_let_through]:
                            yield kind, fragment, local_us
                    elif not stuck:
                        yield kind, data, local_us

            link.poll = poll

    client.game.after_tick = block


@pytest.mark.parametrize("first", ["the Welcome", "the map", "the next map"])
def test_a_path_that_carries_no_large_packet_is_named(first):
    game = MemoryGame(RULES, mode="deathmatch")
    if first == "the map":
        serve(game, FILES[0])
    narrow(ann := game.join(fps=10))
    if first == "the next map":
        serve(game, FILES[0])
    assert seconds_until(game, lambda: ann.disconnect) < 22
    assert "large ones do not" in ann.refusal


def test_a_lossy_path_that_has_carried_part_of_a_welcome_is_not_called_narrow():
    game, ann = visit("dialling")
    narrow(ann, fragments_let_through=1)
    game.run_until(lambda: len(game.links) == 4, 35)
    game.after_tick = lambda: None
    game.run_until(lambda: plays(ann), 15)


def test_a_late_acceptance_leaves_the_welcome_its_own_time():
    _, ann = visit("joining", link=Conditions(200))
    for seconds, state in (9, State.ACCEPTED), (5, State.PLAYING):
        ann.cut(seconds)
        run_to(ann, state, seconds + 1)
    assert ann.story == ["joined"]


def test_two_cuts_before_the_welcome_are_not_taken_for_a_narrow_path():
    game, ann = visit("dialling")
    for _ in range(2):
        run_to(ann, State.ACCEPTED, 20)
        ann.cut(13)
        game.run(13)
    game.run_until(lambda: plays(ann), 5)


@pytest.mark.parametrize("moment", MOMENTS)
def test_leaving_at_any_moment_is_final_and_frees_a_slot_at_once(moment):
    game, ann = visit(moment)
    ann.connection.leave()
    assert ann.connection.state is (State.LEAVING if moment in WITH_A_SLOT else State.CLOSED)
    game.run(0.3)
    assert (ann.disconnect, ann.story.count("closed"), len(game.links)) == (LEFT, 1, 1)
    if moment in WITH_A_SLOT:
        assert [left.reason for left in game.logged(PlayerLeft)] == ["quit"]


def test_leaving_waits_only_a_moment_for_a_server_that_is_gone():
    game, ann = visit("playing")
    vanish(game)
    ann.link.events.append((PacketKind.RELIABLE, SERVER_MESSAGES.encode(StillHere())))
    ann.connection.leave()
    assert (0.7 <= seconds_until(game, lambda: ann.disconnect) < 1, ann.disconnect) == (True, LEFT)


def eventful_visit(game, ann, is_over):
    """A download, play, a change of map, a lost link and a kick: every callback, in every role."""
    steps = (
        (lambda: None, lambda: plays(ann)),
        (lambda: serve(game), lambda: "changed" in ann.story),
        (
            lambda: ann.link.events.append((LinkEvent.CLOSED, "")),
            lambda: "interrupted" in ann.story,
        ),
        (lambda: None, lambda: plays(ann)),
        (lambda: admin.run("kick ann", game.host), lambda: ann.disconnect),
    )
    for act, is_done in steps:
        if not is_over():
            act()
            game.run_until(lambda: is_over() or is_done(), 5)  # noqa: B023


@pytest.mark.parametrize(
    "blocks", [False, True], ids=["and returns", "and waits, as the node does"]
)
def test_a_listener_may_leave_and_join_elsewhere_from_inside_any_callback(blocks):
    names = "on_progress", "on_joined", "run_frame", "on_changing", "on_interrupted", "on_closed"

    def play(leaves_at):
        game = serve(MemoryGame(mode="deathmatch"), FILES[0][:2000])
        ann, calls, again = game.join(fps=10, connects=False), [], []

        def spy(name, usual):
            def callback(*arguments, **keywords):
                usual(*arguments, **keywords)
                calls.append(name)
                if len(calls) == leaves_at:
                    ann.connection.leave()
                    again.append(game.join("Bob", fps=10))
                    if blocks:
                        run_to(ann, State.CLOSED)

            return callback

        for name in names:
            setattr(ann, name, spy(name, getattr(ann, name)))
        ann.connect()
        eventful_visit(game, ann, lambda: again)
        game.run_until(lambda: ann.disconnect and all(map(plays, again)), 5)
        game.run(0.2)
        assert ann.connection.state is State.CLOSED
        return calls, ann.disconnect

    calls, _ = play(leaves_at=0)
    assert set(calls) == set(names)
    for number in range(1, len(calls) + 1):
        told, disconnect = play(number)
        assert told == [*calls[: min(number, len(calls) - 1)], "on_closed"]
        assert disconnect == LEFT or number == len(calls)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONSTRICTOR_SOAKS", 3))))
def test_everyone_ends_up_in_play_after_random_cuts_and_changes(seed):
    game, random = MemoryGame(RULES, mode="deathmatch", seed=seed), np.random.default_rng(seed)
    link = Conditions(160, 40, loss=0.25, duplicates=0.25)
    clients = [game.join(f"P{number}", link=link, fps=10) for number in range(2)]
    for turn in range(20):
        game.run(random.uniform(0.1, 4))
        client, chance = clients[random.integers(2)], random.random()
        client.loader.load_s = random.choice([0, 1, 9])
        if chance < 0.3 and game.now_us > client.cut_until_us + 10_000_000:
            client.cut(random.uniform(1, 12))
        elif chance < 0.5:
            client.link.is_dead = True
        elif chance < 0.6:
            game.host.begin_map_change()
        else:
            serve(game, [b"", *FILES][random.integers(4)], name=f"map {turn}")
    finish(game)
    game.run_until(lambda: all(map(plays, clients)), 60)
    told = [word for client in clients for word in client.story]
    assert {"interrupted", "changed"} <= set(told) and "closed" not in told
    assert (len(game.logged(PlayerJoined)), game.logged(PlayerLeft)) == (2, [])
