"""How long files take to read, and how quickly and cheaply those past a limit are refused.

Each file is read in a process of its own, whose peak memory includes Python and the libraries. Needs Linux.
"""

import io
import json
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from paraph.errors import FileError
from paraph.reading.files import decode_pages, decode_signature, has_pages, read_bytes
from paraph.reading.limits import MAX_BYTES, MAX_PAGES, MAX_SAMPLES
from paraph.reading.traces.formats import WRITERS
from paraph.signatures import Trace

A4_AT_600_DPI = (4961, 7016)
REPEAT_SECONDS = 0.5


def saved(image: Image.Image, format: str, pages: int = 1, **options: object) -> bytes:
    buffer = io.BytesIO()
    more = {"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {}
    image.save(buffer, format, **more, **options)
    return buffer.getvalue()


def files() -> Iterator[tuple[str, bytes]]:
    from paraph.synthetic import SyntheticWriter

    scan, trace = Image.fromarray(SyntheticWriter(0).genuine_scan(0).grey), SyntheticWriter(0).genuine_trace(0)
    for format in ("PNG", "JPEG", "PDF"):
        yield f"Signature, {scan.width} × {scan.height}, {format}", saved(scan, format)
    page = Image.new("RGB", A4_AT_600_DPI, "ivory")
    page.paste(scan, (3000, 6000))
    for format in ("JPEG", "TIFF", "PDF"):
        yield f"Colour A4 at 600 dpi, {format}", saved(page, format, dpi=(600, 600))
    yield "Ten 1-bit A4 pages at 600 dpi, TIFF", saved(page.convert("1", dither=0), "TIFF", 10, compression="group4")

    seconds = np.arange(30_000) / 500
    minute = Trace(30 * np.c_[np.sin(seconds), np.cos(7 * seconds)], seconds, np.sin(3 * seconds).clip(0))
    for title, signing in ((f"{len(trace.time)} samples", trace), ("A minute at 500 Hz", minute)):
        for extension in (".txt", ".csv", ".inkml", ".json", ".iso"):
            yield f"{title}, {extension}", WRITERS[extension].encode(signing)

    too_many = MAX_SAMPLES + 1
    yield "Too many bytes", bytes(MAX_BYTES + 1)
    yield "Too many bytes for a trace", bytes(MAX_BYTES)
    yield "Too many pixels", saved(Image.new("1", (30_000, 30_000)), "PNG")
    yield "Too many pixels in all, TIFF", saved(Image.new("1", A4_AT_600_DPI), "TIFF", 11, compression="group4")
    yield "Too many pixels, PDF", saved(Image.new("1", (9000, 9000)), "PDF")
    for format in ("TIFF", "PDF"):
        yield f"Too many pages, {format}", saved(Image.new("1", (8, 8)), format, 3 * MAX_PAGES)
    yield "Too much drawing, PDF", b"%PDF-1.4\n1 0 obj<<>>stream\n" + zlib.compress(bytes(MAX_BYTES))
    yield "Too many samples, table", b"1.5 2.5 0.5 2027-01-02 09:30:01.000000\n" * (2 * MAX_SAMPLES)
    yield "Too many samples, JSON", json.dumps([[{"x": 1.5, "y": 2.5, "time": 1e12}] * 2 * too_many]).encode()
    yield "Too many samples, InkML", b"<ink><trace>" + b"1 1," * 30 * too_many + b"</trace></ink>"
    yield "Too many tags, XML", b"<ink>" + b"<a/>" * 30 * too_many + b"</ink>"
    yield "Too deep, XML", b"<a>" * 90_000
    yield "Too deep, JSON", b"[" * 1_000_000


def measure(path: str) -> None:
    """Print the best time of a few reads, the peak memory and the outcome."""
    times, outcome = list[float](), "read"
    while len(times) < 2 or sum(times) < REPEAT_SECONDS:
        start = time.process_time()
        try:
            data = read_bytes(path)
            (decode_pages if has_pages(data) else decode_signature)(data, path)
        except FileError as error:
            outcome = error.problem
        data = b""
        times.append(time.process_time() - start)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    print(f"{1000 * min(times):.1f} | {peak:.0f} | {outcome} |")


def main() -> None:
    print("| File | Processor ms | Peak MiB | Outcome |\n|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        for title, data in files():
            path.write_bytes(data)
            print(f"| {title} | ", end="", flush=True)
            subprocess.run([sys.executable, __file__, path], check=True)


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
