"""Which strokes of a scan are unusual for its writer, and which of the writer's strokes it lacks.

The query is warped onto each reference. A point is unusual if it looks unlike the place where it lands, or if the
warp had to squeeze it out of proportion. The references are warped onto each other in the same way, to learn how much
the writer varies at that very place. The constants were chosen on the dev corpora; `benchmarks/evidence.py` measures.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph import resnet
from paraph.engines.description import Encoding
from paraph.engines.matcher import Strokes
from paraph.scans.canvas import placements_by
from paraph.scans.tones import Ink
from paraph.scans.warping import Warp, fit_warp, mapped, squared_distances, turns
from paraph.signatures import Floats

MOST_REFERENCES = 5  # every pair of them is warped
POINTS = 300  # of each line
NEIGHBOURHOOD = 10  # pixels of the canvas, over which each measure is averaged
TURN_COST = 10  # pixels that a stroke at right angles counts as lying away
UNLIKENESS_COST = 2  # in the warp, for each typical distance between references

LEAST_SQUEEZE, TYPICAL_SQUEEZE = 0.1, 0.4  # the first is added to all, since the eye misses as much
SHARES = np.array([0.7, 0.3])  # of unlikeness and of squeeze, in a point's difference
OWN_SHARE = 0.6  # of what is expected. The rest is a typical writer, because a few references show little
UNUSUAL = 1.55  # times what is expected
LEAST_MISS = 6  # pixels; the query lacks a stroke that it misses by this much more than any reference does
ADDED = 18  # pixels from every reference's strokes, at which a stroke is unusual whatever it looks like


@dataclass(frozen=True, eq=False)
class _Line:
    """`whole` is the centre line on the canvas, `points` a sample of it, and `looks` their descriptors."""

    placement: Floats
    whole: Floats
    points: Floats
    cells: Floats
    looks: Floats
    neighbours: Floats

    @classmethod
    def of(cls, encoding: Encoding) -> "_Line":
        (placement,) = placements_by(encoding["moments"].numpy(force=True), [float(encoding["degrees"])])
        whole = mapped(encoding["centre_line"].numpy(force=True), placement)
        points = np.random.default_rng(0).permutation(whole)[:POINTS]
        cells = encoding["cells"].float().numpy(force=True)
        near = np.exp((squared_distances(points, points) / (-2 * NEIGHBOURHOOD**2)).clip(-30))
        return cls(placement, whole, points, cells, _looks(cells, points), near / near.sum(1, keepdims=True))

    def averaged(self, values: Floats) -> Floats:
        """From a value for each of `points` to the mean around each."""
        return values @ self.neighbours.T

    def along(self, values: Floats) -> tuple[Floats, Floats]:
        """The whole line on its ink, each point with the value of the nearest of `points`."""
        return self.on_ink(self.whole), values[squared_distances(self.whole, self.points).argmin(1)]

    def on_ink(self, places: Floats) -> Floats:
        return (places[:, :2] - self.placement[:2, 2]) @ np.linalg.inv(self.placement[:2, :2]).T


@dataclass(frozen=True, eq=False)
class _Fit:
    """For each of our points: its `partner` among theirs, its `misses`, and `measures` (unlikeness, squeeze)."""

    warp: Warp
    partners: NDArray[np.intp]
    misses: Floats
    measures: Floats


def stroke_evidence(references: Sequence[Encoding], query: Encoding, ink: Ink, typical: float) -> Strokes | None:
    """The nearest reference comes first. `typical` is the distance between a typical writer's references.

    None if an encoding has no centre line.
    """
    if not all(len(one.get("centre_line", ())) for one in (query, *references)):
        return None
    ours, *theirs = map(_Line.of, (query, *references[:MOST_REFERENCES]))
    fits, back = [_fit(ours, one, typical) for one in theirs], _fit(theirs[0], ours, typical)
    among = [[_fit(one, other, typical) for other in theirs if other is not one] for one in theirs]

    expected = np.array([[typical], [TYPICAL_SQUEEZE]])
    nearest_miss = np.full(len(theirs[0].points), LEAST_MISS)
    if len(theirs) > 1:
        own = [np.median([fit.measures for fit in row], 0) for row in among]
        there = np.mean([measures[:, fit.partners] for measures, fit in zip(own, fits, strict=True)], 0)
        expected = ours.averaged(there) ** OWN_SHARE * expected ** (1 - OWN_SHARE)
        nearest_miss = np.max([fit.misses for fit in among[0]], 0)
    unlike = np.exp(SHARES @ np.log(np.median([fit.measures for fit in fits], 0) / expected)) / UNUSUAL
    added = np.min([fit.misses for fit in fits], 0) / ADDED
    lacking = back.misses / (nearest_miss + LEAST_MISS)
    return Strokes(
        ink,
        *ours.along(np.maximum(unlike, added)),
        *theirs[0].along(lacking),
        lambda places: ours.on_ink(back.warp(places @ theirs[0].placement[:2, :2].T + theirs[0].placement[:2, 2])),
    )


def _fit(ours: _Line, theirs: _Line, typical: float) -> _Fit:
    warp = fit_warp(ours.points, theirs.points, UNLIKENESS_COST / typical * (1 - ours.looks @ theirs.looks.T))
    moved = warp(ours.points[:, :2])

    def gaps(line: Floats) -> Floats:
        return squared_distances(moved, line) + (TURN_COST * turns(ours.points, line)) ** 2

    unlikeness = (1 - (ours.looks * _looks(theirs.cells, moved)).sum(1)).clip(typical / 100)
    on_canvas = np.stack([warp(ours.points[:, :2] + step) - moved for step in np.eye(2, dtype=np.float32)], 2)
    on_paper = np.linalg.inv(theirs.placement[:2, :2]) @ on_canvas @ ours.placement[:2, :2]
    longest, shortest = np.linalg.svd(on_paper, compute_uv=False).T
    squeeze = LEAST_SQUEEZE + np.log(longest / np.maximum(shortest, longest / 10))
    measures = ours.averaged(np.stack([np.sqrt(gaps(theirs.whole).min(1)), unlikeness, squeeze]))
    return _Fit(warp, gaps(theirs.points).argmin(1), measures[0], measures[1:])


def _looks(cells: Floats, places: Floats) -> Floats:
    """The descriptors between the cells' centres."""
    x, y = ((places[None, :, axis].astype(np.float32) + 0.5) / resnet.STRIDE - 0.5 for axis in (0, 1))
    looks = np.asarray(cv2.remap(cells, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0], np.float32)
    return looks / np.linalg.norm(looks, axis=1, keepdims=True)
