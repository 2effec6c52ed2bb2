"""Asks a relay for its public games. Nothing is sent to any of them."""

from addons.constrictor_kit.online.background import run_in_background
from addons.constrictor_kit.online.relay_client import RelayFailure, browse
from constrictor.wire import announcement
from constrictor.wire.lobby import ServerInfo
from constrictor_kit.address import Address


class PublicGames:
    def __init__(self, relay: Address) -> None:
        self._relay, self._job = relay, run_in_background(browse(relay, announcement.GAME))

    def poll(self) -> tuple[list[tuple[Address, ServerInfo, int]], str] | None:
        """Return None until it has the games, each with its ping in ms, or else a problem."""
        if not self._job.done():
            return None
        try:
            listed = self._job.result()
        except RelayFailure as failure:
            return [], str(failure)
        return [
            (self._relay._replace(code=each.code, fingerprint=each.fingerprint), info, each.ping_ms)
            for each in listed
            if (info := announcement.from_listing(each.listing))
        ], ""
