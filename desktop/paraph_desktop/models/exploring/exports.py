"""The Lab's and the map's plots and numbers as files. Plots are drawn afresh as in `evaluate`'s report, on white."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from paraph.reading.lists.spreadsheets import encode_csv
from paraph.storage import Output, starts_with
from paraph_desktop.models.exploring.feature_map import FORGED, GENUINE, QUERY, FeatureMap, Projection
from paraph_desktop.models.exploring.lab import Findings, Lab
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Lane

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAKER = "Paraph plot"
DET_COLUMNS, MAP_COLUMNS = ("threshold", "forgeries_accepted", "genuine_rejected"), ("writer", "role", "name", "x", "y")
PLOT = Output("a plot", starts_with(rb"(\x89PNG|<\?xml).*" + MAKER.encode()))
DET = Output("a DET curve", starts_with(re.escape(encode_csv(DET_COLUMNS, []))))
MAP = Output("a map", starts_with(re.escape(encode_csv(MAP_COLUMNS, []))))
FORMS = ("png", "svg")
MARKS = {GENUINE: ("o", 14), FORGED: ("x", 14), QUERY: ("*", 160)}

_drawing = threading.Lock()  # matplotlib's style is global


@dataclass(frozen=True)
class Export:
    """`name` is the file's usual one. `write` runs off the GUI thread."""

    title: str
    name: str
    write: Callable[[Path], None]

    def save(self, shift: Shift, path: Path) -> None:
        if path.suffix.lower() != (suffix := Path(self.name).suffix):
            shift.refuse(f"{path.name}: this export needs a name that ends in {suffix}.")
        else:
            shift.tasks.run(
                lambda: self.write(path), lambda _: shift.confirm(f"Exported to {path.name}."), lane=Lane.LONG
            )


def lab_exports(lab: Lab) -> list[Export]:
    if not (findings := lab.findings):
        return []
    return [
        *_plots("Scores", "scores", partial(_draw_scores, findings, lab.threshold)),
        Export("Every comparison as CSV", "scores.csv", partial(_write_scores, findings)),
        *_plots("DET curve", "det", partial(_draw_det, findings)),
        Export("DET curve as CSV", "det.csv", partial(_write_det, findings)),
    ]


def map_exports(shown: FeatureMap) -> list[Export]:
    if not (projection := shown.projection) or not shown.may_export:
        return []
    exports = [
        *_plots("Map", "map", partial(_draw_map, projection)),
        Export("Map as CSV", "map.csv", partial(_write_map, projection)),
    ]
    return [replace(one, write=shown.audited(one.write)) for one in exports]


def _plots(title: str, stem: str, draw: Callable[["Axes"], object]) -> list[Export]:
    def write(form: str, path: Path) -> None:
        with _drawing:
            from paraph.evaluation.report.charts import encode_chart

            PLOT.write(path, encode_chart(draw, form, MAKER))

    return [Export(f"{title} as {form.upper()}", f"{stem}.{form}", partial(write, form)) for form in FORMS]


def _draw_scores(findings: Findings, threshold: float, axes: "Axes") -> None:
    from paraph.evaluation.report.charts import TEXT, draw_histograms
    from paraph.evaluation.trials import Truth

    draw_histograms(axes, {Truth.GENUINE: findings.genuine.tolist(), findings.impostor: findings.forged.tolist()})
    axes.axvline(threshold, color=TEXT, linewidth=1, label=f"threshold {threshold:.2f}")


def _draw_det(findings: Findings, axes: "Axes") -> None:
    from paraph.evaluation.report.charts import draw_det_curves

    draw_det_curves(axes, findings.genuine.tolist(), {findings.impostor: findings.forged.tolist()})


def _draw_map(projection: Projection, axes: "Axes") -> None:
    from paraph.evaluation.comparisons import legible

    owners, roles = np.array(projection.owners), np.array([point.role for point in projection.points])
    for role, (marker, size) in MARKS.items():
        if (chosen := roles == role).any():
            colours = "black" if role == QUERY else [f"C{owner}" for owner in owners[chosen]]
            x, y = projection.xy[chosen].T
            axes.scatter(x, y, s=size, c=colours, marker=marker, linewidths=0.9)
            axes.scatter([], [], s=30, c="black", marker=marker, linewidths=0.9, label=role)
    for name, place in projection.labels:
        axes.annotate(str(legible(name)), place, (0, 5), textcoords="offset points", ha="center", size=7)
    axes.margins(0.1)
    axes.set(xticks=[], yticks=[])


def _write_scores(findings: Findings, path: Path) -> None:
    from paraph.evaluation.comparisons import SCORES, encode_comparisons

    SCORES.write(path, encode_comparisons([(findings.corpus.name, findings.protocol, findings.trials)]))


def _write_det(findings: Findings, path: Path) -> None:
    rows = np.c_[findings.thresholds, 100 * findings.accepted, 100 * findings.rejected][1:]  # the first is infinite
    DET.write(path, encode_csv(DET_COLUMNS, rows.tolist()))


def _write_map(projection: Projection, path: Path) -> None:
    from paraph.evaluation.comparisons import legible

    placed = zip(projection.points, projection.xy.tolist(), strict=True)
    MAP.write(path, encode_csv(MAP_COLUMNS, ([legible(p.writer), p.role, legible(p.name), *xy] for p, xy in placed)))
