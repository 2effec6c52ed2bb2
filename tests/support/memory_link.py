"""The `Transport` and the `MapLoader` of a `MemoryGame`'s client."""

import hashlib

from constrictor.client.transport import LinkEvent, PacketKind
from constrictor.server.outbox import Channel
from constrictor_kit.bad_link import BadLink

METHODS = {
    PacketKind.GREETING: "greeted",
    PacketKind.RELIABLE: "request",
    PacketKind.UNRELIABLE: "commands",
}
KINDS = {
    Channel.GREETING: PacketKind.GREETING,
    Channel.RELIABLE: PacketKind.RELIABLE,
    Channel.SNAPSHOT: PacketKind.UNRELIABLE,
}


class MemoryLink:
    """While it is down, what is reliable waits, as it would be resent, and the rest is lost."""

    def __init__(self, client):
        self.client, self.game = client, client.game
        self.peer = len(self.game.links) + 2
        self.game.links[self.peer] = self
        self.up = BadLink(client.conditions, self.game.random)
        self.down = BadLink(client.conditions, self.game.random)
        self.is_dead = self.is_connected = False
        self.events = []
        self._dial()

    @property
    def is_down(self):
        return self.is_dead or self.game.now_us < self.client.cut_until_us

    def carry(self, way, packet, reliable):
        if reliable or not self.is_down:
            way.send(packet, self.game.now_us, reliable=reliable)

    def poll(self):
        if not self.is_connected:
            self._dial()
        events, self.events = self.events, []
        for channel, data in [] if self.is_down else self.down.receive(self.game.now_us):
            self.client.received.append((channel, data))
            if channel is Channel.HANG_UP:
                events.append((LinkEvent.CLOSED, "The connection was lost."))
            elif channel in KINDS:
                events.append((KINDS[channel], data))
        return [(kind, data, self.client.local_us) for kind, data in events]

    def send(self, kind, data):
        if kind is PacketKind.ENTER:
            self.client.send("entered")
        else:
            self.client.send(METHODS[kind], data, reliable=kind is not PacketKind.UNRELIABLE)

    def finds_port_closed(self):
        return not self.game.is_listening and not self.is_down

    def close(self):
        """Its last word is sent only once, so it may be lost."""
        if self.is_down:
            self.is_dead = True
        else:
            self.carry(self.up, ("disconnected", ()), reliable=False)

    def _dial(self):
        if self.client.is_blocked:
            self.events.append((LinkEvent.BLOCKED, None))
        elif self.game.is_listening and not self.is_down:
            self.is_connected = True
            self.events.append((LinkEvent.CONNECTED, self.game.host.options.fingerprint))
            self.game.knock(self.peer, self.client.address)


class MemoryLoader:
    """It has every scene, and those glTF files that it has downloaded. A load takes `load_s`."""

    def __init__(self, game):
        self.game, self.files, self.loads = game, {}, []
        self.load_s, self.failure, self.edited_digest = 0, "", ""
        self._loaded_us = None

    @property
    def digest(self):
        if self._loaded_us is None or self.game.now_us < self._loaded_us:
            return ""
        return self.edited_digest or self.loads[-1]

    def load(self, name, digest):
        self._loaded_us = None
        if name.endswith(".glb") and digest not in self.files:
            return False
        self.loads.append(digest)
        self._loaded_us = self.game.now_us + self.load_s * 1e6
        return True

    def load_download(self, file):
        digest = hashlib.sha256(file).hexdigest()
        self.files[digest] = file
        self.load("", digest)
