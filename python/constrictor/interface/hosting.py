"""What Play and Host ask of the server that they start."""

from dataclasses import dataclass

import tomli_w

from constrictor.command_line import DEFAULT_PORT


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

    def arguments(self) -> list[str]:
        """Leave out the password, since other users of a computer can read a command line."""
        bind, port = ("0.0.0.0", self.port) if self.is_public else ("127.0.0.1", 0)
        return [
            *("server", "--mode", self.mode, f"--map={self.map}", "--bots", str(self.bots)),
            *("--min-players", str(self.people), "--bind", bind, "--port", str(port)),
            "--until-input-ends",
        ]

    def rules_toml(self) -> str:
        sides = {"squad_size": self.squad_size} if self.mode == "royale" else {"teams": self.teams}
        return tomli_w.dumps({"server": {"bot_skill": self.bot_skill}, self.mode: sides})
