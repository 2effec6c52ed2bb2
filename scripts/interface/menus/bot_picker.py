"""The Host page's list of the player's own bots, of which any number can be ticked."""

from pathlib import Path

from godot import MenuButton, exposed, signal


@exposed
class BotPicker(MenuButton):
    changed = signal()

    def _ready(self) -> None:
        self._names: dict[Path, str] = {}
        self.chosen: tuple[Path, ...] = ()
        self.get_popup().hide_on_checkable_item_selection = False
        self.get_popup().index_pressed.connect(self._toggle)
        self.about_to_popup.connect(lambda: self.get_popup().set_focused_item(0))
        self.offer({})

    def offer(self, names: dict[Path, str]) -> None:
        """Those that were ticked stay so, if they are still on offer."""
        self._names, popup = names, self.get_popup()
        popup.clear()
        for index, (path, name) in enumerate(names.items()):
            popup.add_check_item(f"{name} ({path.name})")
            popup.set_item_checked(index, path in self.chosen)
        self.disabled = not names
        self._read_ticks()

    def _toggle(self, index: int) -> None:
        self.get_popup().toggle_item_checked(index)
        self._read_ticks()

    def _read_ticks(self) -> None:
        is_ticked = self.get_popup().is_item_checked
        self.chosen = tuple(path for index, path in enumerate(self._names) if is_ticked(index))
        nothing = "None" if self._names else "None in the bots folder"
        self.text = ", ".join(self._names[path] for path in self.chosen) or nothing
        self.changed.emit()
