"""Verdicts for the record, on signatures and on documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import print_json, print_table, say, show_progress
from paraph.cli.vault.access import Location, TrialEngine, signed_in
from paraph.cli.vault.writers import Number
from paraph.cli.verdicts import Result, failed, report
from paraph.errors import FileError
from paraph.verdicts.verdict import Policy

commands = typer.Typer()

Stricter = Annotated[
    Policy | None, typer.Option("--policy", help="Stricter than the vault's, never looser.", show_default="the vault's")
]


@commands.command()
def verify(
    number: Number,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Questioned signatures, or folders.")],
    reference: Annotated[str, typer.Option(help="The transaction, such as a cheque's number.")] = "",
    purpose: Annotated[str, typer.Option(help="What it is for, such as the amount.")] = "",
    again: Annotated[int | None, typer.Option(help="The earlier verification that this checks again.")] = None,
    policy: Stricter = None,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Give a verdict on each signature against an enrolled writer, and record it."""
    from paraph.reading.files import list_files
    from paraph.vault import NotFoundError, SignatureFile
    from paraph.vault.results import verified_record

    def check(file: Path) -> Result:
        try:
            verified = vault.verifications.verify(
                number, SignatureFile.read(file), reference=reference, purpose=purpose, policy=policy, again=again
            )
        except (FileError, NotFoundError) as error:
            return failed(str(file), error)
        record = verified.verification
        return f"{file} (verification {record.id})", record, verified_record(verified) | {"file": str(file)}

    with signed_in(location, engine, device) as vault:
        if not as_json and (earlier := vault.verifications.recent(number)):
            say("Earlier verdicts: " + ", ".join(f"{v.outcome} at {v.time.astimezone():%H:%M}" for v in earlier) + ".")
        report(map(check, list_files(paths)), as_json)


@commands.command()
def clear(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Cheques or forms, or folders of them.")],
    account: Annotated[str, typer.Option(help="The account that they draw on.")],
    amount: Annotated[str, typer.Option(help="Such as 1250.00 or £1,250.00.")] = "",
    reference: Annotated[str, typer.Option(help="The cheque's serial.")] = "",
    purpose: Annotated[str, typer.Option(help="What it is for.")] = "",
    together: Annotated[
        bool, typer.Option("--together", help="The files are one document, such as each signatory's trace.")
    ] = False,
    policy: Stricter = None,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Give a verdict on each document by its account's signing rules, and record it."""
    from paraph.reading.files import list_files
    from paraph.reading.lists.amounts import to_amount
    from paraph.vault import SignatureFile
    from paraph.vault.results import document_record

    def check(parts: Sequence[Path]) -> Result:
        name = str(parts[0])
        try:
            own = [SignatureFile.read(part) for part in parts]
        except FileError as error:
            return failed(name, error)
        document = vault.documents.clear(
            account, own, amount=value, reference=reference, purpose=purpose, policy=policy
        )
        return f"{name} (document {document.id})", document, document_record(document) | {"file": name}

    value, files = to_amount(amount), list_files(paths)
    with signed_in(location, engine, device) as vault:
        report(map(check, [files] if together else [[file] for file in files]), as_json)


@commands.command()
def identify(
    file: Path,
    limit: Annotated[int, typer.Option(help="How many writers to list.")] = 5,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Rank the enrolled writers for a signature."""
    from paraph.vault import SignatureFile
    from paraph.vault.results import candidate_record

    with signed_in(location, engine, device) as vault, show_progress() as progress:
        candidates = vault.identify(SignatureFile.read(file), limit, progress)
    if as_json:
        for rank, candidate in enumerate(candidates, 1):
            print_json({"file": str(file), "rank": rank, **candidate_record(candidate)})
    elif candidates:
        rows = ([c.writer.number, c.writer.name, f"{c.verdict.score:.1f}", c.verdict.reasons[0]] for c in candidates)
        print_table(["Writer", "Name", "Score", "Why"], rows)
    else:
        say("No writer has specimens of this kind.")
