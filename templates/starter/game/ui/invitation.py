"""What a host passes on to friends, or why the relay has not given it."""

from godot import Control, DisplayServer, Label, LineEdit, VBoxContainer, exposed, onready


@exposed
class Invitation(VBoxContainer):
    caption = onready("Caption", Label)
    row = onready("Row", Control)
    line = onready("Row/Line", LineEdit)

    def display(self, code: str, invitation: str, problem: str) -> None:
        self.caption.text = f"Friends join with the code {code}" if code else problem
        self.line.text = invitation
        self.row.visible = bool(invitation)

    def copy(self) -> None:
        DisplayServer.clipboard_set(self.line.text)
