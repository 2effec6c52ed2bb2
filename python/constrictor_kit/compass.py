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


def strip_offset(heading: float, bearing: float, span_deg: float, width: float) -> float:
    """Place a bearing on a strip. What lies beyond it waits at the end to turn toward."""
    share = 0.5 + turn_deg(heading, bearing) / span_deg
    return width * (0.0 if share < 0 else 1.0 if share > 1 else share)


def reading(heading: float) -> str:
    """Round to whole degrees, of which 360 is 0."""
    return str(round(heading) % 360)


def tick_label(degrees: int) -> str:
    point, rest = divmod(degrees % 360, 45)
    return str(degrees % 360) if rest else _POINTS[point]
