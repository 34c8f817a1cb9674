"""Finding printed words. Their letters stand apart on one baseline and reach the same two heights."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.scans.cleaning.masks import Mask
from paraph.scans.cleaning.rows import find_rows, fit_line
from paraph.signatures import Floats

Boxes = NDArray[np.intp]  # (n, 4): left, top, width, height

LEAST_LETTERS = 4
# The letters needed, by whether they agree to the pixel and whether they stand apart from the other writing.
LEAST_EVIDENCE = {(True, True): LEAST_LETTERS, (False, True): 5, (True, False): 6, (False, False): 11}
LEAST_HEIGHT = 5  # pixels
PRECISION = 0.04  # of a letter's height: round letters overshoot the baseline a little
WORD_GAP = 2.2  # letter heights
MOST_MARKS = 600
MOST_CAPTIONS = 8


@dataclass(frozen=True)
class Caption:
    """`baseline` is a slope and an intercept. `letters` are those that gave it away, from left to right."""

    baseline: Floats
    letters: Boxes

    @property
    def height(self) -> float:
        return float(self.letters[:, 3].max())

    @property
    def ascent(self) -> float:
        """How far above the baseline the print may reach. The letters that were found may be the short ones."""
        return max(1.2 * self.height, 1.6 * float(np.median(self.letters[:, 3])))


def mark_boxes(marked: Mask) -> Boxes:
    """The box around each separate mark, from left to right."""
    outlines, _ = cv2.findContours(marked.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    longest = sorted(outlines, key=len)[-2 * MOST_MARKS :]
    outer = [tuple(cv2.boundingRect(outline)) for outline in longest if cv2.contourArea(outline, oriented=True) <= 0]
    return np.array(sorted(outer), np.intp).reshape(-1, 4)


def find_captions(boxes: Boxes) -> list[Caption]:
    left, top, width, height = boxes.T
    letter_like = (height >= LEAST_HEIGHT) & (width <= 4 * height)
    if letter_like.sum() < LEAST_LETTERS:
        return []
    x, foot = left + width / 2, (top + height).astype(float)
    tolerance = max(1, PRECISION * float(np.median(height[letter_like])))
    captions = []
    for baseline in find_rows(x[letter_like], foot[letter_like], tolerance, LEAST_LETTERS, MOST_CAPTIONS):
        drop = np.where(letter_like, np.abs(foot - baseline[0] * x - baseline[1]), np.inf)
        standing = np.flatnonzero(drop <= np.maximum(1, PRECISION * height))
        gaps = (left[standing[1:]] - (left + width)[standing[:-1]]) / height[standing[1:]]
        for run in np.split(standing, np.flatnonzero(gaps > 2 * WORD_GAP) + 1):
            if len(run) >= LEAST_LETTERS and (caption := _confirm(boxes, run, drop)):
                captions.append(caption)
    return captions[:MOST_CAPTIONS]


def _confirm(boxes: Boxes, run: NDArray[np.intp], drop: Floats) -> Caption | None:
    """A caption, if the marks of this run are too regular for a hand. `drop` is each mark's from the baseline."""
    letters = boxes[run[_of_two_heights(boxes[run, 3])]]
    left, top, width, height = letters.T
    usual = np.median(height)
    among = (boxes[:, 0] >= left[0]) & (boxes[:, 0] <= left[-1]) & (drop < 0.6 * usual)
    if len(letters) < 0.55 * among.sum() or width.sum() < 0.45 * (left[-1] + width[-1] - left[0]):
        return None
    foot = top + height
    twins = ((foot == foot[:, None]) & (top == top[:, None])).sum(1) > 1
    exact = bool(np.bincount(foot).max() >= 0.8 * len(foot) and twins.sum() >= max(LEAST_LETTERS, 0.7 * len(foot)))
    others = np.delete(boxes, run, axis=0)
    sizes, rises = others[:, 2] + others[:, 3], foot.mean() - others[:, 1] - others[:, 3] / 2
    apart = bool(sizes @ np.abs(rises - usual / 2) > 1.3 * usual * sizes.sum())
    if len(letters) < LEAST_EVIDENCE[exact, apart or (exact and not len(others))]:
        return None
    return Caption(fit_line(left + width / 2, foot), letters)


def _of_two_heights(heights: NDArray[np.intp]) -> Mask:
    """The letters of the commonest height, and of the next commonest that a typeface could pair with it."""
    alike = np.abs(heights - heights[:, None]) <= max(1, PRECISION * np.median(heights))
    first = alike[alike.sum(1).argmax()]
    rest = alike & ~first & (np.abs(np.log(heights / np.median(heights[first]))) < 0.5)
    return first | rest[rest.sum(1).argmax()]
