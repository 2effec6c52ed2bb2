"""Entities to a recording's rows, and back. Whom bots were sent after is left out."""

from collections.abc import Iterable, Sequence
from typing import cast

from constrictor.core.arrays import Records
from constrictor.replay.contents import AUDIENCES, DISPLAYS, NONE, STORY
from constrictor.shared.entities import Audience, Display, Entity, EntityChanged

_SHAPE = STORY["entities"]


def to_rows(changes: Iterable[tuple[int, EntityChanged]]) -> tuple[Records, tuple[str, ...]]:
    """Return the table of these ticks' changes, and the words that it numbers."""
    words: dict[str, int] = {}
    rows = []
    for tick, change in changes:
        row: list[float] = [tick, change.row]
        if entity := change.entity:
            texts = [words.setdefault(word, len(words)) for word in (entity.kind, entity.label)]
            motion = *entity.position, *entity.velocity, entity.gravity_m_per_s2
            row += [1, *texts, *(1000 * value for value in motion)]
            row += [entity.start_us, entity.end_us or 0, 1000 * entity.radius_m, entity.team]
            row += [NONE if entity.player is None else entity.player, entity.carried]
            row += [DISPLAYS.index(entity.display), AUDIENCES.index(entity.audience)]
        rows.append(row + [0] * (len(_SHAPE.names) - len(row)))
    return _SHAPE.of_rows(rows), tuple(words)


def from_row(record: Records, words: Sequence[str]) -> EntityChanged:
    _, row, exists, kind, label, *rest = record.item()
    if not exists:
        return EntityChanged(row, None)
    x, y, z, east, up, south, gravity = (value / 1000 for value in rest[:7])
    start_us, end_us, radius_mm, team, player, carried, display, audience = rest[7:]
    entity = Entity(
        words[kind],
        (x, y, z),
        (east, up, south),
        gravity,
        start_us,
        end_us or None,
        words[label],
        radius_mm / 1000,
        team,
        None if player == NONE else player,
        carried,
        display=cast(Display, DISPLAYS[display]),
        audience=cast(Audience, AUDIENCES[audience]),
    )
    return EntityChanged(row, entity)
