"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import ParaphError
from paraph.verdicts.verdict import Policy

Corpora = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Folders or zips of WRITER/genuine and WRITER/forged.")
]
Engine = Annotated[str, typer.Option("--engine", help="A shipped engine's name, or a model folder.")]
Device = Annotated[
    str | None, typer.Option("--device", help="cpu, cuda or cuda:N.", show_default="the GPU where there is one")
]
PolicyChoice = Annotated[
    Policy, typer.Option("--policy", help="Lenient passes 3% of skilled forgeries, standard 1%, strict 0.2%.")
]
Writers = Annotated[int | None, typer.Option(min=1, help="Take at most this many, evenly spread, from each corpus.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def refuse(given: dict[str, object], circumstance: str) -> None:
    for name, value in given.items():
        if value:
            raise ParaphError(f"--{name} has no meaning {circumstance}.")
