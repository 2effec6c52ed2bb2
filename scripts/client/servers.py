"""`servers`: lists the games that announce themselves on the local network. It sends nothing."""

import sys
from argparse import Namespace

from constrictor.interface.server_list import ServerList, as_line
from constrictor_kit.timed import SECOND_US
from godot import Node, exposed
from scripts.net import local_network
from scripts.net.local_network import AnnouncementListener
from scripts.system.process import fail, monotonic_us, on_stop_signal

LISTEN_US = 3 * SECOND_US


@exposed
class Servers(Node):
    options: Namespace

    def _ready(self) -> None:
        if not local_network.is_allowed():
            fail(self, f"{local_network.DISCOVERY_VARIABLE} is off, so nothing is listened for")
            return
        try:
            self._listener = AnnouncementListener()
        except OSError as error:
            fail(self, f"cannot listen for games: {error.strerror}")
            return
        self._list, self._until_us = ServerList(), monotonic_us() + LISTEN_US
        on_stop_signal(lambda: setattr(self, "_until_us", 0))

    def _process(self, delta: float) -> None:
        now_us = monotonic_us()
        for address, info in self._listener.poll():
            self._list.hear(address, info, now_us)
        if now_us >= self._until_us:
            self._listener.close()
            for row in sorted(self._list.rows()):
                print(as_line(row))
            if not self._list.nearby:
                print("No game was heard on the local network.", file=sys.stderr)
            self.set_process(False)
            self.get_tree().quit()
