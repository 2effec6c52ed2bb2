"""A2S and RCON against strangers: forged senders, guesses and fuzzed bytes."""

import struct

import numpy as np
import pytest

from constrictor.server.a2s import ANSWERS_PER_SECOND, QueryResponder
from constrictor.server.rcon import GUESSES_PER_MINUTE, PACKET_BYTES_MAX, PasswordCheck, RconSession
from constrictor.wire.lobby import ServerInfo
from constrictor_kit.timed import SECOND_US
from support.fuzzing import mutate
from support.memory_game import MemoryGame

HEAD = b"\xff\xff\xff\xff"
QUERIES = HEAD + b"TSource Engine Query\0", HEAD + b"U", HEAD + b"V"
ASKER, VICTIM = "192.0.2.1", "192.0.2.2"
MCRCON = 0xBADC0DE


@pytest.fixture
def responder():
    host = MemoryGame(bots=200, listing=ServerInfo(2, 27460, name="名" * 48)).host
    return QueryResponder(host, b"secret")


def challenge_for(responder, address):
    (reply,) = responder.answer(QUERIES[0], address, 0)
    assert reply[:5] == HEAD + b"A"
    return reply[5:]


def test_no_forged_query_is_answered_with_more_than_it_holds(responder):
    random, stolen, answered = np.random.default_rng(0), challenge_for(responder, ASKER), 0
    seeds = [query + tail for query in QUERIES for tail in (b"", HEAD, stolen)]
    for request in [*seeds, *(mutate(random, seeds[n % 9]) for n in range(20_000))]:
        if isinstance(request, bytes):
            replies = responder.answer(request, VICTIM, 0)
            assert sum(map(len, replies)) <= len(request)
            answered += bool(replies)
    assert answered > 1000


def test_a_challenge_opens_every_query_for_a_minute_in_small_datagrams(responder):
    challenge = challenge_for(responder, ASKER)
    replies = [responder.answer(query + challenge, ASKER, 59 * SECOND_US) for query in QUERIES]
    assert (replies[0][0][4:5], len(replies[1]) > 1) == (b"I", True)
    assert max(len(datagram) for reply in replies for datagram in reply) <= 1172
    assert responder.answer(QUERIES[0] + challenge, ASKER, 61 * SECOND_US)[0][4:5] == b"A"


def test_players_are_numbered_from_0_whatever_their_slots():
    host = MemoryGame(bots=2).host
    host.slots.remove(0)
    responder = QueryResponder(host, b"secret")
    (reply,) = responder.answer(QUERIES[1] + challenge_for(responder, ASKER), ASKER, 0)
    assert reply[4:7] == b"D\1\0"


def test_one_address_gets_only_so_many_answers(responder):
    query = QUERIES[0] + challenge_for(responder, ASKER)
    assert (
        sum(bool(responder.answer(query, ASKER, 0)) for _ in range(500)) == 2 * ANSWERS_PER_SECOND
    )
    assert responder.answer(QUERIES[0] + challenge_for(responder, VICTIM), VICTIM, 0)


def packet(number, kind, text):
    return struct.pack("<iii", len(text) + 10, number, kind) + text + b"\0\0"


def converse(data, passwords=None, piece=4096):
    """Return the commands that were run, and all that was sent back."""
    session = RconSession(ASKER, passwords or PasswordCheck("sesame", 0), 0)
    ran, sent = [], b""
    while session.has_request or (data and session.wants_input):
        if session.wants_input:
            session.input += data[:piece]
            data = data[piece:]
        assert len(session.input) <= 2 * PACKET_BYTES_MAX + 4
        session.step(lambda line: ran.append(line) or line.upper(), 0)
        session.release(SECOND_US)
        sent, session.output = sent + session.output, bytearray()
    return ran, sent


@pytest.mark.parametrize("piece", [1, 7, 4096])
def test_requests_are_answered_in_order_however_they_are_cut(piece):
    data = packet(1, 3, b"sesame") + packet(2, 2, "é".encode()) + packet(3, 0, b"")
    answers = packet(1, 0, b"") + packet(1, 2, b"") + packet(2, 0, "É".encode())
    answers += packet(3, 0, b"") + packet(3, 0, b"\0\1\0\0")
    assert converse(data, piece=piece) == (["é"], answers)


@pytest.mark.parametrize(
    "login", [b"", packet(1, 3, b""), packet(1, 3, b"sesame "), packet(1, 2, b"sesame")]
)
def test_nothing_runs_without_the_password(login):
    ran, sent = converse(login + packet(2, 2, b"stop"))
    assert (ran, sent.removeprefix(packet(1, 0, b""))) == ([], packet(-1, 2, b""))


def answer_to(session, request=b"", reply="", now_us=0):
    """Return the packets that one step sends, each as its id, kind and text."""
    session.input += request
    session.step(lambda _: reply, now_us)
    session.release(now_us)
    packets = []
    while session.output:
        size, number, kind = struct.unpack_from("<iii", session.output)
        packets.append((number, kind, bytes(session.output[12 : size + 2])))
        del session.output[: size + 4]
    return packets


