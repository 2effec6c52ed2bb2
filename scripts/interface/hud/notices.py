"""The words in the middle of the screen: banner, announcement, prompt and task."""

from constrictor.client.view import Respawned, View, ViewEvent
from constrictor.interface import advice, feed
from constrictor.interface.banner_timing import BannerTiming
from constrictor.shared import body
from constrictor.shared.events import Casualty, Ended
from constrictor.wire.messages import Started
from constrictor.world.queries import World
from constrictor_kit.timed import SECOND_US
from godot import Control, Label, ProgressBar, TextureRect, exposed, onready, signal
from scripts.interface.hud.style import Style
from scripts.maps.node_search import find_all

ANNOUNCED_US = 3 * SECOND_US


@exposed
class Notices(Control):
    sounded = signal("name")
    _report = onready("%Report", Control)
    _icon = onready("%PromptIcon", TextureRect)
    _task_bar = onready("%TaskBar", ProgressBar)

    def _ready(self) -> None:
        self._labels = {label.name: label for label in find_all(self, Label) if label.owner == self}
        self._banner, self._prompt, self._task = (
            self.get_node_as(f"%{name}", Control) for name in ("Banner", "Prompt", "Task")
        )

    def begin(self, world: World | None) -> None:
        self._world, self._last_death = world, ""
        self._announced_until_us, self._announced_to, self._warned_phase = 0, -1, -1
        self._timing = BannerTiming()

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        match event:
            case Started():
                self.begin(self._world)
            case Respawned():
                self._last_death = ""
            case Casualty(knocked_down=False) if event.player == view.player:
                self._last_death = feed.death_notice(event, view)
            case Ended() if view.player in event.winners:
                self.sounded.emit("victory")
        if text := feed.announcement(event, view):
            self._announce(text, view)

    def refresh(self, view: View, style: Style) -> None:
        labels = self._labels
        self._warn_of_zone(view)
        is_fresh = view.phase == "playing" and view.now_us < self._announced_until_us
        is_anothers = view.player is None and view.subject != self._announced_to  # In a replay.
        labels["Announcement"].visible = is_fresh and not is_anothers
        banner = self._timing.banner(view, self._last_death)
        is_felled = bool(self._last_death) or view.body["stance"] == body.DOWNED
        is_felled |= view.player is None  # A replay has a recap only while its subject is down.
        recap = advice.recap_line(view) if is_felled and view.phase == "playing" else ""
        labels["Recap"].text, labels["Recap"].visible = recap, bool(recap)
        self._report.visible = bool(banner.title) and view.phase == "playing" and bool(style.report)
        self._banner.visible = bool(banner.title)
        labels["Title"].text, labels["Detail"].text = banner.title, banner.detail
        labels["Title"].self_modulate = style.urgency(banner.is_urgent)
        labels["Detail"].visible = bool(banner.detail)
        prompt = advice.prompt(view, self._world)
        self._prompt.visible, self._icon.visible = bool(prompt.text), bool(prompt.icon)
        labels["PromptKey"].text = style.captions.get(prompt.action) or "Unbound"
        labels["PromptText"].text = prompt.text
        labels["PromptText"].self_modulate = self._icon.self_modulate = style.tier_colour(
            prompt.tier
        )
        detail = labels["PromptDetail"]
        detail.text, detail.visible = prompt.detail, bool(prompt.detail)
        detail.self_modulate = (
            style.colour("ally") if prompt.gain > 0 else style.urgency(prompt.gain < 0)
        )
        if prompt.icon:
            self._icon.texture = self.get_theme_icon(prompt.icon, "Hud")
        labels["WayOut"].visible = bool(prompt.text) and view.is_watching and not view.returns_us
        labels["WayOut"].text = f"{style.captions.get('menu')} opens the menu"
        task = advice.task(view)
        self._task.visible = bool(task.text) and view.phase == "playing"
        labels["TaskText"].text, self._task_bar.value = task.text, task.share

    def _warn_of_zone(self, view: View) -> None:
        zone = view.zone
        if zone is None or view.phase != "playing" or zone.phase == self._warned_phase:
            return
        if zone.start_us - advice.ZONE_WARNING_US <= view.now_us < zone.start_us:
            self._warned_phase = zone.phase
            self._announce("The zone is about to close", view)
            self.sounded.emit("warning")

    def _announce(self, text: str, view: View) -> None:
        self._labels["Announcement"].text = text
        self._announced_until_us, self._announced_to = view.now_us + ANNOUNCED_US, view.subject
