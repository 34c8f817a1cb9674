"""Reporting verdicts, with the exit status that goes with them."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

import typer
from rich.text import Text

from paraph.cli.output import DONE, ERROR, NOT_ACCEPTED, complain, plain, print_json, print_table, say
from paraph.errors import ParaphError
from paraph.verdicts.results import Record
from paraph.verdicts.verdict import Outcome, Verdict

if TYPE_CHECKING:
    from paraph.vault import Document, Verification

STYLES = {Outcome.ACCEPT: "bold green", Outcome.REVIEW: "bold yellow", Outcome.REJECT: "bold red"}
FAILED = "in error"
MOST_ROWS = 2000  # in one table, so that a long batch need not keep them all

# A label, what came of it, and its JSON. A verification's outcome and reasons are those that stand.
Result = tuple[str, "Verdict | Verification | Document | ParaphError", Record]


def failed(file: str, error: ParaphError) -> Result:
    return file, error, {"file": file, "error": str(error)}


def report(results: Iterable[Result], as_json: bool) -> NoReturn:
    tally: Counter[str] = Counter()
    rows: list[list[str | Text]] = []
    facts: dict[str, str] = {}
    for label, result, record in results:
        if isinstance(result, ParaphError):
            tally[FAILED] += 1
            complain(str(record["error"]))
        else:
            tally[result.outcome] += 1
            if not as_json:
                outcome = plain(result.outcome, STYLES[result.outcome])
                facts = _facts(result)
                rows.append([label, outcome, *facts.values(), " ".join(result.reasons)])
        if as_json:
            print_json(record)
        if len(rows) == MOST_ROWS:
            print_table(["File", "Verdict", *facts, "Why"], rows)
            rows = []
    if rows:
        print_table(["File", "Verdict", *facts, "Why"], rows)
    if facts and tally.total() > 1:  # errors came before the table, and may have scrolled away
        say("In all: " + ", ".join(f"{tally[end]} {end}" for end in (*Outcome, FAILED) if tally[end]) + ".")
    raise typer.Exit(ERROR if tally[FAILED] else DONE if tally.total() == tally[Outcome.ACCEPT] else NOT_ACCEPTED)


def _facts(result: "Verdict | Verification | Document") -> dict[str, str]:
    """By their columns' headings."""
    if isinstance(result, Verdict):
        return {"Score": f"{result.score:.1f}", "Odds": _odds(result)}
    from paraph.vault import Document

    if not isinstance(result, Document):
        return _facts(result.verdict)
    given, signers = result.particulars, (f"{one.writer or 'unknown'} ({one.verdict})" for one in result.signatures)
    amount = "" if given.amount is None else f"{given.amount:,}"
    return {"Account": given.account, "Amount": amount, "Reference": given.reference, "Signed by": ", ".join(signers)}


def _odds(verdict: Verdict) -> str:
    if verdict.is_copy:
        return ""
    ratio = verdict.likelihood_ratio
    return f"{ratio:.0f}:1" if ratio >= 1 else f"1:{1 / ratio:.0f}"
