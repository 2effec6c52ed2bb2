"""What Play and Host ask of the server that they start."""

from dataclasses import dataclass
from pathlib import Path

import tomli_w

from constrictor.config.command_line import DEFAULT_PORT
from constrictor.shared.mode_info import BUILT_IN_MODES, ModeListing
from constrictor_kit.address import Address

_CONTEST_BOTS = 7
_SOLO_RECONNECT_S = 3600
"""Nobody else is waiting for the slot, so a game that was suspended finds it kept."""


@dataclass(frozen=True)
class HostPlan:
    """The defaults are Play's: a solo battle royale that no other computer can reach."""

    mode: str = "royale"
    map: str = "island"
    bots: int = 23
    bot_skill: str = "mixed"
    squad_size: int = 1
    teams: bool = False
    people: int = 1
    """How many must connect before a match starts."""
    is_public: bool = False
    port: int = DEFAULT_PORT
    password: str = ""
    listing: ModeListing | None = None
    """Needed for a mod's mode."""
    other_mods: tuple[Path, ...] = ()
    """Loaded too, so that the lobby can change to their modes."""
    name: str = ""
    upnp: bool = False
    relay: Address | None = None
    is_listed: bool = False
    """Among the relay's public games."""
    hides_address: bool = False
    """Everyone is relayed."""
    own_bots: tuple[Path, ...] = ()
    """In addition to `bots`."""

    @property
    def rules_table(self) -> str:
        """Name the table that holds the sides. Empty for a mod that decides them itself."""
        return (self.listing or BUILT_IN_MODES[self.mode]).rules_table

    @property
    def is_royale(self) -> bool:
        """Tell whether the mode is battle royale, or one built on it."""
        return self.rules_table == "royale"

    @property
    def is_relay_only(self) -> bool:
        return self.hides_address and self.relay is not None

    @property
    def exposure(self) -> str:
        """Say who will be able to reach the server."""
        if not self.is_public:
            return "No port is opened to the network."
        reach = "the internet" if self.upnp else "your network"
        opening = f"This opens UDP port {self.port} to {reach}, until you leave."
        if not self.relay:
            return opening
        guests = "Anyone" if self.is_listed else "Anyone with your code"
        joining = f"{guests} can join by way of {self.relay.host}"
        if self.is_relay_only:
            return f"{joining}. Only the relay learns your address, and pings are higher."
        return f"{opening} {joining}, and learn your address."

    def arguments(self) -> list[str]:
        """Leave out the password, since other users of a computer can read a command line."""
        bind, port = ("0.0.0.0", self.port) if self.is_public else ("127.0.0.1", 0)
        public = [f"--name={self.name}", "--wait-for-start"]
        if self.relay:
            public += [f"--relay={self.relay}", *["--public"] * self.is_listed]
        public += ["--relay-only"] if self.is_relay_only else ["--upnp"] * self.upnp
        own_mod = self.listing.mod if self.listing else None
        mods = dict.fromkeys(filter(None, (own_mod, *self.other_mods * self.is_public)))
        return [
            *("server", "--mode", self.mode, f"--map={self.map}", "--bots", str(self.bots)),
            *("--min-players", str(self.people), "--bind", bind, "--port", str(port)),
            *(f"--mod={mod}" for mod in mods),
            *(f"--bot={bot}" for bot in self.own_bots),
            *(public if self.is_public else []),
            "--until-input-ends",
        ]

    def rules_toml(self) -> str:
        server: dict[str, object] = {"bot_skill": self.bot_skill}
        if not self.is_public:
            server["reconnect_s"] = _SOLO_RECONNECT_S
        table = self.rules_table
        sides = {"squad_size": self.squad_size} if self.is_royale else {"teams": self.teams}
        return tomli_w.dumps({"server": server, **({table: sides} if table else {})})


def usual_bots(mode: ModeListing) -> int:
    if mode.name == "practice":
        return 0
    return HostPlan.bots if HostPlan(listing=mode).is_royale else _CONTEST_BOTS


def solo_plan(mode: str, bot_skill: str) -> HostPlan:
    listing = BUILT_IN_MODES[mode]
    return HostPlan(mode, listing.default_map, usual_bots(listing), bot_skill)
