"""The model card that training and calibration write beside a model."""

import re
from collections.abc import Sequence

from paraph.reading.corpora.corpus import Corpus


def training_card(architecture: str, origin: str, settings: str, corpora: Sequence[Corpus]) -> str:
    return (
        f"# A Paraph model ({architecture})\n\n"
        f"## Training\n\n{origin}: {settings}.\n\n{_table(corpora)}\n"
        "## Terms and limits\n\n"
        "The terms of these corpora apply, and those of any model that training started from. The SVM's negatives "
        "are features of the corpora's signatures. Measure the model with `paraph evaluate` on other writers "
        "before you rely on it.\n"
    )


def calibration_section(corpora: Sequence[Corpus], method: str, heading: str = "Calibration") -> str:
    return f"## {heading}\n\n{method} these corpora:\n\n{_table(corpora)}"


def with_section(card: str, section: str) -> str:
    """The card with this section at its end, in place of any of the same heading."""
    heading = re.escape(section.partition("\n")[0])
    return re.sub(rf"(?ms)^{heading}\n.*?(?=^## |\Z)", "", card).rstrip() + "\n\n" + section


def _table(corpora: Sequence[Corpus]) -> str:
    rows = ["| Corpus | Writers | Genuine | Forged |", "|---|---|---|---|"]
    for corpus in corpora:
        genuine, forged = (sum(len(w.genuine) for w in corpus.writers), sum(len(w.forged) for w in corpus.writers))
        rows.append(f"| `{corpus.name}` | {len(corpus.writers)} | {genuine} | {forged} |")
    return "\n".join(rows) + "\n"
