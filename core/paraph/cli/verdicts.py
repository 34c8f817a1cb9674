"""Reporting verdicts, with the exit status that goes with them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

import typer
from rich.text import Text

from paraph.cli.output import DONE, ERROR, NOT_ACCEPTED, complain, plain, print_json, print_table, say
from paraph.errors import ParaphError
from paraph.verdicts.reasons import is_copy
from paraph.verdicts.verdict import Outcome, Verdict

if TYPE_CHECKING:
    from paraph.vault import Verification

STYLES = {Outcome.ACCEPT: "bold green", Outcome.REVIEW: "bold yellow", Outcome.REJECT: "bold red"}
FAILED = "in error"

# A file, what came of it, and more keys for JSON. A verification's outcome and reasons are those that stand.
Result = tuple[str, "Verdict | Verification | ParaphError", Mapping[str, object]]


def report(results: Iterable[Result], as_json: bool) -> NoReturn:
    tally: Counter[str] = Counter()
    rows: list[list[str | Text]] = []
    for file, result, more in results:
        if isinstance(result, ParaphError):
            tally[FAILED] += 1
            complain(str(result))
            record: dict[str, object] = {"error": str(result)}
        else:
            tally[result.outcome] += 1
            verdict = result if isinstance(result, Verdict) else result.verdict
            record = _record(result.outcome, result.reasons, verdict)
            if not as_json:
                outcome = plain(result.outcome, STYLES[result.outcome])
                rows.append([file, outcome, f"{verdict.score:.1f}", _odds(verdict), " ".join(result.reasons)])
        if as_json:
            print_json({"file": file, **record, **more})
    if rows:
        print_table(["File", "Verdict", "Score", "Odds", "Why"], rows)
        if tally.total() > 1:  # errors came before the table, and may have scrolled away
            say("In all: " + ", ".join(f"{tally[end]} {end}" for end in (*Outcome, FAILED) if tally[end]) + ".")
    raise typer.Exit(ERROR if tally[FAILED] else DONE if tally.total() == tally[Outcome.ACCEPT] else NOT_ACCEPTED)


def _record(outcome: Outcome, reasons: Sequence[str], verdict: Verdict) -> dict[str, object]:
    return {
        "verdict": outcome,
        "score": verdict.score,
        "likelihood_ratio": verdict.likelihood_ratio,
        "reasons": reasons,
        "policy": verdict.policy,
        "model": verdict.model,
    }


def _odds(verdict: Verdict) -> str:
    if is_copy(verdict):
        return ""
    ratio = verdict.likelihood_ratio
    return f"{ratio:.0f}:1" if ratio >= 1 else f"1:{1 / ratio:.0f}"
