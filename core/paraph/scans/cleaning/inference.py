"""Running the shipped cleaner."""

import math
from functools import cache, partial

import cv2
import numpy as np
import torch

from paraph.networks import load_shipped
from paraph.scans.cleaning.network import Cleaner
from paraph.scans.cleaning.planes import planes
from paraph.scans.tones import Grey
from paraph.signatures import Floats, Pixels

LEAST_PIXELS = 70_000  # as in training; on a smaller image, neat handwriting looks like print
MOST_ENLARGED = 3  # by area; beyond that, strokes look like bars
PADDING = 32  # a multiple of the network's stride; each new size of image costs a compilation


@cache
def load_cleaner() -> Cleaner:
    return load_shipped(Cleaner(), "cleaner")


def ask_cleaner(lit: Grey, colour: Pixels | None, most_pixels: int) -> tuple[Floats, Floats, Floats]:
    """For each pixel, in an image of `most_pixels` at most: its darkness, the chance that the pen touched it, and the
    share of the darkness that is then the pen's.
    """
    scale = math.sqrt(min(max(lit.size, LEAST_PIXELS), most_pixels, MOST_ENLARGED * lit.size) / lit.size)
    if scale != 1:
        size = [max(1, round(scale * side)) for side in lit.shape[::-1]]
        resize = partial(cv2.resize, dsize=size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        lit = np.asarray(resize(lit), np.uint8)
        colour = None if colour is None else np.asarray(resize(colour), np.uint8)
    seen, (height, width) = planes(lit, colour), lit.shape
    padded = cv2.copyMakeBorder(seen, 0, -height % PADDING, 0, -width % PADDING, cv2.BORDER_CONSTANT)
    with torch.inference_mode():
        logits = load_cleaner()(torch.from_numpy(padded)[None].permute(0, 3, 1, 2))
        touched, share = cv2.split(logits.sigmoid_()[0].numpy().transpose(1, 2, 0)[:height, :width])
    return seen[..., 0].clip(0), touched, share
