"""Brings a `MemoryGame`'s client to each state of its connection."""

import hashlib
from dataclasses import replace

import numpy as np

from constrictor.client.connection import ConnectionState as State
from constrictor.server import admin
from support.memory_game import MemoryGame

FILES = [np.random.default_rng(seed).bytes(60_000) for seed in range(3)]
RULES = {"server": {"map_upload_kb_per_s": 40, "attempts_per_minute": 600}}
MOMENTS = {
    "dialling": State.DIALLING,
    "downloading": State.LOADING,
    "loading": State.LOADING,
    "joining": State.JOINING,
    "accepted": State.ACCEPTED,
    "playing": State.PLAYING,
    "paused": State.PAUSED,
    "waiting for the server's load": State.CHANGING_MAP,
    "downloading the next map": State.CHANGING_MAP,
    "loading the next map": State.CHANGING_MAP,
}
WITH_A_SLOT = list(MOMENTS)[5:]


def serve(game, file=b"", name="next"):
    """Change to a map that is this file, or else to a scene."""
    digest = hashlib.sha256(file).hexdigest() if file else name
    layout = replace(game.config.layout, name="a.glb" if file else name, digest=digest)
    if not game.host.is_changing_map:
        game.host.begin_map_change()
    game.host.reconfigure(replace(game.config, layout=layout, map_file=file))
    game.config = game.host.config
    return game


def run_to(client, state, seconds=5):
    client.game.run_until(lambda: client.connection.state is state, seconds)


def visit(moment, *rules, **options):
    """Return a game, and its one client at that moment. `finish` lets the server go on."""
    game = MemoryGame(RULES, *rules, mode="deathmatch")
    if moment == "downloading":
        serve(game, FILES[0])
    ann = game.join(**{"fps": 10} | options)
    if moment in WITH_A_SLOT:
        game.run_until(lambda: ann.session and ann.view.body["stance"], 10)
    ann.loader.load_s = 20 if moment.startswith("loading") else 0
    if moment == "paused":
        admin.run("pause", game.host)
    elif moment == "waiting for the server's load":
        game.host.begin_map_change()
    elif moment.endswith("the next map"):
        serve(game, FILES[0] if moment.startswith("downloading") else b"")
    run_to(ann, MOMENTS[moment])
    if moment.startswith("downloading"):
        game.run_until(lambda: any("Downloading a.glb: 2" in line for line in ann.progress), 5)
    assert ann.connection.state is MOMENTS[moment]
    return game, ann


def finish(game):
    if game.host.pause.is_on:
        admin.run("resume", game.host)
    elif game.host.is_changing_map:
        serve(game)


def plays(client):
    """Tell whether it is in play on the server's map, and the server runs its Commands."""
    return (
        client.connection.state is State.PLAYING
        and client.loader.digest == client.game.config.layout.digest
        and client.view.body["stance"]
        and (made := client.session.prediction.predictor).number - made.confirmed < 40
    )
