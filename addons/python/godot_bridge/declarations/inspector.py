"""What a script adds to the inspector besides values: headings and buttons."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.declarations.exports import PropertyInfo
from godot_bridge.engine import api

_Method = TypeVar("_Method", bound=Callable[[Any], object])


@dataclass(frozen=True)
class Heading:
    level: str  # GROUP, SUBGROUP or CATEGORY.
    title: str
    prefix: str = ""

    def info(self) -> PropertyInfo:
        usage = api.constant(f"PROPERTY_USAGE_{self.level}")
        return PropertyInfo(self.title, 0, hint_string=self.prefix, usage=usage)


def _add_to_class_body(heading: Heading) -> None:
    namespace = sys._getframe(2).f_locals
    if "__qualname__" not in namespace:
        raise TypeError(f"export_{heading.level.lower()}() belongs in a class, among its exports")
    namespace[f"__heading_{len(namespace)}__"] = heading


def export_group(title: str, prefix: str = "") -> None:
    """Fold the exports that follow under `title`. An empty title ends the group.

    With a `prefix`, only those whose names start with it, and the inspector leaves it off.
    """
    _add_to_class_body(Heading("GROUP", title, prefix))


def export_subgroup(title: str, prefix: str = "") -> None:
    """As `export_group`, inside the current group."""
    _add_to_class_body(Heading("SUBGROUP", title, prefix))


def export_category(title: str) -> None:
    """Put a title bar above the exports that follow."""
    _add_to_class_body(Heading("CATEGORY", title))


def export_tool_button(text: str, icon: str = "") -> Callable[[_Method], _Method]:
    """Show a button that calls this method of a tool script. `icon` names one of the editor's."""
    if not isinstance(text, str):
        raise TypeError('give the button its text, as in @export_tool_button("Bake")')

    def mark(method: _Method) -> _Method:
        setattr(method, "__button__", f"{text},{icon or 'Callable'}")  # noqa: B010
        return method

    return mark


def button_info(name: str, member: object) -> PropertyInfo | None:
    """The inspector reads the property `name`, and a method read as a property is a Callable."""
    if not (label := getattr(member, "__button__", None)):
        return None
    hint, usage = api.constant("PROPERTY_HINT_TOOL_BUTTON"), api.constant("PROPERTY_USAGE_EDITOR")
    return PropertyInfo(name, VARIANT_TYPES["Callable"], "", hint, label, usage)
