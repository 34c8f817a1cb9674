"""The DACFRN paper's protocol: networks learn to name writers from four signatures each, and are asked the fifth."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from paraph.engines.devices import choose_device
from paraph.engines.papers.dacfrn_matcher import to_input
from paraph.errors import ParaphError
from paraph.evaluation.assessment import Record
from paraph.evaluation.metrics import equal_error_rate
from paraph.progress import Progress, silent, track
from paraph.reading.corpora.corpus import Corpus
from paraph.signatures import Floats, Kind
from paraph.training.calibration.calibrate import corpus_kind
from paraph.training.papers.dacfrn_recipe import SIGNATURES, DacfrnRecipe, augmented
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples
from paraph.training.settings import TrainingSettings

REPEATS = 10
NETWORK, BASELINE = "DACFRN", "logistic regression"

Namer = Callable[[Floats], Floats]
"""From inputs (n, 21) to the log probability of each writer (n, writers)."""


def measure_identification(
    corpora: Sequence[Corpus],
    repeats: int | None = None,
    epochs: int | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> list[Record]:
    """A record for the network, and one for a plain classifier that learns from the very same inputs.

    The writers of all corpora are pooled. Each brings their earliest five signatures, as from one sitting.
    """
    listed = [w for corpus in corpora for w in corpus.writers if len(w.genuine) >= SIGNATURES]
    if corpus_kind(corpora) != Kind.TRACE or len(listed) < 2:
        raise ParaphError(f"DACFRN's protocol needs two or more writers with {SIGNATURES} genuine traces each.")
    recipe, rng = DacfrnRecipe(TrainingSettings("dacfrn", epochs=epochs)), np.random.default_rng(0)
    writers = [
        recipe.load(replace(writer, genuine=writer.genuine[:SIGNATURES]), rng)
        for writer in track(listed, "Reading writers", progress)
    ]
    forgeries = [(to_input(trace), index) for index, writer in enumerate(writers) for trace in writer.forged]
    results, repeats = defaultdict(list), repeats or REPEATS
    for repeat in range(repeats):
        shuffled = [[writer.genuine[index] for index in rng.permutation(SIGNATURES)] for writer in writers]
        examples = augmented([WriterSamples(traces[1:], ()) for traces in shuffled], repeat)
        asked = np.stack([to_input(traces[0]) for traces in shuffled])
        job = Job(f"Repeat {repeat + 1} of {repeats}", repeat, choose_device(device), progress=progress)
        for name, namer in {NETWORK: _network(recipe, examples, job), BASELINE: _baseline(examples)}.items():
            results[name].append(_figures(namer, asked, forgeries))
    facts = {"corpus": " + ".join(corpus.name for corpus in corpora), "protocol": "dacfrn", "writers": len(writers)}
    return [
        facts
        | {"classifier": name, "repeats": repeats, "epochs": recipe.epochs if name == NETWORK else None}
        | {"eer_skilled": None}
        | {key: 100 * fmean(one[key] for one in each) for key in each[0]}
        | {f"{key}_deviation": 100 * stdev(one[key] for one in each) for key in each[0] if repeats > 1}
        for name, each in results.items()
    ]


def _network(recipe: DacfrnRecipe, examples: Sequence[tuple[Floats, int]], job: Job) -> Namer:
    classifier = recipe.fit_classifier(examples, job).requires_grad_(False)
    return lambda arrays: classifier.logits(arrays).to(torch.float64).log_softmax(1).numpy(force=True)


def _baseline(examples: Sequence[tuple[Floats, int]]) -> Namer:
    arrays, writers = zip(*examples, strict=True)
    fitted = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(np.array(arrays, float), writers)
    return lambda arrays: np.log(fitted.predict_proba(arrays.astype(float)).clip(1e-300))


def _figures(namer: Namer, asked: Floats, forgeries: Sequence[tuple[Floats, int]]) -> dict[str, float]:
    """Row n of `asked` is writer n's. A claim is scored by the probability of the claimed writer."""
    beliefs, own = namer(asked), np.eye(len(asked), dtype=bool)
    truth, named = np.arange(len(asked)), beliefs.argmax(1)
    precision, recall, f_score, _ = precision_recall_fscore_support(truth, named, average="macro", zero_division=0)
    figures = {"precision": precision, "recall": recall, "f_score": f_score, "accuracy": np.mean(named == truth)}
    figures["eer"] = equal_error_rate(beliefs[own], beliefs[~own])
    if forgeries:
        arrays, claimed = zip(*forgeries, strict=True)
        figures["eer_skilled"] = equal_error_rate(beliefs[own], namer(np.stack(arrays))[range(len(arrays)), claimed])
    return {key: float(value) for key, value in figures.items()}
