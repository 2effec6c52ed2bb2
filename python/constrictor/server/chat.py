"""What players say and ping, and who gets to hear it."""

from constrictor.core.text import CHAT_CHARS_MAX, plain_line
from constrictor.server.moderation import Moderation
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.running_match import RunningMatch
from constrictor.wire.messages import Mark, Said, Say


class ChatRelay:
    def __init__(self, slots: PlayerSlots, outbox: Outbox, moderation: Moderation) -> None:
        self._slots, self._outbox, self._moderation = slots, outbox, moderation

    def receive(self, slot: PlayerSlot, speech: Say | Mark, running: RunningMatch | None) -> None:
        if self._moderation.holds("mutes", slot.address):
            self._outbox.notify([slot], "You are muted.")
        elif isinstance(speech, Mark):
            if running:
                running.mark(slot, speech)
        elif text := plain_line(speech.text, CHAT_CHARS_MAX):
            team = running.team_of(slot) if running else [slot]
            said = Said(slot.player, text, speech.team_only)
            self._outbox.publish(team if speech.team_only else self._slots, said)
