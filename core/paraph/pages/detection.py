"""Running the shipped detector, and merging what its cells say into boxes."""

from functools import cache
from importlib.resources import files

import numpy as np
import safetensors.torch
import torch

from paraph.errors import ModelError
from paraph.pages.boxes import Box, area, overlap, shared_area
from paraph.pages.network import STRIDE, Detector, places
from paraph.pages.view import FAR, VIEW_PIXELS, shrink, to_view
from paraph.scans.ink import Ink
from paraph.signatures import Floats, Scan

WEIGHTS = files("paraph_models") / "detector" / "weights.safetensors"

LEAST_CONFIDENCE = 0.05
MOST_BOXES = 20
SAME_BOX = 0.5  # intersection over union, from which two cells vote on one box
SAME_SIGNATURE = 0.6  # of the smaller box that lies within the larger, from which only the likelier is kept


@cache
def load_detector() -> Detector:
    detector = Detector()
    try:
        detector.load_state_dict(safetensors.torch.load(WEIGHTS.read_bytes()))
    except (OSError, safetensors.SafetensorError, RuntimeError) as error:
        raise ModelError(f"{WEIGHTS}: these are not weights that this version of Paraph can load.") from error
    return detector.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def detect(page: Scan) -> list[Box]:
    near = shrink(page.grey, VIEW_PIXELS)
    views = [(near, False), (shrink(near, VIEW_PIXELS / FAR**2), True)]
    cells = [_ask_cells(to_view(grey), far) for grey, far in views]
    confidence, edges = map(np.concatenate, zip(*cells, strict=True))
    height, width = page.grey.shape
    boxes = []
    for likelihood, shares in _merge(confidence, edges)[:MOST_BOXES]:
        left, top, right, bottom = np.rint(shares * [width, height, width, height]).astype(int).tolist()
        if right > left and bottom > top:
            boxes.append(Box(left, top, right - left, bottom - top, likelihood))
    return boxes


def _ask_cells(view: Ink, far: bool) -> tuple[Floats, Floats]:
    """The confidence (n,) of each cell that sees something, and its edges (n, 4) as shares of the page."""
    padded = np.pad(view, [(STRIDE, STRIDE + -side % STRIDE) for side in view.shape])
    where = places(padded.shape, view.shape, (-STRIDE, -STRIDE), far)
    with torch.inference_mode():
        logits, found = load_detector()(torch.from_numpy(padded)[None, None], where[None])
    confidence = logits.sigmoid().numpy().ravel()
    edges = ((found[0].flatten(1).numpy().T - STRIDE) / (view.shape[::-1] * 2)).clip(0, 1)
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
