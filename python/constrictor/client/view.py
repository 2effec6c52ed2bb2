"""All that a client knows, ready to draw. The drawing nodes read this and nothing else.

It is fed decoded messages and snapshots, and told the time once a frame, so a socket, an in-memory
link or a recording can drive it.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from constrictor.client.remote_players import AVATAR, RemotePlayers
from constrictor.config.rules import RARITIES, Rules
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY
from constrictor.core.text import CHAT_CHARS_MAX, NAME_CHARS_MAX, plain_line
from constrictor.core.ticks import tick_start_us
from constrictor.shared import body, zones
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import angles_of
from constrictor.shared.entities import LABEL_CHARS_MAX, Display, Entity, EntityChanged
from constrictor.shared.events import Casualty, Corpse, Ended, Recap, Standing, point
from constrictor.shared.items import ITEM, ITEMS_MAX
from constrictor.shared.mode_info import TITLE_CHARS_MAX, ModeInfo, assumed_info, stand_in_name
from constrictor.shared.timed import TIMED_MAX, Airdrop, Flight, OpenHill
from constrictor.shared.traits import USUAL, Traits, TraitsChanged
from constrictor.wire import messages, packets
from constrictor.wire.grid import Grid
from constrictor.wire.lobby import Roster
from constrictor.wire.messages import Lobby, Marked, PlayerJoined, ProtocolError, Said, Status
from constrictor.wire.packets import Snapshot
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Point, Shrink

MARK_US = 12 * SECOND_US
_WAITING_MAX = 1024


@dataclass(frozen=True)
class Effect:
    """A brief sight or sound; `packets` lists the kinds. One's own shots are SHOT effects too."""

    kind: int
    player: int | None
    detail: int
    position: Point


@dataclass(frozen=True)
class Respawned:
    """The player's own body has begun a life, and should face this way."""

    yaw_rad: float


ViewEvent: TypeAlias = messages.ServerMessage | Effect | Respawned


