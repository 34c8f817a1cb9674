"""Running the shipped detector, and merging what its cells say into boxes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from paraph.networks import has_fast_bfloat16, load_shipped
from paraph.pages.boxes import Box, area, overlap, shared_area
from paraph.pages.network import STRIDE, Answers, Detector, places
from paraph.pages.view import FAR, VIEW_PIXELS, shrink, to_view
from paraph.scans.tones import Ink
from paraph.signatures import Floats, Scan

LEAST_CONFIDENCE = 0.05
MOST_BOXES = 40
SAME_BOX = 0.5  # intersection over union, from which two cells vote on one box
SAME_SIGNATURE = 0.6  # of the smaller box that lies within the larger, from which only the likelier is kept
LEAST_TURN_ODDS = 1.0  # as a logarithm; most pages are upright


@dataclass(frozen=True)
class Detection:
    """`boxes` are on the page once it is given so many quarter `turns` clockwise. A `close` view is no page."""

    boxes: list[Box]
    turns: int = 0
    close: bool = False


@cache
def load_detector() -> Detector:
    return load_shipped(Detector(), "detector")


def detect(page: Scan) -> Detection:
    near, turns = shrink(page.grey, VIEW_PIXELS), 0
    answers = _ask(to_view(near), far=False)
    close = bool(answers.close > 0)
    if not close and (answers.turns.max() - answers.turns[0, 0]) > LEAST_TURN_ODDS:
        turned = np.ascontiguousarray(np.rot90(near, -(likeliest := int(answers.turns.argmax()))))
        again = _ask(to_view(turned), far=False)
        if again.turns.log_softmax(1)[0, 0] > answers.turns.log_softmax(1)[0, 0] + LEAST_TURN_ODDS:
            near, answers, turns = turned, again, likeliest
    far = shrink(near, VIEW_PIXELS / FAR**2)
    cells = _cells(answers, near.shape), _cells(_ask(to_view(far), far=True), far.shape)
    height, width = np.rot90(page.grey, turns).shape
    boxes = []
    for likelihood, shares in _merge(*map(np.concatenate, zip(*cells, strict=True)))[:MOST_BOXES]:
        left, top, right, bottom = np.rint(shares * [width, height, width, height]).astype(int).tolist()
        if right > left and bottom > top:
            boxes.append(Box(left, top, right - left, bottom - top, likelihood))
    return Detection(boxes, turns, close)


def _ask(view: Ink, far: bool) -> Answers:
    padded = np.pad(view, [(STRIDE, STRIDE + -side % STRIDE) for side in view.shape])
    where = places(padded.shape, view.shape, (-STRIDE, -STRIDE), far)
    with torch.inference_mode(), torch.autocast("cpu", enabled=has_fast_bfloat16(where.device)):
        return load_detector()(torch.from_numpy(padded)[None, None], where[None])


def _cells(answers: Answers, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """The confidence (n,) of each cell that sees something, and its edges (n, 4) as shares of the view."""
    confidence = answers.logits.sigmoid().numpy().ravel()
    edges = ((answers.edges[0].flatten(1).numpy().T - STRIDE) / (shape[::-1] * 2)).clip(0, 1)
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
