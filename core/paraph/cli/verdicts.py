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
    from paraph.vault import Verification

STYLES = {Outcome.ACCEPT: "bold green", Outcome.REVIEW: "bold yellow", Outcome.REJECT: "bold red"}
FAILED = "in error"

# A label, what came of it, and its JSON. A verification's outcome and reasons are those that stand.
Result = tuple[str, "Verdict | Verification | ParaphError", Record]


def failed(file: str, error: ParaphError) -> Result:
    return file, error, {"file": file, "error": str(error)}


def report(results: Iterable[Result], as_json: bool) -> NoReturn:
    tally: Counter[str] = Counter()
    rows: list[list[str | Text]] = []
    for label, result, record in results:
        if isinstance(result, ParaphError):
            tally[FAILED] += 1
            complain(str(record["error"]))
        else:
            tally[result.outcome] += 1
            if not as_json:
                verdict = result if isinstance(result, Verdict) else result.verdict
                outcome = plain(result.outcome, STYLES[result.outcome])
                rows.append([label, outcome, f"{verdict.score:.1f}", _odds(verdict), " ".join(result.reasons)])
        if as_json:
            print_json(record)
    if rows:
        print_table(["File", "Verdict", "Score", "Odds", "Why"], rows)
        if tally.total() > 1:  # errors came before the table, and may have scrolled away
            say("In all: " + ", ".join(f"{tally[end]} {end}" for end in (*Outcome, FAILED) if tally[end]) + ".")
    raise typer.Exit(ERROR if tally[FAILED] else DONE if tally.total() == tally[Outcome.ACCEPT] else NOT_ACCEPTED)


def _odds(verdict: Verdict) -> str:
    if verdict.is_copy:
        return ""
    ratio = verdict.likelihood_ratio
    return f"{ratio:.0f}:1" if ratio >= 1 else f"1:{1 / ratio:.0f}"
