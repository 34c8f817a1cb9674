"""Training a model from corpora: fit the matcher, gather the SVM's negatives, calibrate, write the folder."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from paraph.engines.devices import choose_device
from paraph.engines.matcher import Matcher
from paraph.engines.papers.dacfrn_matcher import DacfrnMatcher
from paraph.engines.papers.vanilla_matcher import VanillaMatcher
from paraph.engines.scan.matcher import ScanMatcher
from paraph.engines.weights import encode_weights, load_matcher, round_as_stored
from paraph.errors import ParaphError
from paraph.evaluation.provenance import TRAINED_ON, encode_provenance, read_provenance
from paraph.parallel import parallel_map
from paraph.progress import Progress, silent, track
from paraph.reading.corpora.corpus import Corpus, CorpusWriter
from paraph.signatures import Floats, Kind
from paraph.training.calibration.calibrate import corpus_kind, vacant_folder, write_model
from paraph.training.calibration.guard_fitting import fit_guard
from paraph.training.calibration.held_out import HeldOut, hold_out
from paraph.training.calibration.scale_fitting import borrow_scales, fit_scales, has_enough, score_rounds
from paraph.training.card import calibration_section, training_card, with_section
from paraph.training.papers.dacfrn_recipe import DacfrnRecipe
from paraph.training.papers.vanilla_recipe import VanillaRecipe
from paraph.training.processes import Processes
from paraph.training.recipe import Job, Recipe
from paraph.training.samples import LEAST_GENUINE, WriterSamples
from paraph.training.scan.recipe import ScanRecipe
from paraph.training.settings import TrainingSettings
from paraph.training.trace.recipe import TraceRecipe
from paraph.verdicts import model as files

MOST_NEGATIVES, NEGATIVES_A_WRITER = 1440, 8


def train(
    corpora: Sequence[Corpus],
    out: Path,
    settings: TrainingSettings,
    dev: Sequence[Corpus] = (),
    progress: Progress = silent,
) -> Path | None:
    """Write a model to `out`. An interrupted run carries on when it is called again with the same arguments.

    Calibration needs writers that the matcher never saw. They come from `dev`, or else from cross-validation.
    Under `torchrun` the leader alone calibrates and writes, and the other processes return None.
    """
    kind = Kind.SCAN if any(corpus.kind == Kind.SCAN for corpus in corpora) else Kind.TRACE
    listed = [writer for corpus in corpora for writer in corpus.writers]
    least, folds = (2, 0) if dev else (2 * settings.folds, settings.folds)
    if sum(len(writer.genuine) >= LEAST_GENUINE for writer in listed) < least:
        raise ParaphError(f"Training needs at least {least} writers with {LEAST_GENUINE} genuine signatures each.")
    processes = Processes.of_this_process()
    device, progress = processes.own(choose_device(settings.device)), progress if processes.leads else silent
    recipe = _choose_recipe(settings, kind, device, dev)
    # The default engine for scans also learns from traces, drawn as ink. Calibration takes none.
    corpus_kind([*(c for c in corpora if c.kind == kind or not (dev and isinstance(recipe, ScanRecipe))), *dev])
    folder = vacant_folder(out, kind)
    identity = repr((corpora, dev, settings, recipe.summary, processes.size)).encode(errors="replace")
    checkpoints = folder / "checkpoints" / hashlib.sha256(identity).hexdigest()[:16]
    checkpoints.mkdir(parents=True, exist_ok=True)

    loaded = parallel_map(partial(_load, recipe, settings.seed), list(enumerate(listed)))
    writers = [writer for _, writer in zip(track(listed, "Reading writers", progress), loaded, strict=True)]
    dealt = _deal(corpora, settings.folds)
    classes = {"Training": writers} | {
        f"Fold {fold + 1} of {folds}": [writer for writer, own in zip(writers, dealt, strict=True) if own != fold]
        for fold in range(folds)
    }
    with processes.gathered(device):
        matchers = [
            recipe.train(seen, Job(name, settings.seed, device, checkpoints / name, progress, processes))
            for name, seen in classes.items()
        ]
    if not processes.leads:
        return None

    weights = encode_weights(matchers[0])
    for matcher in matchers:
        round_as_stored(matcher)
    (matcher, negatives), *others = (
        (one, gather_negatives(one, recipe, seen, settings.seed, progress))
        for one, seen in zip(matchers, classes.values(), strict=True)
    )
    singly = [replace(corpus, writers=(writer,)) for corpus in corpora for writer in corpus.writers]
    held_out = hold_out(matcher, negatives, dev, progress) if dev else []
    for fold, other in enumerate(others):
        held_out += hold_out(*other, [one for one, own in zip(singly, dealt, strict=True) if own == fold], progress)
    method = "Fitted to" if dev else f"Fitted by {folds}-fold cross-validation over"
    calibration, section = _calibrate(held_out, method, dev or corpora, settings, device, progress)

    origin = f"Fine-tuned from `{settings.engine}`" if recipe.start else "Trained from scratch"
    facts = f"{recipe.summary}, seed {settings.seed}, on {device.type}"
    facts += f" in {processes.size} processes" * (processes.size > 1)
    contents = {
        files.WEIGHTS: weights,
        files.NEGATIVES: files.encode_negatives(negatives),
        files.CALIBRATION: calibration,
        files.CARD: with_section(training_card(matcher.architecture, origin, facts, corpora), section).encode(),
        TRAINED_ON: encode_provenance(corpora, read_provenance(recipe.start.parent) if recipe.start else ()),
    }
    write_model(folder, contents)
    shutil.rmtree(checkpoints.parent)
    return folder


def gather_negatives(
    matcher: Matcher, recipe: Recipe[Any], writers: Sequence[WriterSamples[Any]], seed: int, progress: Progress = silent
) -> Floats:
    """The features of forgeries, drawn evenly from the writers. The matcher is frozen for it."""
    matcher.freeze()
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    forged = [writer for writer in writers if writer.forged] or writers
    order = np.resize(rng.permutation(len(forged)), min(MOST_NEGATIVES, NEGATIVES_A_WRITER * len(forged))).tolist()
    inputs = (recipe.negative(matcher, forged[index], rng) for index in track(order, "Gathering negatives", progress))
    return np.stack([matcher.encode([one])[0]["feature"].numpy(force=True) for one in inputs])


def _deal(corpora: Sequence[Corpus], folds: int) -> list[int]:
    """Each writer's fold. With enough corpora a fold holds whole ones, because scores shift on an unseen corpus."""
    if len(corpora) < 2 * folds:
        return [index % folds for index in range(sum(len(corpus.writers) for corpus in corpora))]
    return [index * folds // len(corpora) for index, corpus in enumerate(corpora) for _ in corpus.writers]


def _load(recipe: Recipe[Any], seed: int, numbered: tuple[int, CorpusWriter]) -> WriterSamples[Any]:
    number, writer = numbered
    return recipe.load(writer, np.random.default_rng([seed, number]))


def _choose_recipe(settings: TrainingSettings, kind: Kind, device: torch.device, dev: Sequence[Corpus]) -> Recipe[Any]:
    """The engine's weights state its architecture, even where training does not start from them."""
    weights = files.find_model(settings.engine, kind) / files.WEIGHTS
    start = None if settings.from_scratch else weights
    match load_matcher(weights):
        case DacfrnMatcher():
            return DacfrnRecipe(settings)
        case VanillaMatcher() as matcher:
            return VanillaRecipe(type(matcher), settings, start, [w for corpus in dev for w in corpus.writers])
        case ScanMatcher():
            return ScanRecipe(settings, start, device)
    return TraceRecipe(settings, start)


def _calibrate(
    held_out: Sequence[HeldOut],
    method: str,
    corpora: Sequence[Corpus],
    settings: TrainingSettings,
    device: torch.device,
    progress: Progress,
) -> tuple[bytes, str]:
    """The calibration's file, and its section of the card."""
    guard = fit_guard(held_out, progress)
    rounds = score_rounds(held_out, guard, progress)
    if any(map(has_enough, rounds)):
        return files.encode_calibration(guard, *fit_scales(rounds)), calibration_section(corpora, method)
    known = files.load_model(files.find_model(settings.engine, corpora[0].kind), device)
    svm_weight, calibration = known.engine.svm_weight, known.calibration
    method = f"For want of forgeries, borrowed from model {known.engine.model}"
    if isinstance(known.engine.matcher, DacfrnMatcher):  # margins on features of one length mean much the same
        method += " as it is. The guard was fitted to"
    else:
        unseen = hold_out(known.engine.matcher, known.engine.negatives, corpora, progress)
        calibration = borrow_scales(rounds, score_rounds(unseen, known.engine.guard, progress), svm_weight, calibration)
        method += " and aligned on"
    return files.encode_calibration(guard, svm_weight, calibration), calibration_section(corpora, method)
