"""Batches, the queue, the day's outcomes and the overview."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from paraph.cli import options
from paraph.cli.output import complain, print_json, print_table, say, show_progress
from paraph.cli.vault.access import Location, TrialEngine, dated, signed_in
from paraph.cli.vault.verifying import Stricter
from paraph.cli.verdicts import Result, report
from paraph.errors import ParaphError
from paraph.verdicts.verdict import Outcome

if TYPE_CHECKING:
    from paraph.vault import BatchResult, BatchRow, Document, Overview, Verification

commands = typer.Typer()


@commands.command()
def batch(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[LIST]", help="An X9.37 file, or CSV with file and either writer, or account and amount."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", dir_okay=False, help="Also write the results as CSV.")
    ] = None,
    feeder: Annotated[bool, typer.Option("--feeder", help="In place of a list, scan a stack of cheques.")] = False,
    scanner: Annotated[str, typer.Option(help="With --feeder: the scanner.", show_default="the usual one")] = "",
    scan_options: Annotated[str, typer.Option(help="With --feeder: options for the scanning program.")] = "",
    account: Annotated[str, typer.Option(help="With --feeder: the account, if it is the same for all.")] = "",
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="A Dask scheduler, whose workers score the rows.",
            show_default="this machine's cores",
        ),
    ] = None,
    policy: Stricter = None,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Clear a file of cheques, or verify every row of a list. Run it again to resume."""
    from paraph.vault import read_batch, write_batch
    from paraph.vault.results import RESULTS, batch_record

    if bool(path) == feeder:
        raise ParaphError("Give either a list or --feeder.")
    if path:
        options.refuse({"scanner": scanner, "scan-options": scan_options, "account": account}, "with a list")
    listed = read_batch(path) if path else []
    if out:
        RESULTS.check(out, [path] if path else [])

    def results(rows: "list[BatchRow]") -> Iterator[Result]:
        done: list[int | BatchResult] = []
        resumed = 0
        with show_progress() as progress:
            for item in vault.batch(rows, policy, progress, cluster):
                done.append(item if isinstance(item.result, ParaphError) else item.result.id)
                resumed += item.resumed
                label = f"{item.row.writer}: {item.row.file}" if item.row.account is None else item.row.file
                yield label, item.result, batch_record(item)
        if resumed:
            complain(f"{resumed} of these verdicts were given by an earlier run of this list.")
        if out:
            write_batch(out, vault.batches.recall(rows, done))

    with signed_in(location, engine, device) as vault:
        report(results(_scan(scanner, scan_options, account) if feeder else listed), as_json)


