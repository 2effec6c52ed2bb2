"""A bad network on demand, and a panel that shows how the netcode copes."""

import math
from collections import deque
from typing import Literal

from addons.constrictor_kit.editing import rest_in_editor
from addons.constrictor_kit.netcode.debugger_panel import Correction, DebuggerPanel
from addons.constrictor_kit.netcode.lagged_peer import LaggedPeer
from addons.constrictor_kit.netcode.replication import Replication, replication_of
from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network import reachable_peers
from constrictor_kit.bad_link import PERFECT, Conditions
from constrictor_kit.timed import SECOND_US
from godot import (
    OS,
    CanvasLayer,
    Control,
    Engine,
    MultiplayerAPI,
    MultiplayerPeer,
    Node,
    OfflineMultiplayerPeer,
    PackedScene,
    SceneMultiplayer,
    Vector2,
    export,
    export_group,
    exposed,
    load,
)

_DELAY_MAX_MS = 10_000.0
_HEAVY_LOSS = 0.5
_REFRESH_US = 250_000
_CORRECTIONS_SHOWN = 5
_AFTER_OTHER_NODES = 1_000_000
"""So that a peer assigned in this frame is wrapped before the next poll."""
_ABOVE_OTHER_LAYERS = 100
_CORNERS = {
    "top left": Control.PRESET_TOP_LEFT,
    "top right": Control.PRESET_TOP_RIGHT,
    "bottom left": Control.PRESET_BOTTOM_LEFT,
    "bottom right": Control.PRESET_BOTTOM_RIGHT,
}
_TOO_LATE = "Too late to add lag or count bytes.\nAdd this node before any peer connects."
_EXPORTED = "An exported game adds no lag."


def _within(value: float, most: float) -> float:
    return 0.0 if math.isnan(value) else min(max(value, 0.0), most)


def _has_peers(api: MultiplayerAPI) -> bool:
    is_authenticating = isinstance(api, SceneMultiplayer) and len(api.get_authenticating_peers())
    return bool(is_authenticating or len(api.get_peers()))


