"""Engine classes implemented in Python. For the binding's own use; scripts use `exposed`."""

from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

import _godot
from godot import Object, instance_from_id
from godot_bridge.engine import api
from godot_bridge.engine.classes import class_named

_by_owner_id: WeakValueDictionary[int, "Extension"] = WeakValueDictionary()


class Extension:
    """Overrides the virtual methods of `parent`. The engine's object owns this Python one.

    A required virtual that is not written here returns its type's empty value, without the GIL.
    """

    name: ClassVar[str]  # The engine's. A subclass that keeps it is registered in its base's place.
    parent: ClassVar[str]

    def __init__(self, owner_id: int) -> None:
        self._owner_id = owner_id
        _by_owner_id[owner_id] = self

    @property
    def owner(self) -> Any:
        """The engine's object. Not stored, since each would then keep the other alive."""
        return instance_from_id(self._owner_id)

    @classmethod
    def register(cls) -> None:
        declared = api.class_data(cls.parent)["virtuals"]
        virtuals = [
            (name, hasattr(cls, name), result, parameters)
            for name, (required, result, parameters) in declared.items()
            if required or hasattr(cls, name)
        ]
        _godot.register_class(cls.name, cls.parent, cls, virtuals)

    @classmethod
    def create(cls) -> Any:
        """Return a new engine object of this class."""
        return _godot.construct(class_named(cls.parent), cls.name)

    @classmethod
    def behind(cls, owner: Object | None) -> Self | None:
        found = _by_owner_id.get(owner.get_instance_id()) if owner else None
        return found if isinstance(found, cls) else None

    @classmethod
    def of(cls, owner: Object) -> Self:
        found = cls.behind(owner)
        assert found
        return found

    @classmethod
    def living(cls) -> list[Self]:
        return [found for found in list(_by_owner_id.values()) if isinstance(found, cls)]
