"""The questions that the rules may ask of a map's static geometry.

Everything is batched, one row a question, in metres with y up. Answers depend only on the
question, so server and clients get the same ones.
"""

from typing import NamedTuple, Protocol

from constrictor_kit.arrays import Floats, Mask


class RayHits(NamedTuple):
    fraction: Floats
    """(n,) How far along each ray its first hit lies; exactly 1 where it is clear."""
    normal: Floats
    """(n, 3) The surface's unit normal; zero where the ray is clear."""


class Contacts(NamedTuple):
    depth_m: Floats
    """(n,) How deep each capsule's deepest overlap is; exactly 0 where it is free."""
    normal: Floats
    """(n, 3) The unit direction that leads out of that overlap; zero where it is free."""


class RayCaster(Protocol):
    """All that fog of war needs."""

    def cast_rays(self, starts: Floats, ends: Floats) -> RayHits:
        """Find where each ray first enters a solid. A solid around its start is passed through."""
        ...

    def are_clear(self, starts: Floats, ends: Floats) -> Mask:
        """Answer `cast_rays(starts, ends).fraction == 1`, at less cost."""
        ...


class World(RayCaster, Protocol):
    def touch_capsules(self, centres: Floats, heights_m: Floats, radius_m: float) -> Contacts:
        """Find the deepest overlap of each upright capsule. Heights are from tip to tip."""
        ...

    def find_path(self, start: Floats, goal: Floats) -> Floats:
        """Return (k, 3) corners of a walk from `start` to as near `goal` as one can get.

        Empty where `start` is nowhere near walkable ground.
        """
        ...


def nudged(world: RayCaster, place: Floats, offset: Floats) -> Floats:
    """Move a point by an offset, or halfway to whatever is in the way of that."""
    fraction: float = world.cast_rays(place[None], (place + offset)[None]).fraction.item(0)
    return place + offset * (1.0 if fraction == 1 else fraction / 2)
