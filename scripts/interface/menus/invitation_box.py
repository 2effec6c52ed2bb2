"""Tells a host how friends get in, with the join code and a button that copies an invitation."""

from constrictor.interface.invitation import Invitation
from godot import Button, DisplayServer, HBoxContainer, Label, exposed


@exposed
class InvitationBox(HBoxContainer):
    _line = ""

    def _ready(self) -> None:
        self._copy = self.get_node_as("Copy", Button)
        self._copy.pressed.connect(self._copy_line)
        self._copy.focus_exited.connect(self._offer)

    def present(self, invitation: Invitation | None) -> None:
        self.visible = invitation is not None
        if invitation:
            code = self.get_node_as("Code", Label)
            self.get_node_as("Advice", Label).text, self._line, code.text = invitation
            self._copy.visible, code.visible = bool(self._line), bool(invitation.code)
            self._offer()

    def _offer(self) -> None:
        self._copy.text = "Copy invitation"

    def _copy_line(self) -> None:
        DisplayServer.clipboard_set(self._line)
        self._copy.text = "Copied"
