"""The ways in which a signature gets copied. Each takes a signature and a generator, and gives a new file's bytes."""

import io
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
from PIL import Image

from paraph.reading.trace_file import encode_trace_file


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


COPYINGS = {
    "scan": (scan_resaved, scan_rescaled, scan_turned, scan_everything),
    "trace": (trace_shifted_in_time, trace_rescaled, trace_resampled, trace_everything),
}
