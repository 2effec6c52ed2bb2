"""The form for starting a server of one's own, and for changing its game from the lobby."""

from contextlib import suppress
from pathlib import Path

from constrictor.config.command_line import DEFAULT_PORT
from constrictor.interface.hosting import HostPlan, usual_bots
from constrictor.shared.mode_info import BUILT_IN_MODES, ModeListing
from constrictor_kit.address import Address
from godot import (
    OS,
    Button,
    CenterContainer,
    Control,
    HSlider,
    Label,
    LineEdit,
    OptionButton,
    ProjectSettings,
    SpinBox,
    exposed,
    signal,
)
from scripts.interface.menus.bot_picker import BotPicker
from scripts.maps import map_files
from scripts.maps.catalogue import playable_maps

_SQUADS = {"Solo": 1, "Duos": 2, "Trios": 3, "Squads of four": 4}
_SIDES = ("Free-for-all", "Two teams")
_COMPLAINTS_MAX = 2


@exposed
class HostPage(CenterContainer):
    confirmed = signal()

    _relay: Address | None = None

    def _ready(self) -> None:
        self._mode, self._map, self._teams, self._skill, self._reach = (
            self.get_node_as(f"%{name}", OptionButton)
            for name in ("Mode", "Map", "Teams", "Skill", "Reach")
        )
        self._bots = self.get_node_as("%Bots", HSlider)
        self._own_bots = self.get_node_as("%OwnBots", BotPicker)
        self._own_bots.changed.connect(self._explain)
        self._is_change = False
        self._upnp, self._listed, self._hidden = switches = [
            self.get_node_as(f"%{name}", Button) for name in ("Upnp", "Listed", "Hidden")
        ]
        self._port = self.get_node_as("%Port", SpinBox)
        self._password = self.get_node_as("%Password", LineEdit)
        self._port.value = DEFAULT_PORT
        self._offer([])
        self.visibility_changed.connect(self._list_mods)
        self.get_node_as("%Mods", Button).pressed.connect(lambda: _reveal(_own("mods")))
        self.get_node_as("%BotsFolder", Button).pressed.connect(lambda: _reveal(_own("bots")))
        self.get_node_as("%Maps", Button).pressed.connect(lambda: _reveal(map_files.own_folder()))
        self._maps: list[str] = []
        self._list_maps()
        self._map.get_popup().about_to_popup.connect(self._list_maps)
        for switch in switches:
            switch.toggled.connect(self._explain)
        self._mode.item_selected.connect(self._suit_mode)
        self._reach.item_selected.connect(self._explain)
        for number in (self._bots, self._port):
            number.value_changed.connect(self._explain)
        self.get_node_as("%Start", Button).pressed.connect(self.confirmed.emit)
        self._suit_mode(self._mode.selected)

    def set_purpose(self, relay: Address | None, *, is_change: bool) -> None:
        """A server that is running keeps its port, its password, its relay and its own bots."""
        self._is_change = is_change
        if not is_change:
            self._relay = relay
            self._explain()
        for name in ("%Server", "%OwnBotsRow", "%BotsFolder"):
            self.get_node_as(name, Control).visible = not is_change
        self.get_node_as("%Heading", Label).text = "Next match" if is_change else "Host a match"
        self.get_node_as("%Start", Button).text = "APPLY" if is_change else "START"

    def plan(self) -> HostPlan:
        sides, is_public = self._teams.text, self._reach.selected == 1
        mode = self._offers[self._mode.selected]
        return HostPlan(
            mode=mode.name,
            listing=mode,
            map=self._maps[self._map.selected],
            bots=round(self._bots.value),
            own_bots=self._own_bots.chosen,
            bot_skill=self._skill.text.lower(),
            squad_size=_SQUADS.get(sides, 1),
            teams=sides == _SIDES[1],
            other_mods=tuple(offer.mod for offer in self._offers if offer.mod),
            upnp=self._upnp.button_pressed,
            relay=self._relay,
            is_listed=self._listed.button_pressed,
            hides_address=self._hidden.button_pressed,
            is_public=is_public,
            port=round(self._port.value),
            password=self._password.text if is_public else "",
        )

    def _list_maps(self) -> None:
        if (maps := playable_maps()) == self._maps:
            return  # Filling a list as it opens would lose its keyboard focus.
        chosen, self._maps = self._maps[self._map.selected] if self._maps else "", maps
        self._map.clear()
        for name in self._maps:
            self._map.add_item(name if map_files.is_file_name(name) else name.capitalize())
        self._map.selected = self._maps.index(chosen) if chosen in self._maps else 0

    def _list_mods(self) -> None:
        """Mods and bots are run only once this page is opened, and afresh each time."""
        if not self.is_visible_in_tree():
            return
        # It brings the whole match with it.
        from constrictor.match.mod_listing import list_bots, list_mods

        self._list_maps()
        chosen = self._offers[self._mode.selected].name
        modded, complaints = list_mods(_folders("mods"))
        self._offer(modded)
        names = [offer.name for offer in self._offers]
        self._mode.selected = names.index(chosen) if chosen in names else 0
        if chosen not in names:
            self._suit_mode(0)
        if not self._is_change:
            bots, bot_complaints = list_bots(_folders("bots"))
            self._own_bots.offer(bots)
            complaints += bot_complaints
        if (unshown := len(complaints) - _COMPLAINTS_MAX) > 0:
            complaints[_COMPLAINTS_MAX - 1] += f" (and {unshown} more left out)"
        faults = self.get_node_as("%ModFaults", Label)
        faults.text, faults.visible = "\n".join(complaints[:_COMPLAINTS_MAX]), bool(complaints)

    def _offer(self, modded: list[ModeListing]) -> None:
        self._offers = [*BUILT_IN_MODES.values(), *modded]
        self._mode.clear()
        for mode in self._offers:
            self._mode.add_item(f"{mode.title} (mod)" if mode.mod else mode.title)

    def _suit_mode(self, index: int) -> None:
        mode = self._offers[index]
        is_royale = HostPlan(listing=mode).is_royale
        self._teams.clear()
        self._teams.disabled = not mode.rules_table
        for choice in _SQUADS if is_royale else _SIDES if mode.rules_table else ["As the mod says"]:
            self._teams.add_item(choice)
        usual_map = mode.default_map
        if not map_files.is_file_name(self._maps[self._map.selected]):  # One's own was no default.
            self._map.selected = self._maps.index(usual_map) if usual_map in self._maps else 0
        self._bots.value = usual_bots(mode)
        self._explain()

    def _explain(self, changed: object = None) -> None:
        plan = self.plan()
        self.get_node_as("%BotsValue", Label).text = str(plan.bots)
        self.get_node_as("%Network", Control).visible = plan.is_public
        self.get_node_as("%Relay", Control).visible = plan.relay is not None
        self._upnp.disabled = plan.is_relay_only
        is_lonely = plan.is_royale and not (plan.bots or plan.own_bots or plan.is_public)
        self.get_node_as("%Start", Button).disabled = is_lonely
        warning = "A battle royale needs an opponent: add a bot." if is_lonely else plan.exposure
        self.get_node_as("%Exposure", Label).text = warning


def _own(kind: str) -> Path:
    return Path(OS.get_user_data_dir(), kind)


def _folders(kind: str) -> list[Path]:
    """An export has no examples."""
    examples = Path(ProjectSettings.globalize_path(f"res://examples/{kind}"))
    return [_own(kind)] if OS.has_feature("template") else [examples, _own(kind)]


def _reveal(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    OS.shell_show_in_file_manager(str(folder))
