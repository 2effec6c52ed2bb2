"""What one's own player sees over the world, and the keys that are not for playing."""

from game.player import Player, is_aiming
from game.ui.invitation import Invitation
from game.ui.scoreboard import Scoreboard

from godot import (
    CanvasLayer,
    Control,
    Input,
    InputEvent,
    InputEventMouseButton,
    Label,
    ProgressBar,
    export,
    exposed,
    move_toward,
    onready,
    signal,
)

HIT_MARKER_S = 0.3


@exposed
class Hud(CanvasLayer):
    leave_pressed = signal()

    debugger = export(CanvasLayer)
    scoreboard = onready("Scoreboard", Scoreboard)
    health = onready("Health", ProgressBar)
    hint = onready("Hint", Label)
    crosshair = onready("Crosshair", Control)
    hit_marker = onready("HitMarker", Control)
    free_mouse = onready("FreeMouse", Control)
    invitation = onready("FreeMouse/Invitation", Invitation)

    player: Player | None = None
    _hits_shown = 0

    def follow(self, player: Player) -> None:
        self.player = player
        self._hits_shown = 0

    def _unhandled_input(self, event: InputEvent) -> None:
        if event.is_action_pressed("network_debugger"):
            self.debugger.visible = not self.debugger.visible
        elif event.is_action_pressed("ui_cancel"):
            Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
        elif isinstance(event, InputEventMouseButton) and event.is_released() and self.visible:
            Input.mouse_mode = Input.MOUSE_MODE_CAPTURED  # As the click ends, or it would fire.

    def _process(self, delta: float) -> None:
        if not (player := self.player):
            return
        self.health.value = player.health
        self.hint.text = self.hint_for(player)
        self.crosshair.visible = player.is_in_play()
        self.free_mouse.visible = not is_aiming()
        self.hit_marker.modulate.a = move_toward(
            self.hit_marker.modulate.a, 0, delta / HIT_MARKER_S
        )
        if player.gun.hits > self._hits_shown:
            self._hits_shown = player.gun.hits
            self.hit_marker.modulate.a = 1

    def hint_for(self, player: Player) -> str:
        if player.is_aboard:
            return "Press Space to jump"
        if not player.is_alive:
            return "You are down. Back in a moment..."
        if len(self.scoreboard.scores) == 1:
            return "Waiting for another player"
        return ""

    def show_invitation(self, code: str, invitation: str, problem: str) -> None:
        self.invitation.display(code, invitation, problem)

    def _on_leave_pressed(self) -> None:
        self.leave_pressed.emit()
