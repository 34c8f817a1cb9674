"""Erasing printed words, and sparing the strokes that run into them."""

import cv2
import numpy as np

from paraph.scans.cleaning.captions import LEAST_HEIGHT, WORD_GAP, Boxes, Caption, find_captions, mark_boxes
from paraph.scans.cleaning.masks import Mask, marks_reaching, spread, square
from paraph.scans.cleaning.rows import fit_line
from paraph.scans.tones import LEAST_CONTRAST, Grey, paper_and_darkest
from paraph.signatures import Floats

DEPTHS = (0.62, 0.3)  # of the darkest ink: the first parts black print from the pen, the second finds grey print
DESCENT = 0.38  # of the ascent
DIRECTIONS = 24
LEAST_CUT_LETTERS = 5  # where no other print was found


def remove_captions(grey: Grey) -> Grey:
    paper, darkest = paper_and_darkest(grey)
    written = grey
    for depth in DEPTHS:
        marked = written < paper - max(LEAST_CONTRAST, round(depth * (paper - darkest)))
        boxes = mark_boxes(marked)
        for caption in find_captions(boxes):
            written = _erase(written, caption, paper)
    strays = _cut_letters(boxes, len(grey), LEAST_CUT_LETTERS if written is grey else 1)
    strays += [box for box in boxes[boxes[:, 3] > LEAST_HEIGHT][:2] if _is_cross(marked, *box)]
    if strays:
        written = written.copy()
    for x, y, width, height in strays:
        written[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2] = paper
    return written


def _erase(grey: Grey, caption: Caption, paper: int) -> Grey:
    """Wipe the marks that lie within the line of print. Black print is first parted from a paler pen by its tone."""
    tone = float(np.median([grey[y : y + h, x : x + w].min() for x, y, w, h in caption.letters]))
    baseline = np.polyval(caption.baseline, np.arange(grey.shape[1]))
    rows = slice(max(0, int(baseline.min() - 3 * caption.height)), int(baseline.max() + 2 * caption.height))
    grey = grey.copy()
    strip = grey[rows]
    baseline -= rows.start
    rise = baseline - np.arange(len(strip))[:, None]
    band = (rise < caption.ascent + 1) & (rise > -DESCENT * caption.ascent - 2)

    faint = paper - max(LEAST_CONTRAST, 0.2 * (paper - tone))
    elsewhere = np.r_[grey[: rows.start].ravel(), strip[~band], grey[rows.stop :].ravel()]
    pen = np.quantile(np.r_[elsewhere[elsewhere < faint], paper], 0.05)
    strokes = _passing_strokes(strip < min(faint, paper - (paper - pen) / 4), band, caption)
    if tone + 2 * LEAST_CONTRAST < pen < faint:
        letters = spread(_letters(strip < min(pen, (paper + tone) / 2), band, baseline, caption), 1)
        before = strip.copy()
        strip[letters] = paper
        mended = cv2.morphologyEx(strip, cv2.MORPH_OPEN, square(int(caption.height / 4) | 3))
        np.copyto(strip, np.maximum(mended, before), where=letters & strokes)
    marked = strip < faint
    letters = _letters(marked & ~strokes, band, baseline, caption)
    strip[letters | (spread(letters, round(1 + caption.height / 30)) & ~marked)] = paper
    return grey


def _passing_strokes(marked: Mask, band: Mask, caption: Caption) -> Mask:
    """Ink that comes from outside the line of print, and runs straight for longer than a letter is tall."""
    passing = marks_reaching(marked, ~band)
    strokes = np.zeros(marked.shape, bool)
    if (passing & band).any():
        reach = int(0.65 * caption.ascent) + 1
        for angle in np.linspace(0, np.pi, DIRECTIONS, endpoint=False):
            offsets = np.rint(np.outer([np.sin(angle), np.cos(angle)], np.linspace(-reach, reach, 25))).astype(int)
            ruler = np.zeros((2 * reach + 1,) * 2, np.uint8)
            ruler[offsets[0] + reach, offsets[1] + reach] = 1
            strokes |= cv2.morphologyEx(passing.view(np.uint8), cv2.MORPH_OPEN, ruler, borderValue=[0]) > 0
    return spread(strokes, 1) & passing


def _letters(marked: Mask, band: Mask, baseline: Floats, caption: Caption) -> Mask:
    """The marks within the band, for as far as letters go on standing on the baseline."""
    count, marks, stats, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    within = np.bincount(marks[marked & ~band], minlength=count) == 0
    within[0] = False
    left, top, width, height, _ = np.asarray(stats, np.intp).T
    right = left + width
    standing = within & (np.abs(top + height - baseline.take(left, mode="clip")) < 1.5 + caption.height / 12)
    gap = WORD_GAP * caption.height
    span, wider = (0, 0), (caption.letters[0, 0], caption.letters[-1, 0] + caption.letters[-1, 2])
    while wider != span:
        span = wider
        words = standing & (right > span[0] - gap) & (left < span[1] + gap)
        wider = left[words].min(initial=span[0]), right[words].max(initial=span[1])
    return (within & (right > span[0] - gap / 2) & (left < span[1] + gap / 2))[marks]


def _cut_letters(boxes: Boxes, height: int, least: int) -> list[Boxes]:
    """A crop's top or bottom edge may run through a line of print, and leave a fringe of short marks."""
    short = boxes[boxes[:, 3] < boxes[:, 3].max(initial=0) / 4]
    fringes = short[short[:, 1] == 0], short[short[:, 1] + short[:, 3] == height]
    return [box for fringe in fringes if np.count_nonzero(fringe[:, 3] > 2) >= least for box in fringe]


def _is_cross(marked: Mask, x: int, y: int, width: int, height: int) -> bool:
    """The X that shows where to sign fills its diagonals and nothing else, and is its own mirror image."""
    if not 0.6 < width / height < 1.6:
        return False
    rows, columns = np.nonzero(marked[y : y + height, x : x + width])
    upright = columns - fit_line(rows, columns)[0] * rows  # italics lean
    upright = np.rint(upright - upright.min()).astype(np.intp)
    mark = np.zeros((height, upright.max() + 1), np.float32)
    mark[rows, upright] = 1
    cells = np.asarray(cv2.resize(mark, (5, 5), interpolation=cv2.INTER_AREA), np.float32)
    diagonals, sides = np.r_[cells.diagonal(), cells[::-1].diagonal()], cells[[0, 2, 2, 4], [2, 0, 4, 2]]
    lopsided = max(np.abs(cells - mirrored).sum() for mirrored in (cells[::-1], cells[:, ::-1]))
    return bool(diagonals.min() > 0.1 and sides.max() < 0.3 * cells[2, 2] and lopsided < 0.4 * cells.sum())