class View:
    def __init__(
        self,
        layout: Layout,
        mode: str,
        rules: Rules,
        player: int | None,
        info: ModeInfo | None = None,
    ) -> None:
        self.layout, self.mode, self.rules, self.armoury = layout, mode, rules, Armoury(rules)
        info = info or assumed_info(mode, rules)
        self.info = dataclasses.replace(info, title=plain_line(info.title, TITLE_CHARS_MAX))
        self.player = player
        """None in a replay."""
        self.now_us = self.drawn_us = 0
        """The server's clock; and the slightly earlier moment at which the others are drawn."""
        self.slots: dict[int, PlayerJoined] = {}
        self.lobby = Lobby(None, 0)
        self.roster = Roster()
        self.phase: Literal["lobby", "playing", "results"] = "lobby"
        self.events: list[ViewEvent] = []
        """This frame's reliable messages, `Effect`s and `Respawned`, to show and to log."""
        self._pending: list[ViewEvent] = []
        self._left: set[int] = set()
        self._grid = Grid(layout)
        self._forget_match()

    def _forget_match(self) -> None:
        self.started: messages.Started | None = None
        self.subject = self.player or 0
        """Whose eyes the camera uses: the player's own, or those of whoever is watched."""
        self.body: Records = np.zeros(1, body.BODY)[0]
        """The subject's. For the player's own it is predicted."""
        self.position: Floats = np.zeros(3)
        """The subject's feet, smoothed."""
        self.avatars: Records = np.zeros(0, AVATAR)
        """Everyone else to draw. A watched subject is among them."""
        self.items: Records = np.zeros(ITEMS_MAX, ITEM)
        self.item_tiers = np.zeros(ITEMS_MAX, np.uint8)
        self.items_version = 0
        """Rises whenever `items` changes."""
        self.standings: dict[int, Standing] = {}
        self.traits: dict[int, Traits] = {}
        """Of those whom the mode has changed."""
        self.status = Status(0, 0, NOBODY, False)
        self.zones: list[Shrink] = []
        self.flight: Flight | None = None
        self.airdrops: list[Airdrop] = []
        self.hills: list[OpenHill] = []
        self.entities: dict[int, Entity] = {}
        """By row."""
        self.marks: dict[int, tuple[Point, int]] = {}
        """Each teammate's ping, and when it fades."""
        self.marked: dict[int, Marked] = {}
        """What each one's last ping was of."""
        self.vitals: dict[int, tuple[int, int]] = {}
        """The health and armour of the player's squad."""
        self.recap: Recap | None = None
        """Of the blow that last felled the player. In a replay, a subject who is down."""
        self.returns_us: int | None = None
        """When the dead player will respawn, if they will."""
        self.result: Ended | None = None
        self.zones_were_fair: bool | None = None
        """Once the result is in: whether the circles were those the server committed to."""
        self._others = RemotePlayers(self._grid)
        self._waiting: list[tuple[int, ViewEvent]] = []

    @property
    def zone(self) -> Shrink | None:
        return self.zones[-1] if self.zones else None

    @property
    def circle(self) -> Circle | None:
        """The safe zone as it stands now."""
        return self.zones[-1].at(self.now_us) if self.zones else None

    @property
    def is_watching(self) -> bool:
        return self.subject != self.player

    def locate(self, player: int) -> Point | None:
        """Return the feet of one of `avatars`."""
        row = self.avatars["player"].tobytes().find(player)
        return None if row < 0 else point(self.avatars["position"][row])

    def shown(self, display: Display) -> list[Entity]:
        """List the entities to show in this way. A replay holds everyone's, so ask whose it is."""
        return [
            entity
            for _, entity in sorted(self.entities.items())
            if entity.display == display and self.concerns(entity)
        ]

    def concerns(self, entity: Entity) -> bool:
        is_own = entity.is_for(self.subject, self.team_of(self.subject))
        return is_own or entity.audience == "in_sight"

    def place_of(self, entity: Entity) -> Point:
        """Return where to draw an entity: in step with the other players, or on its carrier."""
        if entity.carried and entity.player is not None:
            if entity.player == self.subject:
                return point(self.position)
            if feet := self.locate(entity.player):
                return feet
        return entity.at(self.drawn_us)

    def name_of(self, player: int) -> str:
        if player in self.slots:
            return self.slots[player].name
        return stand_in_name(self.mode, player)

    def team_of(self, player: int) -> int:
        return self.standings[player].team if player in self.standings else NOBODY

    def traits_of(self, player: int) -> Traits:
        return self.traits.get(player, USUAL)

    def is_ally(self, player: int) -> bool:
        """Tell whether a player is the subject or on the subject's side."""
        team = self.team_of(player)
        return player == self.subject or (team != NOBODY and team == self.team_of(self.subject))

    def way_to_go_rad(self) -> float:
        """Return the yaw that looks along the plane's line, or else toward the action."""
        area = self.zone.target if self.zone else self.layout.play_area
        goal = self.hills[0].centre if self.hills else (area.x, 0.0, area.z)
        if self.flight and self.body["stance"] == body.IN_PLANE:
            goal = self.flight.target
        return float(angles_of(np.array(goal) - self.position)[0])

    def note(self, event: ViewEvent) -> None:
        if len(self._pending) < _WAITING_MAX:
            self._pending.append(event)

    def mark(self, ping: Marked) -> None:
        """Show a ping in place of its sender's last. An enemy's place goes stale twice as fast."""
        made_us = self.now_us if ping.made_us is None else ping.made_us
        self.marks[ping.player] = ping.position, made_us + MARK_US // (1 + (ping.kind == "enemy"))
        self.marked[ping.player] = ping

    def drop_arrivals(self) -> None:
        """Those who were here before this client have not just arrived."""
        self._pending = [each for each in self._pending if not isinstance(each, PlayerJoined)]

    def hear(self, message: messages.ServerMessage) -> None:
        """Apply one reliable message."""
        match message:
            case PlayerJoined():
                message = dataclasses.replace(
                    message, name=plain_line(message.name, NAME_CHARS_MAX)
                )
                self.slots[message.player] = message
                if message.player in self._left:
                    self.standings.pop(message.player, None)
                self.marks.pop(message.player, None)
                self._left.discard(message.player)
            case Said():
                message = Said(
                    message.player, plain_line(message.text, CHAT_CHARS_MAX), message.team_only
                )
            case messages.PlayerLeft() if message.player not in self.standings:
                # The name of one who has played stays, for the match's results.
                self.slots.pop(message.player, None)
            case EntityChanged(entity=None):
                self.entities.pop(message.row, None)
            case EntityChanged(entity=Entity() as entity):
                label = plain_line(entity.label, LABEL_CHARS_MAX)
                self.entities[message.row] = dataclasses.replace(entity, label=label)
                message = EntityChanged(message.row, self.entities[message.row])
            case Roster():
                self.roster = message
            case Lobby():
                self._leave_match()
                self.lobby, self.phase = message, "lobby"
            case messages.Started():
                self._leave_match()
                self.started, self.phase = message, "playing"
            case Ended():
                self.result, self.phase = message, "results"
                self.standings |= {row.player: row for row in message.standings}
                self.zones_were_fair = self._check_zones(message.zone_secret)
            case Corpse():
                self._wait(tick_start_us(message.tick) * (message.player != self.player), message)
                return
            case _:
                self._hear_of_match(message)
        self.note(message)

    def _hear_of_match(self, message: messages.ServerMessage) -> None:
        match message:
            case messages.PlayerLeft():
                self._left.add(message.player)
            case messages.Scores():
                for row in message.changed:
                    if NOBODY != self.team_of(row.player) != row.team != NOBODY:
                        self._part_from(row.player)
                    self.standings[row.player] = row
            case TraitsChanged():
                self.traits[message.player] = message.traits
            case Status():
                self.status = message
            case Shrink(phase=zones.STOPPED):
                self.zones = []
            case Shrink():
                self.zones = [*self.zones, message][-TIMED_MAX:]
            case Flight():
                self.flight = message
            case Airdrop():
                self.airdrops = [*self.airdrops, message][-TIMED_MAX:]
            case OpenHill():
                self.hills = [*self.hills[-1:], message]
            case Casualty() if not message.knocked_down:
                self._others.bury(message.player, message.tick)
            case messages.Returning():
                self.returns_us = message.time_us
            case Marked():
                self.mark(message)
            case messages.Vitals():
                self.vitals[message.player] = message.health, message.armour
            case Recap():
                self.recap = self._after_knock_down(message)
            case messages.ItemsChanged():
                self._change_items(message.rows)

    def see(self, snapshot: Snapshot) -> None:
        """Take in a snapshot's poses and effects. Each tick's must come only once."""
        self._others.add(snapshot.tick, snapshot.poses)
        if not len(snapshot.effects):
            return
        places = self._grid.unpack(snapshot.effects["position"])
        for (kind, player, detail, _), place in zip(snapshot.effects.tolist(), places, strict=True):
            effect = Effect(
                kind, None if player == packets.NO_PLAYER else player, detail, point(place)
            )
            # A shot is shown when its shooter is drawn firing; a hit is shown at once.
            self._wait(tick_start_us(snapshot.tick) * (kind < packets.HIT), effect)

    def advance(self, now_us: int, drawn_us: int) -> None:
        """Begin a frame."""
        self.now_us, self.drawn_us = now_us, drawn_us
        self.avatars = self._others.at(drawn_us)
        self.events, self._pending = self._pending, []
        self.events += [event for due_us, event in self._waiting if due_us <= drawn_us]
        self._waiting = [entry for entry in self._waiting if entry[0] > drawn_us]
        if len(self.hills) > 1 and now_us >= self.hills[0].end_us:
            del self.hills[0]
        self.marks = {player: mark for player, mark in self.marks.items() if mark[1] > now_us}
        if self.is_watching:
            watched = self.avatars["position"][self.avatars["player"] == self.subject]
            self.position = watched[0] if len(watched) else self.body["position"].astype(float)
        if self.flight and self.body["stance"] == body.IN_PLANE:
            self.position = np.array(self.flight.at(now_us))

    def _part_from(self, mover: int) -> None:
        """Drop what only teammates know of each other, as one of them changes sides."""
        for known in (self.marks, self.vitals):
            for player in list(known) if mover == self.player else [mover]:
                known.pop(player, None)

    def _after_knock_down(self, recap: Recap) -> Recap:
        """Whoever bleeds out was killed by the blow that knocked them down."""
        if self.recap and self.body["stance"] == body.DOWNED and recap.by is None:
            return dataclasses.replace(self.recap, damage_dealt=recap.damage_dealt)
        return recap

    def _leave_match(self) -> None:
        self._forget_match()
        self.slots = {player: who for player, who in self.slots.items() if player not in self._left}
        self._left.clear()

    def _wait(self, due_us: int, event: ViewEvent) -> None:
        if len(self._waiting) < _WAITING_MAX:
            self._waiting.append((due_us, event))

    def _change_items(self, data: bytes) -> None:
        if len(data) % packets.ITEM_CHANGE.itemsize:
            raise ProtocolError("items of the wrong size")
        changes = np.frombuffer(data, packets.ITEM_CHANGE)
        rows, items = changes["row"], changes["item"]
        tiers, kinds = np.divmod(items["kind"], 1 << packets.TIER_SHIFT)
        unknown = (kinds >= len(self.armoury.item_names)) | (tiers > len(RARITIES))
        if (unknown | (rows >= ITEMS_MAX)).any():
            raise ProtocolError("items that cannot exist")
        self.items["position"][rows] = self._grid.unpack(items["position"])
        self.items["kind"][rows], self.items["loaded"][rows] = kinds, items["loaded"]
        self.item_tiers[rows] = tiers
        self.items_version += 1

    def _check_zones(self, secret: bytes) -> bool | None:
        if not self.zones or self.started is None:
            return None
        if zones.commitment(secret) != self.started.zone_commitment:
            return False
        circles = zones.plan_circles(self.rules.zone, self.layout, secret)
        return all(
            0 <= shrink.phase < len(circles) - 1
            and math.dist(shrink.origin, circles[shrink.phase]) < 1e-3
            and math.dist(shrink.target, circles[shrink.phase + 1]) < 1e-3
            for shrink in self.zones
        )
