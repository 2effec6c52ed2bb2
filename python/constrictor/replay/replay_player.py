"""Drives a `View` from a recording, as a `Session` does from a socket. No rule is run."""

import numpy as np

from constrictor.client.view import MARK_US, View
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_at
from constrictor.replay import contents, entity_rows, numbering, playback_events
from constrictor.replay.columns import Tables
from constrictor.replay.pose_track import Keyframe, PoseTrack, places_m
from constrictor.replay.recorded_rules import nearest_rules
from constrictor.replay.recording import Recording
from constrictor.shared import body
from constrictor.shared.commands import AIM, TURN, UNITS_PER_RADIAN
from constrictor.shared.mode_info import ModeInfo
from constrictor.wire.messages import PlayerJoined, Started
from constrictor.world.layout import Layout
from constrictor_kit.timed import SECOND_US

TAIL_US = 3 * SECOND_US
"""Between a match's end and its results, so that the last kill can be seen."""
LEAD_IN_US = 4 * SECOND_US
MOURNING_US = 3 * SECOND_US
_KILLERS_TRACED_MAX = 16


class ReplayPlayer:
    """Each of `seek` and `advance` makes one frame. Both can raise `RecordingError`."""

    def __init__(self, recording: Recording, layout: Layout) -> None:
        self.recording, self._pose_track = recording, PoseTrack(recording)
        header = recording.header
        info = ModeInfo(**vars(header.mode_facts)) if header.mode_facts else None
        self.view = view = View(layout, header.mode, nearest_rules(header), None, info)
        self.start_us, self.now_us = recording.start_us, recording.start_us
        self.end_us = recording.end_us + TAIL_US * recording.is_complete
        names = view.armoury.item_names
        self._items = np.array(
            [names.index(n) if n in names else 0 for n in recording.header.items]
        )
        self._weapons = np.array([n * view.armoury.is_weapon(n) for n in self._items.tolist()])
        self._ticks = {name: table["tick"].copy() for name, table in recording.story.items()}
        arrivals = recording.story["arrivals"]
        people = arrivals["player"][arrivals["is_bot"] == 0].tolist()
        self.followed: int = [*people, *playback_events.ending(recording).winners, 0][0]
        """Whom to watch. While they are out of the match, whoever killed them is shown instead."""
        self.seek(self.start_us)

    def seek(self, time_us: int) -> None:
        view, version = self.view, self.view.items_version
        self.now_us = max(min(time_us, self.end_us), self.start_us)
        started = Started(tick_at(self.start_us), b"")
        view.hear(started)
        view.slots, view.items_version = {}, version + 1
        self._tell_story(self._between(-2, self._tick))
        self._show(self._tick)
        view.events = [started, *filter(None, [view.result])]

    def advance(self, elapsed_us: int) -> None:
        told_tick, self.now_us = self._tick, min(self.now_us + elapsed_us, self.end_us)
        if self._tick > told_tick:
            story = self._between(told_tick, self._tick)
            self._tell_story(story)
            for message in playback_events.passing_messages(story, self.recording):
                self.view.hear(message)
        self._show(told_tick)

    def follow_next(self, step: int) -> None:
        """Go on to the next player in play, or with a step of -1 to the last."""
        if players := self.in_play():
            later = [p for p in players[::step] if (p - self.view.subject) * step > 0]
            self.followed = (later or players[::step])[0]

    def in_play(self) -> list[int]:
        players: list[int] = self._pose_track.around(self._tick)[0].in_play.nonzero()[0].tolist()
        return players

    def find_kill(self, step: int) -> int | None:
        """Follow whoever makes the next kill, or the last. Return the time to seek to."""
        deaths = self.recording.deaths
        kills = deaths[deaths["by"] != contents.NONE][::step]
        times_us = np.maximum(self.recording.time_us(kills["tick"]) - LEAD_IN_US, self.start_us)
        # Going back skips a kill that was only just sought, as with the tracks of a record.
        margin_us = 0 if step > 0 else SECOND_US
        rows = ((times_us - self.now_us) * step > margin_us).nonzero()[0]
        if not len(rows):
            return None
        self.followed = int(kills["by"][rows[0]])
        return int(times_us[rows[0]])

    @property
    def _tick(self) -> int:
        return min(self.recording.tick_at(self.now_us), self.recording.last_tick)

    def _rows(self, name: str, after_tick: int, last_tick: int) -> slice:
        return slice(*self._ticks[name].searchsorted([after_tick, last_tick], "right"))

    def _between(self, after_tick: int, last_tick: int) -> Tables:
        story = self.recording.story
        return {name: story[name][self._rows(name, after_tick, last_tick)] for name in story}

    def _deaths_of(self, player: int) -> Records:
        """Those so far."""
        deaths = self.recording.deaths
        own: Records = deaths[(deaths["player"] == player) & (deaths["tick"] <= self._tick)]
        return own

    def _tell_story(self, story: Tables) -> None:
        view = self.view
        if len(arrivals := story["arrivals"]):
            first = self._rows("arrivals", -2, self._tick).stop - len(arrivals)
            for row in playback_events.latest(arrivals, "player").tolist():
                _, player, is_bot, look = arrivals[row].item()
                view.hear(
                    PlayerJoined(player, self.recording.names[first + row], bool(is_bot), look)
                )
        for message in playback_events.lasting_messages(story):
            view.hear(message)
        if len(entities := story["entities"]):
            for record in entities[playback_events.latest(entities, "row")]:
                view.hear(entity_rows.from_row(record, self.recording.words))
        if len(changes := story["items"]):
            changes = changes[playback_events.latest(changes, "row")]
            changes = changes[changes["row"] < len(view.items)]
            items, rows = view.items, changes["row"]
            items["position"][rows], items["loaded"][rows] = places_m(changes), changes["loaded"]
            items["kind"][rows] = self._items[changes["item"]]
            view.item_tiers[rows] = changes["tier"]
            view.items_version += 1

    def _show(self, told_tick: int) -> None:
        view, recording, tick = self.view, self.recording, self._tick
        if recording.is_complete and self.now_us == self.end_us and view.result is None:
            view.hear(playback_events.ending(recording))
            view.zones_were_fair = None  # That takes `--verify`, or having been there.
        before, after = self._pose_track.around(tick)
        avatars = self._pose_track.blend(before, after, self.now_us)
        poses = before.poses
        held = np.choose(poses["slot"], [poses[f"weapon_{slot}"] for slot in range(3)])
        avatars["weapon"] = self._weapons[held]
        falls = recording.story["falls"][self._rows("falls", before.tick, tick)]
        avatars["stance"][falls["player"][falls["knocked_down"] == 0]] = body.DEAD

        view.subject = self._choose_subject(before)
        now_us = min(self.now_us, recording.end_us)
        self._show_pings(told_tick)
        view.advance(now_us, now_us)
        view.avatars = avatars[body.is_present(avatars)]
        self._embody(avatars[view.subject], poses[view.subject])
        is_felled = view.body["stance"] in (body.DEAD, body.DOWNED)
        past = self._between(-2, tick) if is_felled else None
        view.recap = playback_events.recap(past, view.subject, recording) if past else None
        if view.info.teams and not view.info.score_limit:
            vitals = poses[["health", "armour"]]
            view.vitals = {p: vitals[p].item() for p in view.standings if view.is_ally(p)}
        last_block = recording.block_at(tick)
        first_block = max(recording.block_at(told_tick + 1), last_block - 1)
        for block in range(first_block, last_block + 1) if tick > told_tick else ():
            motion = self._pose_track.motion(block)
            fresh = {
                name: table[(table["tick"] > told_tick) & (table["tick"] <= tick)]
                for name, table in motion.items()
            }
            view.events += playback_events.effects(
                fresh, view.subject, avatars["position"], self._weapons
            )

    def _show_pings(self, told_tick: int) -> None:
        """Those of the subject's side, which may have changed since the last frame."""
        view, recording = self.view, self.recording
        recent = self._rows("pings", recording.tick_at(self.now_us - MARK_US), self._tick)
        view.marks, rows = {}, recording.story["pings"][recent]
        for row in rows[playback_events.latest(rows, "player")] if len(rows) else ():
            if view.is_ally(int(row["player"])):
                view.mark(ping := playback_events.ping(row, recording, self._items))
                if row["tick"] > told_tick:
                    view.note(ping)

    def _choose_subject(self, keyframe: Keyframe) -> int:
        player = self.followed
        for _ in range(_KILLERS_TRACED_MAX):
            if keyframe.in_play[player] or not len(own := self._deaths_of(player)):
                break
            is_recent = self.now_us - self.recording.time_us(int(own["tick"][-1])) < MOURNING_US
            if is_recent:
                return player
            if own["by"][-1] == contents.NONE:
                break
            player = int(own["by"][-1])
        return player if keyframe.in_play[player] else int(keyframe.in_play.argmax())

    def _embody(self, avatar: Records, pose: Records) -> None:
        view, one = self.view, np.zeros(1, body.BODY)[0]
        for name in ("position", "velocity", "stance", "task", "crouched", "grounded", "swimming"):
            one[name] = avatar[name]
        for name in ("health", "armour", "slot", "life", "revive_ticks", *numbering.CARRIED):
            one[name] = pose[name]
        one["yaw"] = round(float(avatar["yaw_rad"]) * UNITS_PER_RADIAN) % TURN
        one["pitch"] = round(float(avatar["pitch_rad"]) * UNITS_PER_RADIAN)
        one["buttons"] = AIM * avatar["aiming"]
        one["task_ticks"] = min(max(int(pose["task_end_tick"]) - self._tick, 0), 2**16 - 1)
        for slot in range(3):
            one["weapons"][slot] = self._weapons[pose[f"weapon_{slot}"]]
            one["loaded"][slot] = pose[f"loaded_{slot}"]
            one["tiers"][slot] = pose[f"tier_{slot}"]
            one["reserve"][slot] = pose[f"reserve_{slot}"]
        view.body, returns_tick = one, int(pose["returns_tick"])
        view.returns_us = self.recording.time_us(returns_tick) if returns_tick > 0 else None
        if view.flight and one["stance"] == body.IN_PLANE:
            view.position = np.array(view.flight.at(view.now_us))
        elif one["stance"] != body.DEAD:
            view.position = avatar["position"].copy()
        else:
            own = self._deaths_of(view.subject)
            view.position = places_m(own[-1]) if len(own) else np.zeros(3)
