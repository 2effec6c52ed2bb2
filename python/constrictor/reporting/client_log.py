"""The lines that a client writes to its match log."""

from collections.abc import Iterator

from constrictor.client.session import Session
from constrictor.client.view import View, ViewEvent
from constrictor.reporting.match_log import Line, circle_field, rounded, shared_lines, start_line
from constrictor.shared.events import Ended
from constrictor.wire.messages import Started
from constrictor_kit.timed import SECOND_US

SAMPLE_EVERY_US = SECOND_US // 10


def client_lines(event: ViewEvent, view: View) -> Iterator[Line]:
    if isinstance(event, Started):
        yield start_line(event, view.mode, view.layout)
    fairness = {"zones_fair": view.zones_were_fair} if isinstance(event, Ended) else {}
    yield from (line | fairness for line in shared_lines(event))


def client_sample(session: Session) -> Line:
    view = session.view
    return {
        "event": "sample",
        "zone": circle_field(view.circle),
        "position": rounded(view.position.tolist()),
        "known": view.avatars["player"].tolist(),
        "corrections": session.prediction.corrections,
    }
