"""Running the shipped scout and detector, and merging what their cells say into boxes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch

from paraph.networks import load_shipped
from paraph.pages.boxes import Box, area, overlap, shared_area
from paraph.pages.network import STRIDE, Answers, Detector, Finder, Scout, places
from paraph.pages.view import FAR, View, near_view, shrink
from paraph.signatures import Floats, Scan

LEAST_CONFIDENCE = 0.05
MOST_BOXES = 40
SAME_BOX = 0.5  # intersection over union, from which two cells vote on one box
SAME_SIGNATURE = 0.6  # of the smaller box that lies within the larger, from which only the likelier is kept
LEAST_TURN_ODDS = 1.0  # as a logarithm; most pages are upright

CHEQUE_SHAPES = (1.7, 3.2)  # width over height
PLAIN_ODDS = 2.0  # as a logarithm, that the scout must give for a whole page, and for an upright one
UNSURE = (0.2, 0.8)  # confidences of the scout, between which the detector is asked
WRITING = (0.5, 0.62)  # of a cheque's width and height; up to there lie the payee, the sum and the account
UNSIGNED_TOP = 0.4  # of a cheque's height, which the scout passes over
LONG = 200  # pixels of the near view, from which a signature may show whole only in the far one
PART = 0.1  # of a box that lies within the likeliest one, from which it is of the same signature
LIKELY_PART = 0.5  # the confidence from which such a box widens it; a fainter one often holds the caption

# The confidence (n,) of each cell that sees something, and its edges (n, 4) as shares of the view.
Cells = tuple[Floats, Floats]


@dataclass(frozen=True)
class Detection:
    """`boxes` are on the page once it is given so many quarter `turns` clockwise. A `close` view is no page."""

    boxes: list[Box]
    turns: int = 0
    close: bool = False


@cache
def load_detector() -> Finder:
    return load_shipped(Detector(), "detector")


@cache
def load_scout() -> Finder:
    return load_shipped(Scout(), "scout")


def detect(page: Scan) -> Detection:
    return _scout(page) or _search(page)


def _scout(page: Scan) -> Detection | None:
    """Only of an upright cheque with plainly one signature. It sees a long one in parts, which overlap."""
    (height, width), near = page.grey.shape, near_view(page)
    if not CHEQUE_SHAPES[0] < width / height < CHEQUE_SHAPES[1]:
        return None
    top = int(UNSIGNED_TOP * len(near.grey))
    answers = _ask(load_scout(), near, far=False, top=top)
    if answers.close > -PLAIN_ODDS or answers.turns.log_softmax(1)[0, 0] < -math.exp(-PLAIN_ODDS):
        return None
    cells = [_cells(answers, near.grey.shape, top)]
    if (np.diff(cells[0][1][:, ::2]) * near.grey.shape[1] > LONG).any():
        cells.append(_far_cells(load_scout(), near))
    boxes = _boxes(cells, page.grey.shape)
    if not boxes or boxes[0].confidence < UNSURE[1]:
        return None
    parts = [box for box in boxes if shared_area(box.edges, boxes[0].edges) > PART * area(box.edges)]
    others = [box for box in boxes if box not in parts and not _is_writing(box, width, height)]
    if any(box.confidence > UNSURE[0] for box in others):
        return None
    edges = np.array([box.edges for box in parts if box.confidence > LIKELY_PART], int)
    (x, y), (right, bottom) = edges[:, :2].min(0).tolist(), edges[:, 2:].max(0).tolist()
    return Detection([Box(x, y, right - x, bottom - y, boxes[0].confidence), *others])


def _is_writing(box: Box, width: int, height: int) -> bool:
    middle = box.edges.reshape(2, 2).mean(0) / [width, height]
    return box.confidence < UNSURE[1] and bool((middle < WRITING).all())


def _search(page: Scan) -> Detection:
    detector, near, turns = load_detector(), near_view(page), 0
    answers = _ask(detector, near, far=False)
    close = bool(answers.close > 0)
    if not close and (answers.turns.max() - answers.turns[0, 0]) > LEAST_TURN_ODDS:
        turned = View.of(np.ascontiguousarray(np.rot90(near.grey, -(likeliest := int(answers.turns.argmax())))))
        again = _ask(detector, turned, far=False)
        if again.turns.log_softmax(1)[0, 0] > answers.turns.log_softmax(1)[0, 0] + LEAST_TURN_ODDS:
            near, answers, turns = turned, again, likeliest
    cells = _cells(answers, near.grey.shape), _far_cells(detector, near)
    return Detection(_boxes(cells, np.rot90(page.grey, turns).shape), turns, close)


def _far_cells(finder: Finder, near: View) -> Cells:
    far = View.of(shrink(near.grey, near.grey.size / FAR**2))
    return _cells(_ask(finder, far, far=True), far.grey.shape)


def _boxes(cells: Sequence[Cells], shape: tuple[int, ...]) -> list[Box]:
    """On a page of this shape."""
    boxes = []
    for likelihood, shares in _merge(*map(np.concatenate, zip(*cells, strict=True)))[:MOST_BOXES]:
        left, top, right, bottom = np.rint(shares * (shape[::-1] * 2)).astype(int).tolist()
        if right > left and bottom > top:
            boxes.append(Box(left, top, right - left, bottom - top, likelihood))
    return boxes


def _ask(finder: Finder, view: View, far: bool, top: int = 0) -> Answers:
    """About the view from the row `top` down."""
    height, width = (ink := view.ink[top:]).shape
    margins = STRIDE, STRIDE + -height % STRIDE, STRIDE, STRIDE + -width % STRIDE
    padded = cv2.copyMakeBorder(ink, *margins, cv2.BORDER_CONSTANT)
    where = places(padded.shape, view.grey.shape, (-STRIDE, top - STRIDE), far)
    with torch.inference_mode():
        return finder(torch.from_numpy(padded)[None, None], where[None])


def _cells(answers: Answers, shape: tuple[int, ...], top: int = 0) -> Cells:
    confidence, corner = answers.logits.sigmoid().numpy().ravel(), [-STRIDE, top - STRIDE] * 2
    edges = ((answers.edges[0].flatten(1).numpy().T + corner) / (shape[::-1] * 2)).clip(0, 1)
    seen = (confidence >= LEAST_CONFIDENCE) & (area(edges) > 0)
    return confidence[seen], edges[seen]


def _merge(confidence: Floats, edges: Floats) -> list[tuple[float, Floats]]:
    merged = []
    while len(confidence):
        best = confidence.argmax()
        voters = overlap(edges, edges[best]) >= SAME_BOX
        box = np.average(edges[voters], axis=0, weights=confidence[voters] ** 2)
        merged.append((float(confidence[best]), box))
        others = ~voters & (shared_area(edges, box) < SAME_SIGNATURE * np.minimum(area(edges), area(box)))
        confidence, edges = confidence[others], edges[others]
    return merged
