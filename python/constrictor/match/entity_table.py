"""A match's entities, as a dictionary that remembers what has changed."""

import itertools
from collections import deque
from collections.abc import Hashable, Iterator, MutableMapping, ValuesView

from constrictor.core import schema
from constrictor.core.text import check_sendable
from constrictor.shared.entities import ENTITIES_MAX, Entity, EntityChanged

ADDED_MAX = ENTITIES_MAX // 2
"""So that a hail of rockets always leaves room for a mode's own entities."""


class EntityTable(MutableMapping[Hashable, Entity]):
    """Keys are the server's own. Clients and recordings know an entity by its row."""

    def __init__(self) -> None:
        self._entities: dict[Hashable, Entity] = {}
        self._rows: dict[Hashable, int] = {}
        self._free_rows = deque(range(ENTITIES_MAX))
        self._changes: dict[int, Entity | None] = {}
        self._added: dict[Hashable, None] = {}
        self._serials = itertools.count()

    def __getitem__(self, key: Hashable) -> Entity:
        return self._entities[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._entities)

    def __len__(self) -> int:
        return len(self._entities)

    def values(self) -> ValuesView[Entity]:
        return self._entities.values()  # The inherited one would look each up in Python.

    def __setitem__(self, key: Hashable, entity: Entity) -> None:
        """Raises `ValueError` for what a client would refuse, and `OverflowError` if full."""
        if not isinstance(entity, Entity):
            raise TypeError(f"{entity!r:.80} is not an Entity")
        if self._entities.get(key) == entity:
            return
        entity = schema.build(Entity, schema.flatten(entity, named=True))
        check_sendable(entity.kind)
        check_sendable(entity.label)
        if key not in self._rows:
            if not self._free_rows:
                raise OverflowError(f"a match can hold only {ENTITIES_MAX} entities")
            self._rows[key] = self._free_rows.popleft()
        self._entities[key] = self._changes[self._rows[key]] = entity

    def __delitem__(self, key: Hashable) -> None:
        del self._entities[key]
        self._added.pop(key, None)
        self._changes[self._rows.pop(key)] = None

    def add(self, entity: Entity) -> Hashable:
        """Store a passing thing under a new key. Past ADDED_MAX of them, the oldest makes way."""
        if len(self._added) == ADDED_MAX:
            del self[next(iter(self._added))]
        key = EntityTable, next(self._serials)
        self[key], self._added[key] = entity, None
        return key

    def expire(self, now_us: int) -> None:
        for key, entity in list(self._entities.items()):
            if entity.end_us is not None and entity.end_us <= now_us:
                del self[key]

    def take_changes(self) -> list[EntityChanged]:
        """A row is reused only after this, so every removal is heard of."""
        changes, self._changes = self._changes, {}
        self._free_rows += [row for row, entity in changes.items() if entity is None]
        return [EntityChanged(*change) for change in changes.items()]
