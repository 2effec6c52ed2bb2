"""Reads the `join` command's flags."""

from argparse import Namespace

from constrictor.client.handshake import Identity
from constrictor.client.session import CommandSource
from constrictor_kit.bad_link import Conditions
from scripts.client.client import JoinRequest
from scripts.system.log_file import LogFile
from scripts.system.process import password_of


def visit_from(
    options: Namespace, pilot: CommandSource, default_name: str = "Player", look: int = 0
) -> JoinRequest:
    """Raises OSError if the log cannot be opened."""
    password = password_of(options)
    return JoinRequest(
        options.address,
        Identity(options.name or default_name, options.party, password, look=look),
        None if options.autopilot else pilot,
        drawn=not options.headless,
        conditions=Conditions(options.lag, options.jitter, options.loss / 100),
        log=LogFile(options.log),
    )
