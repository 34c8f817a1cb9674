"""Verdicts without a vault."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import complain
from paraph.cli.verdicts import Result, report
from paraph.errors import FileError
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
    from paraph.reading.files import list_files, read_signature
    from paraph.verdicts.verifier import Verifier, engine_kind

    verifier = Verifier(engine, device)
    try:
        files = list_files(queries)
        genuine = [read_signature(file) for file in list_files(references)]
        template_for = cache(partial(verifier.build_template, genuine))
        duplicates = template_for(engine_kind(genuine)).duplicates
    except FileError as error:
        report([(error.name, error, {})], as_json)
    for name in duplicates:
        complain(f"{name}: left out, because it is a copy of another reference.")

    def check(file: Path) -> Result:
        try:
            query = read_signature(file)
            return str(file), verifier.verify(template_for(engine_kind([*genuine, query])), query, policy), {}
        except FileError as error:
            return str(file), error, {}

    report(map(check, files), as_json)
