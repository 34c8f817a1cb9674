"""Between trace formats, and from a trace to an image."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli.output import complain
from paraph.errors import FileError, WrongKindError
from paraph.storage import write_whole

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
OUT_HELP = (
    "Its extension names the format: .txt (Paraph), .tsv (the bare five columns), .csv, .inkml, "
    ".json (signature_pad), .iso (ISO/IEC 19794-7:2007), or an image's, such as .png."
)


@commands.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A trace, in any format that Paraph reads.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help=OUT_HELP)],
    dpi: Annotated[int, typer.Option(help="The resolution of an image.")] = 300,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write a trace in another format, or draw it as an image. Says what the new file cannot hold."""
    from paraph.reading.files import decode_signature, has_pages, read_bytes
    from paraph.reading.trace_formats import WRITERS
    from paraph.signatures import Trace

    extension = target.suffix.lower()
    if extension not in WRITERS.keys() | IMAGES.keys():
        raise FileError(str(target), f"the extension must be one of {', '.join([*WRITERS, *IMAGES])}")
    data = read_bytes(source)
    trace = None if has_pages(data) else decode_signature(data, str(source))
    if not isinstance(trace, Trace):
        raise WrongKindError(str(source), "this is a scan, and only a trace can be converted")
    if target.exists() and target.samefile(source):
        raise FileError(str(target), "this is the input file, which is never overwritten")
    if target.exists() and not force:
        raise FileError(str(target), "the file exists; give --force to replace it")
    if not trace.strokes:
        raise FileError(trace.name, "the pen never touched the tablet")

    converted, note = _draw(trace, IMAGES[extension], dpi) if extension in IMAGES else _rewrite(trace, extension)
    try:
        write_whole(target, converted)
    except OSError as error:
        raise FileError(str(target), f"cannot be written ({error.strerror})") from error
    if not trace.timed:
        complain(f"{source}: the trace has no timing, so neither has the new file.")
    if note:
        complain(f"{target}: {note}.")


def _draw(trace: "Trace", format: str, dpi: int) -> tuple[bytes, str]:
    from paraph.reading.images import encode_image
    from paraph.traces.drawing import draw

    doubt = "" if trace.y_known else "; it may be upside down, as the input leaves open which way y points"
    return encode_image(draw(trace, dpi), format), f"an image keeps the shape alone, not the pen's movement{doubt}"


def _rewrite(trace: "Trace", extension: str) -> tuple[bytes, str]:
    """The new file and what it lacks, found by reading it back."""
    from paraph.reading.files import decode_signature
    from paraph.reading.trace_formats import WRITERS, losses
    from paraph.signatures import Trace

    writer = WRITERS[extension]
    data = writer.encode(trace)
    copy = decode_signature(data, f"{trace.name} as {writer.title}")
    lost = losses(trace, copy) if isinstance(copy, Trace) else []
    return data, f"{writer.title} does not keep: {'; '.join(lost)}" if lost else ""
