"""What images and PDFs share: pixels become a page, square and dark on light, within the limits."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_FILE_PIXELS, MAX_PAGES, MAX_PIXELS
from paraph.signatures import Pixels, Scan

USUAL_DPI = 300.0
SCANNER_DPI = (100, 2400)  # the 72 or 96 that cameras and editors write measures nothing
NEARLY_SQUARE = 1.01

MID_GREY = 128
LEAST_INK_SHARE = 1e-4  # of a page's pixels
LEAST_CONTRAST = 64
SOLID = 0.7  # of its convex hull, that a sheet of paper fills and a signature does not
LEAST_SHEET = 0.04  # of the image


@dataclass(frozen=True)
class Raster:
    """A page's size in the file's pixels, and how many of those make an inch across and down."""

    width: int
    height: int
    dpi: tuple[float, float] = (USUAL_DPI, USUAL_DPI)

    @property
    def square_size(self) -> tuple[int, int]:
        """Width and height once the coarser axis is stretched to the finer."""
        finest = max(self.dpi)
        if finest < NEARLY_SQUARE * min(self.dpi):
            return self.width, self.height
        return round(self.width * finest / self.dpi[0]), round(self.height * finest / self.dpi[1])


def require_page_count(count: int, name: str) -> None:
    if count > MAX_PAGES:
        raise UnreadableFileError(name, f"the file has more than the limit of {MAX_PAGES} pages")


def require_pixels(rasters: Sequence[Raster], name: str) -> None:
    """Refuse pages that are too large, before any is decoded."""
    pixels = [width * height for width, height in (raster.square_size for raster in rasters)]
    if max(pixels, default=0) > MAX_PIXELS:
        raise too_many_pixels(name)
    if sum(pixels) > MAX_FILE_PIXELS:
        raise UnreadableFileError(name, f"the pages together have more than the limit of {MAX_FILE_PIXELS:,} pixels")


def too_many_pixels(name: str) -> UnreadableFileError:
    return UnreadableFileError(name, f"the image has more than the limit of {MAX_PIXELS:,} pixels")


def make_page(pixels: Pixels, dpi: tuple[float, float], name: str) -> Scan:
    height, width = pixels.shape[:2]
    size = Raster(width, height, dpi).square_size
    finest = round(max(dpi), 1)  # PNG and BMP count whole pixels per metre
    measured = SCANNER_DPI[0] <= finest <= SCANNER_DPI[1]
    grey = pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    scale, colour = (width / size[0], height / size[1]), pixels if _has_colour(pixels) else None
    page = Scan(grey, finest if measured else USUAL_DPI, name, scale, colour=colour)
    if _is_negative(grey):
        page = page.mapped(np.invert)
    return page if size == (width, height) else page.mapped(lambda plane: cv2.resize(plane, size))


def _has_colour(pixels: Pixels) -> bool:
    """Grey is often saved as three equal channels."""
    sparse = pixels[::3, ::3]
    return pixels.ndim == 3 and bool(
        (sparse[..., 0] != sparse[..., 2]).any() or (sparse[..., 0] != sparse[..., 1]).any()
    )


def _is_negative(grey: NDArray[np.uint8]) -> bool:
    """Whether these are light lines on a dark ground.

    A dim photo is dark too, but its ink is darker still; and a sheet on a dark table is light, but solid.
    """
    sparse = grey[::7, ::7]
    if np.count_nonzero(sparse < MID_GREY) < sparse.size / 2:
        return False
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).astype(float).cumsum() / grey.size
    darkest, ground, lightest = np.searchsorted(shares, [LEAST_INK_SHARE, 0.5, 1 - LEAST_INK_SHARE]).tolist()
    if lightest - ground < max(LEAST_CONTRAST, 2 * (ground - darkest)):
        return False
    light = cv2.threshold(grey, (ground + lightest) / 2, 255, cv2.THRESH_BINARY)[1]
    outlines, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    sheets = 0
    for hull in map(cv2.convexHull, outlines):
        if (area := cv2.contourArea(hull)) > LEAST_SHEET * grey.size:
            lit = cv2.countNonZero(cv2.bitwise_and(light, cv2.fillConvexPoly(np.zeros_like(light), hull, (255,))))
            sheets += lit * (lit > SOLID * area)
    return sheets < cv2.countNonZero(light) / 2
