"""The ways in which a signature gets copied. Each takes a signature and a generator, and gives a new file's bytes."""

import io
from dataclasses import replace
from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import Image

from paraph.reading.traces.trace_file import encode_trace_file

WARP, WAVELENGTHS = 4, (150, 300)  # pixels
TRACE_WIDTH = 400  # the pixels that a trace counts as having


def _save(image, dpi, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, dpi=(dpi, dpi), **options)
    return buffer.getvalue()


def _resized(scan, rng):
    factor = rng.choice([rng.uniform(0.5, 0.9), rng.uniform(1.1, 2)])
    size = [round(side * factor) for side in scan.grey.shape[::-1]]
    return Image.fromarray(scan.grey).resize(size, Image.Resampling.BILINEAR)


def _moved(image, rng, degrees=0.0):
    paper, margins = int(np.median(image)), rng.integers(5, 60, (2, 2))
    padded = Image.fromarray(np.pad(image, margins, constant_values=paper))
    return padded.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=paper)


def scan_resaved(scan, rng):
    return _save(Image.fromarray(scan.grey), scan.dpi, "JPEG", quality=int(rng.integers(30, 90)))


def scan_rescaled(scan, rng):
    return _save(_resized(scan, rng), scan.dpi, compress_level=1)


def scan_turned(scan, rng):
    return _save(_moved(scan.grey, rng, rng.uniform(-5, 5)), scan.dpi, compress_level=1)


def scan_everything(scan, rng):
    """Rescaled, moved, turned, faded, given noise and saved as JPEG."""
    grey = np.asarray(_moved(np.asarray(_resized(scan, rng)), rng, rng.uniform(-3, 3)))
    faded = (grey * rng.uniform(0.7, 0.95) + 10 + rng.normal(0, 2, grey.shape)).clip(0, 255).astype(np.uint8)
    return _save(Image.fromarray(faded), scan.dpi, "JPEG", quality=int(rng.integers(50, 90)))


def _inked(grey):
    """The x and the y of each dark pixel."""
    return np.nonzero(cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1])[::-1]


def _waves(x, y, rng):
    """Where a smooth warp moves these points."""
    lengths, phases = rng.uniform(*WAVELENGTHS, 2), rng.random(2)
    dx, dy = WARP * np.sin(2 * np.pi * (np.stack([y, x], -1) / lengths + phases)).T
    return x + dx.T, y + dy.T


def _scan_cut(scan, rng, share):
    """Without this share of its ink, at either end."""
    grey, (x, _) = scan.grey.copy(), _inked(scan.grey)
    start, stop = np.quantile(x, [share, 1 - share]).astype(int)
    grey[:, slice(start) if rng.random() < 0.5 else slice(stop, None)] = np.median(grey)
    return _save(Image.fromarray(grey), scan.dpi, compress_level=1)


def scan_with_tick(scan, rng):
    grey = np.pad(scan.grey, 60, constant_values=np.median(scan.grey))
    x, y = _inked(grey)
    corner = np.array([np.quantile(x, rng.choice([0.002, 0.998])), rng.uniform(*np.quantile(y, [0, 1]))])
    tick = corner + rng.uniform(-20, 20, 2) + np.array([[-10, -12], [0, 0], [25, -35]])
    cv2.polylines(grey, [tick.astype(np.int32)], False, [float(np.median(grey[y, x]))], 3, cv2.LINE_AA)
    return _save(Image.fromarray(grey), scan.dpi, compress_level=1)


def scan_less_a_tenth(scan, rng):
    return _scan_cut(scan, rng, 0.1)


def scan_less_a_half(scan, rng):
    return _scan_cut(scan, rng, 0.5)


def scan_warped(scan, rng):
    grey = np.pad(scan.grey, 2 * WARP, constant_values=np.median(scan.grey))
    x, y = np.float32(_waves(*np.indices(grey.shape)[::-1], rng))
    warped = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return _save(Image.fromarray(warped), scan.dpi, compress_level=1)


def trace_shifted_in_time(trace, rng):
    return encode_trace_file(trace, datetime(2027, 1, 1) + timedelta(seconds=rng.uniform(0, 1e7)))


def trace_rescaled(trace, rng):
    xy = trace.xy * rng.uniform(0.5, 2) * rng.uniform(0.9, 1.1, 2) + rng.uniform(0, 100, 2)
    return trace_shifted_in_time(replace(trace, xy=xy, time=trace.time * rng.uniform(0.85, 1.15)), rng)


def trace_resampled(trace, rng):
    """Every other sample, less the first few."""
    kept = (np.arange(len(trace.time)) % 2 == 0) | (trace.pressure == 0)
    kept[: trace.strokes[0].start + int(rng.integers(0, 3))] = False
    thinned = replace(
        trace, xy=trace.xy[kept], time=trace.time[kept] - trace.time[kept][0], pressure=trace.pressure[kept]
    )
    return trace_shifted_in_time(thinned, rng)


def trace_everything(trace, rng):
    """Turned, given noise, rescaled in space and time, and shifted."""
    angle = np.radians(rng.uniform(-5, 5))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    noise = rng.normal(0, 0.005 * trace.xy[trace.pressure > 0].std(0).min(), trace.xy.shape)
    return trace_rescaled(replace(trace, xy=trace.xy @ turn + noise), rng)


def cut_short(trace, share):
    """Without this share of the samples in which the pen is down, at the end."""
    (down,) = trace.pressure.nonzero()
    end = down[round((1 - share) * len(down))]
    return replace(trace, xy=trace.xy[:end], time=trace.time[:end], pressure=trace.pressure[:end])


def trace_with_tick(trace, rng):
    ink, steps = trace.xy[trace.pressure > 0], np.linspace(0, 1, 15)
    tick = np.c_[steps, np.minimum(steps, 0.6 - steps)] * 0.08 * np.ptp(ink, axis=0).max()
    tick += [ink[:, 0].max(), rng.uniform(*np.quantile(ink[:, 1], [0, 1]))]
    pressure = np.r_[trace.pressure, 0, np.full(len(steps), np.median(trace.pressure[trace.pressure > 0]))]
    time = np.r_[trace.time, trace.time.max() + np.r_[0.01, 0.15 + 0.14 * steps]]
    ticked = replace(trace, xy=np.r_[trace.xy, trace.xy[-1:], tick], time=time, pressure=pressure)
    return trace_shifted_in_time(ticked, rng)


def trace_less_a_tenth(trace, rng):
    return trace_shifted_in_time(cut_short(trace, 0.1), rng)


def trace_less_a_half(trace, rng):
    return trace_shifted_in_time(cut_short(trace, 0.5), rng)


def trace_warped(trace, rng):
    pixel = np.ptp(trace.xy[trace.pressure > 0], axis=0).max() / TRACE_WIDTH
    return trace_shifted_in_time(replace(trace, xy=pixel * np.transpose(_waves(*trace.xy.T / pixel, rng))), rng)


COPYINGS = {
    "scan": (scan_resaved, scan_rescaled, scan_turned, scan_everything),
    "trace": (trace_shifted_in_time, trace_rescaled, trace_resampled, trace_everything),
}
ALTERATIONS = {
    "scan": (scan_with_tick, scan_less_a_tenth, scan_less_a_half, scan_warped),
    "trace": (trace_with_tick, trace_less_a_tenth, trace_less_a_half, trace_warped),
}
