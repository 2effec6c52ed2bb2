"""A sandbox in which a bot plays slot 0, unless `bots` says otherwise."""

from support.sandbox import Sandbox


class BotSandbox(Sandbox):
    def __init__(self, *places, bots=(0,), **options):
        super().__init__(*places, bots=bots, **options)
