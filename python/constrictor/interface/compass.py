"""Bearings as a compass shows them: degrees clockwise from north, which is -z."""

import math

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def heading_deg(yaw_rad: float) -> float:
    """A yaw grows to the left, and a heading to the right."""
    return -math.degrees(yaw_rad) % 360


def bearing_deg(east_m: float, south_m: float) -> float:
    return math.degrees(math.atan2(east_m, -south_m)) % 360


def turn_deg(heading: float, bearing: float) -> float:
    """Return the short way from a heading to a bearing; to the right is positive."""
    return (bearing - heading + 180) % 360 - 180


def reading(heading: float) -> str:
    """Round to whole degrees, of which 360 is 0."""
    return str(round(heading) % 360)


def tick_label(degrees: int) -> str:
    point, rest = divmod(degrees % 360, 45)
    return str(degrees % 360) if rest else _POINTS[point]
