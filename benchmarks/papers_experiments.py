"""The experiments behind docs/researcher/papers.md that go beyond evaluating a shipped model. Each gives records."""

import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from papers_torchrun import torchrun

from paraph import Verifier, read_corpus
from paraph.engines.engine import describe, features
from paraph.engines.papers.vanilla_matcher import VanillaTraceMatcher
from paraph.evaluation.figures import summarise
from paraph.evaluation.slices import some_writers, spread
from paraph.evaluation.trials import Protocol, run_trials
from paraph.evaluation.uncertainty import deviations, intervals
from paraph.training.papers.identification import measure_identification
from paraph.training.papers.vanilla_recipe import VanillaRecipe
from paraph.training.recipe import Job
from paraph.training.settings import Labels, TrainingSettings
from paraph.training.train import gather_negatives

CEDAR, SVC = "offline/cedar-test.zip", "online/svc2004-task2-test.zip"
PAPERS_PROTOCOL = Protocol(partitioned=True)


def traces(data, *names):
    return [data / f"online/{name}-train.zip" for name in names]


def resolution(data, progress, *, size, writers, negatives):
    """The shipped network at another size. The SVM's negatives are described anew at that size."""
    model = Verifier("vanilla").model("scan")
    matcher = model.engine.matcher
    matcher.size = size
    training = [writer for path in sorted(data.glob("offline/*-train.zip")) for writer in read_corpus(path).writers]
    forgeries = spread([writer.forged[0] for writer in training if writer.forged], negatives)
    others = features(describe(matcher, (file.read() for file in forgeries)))
    corpus = some_writers(read_corpus(data / CEDAR), writers)
    return _measure(_with(model, matcher, others), corpus, PAPERS_PROTOCOL, progress)


def labels(data, progress, *, choice, epochs):
    """The online network, trained from scratch. The Chinese and SVC2004 sample writers validate it."""
    verifier, rng = Verifier("vanilla"), np.random.default_rng(0)
    learnt, validation = (
        [writer for path in traces(data, *names) for writer in read_corpus(path).writers]
        for names in (
            ("sigcomp2009-nfi", "sigcomp2009-nisdcc", "sigcomp2011-dutch", "svc2004-task1"),
            ("sigcomp2011-chinese", "svc2004-sample"),
        )
    )
    settings = TrainingSettings("vanilla", epochs=epochs, labels=Labels(choice))
    recipe = VanillaRecipe(VanillaTraceMatcher, settings, validation=validation)
    writers = [recipe.load(writer, rng) for writer in learnt]
    matcher = recipe.train(writers, Job(f"Labels {choice}", 0, verifier.device, progress=progress))
    model = _with(verifier.model("trace"), matcher, gather_negatives(matcher, recipe, writers, 0, progress))
    return _measure(model, read_corpus(data / SVC), PAPERS_PROTOCOL, progress)


def identification(data, progress, *, repeats, epochs):
    corpora = [read_corpus(path) for path in traces(data, "sigcomp2011-dutch", "sigcomp2009-nfi")]
    return measure_identification(corpora, repeats, epochs, progress=progress)


def processes(data, progress, *, count, writers, epochs, seeds):
    (corpus,) = traces(data, "sigcomp2009-nfi")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "accuracies.json")
        torchrun(count, Path(__file__).with_name("papers_processes.py"), corpus, writers, epochs, seeds, out)
        return [{"accuracy": accuracy} for accuracy in json.loads(out.read_text())]


def _with(model, matcher, negatives):
    """Error rates need no calibration, so the shipped one stays. Nothing is taken for a copy."""
    guard = replace(model.engine.guard, copy_distance=0)
    return replace(model, engine=replace(model.engine, matcher=matcher, negatives=negatives, guard=guard))


def _measure(model, corpus, protocol, progress):
    trials = run_trials(model, corpus, protocol, progress)
    record = asdict(summarise(corpus.name, trials)) | deviations(trials) | intervals(trials)
    return [{key: value for key, value in record.items() if key.startswith(("eer_global", "eer_writer", "writers"))}]
