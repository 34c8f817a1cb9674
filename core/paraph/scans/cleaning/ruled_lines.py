"""Finding signing lines and the sides of boxes. No hand draws so far, so straight and so evenly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paraph.scans.cleaning.masks import Mask
from paraph.scans.cleaning.rows import MOST_SLOPE, find_rows, fit_line
from paraph.scans.tones import LEAST_CONTRAST, Grey, paper_and_darkest
from paraph.signatures import Floats

Indices = NDArray[np.intp]

PROBES = (np.arange(128) * (np.sqrt(5) - 1) / 2) % 1  # uneven, so that they cannot keep missing a line's dots
LEAST_HITS = 14  # of those
MOST_RULES = 6  # each way
LEAST_LENGTH = 0.5  # of everything on the paper
LEAST_PIXELS = 32
LEAST_DASHES = 5
# Roughness is in pixels, roughly. The hand's straightest strokes are short, slope, or run among others.
MOST_ROUGHNESS = 0.55  # of a level line that runs clear from end to end
FLAWLESS = 0.1  # enough for any level line
LEVEL = 0.035  # a slope of two degrees
LONG = 600  # pixels; over more than these a scanner's own distortion shows


@dataclass(frozen=True)
class RuledLine:
    """A line that runs from column `start` up to `stop`. `line` is its slope and intercept."""

    line: Floats
    start: int
    stop: int
    thickness: float

    def centres(self, columns: Indices) -> Floats:
        return self.line[0] * columns + self.line[1]

    @property
    def middle(self) -> float:
        """The row of its midpoint."""
        return float(self.line[0] * (self.start + self.stop) / 2 + self.line[1])

    def overhang(self, column: float) -> float:
        """The distance to its nearer end."""
        return min(abs(column - self.start), abs(column - self.stop))

    def cross_sections(self, grey: Grey, columns: Indices, reach: int, paper: int) -> tuple[Indices, Floats]:
        """Row numbers and darkness along it, each (2 reach + 1, columns). Past the image is paper."""
        rows = np.rint(self.centres(columns)).astype(np.intp) + np.arange(-reach, reach + 1)[:, None]
        inside = rows.clip(0, len(grey) - 1)
        return rows, (np.float32(paper) - grey[inside, columns]).clip(0) * (rows == inside)


def find_rules(grey: Grey) -> tuple[list[RuledLine], list[RuledLine]]:
    """The level rules, and the upright ones as they lie in the transposed image.

    An upright counts only as part of a frame, because a hand can draw a short downstroke perfectly straight.
    """
    paper, darkest = paper_and_darkest(grey)
    faintest = max(LEAST_CONTRAST, round(0.15 * (paper - darkest)))
    level = _level_rules(grey, paper, faintest)
    upright = _level_rules(grey.T, paper, faintest) if level else []
    return level, [side for side in upright if any(_frames(side, rule, len(grey)) for rule in level)]


def _frames(side: RuledLine, rule: RuledLine, height: int) -> bool:
    closes = rule.overhang(side.middle) < 0.08 * (rule.stop - rule.start)
    return abs(side.line[0] + rule.line[0]) < LEVEL and (closes or side.stop - side.start == height)


def _level_rules(grey: Grey, paper: int, faintest: int) -> list[RuledLine]:
    """Probe some columns for thin marks, and look closely wherever their centres line up."""
    marked = np.flatnonzero(grey.min(0) < paper - faintest)
    extent = marked[-1] + 1 - marked[0] if marked.size else 0
    if extent < LEAST_PIXELS:
        return []
    columns = np.unique(marked[0] + (PROBES * extent).astype(np.intp))
    tops, bottoms = _runs(grey.T[columns] < paper - faintest)
    probe, top = np.divmod(tops, len(grey) + 1)
    thickness = bottoms - tops
    thin = thickness < max(8, 0.03 * max(grey.shape))
    x, y, thickness = columns[probe[thin]].astype(float), (top + (thickness - 1) / 2)[thin], thickness[thin]
    tolerance = max(0.75, extent / 800)
    rules = []
    for line in find_rows(x, y, tolerance, LEAST_HITS, MOST_RULES):
        hits = np.abs(y - line[0] * x - line[1]) <= 1.5 * tolerance
        if hits.any() and np.ptp(x[hits]) > 0.8 * LEAST_LENGTH * extent:
            guess = RuledLine(line, int(marked[0]), int(marked[-1]) + 1, _median(thickness[hits]))
            if rule := _confirm(grey, guess, paper, faintest):
                rules.append(rule)
    return rules


def _confirm(grey: Grey, guess: RuledLine, paper: int, faintest: int) -> RuledLine | None:
    """The rule as it really lies, if there is one near this guess. It is judged where no stroke meets it."""
    columns = np.arange(guess.start, guess.stop)
    rows, darkness = guess.cross_sections(grey, columns, int(guess.thickness / 2 + 2.5), paper)
    peak = darkness.max(0)
    untouched = np.maximum(darkness[0], darkness[-1]) <= faintest
    alone = untouched & (peak > faintest)
    darkness[darkness < faintest / 2] = 0
    mass = darkness.sum(0)
    centres = (darkness * rows).sum(0) / mass.clip(1)
    line, tolerance = guess.line, 0.6 * max(1, len(columns) / LONG / 1.2)
    for slack in (1.5, 1, 1):
        true = alone & (np.abs(centres - line[0] * columns - line[1]) <= slack * tolerance)
        if true.sum() < LEAST_HITS:
            return None
        alone &= mass <= 1.3 * _median(mass[true]) + _median(peak[true]) / 2  # or a stroke runs along it
        true &= alone
        line = fit_line(columns[true], centres[true])

    course = line[0] * columns + line[1]
    covered = (darkness * (np.abs(rows - course) <= 0.75)).max(0) > _median(peak[true]) / 2
    pitch = _dash_pitch(covered, untouched) if abs(line[0]) < MOST_SLOPE else 0
    span = _longest_stretch(covered, max(2, len(columns) / 100, 1.2 * pitch))
    alone, true = alone[span], true[span]
    share = len(alone) / len(columns)
    if share < LEAST_LENGTH or true.sum() < max(LEAST_HITS, 0.7 * alone.sum()):
        return None
    if len(_runs(covered[span])[0]) > LEAST_DASHES and guess.thickness > max(7, len(alone) / 60):
        return None  # a line of bold print

    roughness = _roughness((centres - course)[span][true], None if pitch else mass[span][true])
    roughness += (1 - true.sum() / alone.sum()) / 2
    clear = 1 if pitch else min(1, 2.5 * true.mean())
    allowed = max(FLAWLESS, MOST_ROUGHNESS * share**4 * clear * max(1, len(alone) / LONG))
    if roughness > (allowed if abs(line[0]) < LEVEL else allowed / 3):
        return None
    return RuledLine(line, guess.start + span.start, guess.start + span.stop, guess.thickness)


def _roughness(offsets: Floats, masses: Floats | None) -> float:
    """How far a line wanders and swells, by eighths, so that a scanner's ragged edges average out."""
    parts = np.array_split(np.arange(len(offsets)), 8)
    wander = np.mean([abs(offsets[part].mean()) for part in parts])
    swell = 0 if masses is None else np.mean([abs(_median(masses[part]) / _median(masses) - 1) for part in parts])
    return float(wander + 2 * swell)


