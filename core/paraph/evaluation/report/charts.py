"""Charts as SVG elements for a page, or as files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, fromstring

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from paraph.evaluation.metrics import error_curve
from paraph.evaluation.trials import NO_SCORE, Truth
from paraph.signatures import Floats

COLOURS = {Truth.GENUINE: "#0072b2", Truth.FORGED: "#d55e00", Truth.RANDOM: "#6b7280"}
SERIES = {Truth.GENUINE: "genuine", Truth.FORGED: "skilled forgeries", Truth.RANDOM: "other writers"}
TEXT, GRID = "#4a5565", "#dde1e7"
STYLE = {
    "figure.figsize": (4.4, 4.4),  # inches
    "figure.subplot.left": 0.135,
    "figure.subplot.right": 0.975,
    "figure.subplot.bottom": 0.13,
    "figure.subplot.top": 0.97,
    "font.size": 9,
    "axes.edgecolor": GRID,
    "axes.labelcolor": TEXT,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.bottom": False,
    "xtick.labelcolor": TEXT,
    "ytick.left": False,
    "ytick.labelcolor": TEXT,
    "text.parse_math": False,  # a `$` in a name stays one
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "paraph",  # or identifiers are random
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
RATES = (0.1, 0.5, 2, 5, 10, 20, 40, 60)  # per cent
INSET = 0.015  # standard deviations, by which a curve keeps clear of the frame
BINS = 50
DPI = 300


def det_curves(genuine: Sequence[float], impostors: Mapping[Truth, Sequence[float]]) -> Element:
    with _axes() as axes:
        draw_det_curves(axes, genuine, impostors)
        return _svg(axes, "DET curves")


def histograms(scores: Mapping[Truth, Sequence[float]]) -> Element:
    with _axes() as axes:
        draw_histograms(axes, scores)
        return _svg(axes, "Score histograms")


def draw_det_curves(axes: Axes, genuine: Sequence[float], impostors: Mapping[Truth, Sequence[float]]) -> None:
    """Both error rates on the normal scale, where normally distributed scores give a straight line.

    Rates below the scale run along its edge, so that a curve without errors still shows.
    """
    ticks = ndtri(np.divide(RATES, 100))
    ends = ticks[[0, -1]]
    axes.plot(ends, ends, color=GRID, linewidth=0.8)
    for truth, forged in impostors.items():
        _, accepted, rejected = error_curve(genuine, forged)
        x, y = ndtri([accepted, rejected]).clip(ends[0] + INSET, ends[1])
        framed = slice((y == ends[1]).sum() - 1, (x < ends[1]).sum() + 1)  # not every viewer of SVG clips
        axes.plot(x[framed], y[framed], color=COLOURS[truth], label=SERIES[truth])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, map(str, RATES))
    axes.set(xlim=ends, ylim=ends, xlabel="Forgeries accepted (%)", ylabel="Genuine rejected (%)")


def draw_histograms(axes: Axes, scores: Mapping[Truth, Sequence[float]]) -> None:
    """A query in which no signature was found has no score to draw."""
    edges = np.histogram_bin_edges([score for own in scores.values() for score in own if score > NO_SCORE], BINS)
    for truth, own in scores.items():
        shares, colour = 100 * np.histogram(own, edges)[0] / len(own), COLOURS[truth]
        axes.stairs(
            shares, edges, fill=True, facecolor=(colour, 0.2), edgecolor=colour, linewidth=0.9, label=SERIES[truth]
        )
    axes.set(xlabel="Score", ylabel="Share of the series (%)")


def encode_chart(draw: Callable[[Axes], object], form: str, maker: str) -> bytes:
    """A "png" or "svg" file of what `draw` draws, on white and with a legend. Its head names the `maker`."""
    file = BytesIO()
    with _axes() as axes:
        draw(axes)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0.2)
        metadata = {"Software": maker} if form == "png" else NO_METADATA | {"Creator": maker}
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(file, format=form, dpi=DPI, bbox_inches="tight", metadata=metadata)
    return file.getvalue()


def scatter(points: Floats, truths: Sequence[Truth], names: Sequence[str]) -> Element:
    """Each of the `points` (n, 2) shows its name under the pointer."""
    x, y = points.T
    with _axes() as axes:
        axes.scatter(x, y, s=14, c=[COLOURS[truth] for truth in truths], alpha=0.7, linewidths=0, gid="points")
        axes.set(xticks=[], yticks=[])
        svg = _svg(axes, "Map of features")
    marks = (mark for mark in svg.iterfind(".//g[@class='points']//*") if mark.get("style", "").startswith("fill"))
    for mark, name in zip(list(marks), names, strict=True):
        SubElement(mark, "title").text = name
    return svg


@contextmanager
def _axes() -> Iterator[Axes]:
    """In the report's style, whatever the user's own settings of matplotlib are."""
    with matplotlib.style.context(["default", STYLE]):
        yield Figure().subplots()


def _svg(axes: Axes, title: str) -> Element:
    """For use inside HTML: without namespaces, as wide as its place, and with classes where charts would share ids."""
    file = BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(file, format="svg", transparent=True, metadata=NO_METADATA)
    svg = fromstring(file.getvalue())
    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        if element.tag == "g" and "id" in element.attrib:
            element.set("class", element.attrib.pop("id"))
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "role": "img", "aria-label": title}
    return svg
