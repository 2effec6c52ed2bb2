"""Bans and mutes: whom they name, how long they last, and their file."""

import numpy as np
import pytest

from constrictor.server import admin, moderation, sanction_commands
from constrictor.server.moderation import BANS_MAX, Sanction, Saved, read_saved, write_saved
from constrictor.wire.messages import Leave, Mark, Marked, Said, Say
from support.fuzzing import mutate
from support.memory_game import MemoryGame

NOW_S, BOB = 1_800_000_000, "192.0.2.7"


@pytest.fixture
def game():
    game = MemoryGame(mode="deathmatch")
    game.host.moderation.now_s = NOW_S
    game.ann, game.bob = game.join("Ann"), game.join("Bob 2h", address=BOB)
    game.run(0.5)
    return game


def file_of(bans):
    return write_saved(b"", {("bans", address): entry for address, entry in bans.items()}, 0)


def gets_in(game):
    visitor = game.join("Bob", address=BOB)
    game.run(0.2)
    return visitor.session is not None


def test_someone_who_has_just_left_can_be_banned_for_a_while(game):
    game.bob.request(Leave())
    game.run(0.2)
    assert admin.run("left", game.host).split() == [BOB, "0s", "ago", "Bob", "2h"]
    assert admin.run("ban bob 2h 90m", game.host) == f"Banned {BOB} for 1h 30m."
    game.host.moderation.now_s = NOW_S + 5399
    assert admin.run("bans", game.host).split() == [BOB, "1s", "more", "Bob", "2h"]
    assert not gets_in(game)
    game.host.moderation.now_s = NOW_S + 5400
    assert admin.run("bans", game.host) == "Nobody is banned."
    assert gets_in(game)


def test_a_name_that_ends_like_a_length_is_a_name(game):
    assert admin.run("ban Bob 2h", game.host) == f"Banned {BOB}."
    assert admin.run("unban bob 2h", game.host) == f"Unbanned {BOB}."


def test_the_muted_are_told_and_nobody_else_hears_them(game):
    admin.run(f"mute {BOB} 1d", game.host)
    for request in (Say("spam", False), Mark((0.0, 0.0, 0.0))):
        game.bob.request(request)
    game.run(0.2)
    assert game.logged(Said) == []
    assert not any(isinstance(h, Said | Marked) for h in game.ann.events)
    told = [h.text for h in game.bob.events if isinstance(h, Said)]
    assert told == ["You were muted for 1d.", "You are muted.", "You are muted."]
    admin.run("unmute 1", game.host)
    game.bob.request(Say("sorry", False))
    game.run(0.2)
    assert [said.text for said in game.logged(Said)] == ["sorry"]


def test_a_save_keeps_what_others_added_and_drops_what_has_expired(game):
    for line in ("ban 1 7d", "mute Ann", "ban 192.0.2.9", "unban 192.0.2.9"):
        admin.run(line, game.host)
    others = {"192.0.2.1": Sanction(), "192.0.2.2": Sanction("", NOW_S), "192.0.2.9": Sanction()}
    saved = read_saved(
        write_saved(file_of(bans=others), game.host.moderation.take_changes(), NOW_S)
    )
    assert saved.bans == {"192.0.2.1": Sanction(), BOB: Sanction("Bob 2h", NOW_S + 7 * 86400)}
    assert saved.mutes == {"127.0.0.1": Sanction("Ann")}
    restarted = MemoryGame()
    restarted.host.moderation.restore(saved)
    assert not gets_in(restarted)


def test_a_ban_from_the_file_removes_a_player_who_is_here_unless_it_has_expired(game):
    bans = {BOB: Sanction(), "127.0.0.1": Sanction("Ann", NOW_S)}
    sanction_commands.adopt(Saved(bans=bans), game.host)
    game.run(0.2)
    assert [slot.name for slot in game.host.slots] == ["Ann"]
    sanction_commands.adopt(Saved(), game.host)
    assert gets_in(game)


def test_a_full_list_makes_room_only_from_what_has_expired(game):
    bans = {f"10.0.{n // 256}.{n % 256}": Sanction("名" * 24, NOW_S + 1) for n in range(BANS_MAX)}
    assert len(file_of(bans=dict(list(bans.items())[-100:]))) * 200 < moderation.FILE_BYTES_MAX
    game.host.moderation.restore(Saved(bans=bans))
    assert "already holds" in admin.run("ban 1", game.host)
    assert admin.run("bans", game.host).endswith("And 9800 older ones, in the file.")
    game.host.moderation.now_s = NOW_S + 1
    assert admin.run("ban 1", game.host) == f"Banned {BOB}."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_any_other(encoding):
    data = '[bans."192.0.2.7"]\r\nname = "Zoë"\r\n'.encode(encoding)
    assert read_saved(data).bans == {BOB: Sanction("Zoë")}
    both = read_saved(write_saved(data, {("mutes", BOB): Sanction()}, NOW_S))
    assert both == Saved(bans={BOB: Sanction("Zoë")}, mutes={BOB: Sanction()})


@pytest.mark.parametrize("line", ["# Aimbot, twice", "reason = 'aimbot'", "until = tomorrow"])
def test_a_ban_is_saved_beside_a_hosts_own_lines_even_wrong_ones(line):
    data = f'[bans."192.0.2.1"]\n{line}\n'.encode()
    after = write_saved(data, {("bans", BOB): Sanction("Bob")}, NOW_S)
    assert after.startswith(data)
    mended = read_saved(after.replace(line.encode(), b""))
    assert mended.bans == {"192.0.2.1": Sanction(), BOB: Sanction("Bob")}


def test_a_file_that_another_server_has_filled_drops_no_ban(monkeypatch):
    monkeypatch.setattr(moderation, "BANS_MAX", 2)
    full = file_of(bans={"192.0.2.1": Sanction(), "192.0.2.2": Sanction()})
    assert len(read_saved(write_saved(full, {("bans", BOB): Sanction()}, NOW_S)).bans) == 3


def test_a_ban_that_has_expired_can_be_given_again():
    old, new = file_of(bans={BOB: Sanction("Bob", NOW_S)}), Sanction("Rob", NOW_S + 9)
    assert read_saved(write_saved(old, {("bans", BOB): new}, NOW_S)).bans == {BOB: new}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[bans.nobody]", "'nobody' is not an IPv4 address"),
        (b'[bans."1.2.3.4"]\nuntil = "soon"', "until: must be a whole number"),
        (b"version = 2", "version: 2 is out of range"),
        (b"[bans", "not valid TOML"),
        ("\n# Zoë".encode("latin-1"), "line 2 is not UTF-8 text; save it as UTF-8"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_saved(data)


def test_fuzzed_files_and_commands_raise_nothing_else(game):
    random, refused = np.random.default_rng(0), 0
    sound = file_of(bans={BOB: Sanction("Bob", NOW_S)})
    lines = [b"ban Bob 2h 10m", b"unmute 192.0.2.7", b"mute 1 99999d", b"bots 7", b"play hill:x"]
    for number in range(1500):
        if isinstance(data := mutate(random, sound), bytes):
            try:
                read_saved(data)
            except ValueError:
                refused += 1
        if isinstance(line := mutate(random, lines[number % 5]), bytes):
            assert isinstance(admin.run(line.decode("utf-8", "replace"), game.host), str)
    assert 500 < refused < 1500
