"""The connection's figures, over a graph of the last 15 seconds' round trips and losses."""

from constrictor.interface.net_graph import SAMPLES, Sample, Traffic
from godot import Control, Label, PanelContainer, Rect2, exposed, onready

_SCALE_MIN_US = 100_000


@exposed
class NetGraph(PanelContainer):
    _plot = onready("%Plot", Control)

    def _ready(self) -> None:
        self._plot.draw.connect(self._draw_plot)
        self.restart("")

    def restart(self, route: str) -> None:
        self.traffic = Traffic(route)

    def add(self, sample: Sample) -> None:
        self.traffic.samples.append(sample)
        if self.visible:
            for number, (name, value) in enumerate(self.traffic.figures().items(), start=1):
                self.get_node_as(f"%Figures/Name{number}", Label).text = name
                self.get_node_as(f"%Figures/Value{number}", Label).text = value
            self._plot.queue_redraw()

    def _draw_plot(self) -> None:
        samples, (width, height) = self.traffic.samples, self._plot.size
        top_us = max([_SCALE_MIN_US, *(sample.round_trip_us for sample in samples)])
        ping, loss = (self.get_theme_color(name, "NetGraph") for name in ("ping", "loss"))
        step = width / SAMPLES
        for index, sample in enumerate(samples, start=SAMPLES - len(samples)):
            for share, colour in ((sample.round_trip_us / top_us, ping), (sample.loss, loss)):
                bar = max(share * height, colour is ping)
                self._plot.draw_rect(Rect2(index * step, height - bar, step - 1, bar), colour)
