"""The loops around Embree's rays. They are apart from it, since not every computer has it."""

from constrictor.core.vectors import Vector, dot3, moved
from constrictor.loops import loop
from constrictor.loops.rows import F32, I32, Vector32
from constrictor_kit.rows import Span


@loop
def narrow(
    starts: Span[Vector],
    ends: Span[Vector],
    origins: Span[Vector32],
    steps: Span[Vector32],
    reaches: Span[F32],
) -> None:
    for ray in range(len(reaches)):
        origins[ray], steps[ray], reaches[ray] = (
            starts[ray],
            moved(ends[ray], starts[ray], -1.0),
            1.0,
        )


@loop
def sort_hits(
    faces: Span[I32],
    steps: Span[Vector32],
    normals: Span[Vector32],
    two_sided: Span[bool],
    clear: Span[bool],
) -> list[int]:
    """Mark the rays that met no face. List those that met a solid's from inside."""
    leaving = []
    for ray in range(len(faces)):
        clear[ray] = faces[ray] < 0
        if not (clear[ray] or two_sided[faces[ray]]) and dot3(normals[faces[ray]], steps[ray]) > 0:
            leaving.append(ray)
    return leaving


@loop
def face_the_rays(
    faces: Span[I32], steps: Span[Vector32], normals: Span[Vector32], facing: Span[Vector]
) -> None:
    """Give each hit its face's normal, on the side that the ray came from."""
    for ray in range(len(faces)):
        normal = normals[faces[ray]]
        facing[ray] = moved((0.0, 0.0, 0.0), normal, -1.0 if dot3(normal, steps[ray]) > 0 else 1.0)
