"""Verdicts for the record, and people's decisions on them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from paraph.cli import options
from paraph.cli.output import complain, print_json, print_table, say, show_progress
from paraph.cli.vault.access import Location, TrialEngine, signed_in
from paraph.cli.vault.writers import Number
from paraph.cli.verdicts import Result, failed, report
from paraph.errors import FileError
from paraph.verdicts.verdict import Outcome, Policy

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
def batch(
    path: Annotated[Path, typer.Argument(metavar="CSV", help="Columns: writer, file; perhaps reference, purpose.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", dir_okay=False, help="Also write the results as CSV.")
    ] = None,
    policy: Stricter = None,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Verify every row of a CSV file. Run it again to resume."""
    from paraph.vault import read_batch, write_batch
    from paraph.vault.results import RESULTS, batch_record

    rows = read_batch(path)
    if out:
        RESULTS.check(out, [path])

    def results() -> Iterator[Result]:
        done = []
        with show_progress() as progress:
            for item in vault.batch(rows, policy, progress):
                done.append(item)
                yield f"{item.row.writer}: {item.row.file}", item.result, batch_record(item)
        if resumed := sum(item.resumed for item in done):
            complain(f"{resumed} of these verdicts were given by an earlier run of this list.")
        if out:
            write_batch(out, vault.verifications.refresh(done))

    with signed_in(location, engine, device) as vault:
        report(results(), as_json)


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


@commands.command()
def reviews(location: Location = None, as_json: options.Json = False) -> None:
    """List the reviews that wait for a decision."""
    from paraph.vault.results import verification_record

    with signed_in(location) as vault:
        waiting = vault.verifications.queue(vault.verifications.queue_length())
    if as_json:
        for v in waiting:
            print_json(verification_record(v))
    elif waiting:
        rows = (
            [str(v.id), f"{v.time.astimezone():%Y-%m-%d %H:%M}", v.writer, v.file, v.reference, v.verdict.reasons[0]]
            for v in waiting
        )
        print_table(["Verification", "Time", "Writer", "File", "Reference", "Why"], rows)
    else:
        say("No review is waiting.")


@commands.command()
def decide(
    verification: Annotated[int, typer.Argument(help="As `paraph verify`, `reviews` or `audit` gives it.")],
    outcome: Literal["accept", "reject"],
    note: Annotated[str, typer.Option(help="Why.")] = "",
    override: Annotated[bool, typer.Option("--override", help="Against a reject or an earlier decision.")] = False,
    location: Location = None,
) -> None:
    """Record your decision on a verification."""
    with signed_in(location) as vault:
        record = vault.verifications.override if override else vault.verifications.decide
        say(f"Verification {verification}: {record(verification, Outcome(outcome), note).outcome}.")
