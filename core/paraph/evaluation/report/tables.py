"""Records as tables of text, for a terminal or a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from paraph.evaluation.assessment import Record
from paraph.evaluation.omissions import omissions_in_words

LABELS = {
    "writers": "Writers",
    "references": "References",
    "draws": "Draws",
    "eer_global": "EER, one threshold (%)",
    "eer_writer": "EER, a threshold per writer (%)",
    "eer_random": "EER, random forgeries (%)",
    "eer_without_svm": "EER without the SVM (%)",
    "auc": "AUC (%)",
    "auc_writer": "AUC, mean over writers (%)",
    "forgeries_accepted": "Forgeries accepted (%)",
    "genuine_rejected": "Genuine rejected (%)",
    "genuine_reviewed": "Genuine sent to review (%)",
    "enrolments_refused": "Enrolments refused (%)",
    "cllr": "Cllr (bits)",
}
STRESS_LABELS = {
    "eer_global": "EER",
    "forgeries_accepted": "Forgeries accepted",
    "genuine_rejected": "Genuine rejected",
    "genuine_reviewed": "Genuine reviewed",
    "queries_refused": "No signature found",
}
IDENTIFICATION_LABELS = {
    "writers": "Writers",
    "repeats": "Repeats",
    "epochs": "Epochs",
    "precision": "Precision (%)",
    "recall": "Recall (%)",
    "f_score": "F-score (%)",
    "accuracy": "Accuracy (%)",
    "eer": "EER, other writers (%)",
    "eer_skilled": "EER, skilled forgeries (%)",
}


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]


def tables(records: Sequence[Record]) -> Iterator[TextTable]:
    """A column for each clean record; then, for each that was stressed, a row for each change."""
    clean = [record for record in records if not record["stress"]]
    yield in_columns(clean, "corpus", LABELS)
    starts = [index for index, record in enumerate(records) if not record["stress"]]
    for start, stop in zip(starts, [*starts[1:], len(records)], strict=True):
        if stop - start > 1:
            rows = [[r["stress"] or "clean", *(number(r[key]) for key in STRESS_LABELS)] for r in records[start:stop]]
            yield TextTable([f"{_title(records[start])} (%)", *STRESS_LABELS.values()], rows)


def omissions(records: Sequence[Record]) -> Iterator[str]:
    """Who was left out of each clean record, and why."""
    for record in records:
        for sentence in () if record["stress"] else omissions_in_words(record["left_out"]):
            yield f"{_title(record)}. {sentence}"


def in_columns(records: Sequence[Record], heading: str, labels: Mapping[str, str]) -> TextTable:
    rows = []
    for key, label in labels.items():
        rows.append([label, *(with_deviation(record, key) for record in records)])
        if any(f"{key}_interval" in record for record in records):
            rows.append(["  95% interval", *(interval(record, key) for record in records)])
    return TextTable(["", *(record[heading] for record in records)], rows)


def count_references(count: int) -> str:
    return "one reference" if count == 1 else f"{count} references"


def number(figure: float | None) -> str:
    return "–" if figure is None else str(figure) if isinstance(figure, int) else f"{figure:.2f}"


def with_deviation(record: Record, key: str) -> str:
    deviation = record.get(f"{key}_deviation")
    return number(record[key]) + ("" if deviation is None else f" ± {number(deviation)}")


def interval(record: Record, key: str) -> str:
    return " to ".join(map(number, record.get(f"{key}_interval", [None])))


def _title(record: Record) -> str:
    return f"{record['corpus']}, {count_references(record['references'])}"