@exposed(global_name=True, icon="icons/network_debugger.svg", tool=True)
class NetworkDebugger(CanvasLayer):
    """Adds lag, jitter and loss to all of this peer's traffic. Shows ping, bytes and corrections.

    Have it in the tree before any peer connects. It puts a wrapper around `multiplayer_peer`,
    whose `inner` is the peer that you assigned. An exported game adds no lag. The server answers
    its pings, and for that needs a NetworkDebugger or another of the netcode nodes.
    """

    export_group("Added to this peer")
    lag_ms = export(float, default=0.0, range=(0, 1000, 1, "or_greater", "suffix:ms"))
    """Added to the round trip: half on the way out, and half on the way in."""
    jitter_ms = export(float, default=0.0, range=(0, 200, 1, "or_greater", "suffix:ms"))
    """Each way, a packet comes up to this much sooner or later."""
    loss = export(float, default=0.0, range=(0, 1, 0.01))
    """The share of packets lost each way. A reliable one comes a round trip late instead."""
    export_group("Panel")
    corner = export(
        Literal["top left", "top right", "bottom left", "bottom right"], default="top right"
    )
    """Where the panel is. Hiding this layer hides the panel, and the lag goes on."""

    def __init__(self) -> None:
        # The wrapper is never kept here: replacing it must free its port.
        self._api: MultiplayerAPI | None = None
        self._replication: Replication | None = None
        self._panel: DebuggerPanel | None = None
        self._is_too_late = False
        self._wrapper_id = self._refreshed_us = 0
        self._totals: deque[tuple[int, int, int]] = deque(maxlen=SECOND_US // _REFRESH_US + 1)
        """The time, the bytes up and the bytes down, over the last second."""
        self._corrections: deque[Correction] = deque(maxlen=_CORRECTIONS_SHOWN)

    def get_ping(self) -> float:
        """Return the round trip to the server in seconds, or 0. A server gets its worst one."""
        if not (self._replication and (peers := reachable_peers(self))):
            return 0.0
        return max(map(self._replication.round_trip, [1] if 1 in peers else peers))

    def get_bytes_per_s(self) -> Vector2:
        """Return (up, down) over the last second, without the transport's own headers."""
        if len(self._totals) < 2:
            return Vector2()
        (first_us, first_up, first_down), (last_us, up, down) = self._totals[0], self._totals[-1]
        return Vector2(up - first_up, down - first_down) * (SECOND_US / (last_us - first_us))

    def get_corrections(self) -> int:
        """Return how often the authority has corrected this peer's predictions."""
        return self._replication.corrections if self._replication else 0

    def _enter_tree(self) -> None:
        if not Engine.is_editor_hint():
            self._apply()

    def _ready(self) -> None:
        if rest_in_editor(self):
            return
        self.process_mode = self.process_mode or Node.PROCESS_MODE_ALWAYS
        self.process_priority = self.process_priority or _AFTER_OTHER_NODES
        self.process_physics_priority = self.process_physics_priority or _AFTER_OTHER_NODES
        if self.layer == 1:
            self.layer = _ABOVE_OTHER_LAYERS
        if self._panel is None:
            scene = load("res://addons/constrictor_kit/netcode/debugger_panel.tscn", PackedScene)
            panel = scene.instantiate()
            assert isinstance(panel, DebuggerPanel)
            self._panel = panel
            self.add_child(panel, False, Node.INTERNAL_MODE_BACK)

    def _exit_tree(self) -> None:
        self._let_go()

    def _physics_process(self, delta: float) -> None:
        self._apply()

    def _process(self, delta: float) -> None:
        wrapper = self._apply()
        if self._api and not self._replication:
            self._replication = replication_of(self)
            self._replication.join(self)
            self._replication.corrected.connect(self._on_corrected)
        if (now_us := frame_time_us()) - self._refreshed_us >= _REFRESH_US:
            self._refreshed_us = now_us
            self._count_bytes(wrapper, now_us)
            if self.visible and self._panel:
                self._refresh(self._panel)

    def _conditions(self) -> Conditions:
        if not OS.has_feature("editor"):
            return PERFECT
        lag_ms, jitter_ms = (_within(ms, _DELAY_MAX_MS) for ms in (self.lag_ms, self.jitter_ms))
        return Conditions(lag_ms, jitter_ms, _within(self.loss, 1.0))

    def _apply(self) -> LaggedPeer | None:
        """Poll, since no signal tells of a new peer or a new API."""
        if (api := self.multiplayer) != self._api:
            self._let_go()
            self._api = api
        wrapper = self._wrap(api) if api else None
        if wrapper:
            wrapper.conditions = self._conditions()
        return wrapper

    def _wrap(self, api: MultiplayerAPI) -> LaggedPeer | None:
        peer, self._is_too_late = api.multiplayer_peer, False
        if isinstance(peer, LaggedPeer):
            return peer
        if not peer or isinstance(peer, OfflineMultiplayerPeer):
            return None
        if peer.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
            return None
        if _has_peers(api):  # Assigning a peer makes the API forget them.
            self._is_too_late = True
            return None
        api.multiplayer_peer = wrapper = LaggedPeer.around(peer)
        return wrapper

    def _let_go(self) -> None:
        """The wrapper stays, since taking it away would end the connection."""
        if self._api and isinstance(wrapper := self._api.multiplayer_peer, LaggedPeer):
            wrapper.conditions = PERFECT
        if self._replication:
            self._replication.corrected.disconnect(self._on_corrected)
            self._replication.leave(self)
        self._api = self._replication = None

    def _count_bytes(self, wrapper: LaggedPeer | None, now_us: int) -> None:
        wrapper_id = wrapper.get_instance_id() if wrapper else 0
        if wrapper_id != self._wrapper_id:
            self._wrapper_id = wrapper_id
            self._totals.clear()
        if wrapper:
            self._totals.append((now_us, wrapper.bytes_up, wrapper.bytes_down))

    def _on_corrected(self, body: Node, name: str, error: float) -> None:
        self._corrections.appendleft(Correction(body.name, name, error))

    def _refresh(self, panel: DebuggerPanel) -> None:
        panel.show_traffic(self.get_ping(), self.get_bytes_per_s())
        panel.show_conditions(PERFECT if self._is_too_late else self._conditions())
        panel.show_corrections(self.get_corrections(), self._corrections)
        note = "" if OS.has_feature("editor") else _EXPORTED
        panel.show_note(_TOO_LATE if self._is_too_late else note)
        panel.move_to(_CORNERS.get(self.corner, Control.PRESET_TOP_RIGHT))

    def _get_configuration_warnings(self) -> list[str]:
        found = []
        if not all(0 <= ms <= _DELAY_MAX_MS for ms in (self.lag_ms, self.jitter_ms)):
            found.append(f"lag_ms and jitter_ms count only from 0 to {_DELAY_MAX_MS:g}.")
        elif self.jitter_ms > self.lag_ms / 2:
            found.append(
                "jitter_ms is over half of lag_ms. No packet can come before it was sent, so the "
                "mean lag will be more than lag_ms."
            )
        if not 0 <= self.loss <= _HEAVY_LOSS:
            found.append("loss is a share from 0 to 1, and a bad link has about 0.05.")
        parent = self.get_parent()
        siblings = parent.get_children() if parent else []
        if any(isinstance(node, NetworkDebugger) and node != self for node in siblings):
            found.append("Another NetworkDebugger is beside this one. Only one of them counts.")
        return found
