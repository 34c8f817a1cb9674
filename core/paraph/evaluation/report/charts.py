"""Charts as SVG elements. The page's style sheet colours them, by the class of each series."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from paraph.evaluation.metrics import error_curve
from paraph.signatures import Floats

SIZE, LEFT, TOP, SIDE = 420, 52, 12, 356  # pixels
RATES = (0.1, 0.5, 2, 5, 10, 20, 40, 60)  # per cent
INSET = 0.015  # standard deviations, by which a curve keeps clear of the frame
BINS = 50

Ticks = Mapping[float, str]


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """A child element. Its text is escaped when it is written, so a name stays a name."""
    child = SubElement(parent, tag, {key.strip("_").replace("_", "-"): str(value) for key, value in attributes.items()})
    child.text = text
    return child


class _Plot:
    """A square whose axes span their ticks. A tick without a label only marks an end."""

    def __init__(self, parent: Element, title: str, x: Ticks, y: Ticks, labels: tuple[str, str] = ("", "")) -> None:
        self.svg = add(parent, "svg", viewBox=f"0 0 {SIZE} {SIZE}", role="img", aria_label=title)
        self.low, self.high = np.array([min(x), min(y)]), np.array([max(x), max(y)])
        add(self.svg, "rect", x=LEFT, y=TOP, width=SIDE, height=SIDE, class_="grid")
        for value, label in x.items():
            across, bottom = self.place([value], [min(y)])[0]
            add(self.svg, "path", d=f"M{across} {TOP}v{SIDE}", class_="grid")
            add(self.svg, "text", label, x=across, y=bottom + 16, text_anchor="middle")
        for value, label in y.items():
            _, down = self.place([min(x)], [value])[0]
            add(self.svg, "path", d=f"M{LEFT} {down}h{SIDE}", class_="grid")
            add(self.svg, "text", label, x=LEFT - 6, y=down + 4, text_anchor="end")
        square = {"x": LEFT, "y": TOP, "width": SIDE, "height": SIDE}
        self.inside = add(self.svg, "svg", None, viewBox=" ".join(map(str, square.values())), **square)  # it clips
        add(self.svg, "text", labels[0], x=LEFT + SIDE / 2, y=SIZE - 14, text_anchor="middle")
        add(self.svg, "text", labels[1], x=-TOP - SIDE / 2, y=14, text_anchor="middle", transform="rotate(-90)")

    def place(self, x: ArrayLike, y: ArrayLike) -> list[list[float]]:
        shares = (np.column_stack([x, y]) - self.low) / (self.high - self.low)
        near = shares.clip(-1, 2)  # a rate of 100% lies at infinity
        return (near * [SIDE, -SIDE] + [LEFT, TOP + SIDE]).round(1).tolist()

    def line(self, x: ArrayLike, y: ArrayLike, series: str) -> None:
        points = [f"{across},{down}" for across, down in self.place(x, y)]
        changing = (point for point, before in zip(points, ["", *points], strict=False) if point != before)
        add(self.inside, "polyline", points=" ".join(changing), class_=series)


def det_curves(parent: Element, genuine: Sequence[float], impostors: Mapping[str, Sequence[float]]) -> None:
    """Both error rates on the normal scale, where normally distributed scores give a straight line.

    Rates below the scale run along its edge, so that a curve without errors still shows.
    """
    ticks = {float(ndtri(rate / 100)): str(rate) for rate in RATES}
    plot = _Plot(parent, "DET curves", ticks, ticks, ("Forgeries accepted (%)", "Genuine rejected (%)"))
    plot.line([min(ticks), max(ticks)], [min(ticks), max(ticks)], "grid")
    for series, forged in impostors.items():
        _, accepted, rejected = error_curve(genuine, forged)
        x, y = ndtri([accepted, rejected]).clip(min(ticks) + INSET)
        plot.line(x, y, series)


def histograms(parent: Element, scores: Mapping[str, Sequence[float]]) -> None:
    edges = np.histogram_bin_edges(np.concatenate(list(scores.values())), BINS)
    shares = {series: 100 * np.histogram(own, edges)[0] / len(own) for series, own in scores.items()}
    x, y = _even_ticks(edges[0], edges[-1]), _even_ticks(0, max(own.max() for own in shares.values()))
    plot = _Plot(parent, "Score histograms", x, y, ("Score", "Share of the series (%)"))
    for series, own in shares.items():
        plot.line(edges.repeat(2), np.pad(own.repeat(2), 1), f"{series} filled")


def scatter(parent: Element, points: Floats, series: Sequence[str], names: Sequence[str]) -> None:
    """Each point shows its name under the pointer."""
    margins = 0.03 * np.ptp(points, axis=0) + 1e-6
    x, y = (dict.fromkeys(ends, "") for ends in zip(points.min(0) - margins, points.max(0) + margins, strict=True))
    plot = _Plot(parent, "Map of features", x, y)
    for (across, down), own, name in zip(plot.place(*points.T), series, names, strict=True):
        add(add(plot.inside, "circle", cx=across, cy=down, r=2.5, class_=own), "title", name)


def _even_ticks(low: float, high: float) -> Ticks:
    """At most seven round numbers that enclose the range."""
    power = 10 ** np.floor(np.log10((high - low) / 5))
    step = next(step * power for step in (1, 2, 5, 10) if step * power >= (high - low) / 5)
    return {n * step: f"{n * step:.4g}" for n in range(int(np.floor(low / step)), int(np.ceil(high / step)) + 1)}
