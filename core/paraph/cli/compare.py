"""Verdicts without a vault."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import complain
from paraph.cli.verdicts import Result, failed, report
from paraph.errors import FileError
from paraph.verdicts.results import verdict_record
from paraph.verdicts.verdict import Policy

commands = typer.Typer()


@commands.command()
def compare(
    queries: Annotated[list[Path], typer.Argument(metavar="QUERY...", help="Questioned signatures, or folders.")],
    references: Annotated[
        list[Path], typer.Option("--references", "-r", help="A folder of genuine signatures, or one file. May repeat.")
    ],
    policy: options.PolicyChoice = Policy.STANDARD,
    engine: options.Engine = "default",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Give a verdict on each query, against a few genuine signatures."""
    report(_results(queries, references, policy, engine, device), as_json)


def _results(
    queries: Sequence[Path], references: Sequence[Path], policy: Policy, engine: str, device: str | None
) -> Iterator[Result]:
    """A bad query is one result among others, but a bad reference ends the run."""
    from paraph.reading.files import list_files
    from paraph.verdicts.files import verify_files

    try:
        files = list_files(queries)
        results = verify_files(list_files(references), files, policy, engine, device, _note_duplicate)
        for file, result in zip(map(str, files), results, strict=True):
            if isinstance(result, FileError):
                yield failed(file, result)
            else:
                yield file, result, {"file": file, **verdict_record(result)}
    except FileError as error:
        yield failed(error.name, error)


def _note_duplicate(name: str) -> None:
    complain(f"{name}: left out, because it is a copy of another reference.")