def logged_in(number):
    session = RconSession(ASKER, PasswordCheck("sesame", 0), 0)
    answers = [answer_to(session, packet(number, 3, b"sesame"))]
    return session, [*answers, answer_to(session), answer_to(session, now_us=SECOND_US)]


@pytest.mark.parametrize(
    ("login", "command"),
    [(0, 0), (1, 2**30), (2**30, 2**30 + 1), (MCRCON,) * 2, (-9, 2**30), (2**30, -9)],
)
def test_a_long_reply_comes_in_packets_of_4096_bytes_that_each_hold_whole_characters(
    login, command
):
    text = "a" + "名" * 5000
    packets = answer_to(logged_in(login)[0], packet(command, 2, b"list"), text)
    assert "".join(piece.decode() for *_, piece in packets) == text
    assert 4090 < max(len(packet(*each)) for each in packets) <= 4096


def test_mcrcon_gets_only_the_one_packet_that_it_reads_as_it_logs_in():
    assert logged_in(MCRCON)[1] == [[(MCRCON, 2, b"")], [], []]


def test_a_silent_client_with_random_ids_gets_each_packet_apart_and_its_text_in_full_pieces():
    session, answers = logged_in(900_000)
    assert answers == [[(900_000, 0, b"")], [], [(900_000, 2, b"")]]
    assert answer_to(session, packet(77, 2, b"list"), "x" * 5000) == []
    assert [len(piece) for *_, piece in answer_to(session, now_us=SECOND_US)] == [4096, 904]
    assert answer_to(session, packet(5, 0, b"")) == []
    assert answer_to(session, now_us=SECOND_US) == [(5, 0, b""), (5, 0, b"\0\1\0\0")]


@pytest.mark.parametrize("is_late", [False, True])
def test_random_ids_get_the_specification_if_the_empty_request_follows_the_command(is_late):
    session, sends = logged_in(900_000)[0], [packet(77, 2, b"list"), packet(2**30, 0, b"")]
    sends = sends if is_late else [b"".join(sends)]
    packets = [each for data in sends for each in answer_to(session, data, "x" * 5000)]
    assert [len(packet(*each)) for each in packets] == [4096, 932]
    packets = answer_to(session) + answer_to(session, now_us=SECOND_US)
    assert packets == [(2**30, 0, b""), (2**30, 0, b"\0\1\0\0")]


def test_a_client_that_has_closed_its_half_still_gets_a_held_reply():
    session = logged_in(900_000)[0]
    answer_to(session, packet(77, 2, b"list"), "x" * 5000)
    session.is_over = True
    assert sum(len(piece) for *_, piece in answer_to(session)) == 5000


def test_nothing_runs_while_a_wrong_password_waits_for_its_answer():
    session = RconSession(ASKER, PasswordCheck("sesame", 0), 0)
    assert answer_to(session, packet(900_000, 3, b"guess")) == [(900_000, 0, b"")]
    answers = [answer_to(session, packet(2, 2, b"stop"), "ran") for _ in range(2)]
    assert (answers, session.is_over) == ([[(-1, 2, b"")], []], True)


def test_guesses_are_limited_for_one_address_and_for_all():
    passwords = PasswordCheck("sesame", 0)
    assert passwords.accepts(b"sesame", "the host", 0)
    for _ in range(GUESSES_PER_MINUTE):
        assert not passwords.accepts(b"guess", ASKER, 0)
    assert not passwords.accepts(b"sesame", ASKER, 11 * SECOND_US)
    assert passwords.accepts(b"sesame", ASKER, 13 * SECOND_US)
    for number in range(100):
        passwords.accepts(b"guess", f"10.0.0.{number}", 13 * SECOND_US)
    assert not passwords.accepts(b"sesame", VICTIM, 13 * SECOND_US)
    assert passwords.accepts(b"sesame", "the host", 13 * SECOND_US)
    with pytest.raises(ValueError, match="needs a password"):
        PasswordCheck("", 0)


def test_fuzzed_rcon_raises_nothing_and_runs_nothing_without_the_password():
    random, runs = np.random.default_rng(0), 0
    sound = packet(1, 3, b"sesame") + packet(2, 2, b"list") * 3
    for _ in range(10_000):
        if isinstance(data := mutate(random, sound), bytes):
            ran, _ = converse(data, piece=int(random.integers(1, 99)))
            assert not ran or b"sesame" in data
            runs += bool(ran)
    assert 1000 < runs < 9000


@pytest.mark.parametrize(("password", "deadline_s"), [(b"sesame", 2 + 1800), (b"guess", 5)])
def test_only_the_password_puts_a_connections_deadline_off(password, deadline_s):
    session = RconSession(ASKER, PasswordCheck("sesame", 0), 0)
    session.input += packet(1, 3, password)
    session.step(str, 2 * SECOND_US)
    assert session.deadline_us == deadline_s * SECOND_US
