"""The Script resource for a `.py` file: what a scene attaches to a node."""

from contextlib import suppress
from types import ModuleType
from typing import Any, ClassVar

import _godot
from godot import ERR_PARSE_ERROR, OK, Engine, FileAccess, Object, Script, ScriptLanguage
from godot_bridge.declarations.exposed_classes import file_script, script_class_in
from godot_bridge.engine import errors, foreign
from godot_bridge.engine.classes import engine_base
from godot_bridge.language import script_modules
from godot_bridge.language.extension import Extension
from godot_bridge.language.script_class import ScriptClass, describe, outdate

_scripts_by_class: dict[type, Script] = {}
_redefined: list[type] = []


def _describe_afresh(module: ModuleType) -> None:
    """For a module that has just run again. Raises if its script, or an heir's, is now unsound."""
    for member in list(vars(module).values()):
        if isinstance(member, type) and member.__module__ == module.__name__:
            _redefined.append(member)
            outdate(member)
    if cls := script_class_in(module):
        describe(cls)
    for script in PythonScript.living():
        if script.description and script.description.cls.__module__ != module.__name__:
            describe(script.description.cls)


def _follow_redefinitions(were_undone: bool = False) -> None:
    classes = _redefined.copy()
    _redefined.clear()
    for cls in classes if were_undone else ():
        outdate(cls)
    for script in PythonScript.living() if classes else ():
        with suppress(TypeError):  # An unsound class, which has been reported.
            script.follow_class()


def _take_class(instance: Any, description: ScriptClass) -> None:
    instance.__class__ = description.cls
    _godot.replace_members(instance, description.table)
    instance.notify_property_list_changed()


def script_for(cls: type) -> "PythonScript":
    """Return the script for a class that Python code instantiates.

    That is its file's script where there is one, so that a scene holding the object can be saved.
    """
    script = PythonScript.behind(_scripts_by_class.get(cls))
    if script and script.runs(cls):
        return script
    script = PythonScript.behind(file_script(cls))
    if not (script and script.catch_up_with(cls)):
        resource = PythonScript.create()
        script = PythonScript.of(resource)
        script.description = describe(cls)
    _scripts_by_class[cls] = script.owner
    return script