def _dash_pitch(covered: Mask, untouched: Mask) -> float:
    """Pixels from one dash or dot to the next, or 0. The feet of printed letters keep a beat too, but not alone."""
    starts, stops = _runs(covered)
    met = np.r_[0, np.cumsum(~untouched)]
    if np.count_nonzero(met[starts] == met[stops]) < LEAST_DASHES - 1:
        return 0
    steps = np.diff(starts + stops) / 2
    pitch = _median(steps)
    on_beat = np.count_nonzero(np.abs(steps - pitch) <= max(1, 0.06 * pitch))
    return pitch if on_beat >= max(LEAST_DASHES, 0.4 * len(steps)) else 0


def _longest_stretch(covered: Mask, widest_gap: float) -> slice:
    starts, stops = _runs(covered)
    if not len(starts):
        return slice(0, 0)
    breaks = np.flatnonzero(starts[1:] - stops[:-1] > widest_gap)
    starts, stops = starts[np.r_[0, breaks + 1]], stops[np.r_[breaks, -1]]
    longest = (stops - starts).argmax()
    return slice(int(starts[longest]), int(stops[longest]))


def _runs(mask: Mask) -> tuple[Indices, Indices]:
    """Where each run along the last axis starts and stops, as flat indices into rows that are one longer."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _median(values: Floats | Indices) -> float:
    """At a fraction of the cost of numpy's."""
    return float(np.sort(values)[len(values) // 2])
