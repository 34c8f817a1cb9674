"""Between trace formats, and from a trace to an image."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli.output import complain
from paraph.errors import FileError, WrongKindError
from paraph.storage import Output

if TYPE_CHECKING:
    from paraph.signatures import Trace

commands = typer.Typer()

IMAGES = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
    ".webp": "WEBP",
}
WHITE = 250  # JPEG may dim a drawing's margin a little
OPENING_BYTES = 3  # by which the trace formats differ
OUT_HELP = (
    "Its extension names the format: .txt (Paraph), .tsv (the bare five columns), .csv, .inkml, "
    ".json (signature_pad), .iso (ISO/IEC 19794-7:2007), or an image's, such as .png."
)


@commands.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A trace, in any format that Paraph reads.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help=OUT_HELP)],
    dpi: Annotated[int, typer.Option(help="The resolution of an image.")] = 300,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it is an earlier conversion.")] = False,
) -> None:
    """Write a trace in another format, or draw it as an image. Says what the new file cannot hold."""
    from paraph.reading.files import decode_signature, has_pages, read_bytes
    from paraph.reading.traces.formats import WRITERS
    from paraph.signatures import Trace

    extension = target.suffix.lower()
    if extension not in WRITERS.keys() | IMAGES.keys():
        raise FileError(str(target), f"the extension must be one of {', '.join([*WRITERS, *IMAGES])}")
    data = read_bytes(source)
    trace = None if has_pages(data) else decode_signature(data, str(source))
    if not isinstance(trace, Trace):
        raise WrongKindError(str(source), "this is a scan, and only a trace can be converted")
    if not trace.strokes:
        raise FileError(trace.name, "the pen never touched the tablet")

    converted, note = _draw(trace, IMAGES[extension], dpi) if extension in IMAGES else _rewrite(trace, extension)
    is_earlier = _is_drawing if extension in IMAGES else partial(_is_trace, converted[:OPENING_BYTES])
    output = Output("a drawn trace" if extension in IMAGES else "a trace of this format", is_earlier, 0o666)
    output.check(target, [source])
    if target.exists() and not force:
        raise FileError(str(target), "the file exists; give --force to replace it")
    try:
        output.write(target, converted)
    except OSError as error:
        raise FileError(str(target), f"cannot be written ({error.strerror})") from error
    if not trace.timed:
        complain(f"{source}: the trace has no timing, so neither has the new file.")
    if note:
        complain(f"{target}: {note}.")


def _is_trace(opening: bytes, path: Path) -> bool:
    from paraph.reading.files import decode_signature, read_bytes

    try:
        data = read_bytes(path)
        return data.startswith(opening) and decode_signature(data, str(path)).kind == "trace"
    except FileError:
        return False


def _is_drawing(path: Path) -> bool:
    """Grey lines in a pure white margin. A scan has the tone of its paper, or colour, or only black and white."""
    import numpy as np
    from PIL import Image

    try:
        with Image.open(path, formats=list(set(IMAGES.values()))) as image:
            if image.mode != ("RGB" if image.format == "WEBP" else "L") or getattr(image, "n_frames", 1) > 1:
                return False
            grey = np.asarray(image.convert("L"))
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    margin = min(grey[[0, -1]].min(), grey[:, [0, -1]].min())
    return bool(margin >= WHITE and np.median(grey) == 255 and len(np.unique(grey)) > 2)


def _draw(trace: "Trace", format: str, dpi: int) -> tuple[bytes, str]:
    from paraph.reading.images.raster import encode_image
    from paraph.traces.drawing import draw

    doubt = "" if trace.y_known else "; it may be upside down, as the input leaves open which way y points"
    return encode_image(draw(trace, dpi), format), f"an image keeps the shape alone, not the pen's movement{doubt}"


def _rewrite(trace: "Trace", extension: str) -> tuple[bytes, str]:
    """The new file and what it lacks, found by reading it back."""
    from paraph.reading.files import decode_signature
    from paraph.reading.traces.formats import WRITERS, losses
    from paraph.signatures import Trace

    writer = WRITERS[extension]
    data = writer.encode(trace)
    copy = decode_signature(data, f"{trace.name} as {writer.title}")
    lost = losses(trace, copy) if isinstance(copy, Trace) else []
    return data, f"{writer.title} does not keep: {'; '.join(lost)}" if lost else ""
