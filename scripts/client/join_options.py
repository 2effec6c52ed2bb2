"""Reads the `join` command's flags."""

from argparse import Namespace

from constrictor.bots.loading import load_bot
from constrictor.client.handshake import Identity
from constrictor.client.session import CommandSource
from constrictor.interface.settings_file import load_settings
from constrictor_kit.address import Address
from constrictor_kit.bad_link import Conditions
from scripts.client.client import JoinRequest
from scripts.interface.preferences import settings_path
from scripts.system.log_file import LogFile
from scripts.system.process import password_of


def visit_from(
    options: Namespace, pilot: CommandSource, default_name: str = "Player", look: int = 0
) -> JoinRequest:
    """Raises OSError for the log, ValueError for a code with no relay, and `ModError` for a bot."""
    bot = load_bot(options.bot) if options.bot else JoinRequest.bot
    name = options.name or (bot.__name__ if options.bot else default_name)
    return JoinRequest(
        _address_from(options),
        Identity(name, options.party, password_of(options), look=look),
        None if options.autopilot or options.bot else pilot,
        drawn=not options.headless,
        conditions=Conditions(options.lag, options.jitter, options.loss / 100),
        log=LogFile(options.log),
        bot=bot,
    )


def _address_from(options: Namespace) -> Address:
    address: Address = options.address
    if address.host or options.relay:
        return address.by_way_of(options.relay)
    settings, problem = load_settings(settings_path())
    try:
        return address.by_way_of(settings.relay_address)
    except ValueError as error:
        raise ValueError(f"{error} Or add --relay HOST:PORT. {problem}".rstrip()) from None
