"""Lifting the pen's ink off the paper. Torch is imported only once there is something on it.

Rules take away shadows, patterns, ruled lines and a lone caption, being more exact. The cleaner does the rest.
"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from paraph.scans.cleaning.caption_erasing import remove_captions
from paraph.scans.cleaning.masks import Mask, Window, marks_reaching, spread, window_around
from paraph.scans.cleaning.patterns import remove_pattern
from paraph.scans.cleaning.rule_erasing import remove_rules
from paraph.scans.cleaning.shadows import remove_shadows
from paraph.scans.tones import LEAST_CONTRAST, Grey, paper_and_darkest
from paraph.signatures import Floats, Pixels, Scan

MOST_PIXELS = 2_000_000  # many times what the canvas can show
GLANCE_PIXELS, QUICK_PIXELS, LOOK_PIXELS = 30_000, 50_000, 100_000  # that the cleaner sees at a time
MARGIN = 8  # pixels
FAINT = 0.2  # of the darkest ink; what is paler is the paper's grain or tint

# Shares of a bare signature's marks, at a glance.
ALL_PEN = 0.015  # may be anything else
UNSURE, SURELY_PRINT = 0.15, 0.003  # or so much may, if hardly any surely is

LEAST_APART, MUCH_PRINT = 0.01, 0.2  # of the marks
SURE_OVER_UNSURE = 0.7  # pixels that are surely print, for each that is neither surely that nor surely pen
MOSTLY = 0.7  # of one mark
LEVEL_STROKE = 15  # times as wide as high
LEAST_BESIDE_CAPTION = 0.7  # of the marks; where the rule takes more, it may have taken a barcode for letters
PLAIN = 0.2  # doubt, up to which a quick look will do
WORTH_ASKING_AGAIN = 0.1  # doubt, after the close one
MOST_DOUBT = 1.0  # more ink is undecided than is kept
NEARLY_ALL = 0.9  # of the marks
UNDECIDED = 0.25  # from even odds
TOUCHED, SURELY_TOUCHED = 0.4, 0.9
FULL_SHARE = 0.9  # and more is all of a pixel's darkness


@dataclass(frozen=True, eq=False)
class Lifted:
    """`lit` is the scan in even light, and `grey` the pen alone on it. Both are shrunk to `MOST_PIXELS` at most.

    `erased` is the share of all marks that was not the pen's. `doubt` is the ink that the cleaner could not decide on,
    as a share of what it kept.
    """

    lit: Grey
    grey: Grey
    erased: float = 0
    doubt: float = 0


_lifted: WeakKeyDictionary[Scan, Lifted] = WeakKeyDictionary()  # framing, the engine and the vault all ask


def lift(scan: Scan, *, from_page: bool = False) -> Lifted:
    """A part that was cut `from_page` mostly holds print, and is given no glance."""
    if scan not in _lifted:
        small = scan.mapped(_shrink)
        lit = remove_shadows(small.grey)
        pen, doubt = (_look_quickly if from_page else _pen_alone)(remove_rules(remove_pattern(lit)), small.colour)
        _lifted[scan] = _measured(lit, pen, doubt)
    return _lifted[scan]


def share_lifting(whole: Scan, part: Scan, window: Window, painted: Mask) -> None:
    """`part` is this window of `whole` with some pixels painted over, and need not be cleaned again."""
    if (lifted := lift(whole)).lit.shape == whole.grey.shape:
        paper = np.uint8(paper_and_darkest(lifted.lit)[0])
        lit, pen = (np.where(painted, paper, grey[window]) for grey in (lifted.lit, lifted.grey))
        _lifted[part] = _measured(lit, lit if lifted.grey is lifted.lit else pen, lifted.doubt)


def _measured(lit: Grey, pen: Grey, doubt: float) -> Lifted:
    return Lifted(lit, pen, 0 if pen is lit else max(0, 1 - _marked(pen) / max(_marked(lit), 1)), doubt)


def _marked(grey: Grey) -> int:
    """The pixels that are clearly darker than the paper."""
    paper, _ = paper_and_darkest(grey)
    return int(np.count_nonzero(grey < paper - 2 * LEAST_CONTRAST))


def _pen_alone(lit: Grey, colour: Pixels | None) -> tuple[Grey, float]:
    """And the doubt. Most crops hold nothing else, or just a caption, and are spared the close look."""
    if _is_all_pen(lit, colour):
        return lit, 0
    wordless = remove_captions(lit)
    if wordless is not lit and _marked(wordless) > LEAST_BESIDE_CAPTION * _marked(lit):
        wordless = remove_rules(wordless)  # a line may have looked short beside the print that is now gone
        if _is_all_pen(wordless, colour):
            return wordless, 0
    return _look(lit, colour)


def _look_quickly(lit: Grey, colour: Pixels | None) -> tuple[Grey, float]:
    """Captions and lines are plain at half the pixels. Whatever is not gets the close look."""
    if _is_blank(lit):
        return lit, 0
    dark, touched, share = _ask(lit, colour, window := _marked_window(lit), QUICK_PIXELS)
    kept, doubt = _kept(dark, touched, share, lit[window].shape)
    if doubt > PLAIN:
        return _look(lit, colour)
    return (_keeping(lit, window, kept), doubt) if _shows_print(dark, touched) else (lit, 0)


def _look(lit: Grey, colour: Pixels | None) -> tuple[Grey, float]:
    if _is_blank(lit):
        return lit, 0
    window = _marked_window(lit)
    dark, touched, share = _ask(lit, colour, window, LOOK_PIXELS)
    if not _shows_print(dark, touched):
        return lit, 0
    if dark.size < lit[window].size / 2 and (pen := (touched > SURELY_TOUCHED) & (dark > FAINT / 2 * dark.max())).any():
        closer = _within(window, window_around(pen, round(0.12 * math.sqrt(pen.size))), pen.shape)
        if lit[closer].size < lit[window].size / 4:  # a small signature amid much else
            window, (dark, touched, share) = closer, _ask(lit, colour, closer, LOOK_PIXELS)
    kept, doubt = _kept(dark, touched, share, lit[window].shape)
    if doubt > WORTH_ASKING_AGAIN:  # upside down, the cleaner makes other slips
        rows, columns = (slice(part.stop - 1, part.start - 1 if part.start else None, -1) for part in window)
        _, again, its_share = (answer[::-1, ::-1] for answer in _ask(lit, colour, (rows, columns), LOOK_PIXELS))
        both, neither = np.sqrt(touched * again), np.sqrt((1 - touched) * (1 - again))
        kept, doubt = _kept(dark, both / (both + neither + 1e-9), (share + its_share) / 2, lit[window].shape)
    if doubt > MOST_DOUBT and np.mean(touched[dark > FAINT * dark.max()] < 1 - SURELY_TOUCHED) < NEARLY_ALL:
        return lit, MOST_DOUBT  # it may all be an odd signature, which a person must look at
    return _keeping(lit, window, kept), doubt


def _keeping(lit: Grey, window: Window, kept: Floats) -> Grey:
    paper, _ = paper_and_darkest(lit)
    grey = np.full_like(lit, paper)
    grey[window] = np.rint(paper - kept * (np.float32(paper) - lit[window]).clip(0))
    return grey


def _is_all_pen(lit: Grey, colour: Pixels | None) -> bool:
    """At a glance. Blank paper is too."""
    if _is_blank(lit):
        return True
    dark, touched, _ = _ask(lit, colour, _marked_window(lit), GLANCE_PIXELS)
    marks = (dark - FAINT / 2 * dark.max()).clip(0)
    perhaps, surely = (
        (marks * share).sum() / max(marks.sum(), 1e-6) for share in (1 - touched, touched < 1 - SURELY_TOUCHED)
    )
    return bool(perhaps <= ALL_PEN or (perhaps <= UNSURE and surely <= SURELY_PRINT))


def _is_blank(lit: Grey) -> bool:
    paper, darkest = paper_and_darkest(lit)
    return paper - darkest < LEAST_CONTRAST


def _marked_window(lit: Grey) -> Window:
    paper, darkest = paper_and_darkest(lit)
    window = window_around(lit < paper - max(LEAST_CONTRAST / 2, FAINT / 2 * (paper - darkest)), MARGIN)
    is_solid = np.median(lit[window][::4, ::4]) < paper - LEAST_CONTRAST  # and would pass for the paper there
    return (slice(0, len(lit)), slice(0, lit.shape[1])) if is_solid else window


def _ask(lit: Grey, colour: Pixels | None, window: Window, most_pixels: int) -> tuple[Floats, Floats, Floats]:
    from paraph.scans.cleaning.inference import ask_cleaner

    return ask_cleaner(lit[window], None if colour is None else colour[window], most_pixels)


def _shows_print(dark: Floats, touched: Floats) -> bool:
    """Print stands apart somewhere, or there is much of it. A little within the pen's marks is the cleaner's slip.

    So is a long level stroke, such as an underline: had it been ruled, a rule would have erased it.
    """
    marked = dark > FAINT * dark.max()
    count, labels, measures, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    marks, (_, _, width, height, whole) = np.asarray(labels)[marked], measures.T
    printed = np.bincount(marks, touched[marked] < 1 - SURELY_TOUCHED, count) * (width < LEVEL_STROKE * height)
    apart = printed[printed > MOSTLY * whole].sum()
    undecided = np.count_nonzero(np.abs(touched[marked] - 0.5) < SURELY_TOUCHED - 0.5)
    return bool(printed.sum() > SURE_OVER_UNSURE * undecided) and bool(
        apart > LEAST_APART * len(marks) or printed.sum() > MUCH_PRINT * len(marks)
    )


def _kept(dark: Floats, touched: Floats, share: Floats, shape: tuple[int, ...]) -> tuple[Floats, float]:
    """The share of each pixel's darkness to keep, in an image of this shape, and the doubt."""
    pen = dark * share
    tone = np.percentile(pen[touched > TOUCHED], 98) if (touched > TOUCHED).any() else 1
    inked = pen > FAINT * tone
    strokes = marks_reaching(inked & (touched > TOUCHED), touched > SURELY_TOUCHED)
    doubt = np.count_nonzero(inked & (np.abs(touched - 0.5) < UNDECIDED)) / (np.count_nonzero(strokes) or 1)
    kept = (share / FULL_SHARE).clip(0, 1) * (spread(strokes, 2) & (touched > TOUCHED))
    if kept.shape != shape:  # what the cleaner says of bare paper means nothing, and must not bleed into a stroke
        weight = dark + np.float32(0.01)
        kept = cv2.resize(kept * weight, shape[::-1]) / cv2.resize(weight, shape[::-1])
    return kept, float(doubt)


def _within(outer: Window, inner: Window, shape: tuple[int, ...]) -> Window:
    """`inner` lies in an image of this shape that shows `outer`."""
    rows, columns = (
        slice(*(whole.start + end * (whole.stop - whole.start) // side for end in (part.start, part.stop)))
        for whole, part, side in zip(outer, inner, shape, strict=True)
    )
    return rows, columns


def _shrink(pixels: Pixels) -> Pixels:
    factor = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / MOST_PIXELS))
    if factor <= 1:
        return np.ascontiguousarray(pixels)
    size = [max(1, side // factor) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
