"""The Script resource for a `.py` file: what a scene attaches to a node."""

from __future__ import annotations

import sys
from typing import Any, ClassVar

import _godot
from godot import ERR_PARSE_ERROR, OK, Engine, Object, ResourceLoader, Script, StringName
from godot_bridge import errors, script_modules
from godot_bridge.extension import Extension
from godot_bridge.script_class import ScriptClass, describe

_scripts_by_class: dict[type, Script] = {}


def script_for(cls: type) -> PythonScript:
    """Return the script for a class that Python code instantiates.

    That is its file's script where there is one, so that a scene holding the object can be saved.
    """
    script = PythonScript.behind(_scripts_by_class.get(cls))
    if script and script.runs(cls):
        return script
    module = sys.modules.get(cls.__module__)
    path = script_modules.resource_path_of(module) if module else None
    is_file_script = module and path and script_modules.script_class_in(module) is cls
    resource = ResourceLoader.load(path) if is_file_script and path else None
    script = PythonScript.behind(resource)
    if not script or not script.runs(cls):
        resource = PythonScript.create()
        script = PythonScript.behind(resource)
        assert script
        script.description = describe(cls)
    _scripts_by_class[cls] = script.owner
    return script


class PythonScript(Extension):
    parent = "ScriptExtension"
    language: ClassVar[Object]

    def __init__(self, owner_id: int) -> None:
        super().__init__(owner_id)
        self.source = ""
        self.path = ""
        self.description: ScriptClass | None = None  # The last one that loaded.
        self._is_broken = False
        self._placeholders: set[int] = set()

    def runs(self, cls: type) -> bool:
        return self.description is not None and self.description.cls is cls

    def attach(self, instance: Object) -> int:
        assert self.description
        return _godot.attach(instance, self.owner, self.language, self.description.table)

    def load(self) -> int:
        """Bring the class up to date with `source`. A failure keeps the previous class."""
        try:
            cls = script_modules.script_class_in(script_modules.load(self.path, self.source))
            if cls is None and not Engine.is_editor_hint():
                raise ImportError(f"{self.path} has no @exposed class, so it cannot be a script")
            description = describe(cls) if cls else None
        except BaseException as error:
            errors.report(error)
            self._is_broken = True
            return ERR_PARSE_ERROR
        self._is_broken = description is None
        if description and description is not self.description:
            self._replace_class(description)
        return OK

    def _replace_class(self, new: ScriptClass) -> None:
        old, self.description = self.description, new
        if old and old.base is new.base:
            for instance in _godot.scripted_objects():
                if describe(type(instance)) is old:
                    instance.__class__ = new.cls
                    _godot.replace_members(instance, new.table)
        self._update_exports()

    def new(self, arguments: tuple[object, ...]) -> object:
        if not self.description:
            raise TypeError(f"{self.path} did not load, so it cannot be instantiated")
        return self.description.cls(*arguments)

    def _reload(self, keep_state: bool) -> int:
        self.path = self.owner.resource_path or self.path
        return self.load()

    def _instance_create(self, owner: Object) -> int:
        description = self.description
        assert description  # The engine asks `_can_instantiate` first.
        if not isinstance(owner, description.base):
            raise TypeError(
                f"{self.path} inherits {description.base.__name__}, "
                f"so it cannot be attached to a {owner.get_class()}"
            )
        instance: Any = _godot.wrap_as(description.cls, owner)
        address = self.attach(instance)
        try:
            instance.__init__()
        except BaseException as error:
            errors.report(error)
        # `__init__` may have replaced the script, which frees the instance at `address`.
        return address if instance.get_script() == self.owner else 0

    def _placeholder_instance_create(self, owner: Object) -> int:
        address = _godot.create_placeholder(self.language, self.owner, owner)
        self._placeholders.add(address)
        self._update_placeholders([address])
        return address

    def _placeholder_erased(self, address: int) -> None:
        self._placeholders.discard(address)

    def _update_exports(self) -> None:
        self._update_placeholders(list(self._placeholders))

    def _update_placeholders(self, addresses: list[int]) -> None:
        if self._is_broken or not self.description:
            return  # An update would drop the values that the scene has.
        exports = self.description.exports
        for address in addresses:
            defaults = {StringName(name): export.default for name, export in exports.items()}
            _godot.update_placeholder(address, self.description.property_infos(), defaults)

    def _is_placeholder_fallback_enabled(self) -> bool:
        return self._is_broken

    def _is_valid(self) -> bool:
        return self.description is not None and not self._is_broken

    def _is_abstract(self) -> bool:
        return False

    def _is_tool(self) -> bool:
        return self.description is not None and self.description.is_tool

    def _can_instantiate(self) -> bool:
        return self._is_valid() and (self._is_tool() or not Engine.is_editor_hint())

    def _editor_can_reload_from_file(self) -> bool:
        return True

    def _get_language(self) -> Object:
        return self.language

    def _get_instance_base_type(self) -> str:
        return self.description.base.__name__ if self.description else ""

    def _inherits_script(self, script: Script) -> bool:
        other = PythonScript.behind(script)
        if not (self.description and other and other.description):
            return False
        return issubclass(self.description.cls, other.description.cls)

    def _instance_has(self, candidate: Object) -> bool:
        return self.runs(type(candidate))

    def _has_source_code(self) -> bool:
        return bool(self.source)

    def _get_source_code(self) -> str:
        return self.source

    def _set_source_code(self, source: str) -> None:
        self.source = source

    def _has_method(self, name: str) -> bool:
        return self.description is not None and name in self.description.methods

    def _get_method_info(self, name: str) -> dict[str, object]:
        return (
            self.description.method_info(name)
            if self.description and self._has_method(name)
            else {}
        )

    def _get_script_method_list(self) -> list[dict[str, object]]:
        names = self.description.methods if self.description else ()
        return [self._get_method_info(name) for name in names]

    def _get_member_line(self, name: str) -> int:
        method = self.description.methods.get(name) if self.description else None
        return method.__code__.co_firstlineno if method else -1

    def _has_script_signal(self, name: str) -> bool:
        return self.description is not None and name in self.description.signals

    def _get_script_signal_list(self) -> list[dict[str, object]]:
        return self.description.signal_infos() if self.description else []

    def _get_script_property_list(self) -> list[dict[str, Any]]:
        return self.description.property_infos() if self.description else []

    def _has_property_default_value(self, name: str) -> bool:
        return self.description is not None and name in self.description.exports

    def _get_property_default_value(self, name: str) -> object:
        export = self.description.exports.get(name) if self.description else None
        return export.default if export else None

    def _get_rpc_config(self) -> dict[str, dict[str, int]]:
        return self.description.rpcs if self.description else {}
