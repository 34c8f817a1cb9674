"""Starting the apps."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.verdicts import Result, report

commands = typer.Typer()


@commands.command()
def demo() -> None:
    """Judge genuine and forged signatures of a synthetic writer."""
    from paraph.synthetic import SyntheticWriter
    from paraph.verdicts.verifier import Verifier

    verifier, writer = Verifier(), SyntheticWriter(1)
    results: list[Result] = []
    for genuine, forged in ((writer.genuine_scan, writer.forged_scan), (writer.genuine_trace, writer.forged_trace)):
        template = verifier.build_template([genuine(n) for n in range(5)])
        for query in (genuine(5), genuine(6), forged(0), forged(1)):
            results.append((f"{query.kind} {query.name}", verifier.verify(template, query), {}))
    try:
        report(results, as_json=False)
    except typer.Exit:  # rejecting the forgeries is the demo's success
        return


@commands.command()
def capture(
    storage: Annotated[
        Path | None, typer.Option(help="Where to keep signatures.", show_default="a private folder")
    ] = None,
) -> None:
    """Open the tablet app, which records signatures."""
    from paraph_capture.app import main

    main(storage)