class PythonScript(Extension):
    name = "PythonScript"
    parent = "ScriptExtension"
    language: ClassVar[ScriptLanguage]

    def __init__(self, owner_id: int) -> None:
        super().__init__(owner_id)
        self.source = ""
        self.path = ""
        self.description: ScriptClass | None = None  # The last one that loaded.
        self._is_broken = False
        self._has_no_class = False

    def runs(self, cls: type) -> bool:
        return self.description is not None and self.description.cls is cls

    def catch_up_with(self, cls: type) -> bool:
        """Return whether it runs `cls`. The editor first takes up any edit to the file."""
        return self.runs(cls)

    def attach(self, instance: Object) -> int:
        assert self.description
        return _godot.attach(instance, self.owner, self.language, self.description.table)

    def file_for(self, path: str) -> str:
        """Return the file that the engine means. It knows a remapped script by its old path."""
        is_remapped = self.path and FileAccess.file_exists(f"{path}.remap")
        return self.path if is_remapped or not path else path

    def found_at(self, path: str) -> None:
        """For when its file has been read or written. A new script takes that path."""
        if not self.path:
            self.path = path
            self.load()

    def load(self, from_file: bool = False, again: bool = False) -> int:
        """Bring the class up to date with `source`. A failure keeps the previous class."""
        try:
            # The script editor keeps unsaved text in `source`.
            source = script_modules.read_source(self.path) if from_file else self.source
            description = self._run(source, again)
        except BaseException as error:
            errors.report(error)
            _follow_redefinitions(were_undone=True)
            self._survive(error)
            return ERR_PARSE_ERROR
        self._has_no_class = description is None
        if description is None:
            self._mark_broken()
        elif self._is_broken or description is not self.description:
            self._is_broken = False
            self._replace_class(description)
        _follow_redefinitions()
        return OK

    def _run(self, source: str, again: bool) -> ScriptClass | None:
        cls = script_class_in(script_modules.load(self.path, source, _describe_afresh, again))
        return describe(cls) if cls else None

    def _survive(self, failure: BaseException) -> None:
        """A game goes on with the code that it has."""
        if not self.description:
            with suppress(Exception):  # That is the failure again.
                cls = script_modules.running_class(self.path)
                self.description = describe(cls) if cls else None
        if not self.description:
            self._mark_broken()

    def _mark_broken(self) -> None:
        self._is_broken = True

    def _replace_class(self, new: ScriptClass) -> None:
        old, self.description = self.description, new
        if old and old.base is new.base:
            for instance in _godot.scripted_objects():
                if type(instance) is old.cls:
                    _take_class(instance, new)
        elif old and not Engine.is_editor_hint():
            change = f"{self.path} has changed its engine class"
            errors.report(TypeError(f"{change}, so its living objects keep the old code"))

    def follow_class(self) -> None:
        """Take up what has changed in the class's bases, or in its file's other classes."""
        if self.description and (new := describe(self.description.cls)) is not self.description:
            self._replace_class(new)

    def new(self, arguments: tuple[object, ...]) -> object:
        if not self.description:
            raise TypeError(f"{self.path} did not load, so it cannot be instantiated")
        return self.description.cls(*arguments)

    def _reload(self, keep_state: bool) -> int:
        self.path = self.file_for(self.owner.resource_path)
        return self.load(again=True)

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
        foreign.follow(owner, engine_base(type(owner)))
        try:
            instance.__init__()
        except BaseException as error:
            errors.report(error)
        # `__init__` may have replaced the script, which frees the instance at `address`.
        return address if instance.get_script() == self.owner else 0

    def _is_valid(self) -> bool:
        return self.description is not None and not self._is_broken

    def _is_abstract(self) -> bool:
        return False

    def _is_tool(self) -> bool:
        return self.description is not None and self.description.is_tool

    def _can_instantiate(self) -> bool:
        if self._has_no_class:  # Not on loading: saving any module loads it.
            fault = f"{self.path} has no @exposed class, so it cannot be a script"
            errors.report(ImportError(fault))
        return self._is_valid()

    def _get_language(self) -> Object:
        return self.language

    def _get_instance_base_type(self) -> str:
        return self.description.base.__name__ if self.description else ""

    def _inherits_script(self, script: Script) -> bool:
        other = PythonScript.behind(script)
        if not (self.description and other and other.description):
            return other is self
        # By name, since after an edit one of the two may have been run afresh before the other.
        wanted = other.description.cls
        return any(
            (base.__module__, base.__qualname__) == (wanted.__module__, wanted.__qualname__)
            for base in self.description.cls.__mro__
        )

    def _get_base_script(self) -> Script | None:
        bases = self.description.cls.__mro__[1:] if self.description else ()
        return next(filter(None, map(file_script, bases)), None)

    def _get_global_name(self) -> str:
        return self.description.global_name if self.description else ""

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
        if self.description and name in self.description.methods:
            return self.description.method_info(name)
        return {}

    def _get_script_method_list(self) -> list[dict[str, object]]:
        names = self.description.methods if self.description else ()
        return [self._get_method_info(name) for name in names]

    def _has_script_signal(self, name: str) -> bool:
        return self.description is not None and name in self.description.signals

    def _get_script_signal_list(self) -> list[dict[str, object]]:
        return self.description.signal_infos() if self.description else []

    def _get_script_property_list(self) -> list[dict[str, Any]]:
        return self.description.property_infos() if self.description else []

    def _has_property_default_value(self, name: str) -> bool:
        return self.description is not None and name in self.description.exports

    def _get_property_default_value(self, name: str) -> object:
        if self.description and name in self.description.exports:
            return self.description.default_of(name)
        return None

    def _get_rpc_config(self) -> dict[str, dict[str, int]]:
        return self.description.rpcs if self.description else {}
