"""Starting the apps."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.output import say
from paraph.cli.vault.access import Location
from paraph.cli.verdicts import Result, report
from paraph.errors import ParaphError

commands = typer.Typer()

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
NO_DISPLAY = "There is no display, so the desktop app cannot open"


@commands.command()
def demo(
    corpus: Annotated[
        Path | None,
        typer.Argument(help="A folder or zip of WRITER/genuine and WRITER/forged.", show_default="synthetic writers"),
    ] = None,
) -> None:
    """Open the desktop app on a throw-away vault."""
    if has_display():
        from paraph_desktop.app import demo

        demo(corpus)
        return
    say(f"{NO_DISPLAY}. These are its verdicts on the first writer:")
    with suppress(typer.Exit):  # rejecting the forgeries is the demo's success
        report(demo_verdicts(corpus), as_json=False)


@commands.command()
def desktop(location: Location = None) -> None:
    """Open the clerk's app."""
    if not has_display():
        raise ParaphError(f"{NO_DISPLAY}; the other commands work without one.")
    from paraph_desktop.app import main

    main(location)


@commands.command()
def capture(
    storage: Annotated[
        Path | None, typer.Option(help="Where to keep signatures.", show_default="a private folder")
    ] = None,
) -> None:
    """Open the tablet app, which records signatures."""
    from paraph_capture.app import main

    main(storage)


def has_display() -> bool:
    """Without one, Qt would abort the process."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, DISPLAY_VARIABLES))


def demo_verdicts(path: Path | None) -> list[Result]:
    from paraph.reading.corpora.corpus import read_corpus
    from paraph.signatures import Kind
    from paraph.verdicts.verifier import Verifier
    from paraph_desktop.models.exploring.demo import specimens_of, synthetic_corpus

    verifier = Verifier()
    results: list[Result] = []
    for corpus in [read_corpus(path)] if path else map(synthetic_corpus, Kind):
        writer = corpus.writers[0]
        specimens = specimens_of(writer)
        template = verifier.build_template([file.read() for file in specimens])
        for file in (*writer.genuine[len(specimens) :][:2], *writer.forged[:2]):
            results.append((file.name, verifier.verify(template, file.read()), {}))
    return results
