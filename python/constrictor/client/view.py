"""All that a client knows, ready to draw. The drawing nodes read this and nothing else.

It is fed decoded news and snapshots, and told the time once a frame, so a socket, an in-memory
link or a recording can drive it.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from constrictor.client.remote_players import FIGURE, RemotePlayers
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
from constrictor.shared.timed import Airdrop, Flight, Hill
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
_TIMED_MAX = 64


@dataclass(frozen=True)
class Cue:
    """A brief sight or sound; `packets` lists the kinds. One's own shots are SHOT cues too."""

    kind: int
    player: int | None
    detail: int
    position: Point


@dataclass(frozen=True)
class Respawned:
    """The player's own body has begun a life, and should face this way."""

    yaw_rad: float


Happening: TypeAlias = messages.News | Cue | Respawned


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
        self.seats: dict[int, PlayerJoined] = {}
        self.lobby = Lobby(None, 0)
        self.roster = Roster()
        self.stage: Literal["lobby", "playing", "results"] = "lobby"
        self.happenings: list[Happening] = []
        """This frame's news messages, `Cue`s and `Respawned`, for effects, feeds and logs."""
        self._pending: list[Happening] = []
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
        self.figures: Records = np.zeros(0, FIGURE)
        """Everyone else to draw. A watched subject is among them."""
        self.items: Records = np.zeros(ITEMS_MAX, ITEM)
        self.item_tiers = np.zeros(ITEMS_MAX, np.uint8)
        self.items_version = 0
        """Rises whenever `items` changes."""
        self.standings: dict[int, Standing] = {}
        self.status = Status(0, 0, NOBODY, False)
        self.zones: list[Shrink] = []
        self.flight: Flight | None = None
        self.airdrops: list[Airdrop] = []
        self.hills: list[Hill] = []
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
        self._waiting: list[tuple[int, Happening]] = []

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
        """Return the feet of one of `figures`."""
        row = self.figures["player"].tobytes().find(player)
        return None if row < 0 else point(self.figures["position"][row])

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
        if player in self.seats:
            return self.seats[player].name
        return stand_in_name(self.mode, player)

    def team_of(self, player: int) -> int:
        return self.standings[player].team if player in self.standings else NOBODY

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

    def note(self, happening: Happening) -> None:
        if len(self._pending) < _WAITING_MAX:
            self._pending.append(happening)

    def mark(self, ping: Marked) -> None:
        """Show a ping in place of its sender's last. An enemy's place goes stale twice as fast."""
        made_us = self.now_us if ping.made_us is None else ping.made_us
        self.marks[ping.player] = ping.position, made_us + MARK_US // (1 + (ping.kind == "enemy"))
        self.marked[ping.player] = ping

    def drop_arrivals(self) -> None:
        """Those who were here before this client are no news to it."""
        self._pending = [each for each in self._pending if not isinstance(each, PlayerJoined)]

    def hear(self, news: messages.News) -> None:
        """Apply one reliable message."""
        match news:
            case PlayerJoined():
                news = dataclasses.replace(news, name=plain_line(news.name, NAME_CHARS_MAX))
                self.seats[news.player] = news
                if news.player in self._left:
                    self.standings.pop(news.player, None)
                self.marks.pop(news.player, None)
                self._left.discard(news.player)
            case Said():
                news = Said(news.player, plain_line(news.text, CHAT_CHARS_MAX), news.team_only)
            case messages.PlayerLeft() if news.player not in self.standings:
                self.seats.pop(news.player, None)  # A player's name stays for the match's results.
            case EntityChanged(entity=None):
                self.entities.pop(news.row, None)
            case EntityChanged(entity=Entity() as entity):
                label = plain_line(entity.label, LABEL_CHARS_MAX)
                self.entities[news.row] = dataclasses.replace(entity, label=label)
                news = EntityChanged(news.row, self.entities[news.row])
            case Roster():
                self.roster = news
            case Lobby():
                self._leave_match()
                self.lobby, self.stage = news, "lobby"
            case messages.Started():
                self._leave_match()
                self.started, self.stage = news, "playing"
            case Ended():
                self.result, self.stage = news, "results"
                self.standings |= {row.player: row for row in news.standings}
                self.zones_were_fair = self._check_zones(news.zone_secret)
            case Corpse():
                self._wait(tick_start_us(news.tick) * (news.player != self.player), news)
                return
            case _:
                self._hear_of_match(news)
        self.note(news)

    def _hear_of_match(self, news: messages.News) -> None:
        match news:
            case messages.PlayerLeft():
                self._left.add(news.player)
            case messages.Scores():
                self.standings |= {row.player: row for row in news.changed}
            case Status():
                self.status = news
            case Shrink():
                self.zones = [*self.zones, news][-_TIMED_MAX:]
            case Flight():
                self.flight = news
            case Airdrop():
                self.airdrops = [*self.airdrops, news][-_TIMED_MAX:]
            case Hill():
                self.hills = [*self.hills[-1:], news]
            case Casualty() if not news.knocked_down:
                self._others.bury(news.player, news.tick)
            case messages.Returning():
                self.returns_us = news.time_us
            case Marked():
                self.mark(news)
            case messages.Vitals():
                self.vitals[news.player] = news.health, news.armour
            case Recap():
                self.recap = self._after_knock_down(news)
            case messages.ItemsChanged():
                self._change_items(news.rows)

    def see(self, snapshot: Snapshot) -> None:
        """Take in a snapshot's poses and cues. Each tick's must come only once."""
        self._others.add(snapshot.tick, snapshot.poses)
        if not len(snapshot.cues):
            return
        places = self._grid.unpack(snapshot.cues["position"])
        for (kind, player, detail, _), place in zip(snapshot.cues.tolist(), places, strict=True):
            cue = Cue(kind, None if player == packets.NO_PLAYER else player, detail, point(place))
            # A shot is shown when its shooter is drawn firing; a hit is news at once.
            self._wait(tick_start_us(snapshot.tick) * (kind < packets.HIT), cue)

    def advance(self, now_us: int, drawn_us: int) -> None:
        """Begin a frame."""
        self.now_us, self.drawn_us = now_us, drawn_us
        self.figures = self._others.at(drawn_us)
        self.happenings, self._pending = self._pending, []
        self.happenings += [what for due_us, what in self._waiting if due_us <= drawn_us]
        self._waiting = [entry for entry in self._waiting if entry[0] > drawn_us]
        if len(self.hills) > 1 and now_us >= self.hills[0].end_us:
            del self.hills[0]
        self.marks = {player: mark for player, mark in self.marks.items() if mark[1] > now_us}
        if self.is_watching:
            watched = self.figures["position"][self.figures["player"] == self.subject]
            self.position = watched[0] if len(watched) else self.body["position"].astype(float)
        if self.flight and self.body["stance"] == body.IN_PLANE:
            self.position = np.array(self.flight.at(now_us))

    def _after_knock_down(self, recap: Recap) -> Recap:
        """Whoever bleeds out was killed by the blow that knocked them down."""
        if self.recap and self.body["stance"] == body.DOWNED and recap.by is None:
            return dataclasses.replace(self.recap, damage_dealt=recap.damage_dealt)
        return recap

    def _leave_match(self) -> None:
        self._forget_match()
        self.seats = {slot: seat for slot, seat in self.seats.items() if slot not in self._left}
        self._left.clear()

    def _wait(self, due_us: int, happening: Happening) -> None:
        if len(self._waiting) < _WAITING_MAX:
            self._waiting.append((due_us, happening))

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
