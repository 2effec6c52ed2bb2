"""Addresses, codes and invitations as people paste them, and what a false server can get."""

import argparse
from dataclasses import replace

import pytest

from constrictor.client import handshake
from constrictor.config.command_line import INVITATION_OPENING, parse, parse_address
from constrictor.server.outbox import Channel
from constrictor.wire import announcement, messages
from constrictor.wire.lobby import ServerInfo
from constrictor_kit.address import Address, code_for, parse_invitation
from support.memory_game import MemoryGame
from support.properties import given, st

PRINT = "abcdefghijklmnopqrstuvwxyz"
CODE = "BCD-FGH-234"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("example.org", Address("example.org", 27460)),
        ("our-own-box", Address("our-own-box", 27460)),
        (f"{CODE}:27460", Address(CODE, 27460)),
        (f" 10.0.0.1:5/{PRINT.upper()}\r\n", Address("10.0.0.1", 5, "", PRINT)),
        ("bcdfgh234", Address("", 0, CODE)),
        ("bcd fgh 234", Address("", 0, CODE)),
        (f"{CODE}@relay", Address("relay", 27450, CODE)),
        (f'Ann: "{INVITATION_OPENING} {CODE}@r.org:9/{PRINT}."', Address("r.org", 9, CODE, PRINT)),
        (f"{INVITATION_OPENING} 10.0.0.1:27460!", Address("10.0.0.1", 27460)),
    ],
)
def test_each_form_is_read_and_written_back(text, address):
    assert parse_address(text) == address == parse_address(address.text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{CODE}@relay:9/{PRINT[:-1]}", "copy the whole invitation"),
        ("BCD-FGH-2O4@relay", "is not a join code"),
        (f"{CODE}@", "is not HOST"),
        ("http://example.org", "is not HOST"),
        ("host:0", "from 1 to 65535"),
    ],
)
def test_a_bad_one_is_told_why(text, words):
    with pytest.raises(argparse.ArgumentTypeError, match=words):
        parse_address(text)


@given(st.text() | st.text("BCD-@:/a2. \u212a", max_size=40))
def test_any_text_is_an_address_or_a_value_error(text):
    try:
        address = parse_invitation(text, 1)
    except ValueError:
        return
    assert parse_invitation(address.text, 1) == address


def test_a_bare_code_needs_a_relay_and_an_invitation_keeps_its_own():
    with pytest.raises(ValueError, match="does not name its relay"):
        parse_address(CODE).by_way_of(None)
    assert str(parse_address(CODE).by_way_of(Address("mine", 2))) == f"{CODE}@mine:2"
    assert str(parse_address(f"{CODE}@its:3").by_way_of(Address("mine", 2))) == f"{CODE}@its:3"


def test_a_code_reads_as_one_and_depends_on_the_key_and_the_salt():
    codes = {code_for(PRINT, "a"), code_for(PRINT, "b"), code_for(PRINT[::-1], "a")}
    assert len({parse_address(code).code for code in codes} & codes) == 3


@pytest.mark.parametrize("flags", ["--public", "--relay-only", "--relay r --relay-only --upnp"])
def test_flags_that_cannot_go_together_are_refused(flags, capsys):
    with pytest.raises(SystemExit):
        parse(["server", *flags.split()])
    assert "--relay" in capsys.readouterr().err.splitlines()[-1]


def test_a_listing_is_read_back_and_a_strangers_is_checked():
    info = ServerInfo(3, 27460, name="Ann's", people=2, has_password=True)
    listing = announcement.as_listing(replace(info, instance=b"1"))
    assert announcement.from_listing(listing | {"later": 1}) == info
    assert announcement.from_listing(listing | {"name": "a\nb"}).name == "a b"
    assert announcement.from_listing(listing | {"people": "many"}) is None


@pytest.mark.parametrize(("told", "kind"), [(PRINT, messages.Accepted), ("", messages.Disconnect)])
def test_a_proof_that_was_given_to_another_key_is_not_accepted(told, kind):
    host = MemoryGame(password="sesame", fingerprint=PRINT).host

    def greeting():
        (message,) = (data for _, on, data in host.outbox.take() if on is Channel.GREETING)
        return messages.GREETINGS.decode(message)

    host.connection_handler.connected(9, "127.0.0.1", 0)
    challenge, ann = greeting(), handshake.Identity("Ann", password="sesame", fingerprint=told)
    host.connection_handler.greeted(9, handshake.answer(challenge, ann, challenge.map_digest), 0)
    assert isinstance(greeting(), kind)


def test_a_client_that_reconnects_to_another_key_gives_it_no_token():
    game = MemoryGame(fingerprint=PRINT)
    ann, _ = game.start()
    game.host.options = replace(game.host.options, fingerprint=PRINT[::-1])
    ann.cut(8)
    ann.sent.clear()
    game.run(12)
    assert "key has changed" in ann.refusal
    assert ann.token and not any(ann.token in data for data in ann.sent)


def test_every_release_reads_the_banner_as_a_version():
    assert messages.BANNER[:2] == b"\7\0"
    assert messages.protocol_of(messages.BANNER[2:]) == messages.PROTOCOL
