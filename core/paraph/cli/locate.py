"""Finding signatures on pages."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli import options
from paraph.cli.output import DONE, ERROR, complain, print_json, print_table
from paraph.errors import FileError

if TYPE_CHECKING:
    from paraph.pages import Box

commands = typer.Typer()


@commands.command()
def locate(
    paths: Annotated[list[Path], typer.Argument(metavar="PAGE...", help="Images or PDFs of pages, or folders.")],
    as_json: options.Json = False,
) -> None:
    """List where each page or cheque is signed, likeliest first."""
    from paraph.parallel import parallel_map
    from paraph.reading.files import list_files

    status, files = DONE, list_files(paths)
    rows: list[list[str]] = []
    for file, pages in zip(map(str, files), parallel_map(_find_boxes, files), strict=True):
        if isinstance(pages, FileError):
            status = ERROR
            complain(str(pages))
            if as_json:
                print_json({"file": file, "error": str(pages)})
            continue
        for number, boxes in enumerate(pages, 1):
            places = [[box.x, box.y, box.width, box.height] for box in boxes]
            if as_json:
                confidences = [round(box.confidence, 3) for box in boxes]
                print_json({"file": file, "page": number, "boxes": places, "confidences": confidences})
            else:
                found = [[f"{box.confidence:.0%}", *map(str, place)] for box, place in zip(boxes, places, strict=True)]
                rows += [[file, str(number), *cells] for cells in found or [["none found"]]]
    if rows:
        print_table(["File", "Page", "Confidence", "x", "y", "Width", "Height"], rows)
    raise typer.Exit(status)


def _find_boxes(file: Path) -> list[list["Box"]] | FileError:
    """Each page's boxes, in the file's own pixels."""
    from paraph import pages
    from paraph.reading.files import decode_pages, read_bytes

    try:
        scans = decode_pages(read_bytes(file), str(file))
    except FileError as error:
        return error
    return [[box.scaled(*scan.file_scale) for box in pages.locate(scan)] for scan in scans]