@commands.command()
def batches(
    number: Annotated[int | None, typer.Argument(metavar="[BATCH]", help="List this batch's items.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="List this many of the latest batches.")] = 50,
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """List the batches that were run, or the items of one as they stand now."""
    from paraph.vault.results import summary_record

    with signed_in(location) as vault:
        if number is not None:
            return _print_items(vault.batches.items(number), as_json, "That batch has no items.")
        history = vault.batches.history(limit)
    if as_json:
        for one in history:
            print_json(summary_record(one))
    elif history:
        rows = (
            [
                *(str(one.id), _when(one.started), one.operator, one.name, f"{one.rows:,}", f"{one.total:,}"),
                *(_when(one.finished) if one.finished else "not yet", f"{one.waiting:,}"),
            ]
            for one in history
        )
        print_table(["Batch", "Started", "Operator", "Name", "Rows", "Total", "Finished", "Waiting"], rows)
    else:
        say("No batch has been run yet.")
    return None


@commands.command()
def reviews(location: Location = None, as_json: options.Json = False) -> None:
    """List all that waits for a decision, the largest amount first."""
    with signed_in(location) as vault:
        _print_items([item.record for item in vault.queue.items()], as_json, "No review is waiting.")


@commands.command()
def decide(
    verification: Annotated[int, typer.Argument(help="As `paraph verify`, `clear`, `reviews` or `audit` gives it.")],
    outcome: Literal["accept", "reject"],
    note: Annotated[str, typer.Option(help="Why.")] = "",
    override: Annotated[bool, typer.Option("--override", help="Against a reject or an earlier decision.")] = False,
    location: Location = None,
) -> None:
    """Record your decision on a verification or a document."""
    with signed_in(location) as vault:
        decided = vault.queue.decide(verification, Outcome(outcome), note, override=override)
    say(f"{type(decided).__name__} {verification}: {decided.outcome}.")


@commands.command()
def assign(
    document: Annotated[int, typer.Argument(help="A document that waits in the queue.")],
    account: Annotated[str | None, typer.Option(help="Its true account.")] = None,
    writer: Annotated[str | None, typer.Option(help="In place of an account: its writer.")] = None,
    amount: Annotated[str, typer.Option(help="Its amount, if it has none.")] = "",
    reference: Annotated[str | None, typer.Option(help="Its true serial.")] = None,
    files: Annotated[list[Path] | None, typer.Option("--file", help="A new scan of it. May repeat.")] = None,
    location: Location = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Check a waiting document again, with what was missing or misread."""
    from paraph.vault import SignatureFile
    from paraph.vault.results import document_record

    if account and writer:
        raise ParaphError("Give either --account or --writer.")
    scans = [SignatureFile.read(file) for file in files or ()]
    with signed_in(location, None, device) as vault:
        new = vault.documents.check_again(
            document, account=account, writer=writer, amount=amount, reference=reference, files=scans
        )
    report([(f"{new.file} (document {new.id})", new, document_record(new))], as_json)


@commands.command()
def outcomes(
    file: Annotated[Path | None, typer.Argument(show_default="outcomes-DATE-TIME.csv")] = None,
    day: Annotated[str, typer.Option(metavar="DATE", show_default="today")] = "",
    location: Location = None,
) -> None:
    """Write a day's outcomes as one CSV file, for the payment system."""
    from paraph.reading.lists.dates import read_date

    file, chosen = file or dated("outcomes", ".csv"), read_date(day) if day else None
    with signed_in(location) as vault:
        totals = vault.export_outcomes(file, chosen)
    say(f"Wrote {file}: {totals['accept']:,} accepted, {totals['reject']:,} rejected, {totals['waiting']:,} waiting.")


@commands.command()
def overview(
    since: Annotated[str, typer.Option(metavar="DATE", show_default="the last 30 days")] = "",
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """Show volumes, verdict rates, the backlog, and decisions by operator."""
    from paraph.reading.lists.dates import read_date
    from paraph.vault.results import overview_record

    first = read_date(since) if since else None
    with signed_in(location) as vault:
        found = vault.overview(first)
    if as_json:
        print_json(overview_record(found))
    else:
        _print_overview(found)


def _scan(device: str, typed: str, account: str) -> "list[BatchRow]":
    from paraph.vault import feeder_batch

    with show_progress() as progress:
        return feeder_batch(device, typed, account, progress)


def _print_items(records: "list[Document | Verification]", as_json: bool, if_none: str) -> None:
    from paraph.vault.results import item_record

    if as_json:
        for record in records:
            print_json(item_record(record))
    elif records:
        rows = (
            [
                *(str(one.id), _when(one.time), one.outcome, "" if given.amount is None else f"{given.amount:,}"),
                *(given.account, given.writer, one.file, given.reference, one.reasons[0]),
            ]
            for one, given in ((record, record.particulars) for record in records)
        )
        print_table(["Number", "Time", "Verdict", "Amount", "Account", "Writer", "File", "Reference", "Why"], rows)
    else:
        say(if_none)


def _print_overview(found: "Overview") -> None:
    shares = ", ".join(f"{found.rates[outcome]:.1f}% {outcome}" for outcome in Outcome)
    say(f"Since {found.since}: {sum(found.verdicts.values()):,} verdicts" + (f", {shares}." if found.days else "."))
    oldest = f" for {found.backlog_amount:,}, the oldest since {_when(found.oldest)}" if found.oldest else ""
    say(f"Waiting: {sum(found.backlog.values()):,}{oldest}.")
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Day", "Accept", "Review", "Reject"): [(day, *counts.values()) for day, counts in found.days.items()],
        ("Waiting", "Items"): [(age, count) for age, count in found.backlog.items() if count],
        ("Operator", "Accepted", "Rejected"): [(name, *counts.values()) for name, counts in found.decisions.items()],
        ("Writer", "Name", "Reviews", "Signatures"): [tuple(vars(one).values()) for one in found.most_reviewed],
    }
    for headings, rows in tables.items():
        if rows:
            say("")
            print_table(headings, ([str(cell) for cell in row] for row in rows))


def _when(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"
