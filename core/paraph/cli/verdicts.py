"""Reporting verdicts, with the exit status that goes with them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NoReturn

import typer
from rich.text import Text

from paraph.cli.output import DONE, ERROR, NOT_ACCEPTED, complain, plain, print_json, print_table, say
from paraph.errors import ParaphError
from paraph.verdicts.reasons import is_copy
from paraph.verdicts.verdict import Outcome, Verdict

STYLES = {Outcome.ACCEPT: "bold green", Outcome.REVIEW: "bold yellow", Outcome.REJECT: "bold red"}
FAILED = "in error"

Result = tuple[str, Verdict | ParaphError, Mapping[str, object]]  # a file, what came of it, and more keys for JSON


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
            record = _record(result)
            if not as_json:
                outcome = plain(result.outcome, STYLES[result.outcome])
                rows.append([file, outcome, f"{result.score:.1f}", _odds(result), " ".join(result.reasons)])
        if as_json:
            print_json({"file": file, **record, **more})
    if rows:
        print_table(["File", "Verdict", "Score", "Odds", "Why"], rows)
        if tally.total() > 1:  # errors came before the table, and may have scrolled away
            say("In all: " + ", ".join(f"{tally[end]} {end}" for end in (*Outcome, FAILED) if tally[end]) + ".")
    raise typer.Exit(ERROR if tally[FAILED] else DONE if tally.total() == tally[Outcome.ACCEPT] else NOT_ACCEPTED)


def _record(verdict: Verdict) -> dict[str, object]:
    return {
        "verdict": verdict.outcome,
        "score": verdict.score,
        "likelihood_ratio": verdict.likelihood_ratio,
        "reasons": verdict.reasons,
        "policy": verdict.policy,
        "model": verdict.model,
    }


def _odds(verdict: Verdict) -> str:
    if is_copy(verdict):
        return ""
    ratio = verdict.likelihood_ratio
    return f"{ratio:.0f}:1" if ratio >= 1 else f"1:{1 / ratio:.0f}"
