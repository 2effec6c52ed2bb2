"""The foot of the screen: the subject's health, armour, supplies, weapons and ammunition."""

import math

from constrictor.client.view import View
from constrictor.config.rules import RARITIES, WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.interface.advice import is_low_on_health
from constrictor.interface.feed import item_icon, item_title
from constrictor.shared import body
from godot import Control, Label, ProgressBar, TextureRect, exposed
from scripts.interface.hud.style import Style

_IN_HAND = ("weapons", "loaded", "reserve")
_SHOWN = ("stance", "health", "armour", "armour_tier", "slot", "tiers", *body.POUCHES, *_IN_HAND)
_POUCH_ACTIONS = ("heal", "bandage", "frag", "smoke")
_LOW_AMMUNITION_SHARE = 0.25


@exposed
class Gear(Control):
    _shown: object = None

    def refresh(self, view: View, style: Style) -> None:
        one, most = view.body, view.traits_of(view.subject).max_health
        state = [one[field].tolist() for field in _SHOWN], most, style.colours, style.captions
        if state != self._shown:
            self._shown = state
            self._show_vitals(one, most, style)
            self._show_ammunition(view, style)
            for slot in range(WEAPON_SLOTS):
                self._show_slot(slot, view, style)
            # Last: a container that is shown and then changes size in one frame is left misplaced.
            self.visible = bool(one["stance"] != body.DEAD)

    def _show_vitals(self, one: Records, max_health: int, style: Style) -> None:
        health, armour = math.ceil(one["health"]), math.ceil(one["armour"])
        bar = self.get_node_as("%Health", ProgressBar)
        bar.max_value, bar.value = max_health, health
        is_low = is_low_on_health(health, max_health)
        bar.self_modulate = style.urgency(is_low or one["stance"] == body.DOWNED)
        self.get_node_as("%Armour", ProgressBar).value = armour
        self.get_node_as("%HealthValue", Label).text = str(health)
        self.get_node_as("%ArmourValue", Label).text = str(armour)
        tier = int(one["armour_tier"])
        self.get_node_as("%ArmourIcon", Control).self_modulate = style.tier_colour(tier)
        self.get_node_as("%Armour", Control).self_modulate = style.tier_colour(tier)
        for pouch, action in zip(body.POUCHES, _POUCH_ACTIONS, strict=True):
            panel = self.get_node_as(f"%{pouch.capitalize()}", Control)
            panel.get_node_as("Stack/Line/Count", Label).text = str(one[pouch])
            panel.get_node_as("Stack/Key", Label).text = style.captions.get(action) or "-"
            panel.visible = bool(one[pouch])

    def _show_ammunition(self, view: View, style: Style) -> None:
        one = view.body
        weapon, loaded, reserve = (int(one[f][one["slot"]]) for f in _IN_HAND)
        self.get_node_as("%Weapon", Label).text = item_title(view.armoury.item_names[weapon])
        rounds, spare = self.get_node_as("%Loaded", Label), self.get_node_as("%Reserve", Label)
        rounds.text, spare.text = str(loaded), f"/ {reserve}"
        self.get_node_as("%Ammunition", Control).visible = weapon != body.FISTS
        is_low = loaded <= view.armoury.magazine[weapon] * _LOW_AMMUNITION_SHARE
        rounds.self_modulate = style.urgency(bool(is_low))

    def _show_slot(self, slot: int, view: View, style: Style) -> None:
        panel, one = self.get_node_as(f"%Slot{slot + 1}", Control), view.body
        weapon, is_held = int(one["weapons"][slot]), slot == one["slot"]
        panel.theme_type_variation = "HeldSlot" if is_held else "Slot"
        panel.get_node_as("Key", Label).text = style.captions.get(f"slot_{slot + 1}", "")
        picture = panel.get_node_as("Icon", TextureRect)
        picture.visible = bool(weapon != body.FISTS or is_held)
        icon = item_icon(view.armoury.item_names[weapon], view.rules)
        picture.texture = self.get_theme_icon(icon, "Hud")
        tier, label = int(one["tiers"][slot]), panel.get_node_as("Tier", Label)
        picture.self_modulate = label.self_modulate = style.tier_colour(tier)
        label.text = RARITIES[tier - 1] if tier > 1 else ""
