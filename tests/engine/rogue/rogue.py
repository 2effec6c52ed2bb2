"""The real headless client, which once inside sends what no honest one would."""

import math

from constrictor.config.command_line import parse
from godot import OS, Expression, Vector3, exposed
from scripts.client.headless import HeadlessClient
from scripts.net.link import Link

VALUES = (None, math.inf, math.nan, 1e308, "text", [1], {"a": 1}, Vector3(math.nan, 0, 0))


@exposed
class Rogue(HeadlessClient):
    def _ready(self):
        self.trick, *arguments = OS.get_cmdline_user_args()
        self.options = parse(arguments)
        super()._ready()

    def framed(self):
        link, trick, self.trick = self.client.get_node_as("Link", Link), self.trick, None
        if trick:
            print("Peers in sight:", link.api.get_peers().tolist())
            getattr(self, trick)(link)

    def wrong_types(self, link):
        for value in VALUES * 8:
            link.rpc_id(1, "commands", value)

    def wrong_counts(self, link):
        for _ in range(20):
            link.rpc_id(1, "request")
            link.rpc_id(1, "commands", bytes(21), b"")

    def wrong_keys(self, link):
        # To the engine these keys differ. To Python they do not, so no dict can hold both.
        keys = Expression()
        keys.parse("link.rpc_id(1, 'request', {1: 0, true: 0})", ["link"])
        for _ in range(400):
            keys.execute([link])

    def raw(self, link):
        for _ in range(50):
            link.api.send_bytes(bytes(100), 1)

    def wrong_calls(self, link):
        for _ in range(400):
            link.rpc_id(1, "message", b"")
            link.rpc_id(1, "snapshot", b"")
