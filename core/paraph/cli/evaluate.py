"""Error rates on corpora."""

from dataclasses import asdict
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import print_json, print_table, show_progress
from paraph.verdicts.verdict import Policy

commands = typer.Typer()

LABELS = {
    "writers": "Writers",
    "eer_global": "EER, one threshold (%)",
    "eer_writer": "EER, a threshold per writer (%)",
    "eer_random": "EER, random forgeries (%)",
    "eer_without_svm": "EER without the SVM (%)",
    "auc": "AUC (%)",
    "forgeries_accepted": "Forgeries accepted (%)",
    "genuine_rejected": "Genuine rejected (%)",
    "genuine_reviewed": "Genuine sent to review (%)",
    "enrolments_refused": "Enrolments refused (%)",
    "cllr": "Cllr (bits)",
}


@commands.command()
def evaluate(
    paths: options.Corpora,
    references: Annotated[int, typer.Option(min=1, help="References for each writer.")] = 5,
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Random draws of references.", show_default="3 for scans, 10 for traces")
    ] = None,
    first: Annotated[bool, typer.Option("--first", help="Take each writer's earliest signatures, once.")] = False,
    policy: options.PolicyChoice = Policy.STANDARD,
    engine: options.Engine = "default",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Measure a model's error rates on corpora."""
    from paraph.evaluation.figures import summarise
    from paraph.evaluation.trials import Protocol, run_trials
    from paraph.reading.corpus import read_corpus
    from paraph.verdicts.verifier import Verifier

    verifier, protocol = Verifier(engine, device), Protocol(references, repeats, first, policy)
    results = []
    for corpus in [read_corpus(path) for path in paths]:
        with show_progress() as progress:
            trials = run_trials(verifier.model(corpus.kind), corpus, protocol, progress)
        results.append(asdict(summarise(corpus.name, trials)))
        if as_json:
            print_json(results[-1])
    if not as_json:
        rows = [[label, *(_format(result[key]) for result in results)] for key, label in LABELS.items()]
        print_table(["", *(result["corpus"] for result in results)], rows)


def _format(figure: float | None) -> str:
    return "–" if figure is None else str(figure) if isinstance(figure, int) else f"{figure:.2f}"
