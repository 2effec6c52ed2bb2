"""Real clients fetch a map that they have never seen from a real server."""

import hashlib
import os
import re
import signal

import pytest

from benchmarks.lossy_proxy import LossyProxy
from benchmarks.processes import read_log
from constrictor_kit.bad_link import PERFECT
from constrictor_launcher import cache, engine
from support.gltf_levels import yard
from support.matches import wait_for_event
from support.processes import ROOT, Game, until

SERVER = (
    "server",
    "--bind",
    "127.0.0.1",
    "--port",
    0,
    "--config",
    "rules.toml",
    "--log",
    "log.jsonl",
)
LISTENING = r"^Listening on (\S+)\n"


@pytest.fixture
def kept(tmp_path):
    """Write yard.glb as no cache has seen it, and give the path where a client will keep it."""
    level = yard(noise_pixels=200)
    level.json["asset"]["copyright"] = os.urandom(8).hex()
    (tmp_path / "yard.glb").write_bytes(data := level.glb())
    yield (path := cache.folder() / f"maps/downloads/{hashlib.sha256(data).hexdigest()}.glb")
    path.unlink(missing_ok=True)


def test_a_cancelled_download_leaves_nothing_and_a_damaged_copy_is_replaced(tmp_path, kept):
    (tmp_path / "rules.toml").write_text("[server]\nmap_upload_kb_per_s = 1\n")
    with Game(*SERVER, "--mode", "hill", "--map", "yard.glb", cwd=tmp_path) as server:
        join = "join", server.wait_for_output(LISTENING)[1], "--headless"
        with Game(*join) as client:
            client.wait_for_output(r"^Downloading yard\.glb: 1% of 0\.1 MB")
            client.process.send_signal(signal.SIGINT)
            assert client.wait() == 0 and not kept.exists()

        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(b"damaged")
        (tmp_path / "rules.toml").write_text("")
        print("reload", file=server.process.stdin, flush=True)
        with Game(*join) as client:
            client.wait_for_output("^Joined as player")
        assert kept.read_bytes() == (tmp_path / "yard.glb").read_bytes()
        with Game(*join) as client:
            client.wait_for_output("^Joined as player")
            assert "Downloading" not in client.output


def test_a_full_cache_drops_the_maps_that_were_used_longest_ago(tmp_path, kept):
    (downloads := tmp_path / "cache/maps/downloads").mkdir(parents=True)
    for used_s, (name, megabytes) in enumerate({"oldest": 1, "old": 12, "new": 500}.items()):
        with (downloads / name).open("wb") as file:
            file.truncate(megabytes * 10**6)
        os.utime(downloads / name, (used_s, used_s))
    (tmp_path / "rules.toml").touch()
    godot = engine.find()  # With no launcher, which would set everything up again in that cache.
    program = godot.executable, "--path", ROOT, "--headless", "--"
    env = {**godot.variables(), "CONSTRICTOR_CACHE": tmp_path / "cache"}
    with Game(*SERVER, "--mode", "hill", "--map", "yard.glb", cwd=tmp_path) as server:
        join = "join", server.wait_for_output(LISTENING)[1], "--headless"
        with Game(*join, program=program, env=env) as client:
            client.wait_for_output(r"^Loading yard\.glb")
    assert {path.name for path in downloads.iterdir()} == {"new", kept.name}


def test_a_connected_client_fetches_the_next_map_of_a_rotation(tmp_path, kept):
    rules = "[server]\ncountdown_s = 0\nresults_s = 0\n[deathmatch]\ntime_limit_s = 10\n"
    (tmp_path / "rules.toml").write_text(rules)
    with Game(*SERVER, "--rotation", "deathmatch:arena,hill:yard.glb", cwd=tmp_path) as server:
        with Game("join", server.wait_for_output(LISTENING)[1], "--headless") as client:
            client.wait_for_output(
                r"^Downloading yard\.glb: 100%(?s:.*)^Now playing .* on yard\.glb"
            )
            until(lambda: read_log(tmp_path / "log.jsonl", "match_start")[1:], "the second match")
        assert len(read_log(tmp_path / "log.jsonl", "join")) == 1 and kept.exists()


@pytest.mark.parametrize("has_slot", [False, True], ids=["first handshake", "change of map"])
def test_a_download_is_taken_up_again_from_a_new_address(tmp_path, kept, has_slot):
    rules = "server = { countdown_s = 0, results_s = 0, map_upload_kb_per_s = 40 }"
    (tmp_path / "rules.toml").write_text(rules)
    games, log = "deathmatch:arena," * has_slot + "hill:yard.glb", tmp_path / "log.jsonl"
    with Game(*SERVER, "--rotation", games, cwd=tmp_path) as server:
        port = int(server.wait_for_output(LISTENING)[1].partition(":")[2])
        with (
            LossyProxy(port, PERFECT) as proxy,
            Game("join", proxy.address, "--headless") as client,
        ):
            if has_slot:
                wait_for_event(log, "match_start")
                print("end", file=server.process.stdin, flush=True)
            client.wait_for_output(r"^Downloading yard\.glb: 1\d%")
            proxy.should_move = True
            client.wait_for_output("Trying to reconnect(?s:.*)^Joined as player 0")
            wait_for_event(log, "match_start", 1 + has_slot)
    shares = [int(share) for share in re.findall(r"yard\.glb: (\d+)%", client.output)]
    assert shares == sorted(shares) and kept.exists()
    assert (len(read_log(log, "join")), read_log(log, "leave")) == (1, [])
