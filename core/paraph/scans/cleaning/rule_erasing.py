"""Erasing rules, and mending the strokes that cross them."""

import cv2
import numpy as np

from paraph.scans.cleaning.masks import Mask, marks_reaching
from paraph.scans.cleaning.ruled_lines import RuledLine, find_rules
from paraph.scans.tones import Grey, paper_and_darkest
from paraph.signatures import Floats

SLANTS = np.array([0, -0.5, 0.5, -1, 1, -1.6, 1.6, -2.5, 2.5])[:, None]  # columns per row at which strokes cross
FRINGE = 12  # grey levels: the palest edge of a rule that could pass for ink
NEARLY_ALL = 0.85  # of a rule's length; the rest may be blemished


def remove_rules(grey: Grey) -> Grey:
    level, upright = find_rules(grey)
    if not level:
        return grey
    grey = grey.copy()
    paper, _ = paper_and_darkest(grey)
    for image, rules in ((grey, level), (grey.T, upright)):
        for rule in rules:
            _erase(image, rule, paper)
    _erase_crumbs(grey, level, upright, paper)
    return grey


def _erase(grey: Grey, rule: RuledLine, paper: int) -> None:
    """Ink is kept where it shows through the rule, or where there is some on both sides."""
    margin, reach = int(rule.thickness) + 2, int(rule.thickness / 2 + 3.5)
    columns = np.arange(max(rule.start - margin, 0), min(rule.stop + margin, grey.shape[1]))
    rows, darkness = rule.cross_sections(grey, columns, reach, paper)
    distance = np.abs(rows - rule.centres(columns))
    fringe = max(FRINGE, 0.06 * darkness.max())
    alone = (darkness.max(0) > 1.3 * fringe) & (np.maximum(darkness[0], darkness[-1]) <= fringe)
    if not alone.any():
        alone[:] = True
    half = np.quantile((distance * (darkness > fringe)).max(0)[alone], NEARLY_ALL) + 0.15
    under = (distance <= np.clip(half, 0.55, reach - 1)) & (rows >= 0) & (rows < len(grey))

    printed = _profile(darkness, distance, alone)[under]
    through = (darkness[under] - printed - FRINGE / 3).clip(0) * paper / (paper - printed).clip(paper / 8)
    kept = np.minimum(darkness[under], np.maximum(_bridges(darkness, under), through))
    grey[rows[under], columns[np.nonzero(under)[1]]] = paper - kept


def _profile(darkness: Floats, distance: Floats, alone: Mask) -> Floats:
    """The darkness that the bare rule has at each of these distances from its centre, by thirds of a pixel."""
    thirds = (distance * 3).astype(np.intp)
    bare = [np.sort(np.r_[0, darkness[(thirds == third) & alone]]) for third in range(thirds.max() + 1)]
    return np.array([values[int(NEARLY_ALL * len(values))] for values in bare])[thirds]


def _bridges(darkness: Floats, under: Mask) -> Floats:
    """For each pixel under the rule, the darkest straight stroke through it that shows on both sides."""
    across = np.arange(under.shape[1])
    above = (under.argmax(0) - 1).clip(0)
    below = (len(under) - under[::-1].argmax(0)).clip(max=len(under) - 1)
    row, column = np.nonzero(under)
    ends = [
        np.interp(column + SLANTS * (side[column] - row), across, darkness[side, across]) for side in (above, below)
    ]
    return (np.minimum(*ends) * (1 - 0.08 * np.abs(SLANTS))).max(0)


def _erase_crumbs(grey: Grey, level: list[RuledLine], upright: list[RuledLine], paper: int) -> None:
    """Marks that lie wholly along a rule are its ragged edge, and those at a box's corner are its rounding."""
    near = np.zeros_like(grey)
    ends = np.array([0, max(grey.shape)])
    for rules, axes in ((level, [0, 1]), (upright, [1, 0])):
        for rule in rules:
            start, stop = np.c_[ends, rule.centres(ends)].round().astype(int)[:, axes].tolist()
            cv2.line(near, start, stop, [1], int(rule.thickness) + 4)
    for side in upright:
        for rule in level:
            y = rule.centres(np.array(round(side.middle)))
            x = float(side.centres(np.array(round(float(y)))))
            rounding = min(rule.overhang(x), (side.stop - side.start) / 8)
            cv2.circle(near, (round(x), round(float(y))), int(3 * rounding + 2 * rule.thickness), [1], -1)
    marked = grey < paper - FRINGE * 1.5
    grey[marked & ~marks_reaching(marked, near == 0)] = paper
