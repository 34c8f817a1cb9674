"""A trace as ink on paper."""

import math

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from paraph.errors import NotASignatureError, ParaphError
from paraph.signatures import Floats, Scan, Trace

MM_PER_INCH = 25.4
USUAL_SIZE_MM = 60.0
LARGEST_SIZE_MM = 300.0  # no signature outgrows a sheet of A4, whatever its file says
MARGIN_MM = 4.0
LOWEST_DPI, HIGHEST_DPI = 25, 1200

# OpenCV's lines are a whole number of pixels wide, so they are drawn this finely and averaged down.
CANVAS_DPI = 900
PRESSURE_LEVELS = 12  # from none to the median
FIRMEST = 1.5  # times the median pressure, beyond which a line gets no wider
PIECES_PER_SAMPLE = 3  # a quick pen moves millimetres between samples, which would show as corners


def draw(trace: Trace, dpi: float = 300, *, pen_width: float = 0.35, ink: int = 30, paper: int = 255) -> Scan:
    """Draw the strokes, anti-aliased, with a margin of paper around them.

    A trace in millimetres keeps its size; any other is scaled until its longer side is `USUAL_SIZE_MM`.
    `pen_width` (mm) and `ink` (a grey level, like `paper`) are the line's at the trace's median
    pressure, because devices differ in what they call 1. A lighter touch is thinner and paler, a firmer
    one wider.
    """
    if not LOWEST_DPI <= dpi <= HIGHEST_DPI:
        raise ParaphError(f"A trace can be drawn at {LOWEST_DPI} to {HIGHEST_DPI} dpi, not at {dpi:g}.")
    if not trace.strokes:
        raise NotASignatureError(trace.name, "the pen never touches the surface")

    pieces = _pieces(trace)
    ends = pieces[..., :2] + MARGIN_MM
    levels = np.rint(pieces[:, 0, 2] * PRESSURE_LEVELS).astype(int)

    fineness = math.ceil(CANVAS_DPI / dpi)
    width, height = (math.ceil((ends[..., axis].max() + MARGIN_MM) * dpi / MM_PER_INCH) for axis in (0, 1))
    pixels_per_mm = fineness * dpi / MM_PER_INCH
    lines = np.rint(ends * pixels_per_mm).astype(np.int32)
    canvas = np.full((height * fineness, width * fineness), paper, np.uint8)
    for level in np.unique(levels):  # firmest last, so that crossings keep the darker ink
        force = level / PRESSURE_LEVELS
        thickness = max(1, round(pen_width * pixels_per_mm * (0.4 + 0.6 * force)) - 1)
        tone = paper + (ink - paper) * (0.55 + 0.45 * min(force, 1))
        cv2.polylines(canvas, list(lines[levels == level]), False, (tone,), thickness)
    grey = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)
    return Scan(np.asarray(grey, np.uint8), float(dpi), trace.name)


def _pieces(trace: Trace) -> Floats:
    """The inked path in short straight pieces, of no length for a dot.

    The shape is (pieces, 2 ends, 3): x and y in millimetres, and pressure as a multiple of the median.
    """
    rows = np.flatnonzero(trace.pressure > 0)
    xy = _in_millimetres(trace.xy[rows].astype(float), trace.metadata.get("unit"))
    usual = np.median(trace.pressure[rows])
    firmness = np.minimum(trace.pressure[rows], FIRMEST * usual) / usual
    samples = np.column_stack([xy, firmness]).round(6)  # the interpolator divides by differences
    curve = PchipInterpolator(np.arange(len(rows) + 1), np.vstack([samples, samples[-1]]))
    goes_on = np.diff(rows, append=rows[-1]) == 1
    steps = np.linspace(0, 1, PIECES_PER_SAMPLE + 1)
    points: Floats = curve(np.arange(len(rows))[:, None] + goes_on[:, None] * steps)
    return np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 3)


def _in_millimetres(xy: Floats, unit: str | None) -> Floats:
    """The points (n, 2) in millimetres from the corner of their bounding box."""
    shifted: Floats = xy - xy.min(axis=0)
    size = float(shifted.max())
    if size == 0 or (unit == "mm" and size <= LARGEST_SIZE_MM):
        return shifted
    return shifted / size * USUAL_SIZE_MM
