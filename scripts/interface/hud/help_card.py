"""The list of controls. A label with the metadata `actions` shows what those are bound to."""

from godot import Label, PanelContainer, exposed


@exposed
class HelpCard(PanelContainer):
    def name_controls(self, captions: dict[str, str]) -> None:
        for label in self.find_children("*", "Label"):
            if isinstance(label, Label) and label.has_meta("actions"):
                label.text = _together([captions[action] for action in label.get_meta("actions")])


def _together(captions: list[str]) -> str:
    """Say "W A S D", but "Left Stick" for its four directions."""
    bound = [caption for caption in captions if caption]
    stems = {caption.rpartition(" ")[0] for caption in bound}
    shared = stems.pop() if len(stems) == 1 < len(bound) else ""
    return shared or " ".join(bound) or "-"
