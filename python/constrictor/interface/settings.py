"""The player's settings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    field_of_view_deg: float = 75.0
    """Vertical, as Camera3D takes it, so that a wider screen shows more."""
    quality: Literal["low", "medium", "high"] = "high"
    colour_blind: bool = False
    reduced_effects: bool = False
    master_volume: float = 0.8
    effects_volume: float = 1.0
    interface_volume: float = 0.7
