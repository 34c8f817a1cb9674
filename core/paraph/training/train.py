"""Training a model from corpora: fit the matcher, gather the SVM's negatives, calibrate, write the folder."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from paraph.engines.devices import choose_device
from paraph.engines.matcher import Matcher
from paraph.engines.weights import encode_weights, load_matcher
from paraph.errors import ParaphError
from paraph.progress import Progress, silent, track
from paraph.reading.corpus import Corpus
from paraph.reading.files import StrPath
from paraph.signatures import Floats, Kind
from paraph.training.calibrate import corpus_kind, vacant_folder, write_model
from paraph.training.card import calibration_section, training_card, with_section
from paraph.training.episodes import LEAST_GENUINE, EpisodeLoss, Hand, Recipe, Schedule
from paraph.training.guard_fitting import fit_guard
from paraph.training.held_out import HeldOut, hold_out
from paraph.training.loop import Run, fit
from paraph.training.scale_fitting import borrow_scales, fit_scales, has_enough, score_rounds
from paraph.training.scan_recipe import ScanRecipe
from paraph.training.trace_recipe import TraceRecipe
from paraph.verdicts import model as files

RECIPES: dict[Kind, Recipe[Any]] = {Kind.SCAN: ScanRecipe(), Kind.TRACE: TraceRecipe()}
MOST_NEGATIVES, NEGATIVES_A_WRITER = 1440, 8
WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class Settings:
    """Training fine-tunes `engine` unless `from_scratch`. Without `steps` or `episodes`, the recipe chooses."""

    engine: StrPath = "default"
    from_scratch: bool = False
    steps: int | None = None
    episodes: int | None = None
    seed: int = 0
    folds: int = 3
    device: str | None = None


@dataclass(frozen=True)
class _Trainer:
    recipe: Recipe[Any]
    schedule: Schedule
    start: Path | None
    seed: int
    device: torch.device
    checkpoints: Path
    progress: Progress

    def fit(self, name: str, hands: Sequence[Hand[Any]]) -> tuple[bytes, Matcher, Floats]:
        """The weights, the frozen matcher and the SVM's negatives."""
        torch.manual_seed(self.seed)
        matcher = (load_matcher(self.start) if self.start else self.recipe.new_matcher()).to(self.device)
        loss = EpisodeLoss(matcher, self.recipe, hands, self.schedule.episodes)
        rng = np.random.default_rng(self.seed)
        if self.start:
            for module in matcher.modules():  # a few writers would skew the statistics of many
                if isinstance(module, torch.nn.BatchNorm2d):
                    module.eval()
        else:
            with torch.no_grad():
                matcher.get_parameter("offset").sub_(
                    torch.cat([side[-1] for pair in loss.scores(rng) for side in pair]).mean()
                )
        groups: list[dict[str, Any]] = [
            {"params": [p for p in matcher.parameters() if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in matcher.parameters() if p.ndim <= 1]},
            {"params": list(loss.head.parameters()), "lr": self.recipe.schedule(False, self.device).learning_rate},
        ]
        optimiser = torch.optim.AdamW(groups, self.schedule.learning_rate, weight_decay=0)
        fit(loss, optimiser, Run(name, self.schedule.steps, self.seed, self.checkpoints / name), self.progress)
        weights = encode_weights(matcher)
        matcher.freeze()
        return weights, matcher, gather_negatives(matcher, self.recipe, hands, self.seed, self.progress)


def train(
    corpora: Sequence[Corpus], out: Path, settings: Settings, dev: Sequence[Corpus] = (), progress: Progress = silent
) -> Path:
    """Write a model to `out`. An interrupted run carries on when it is called again with the same arguments.

    Calibration needs writers that the matcher never saw. They come from `dev`, or else from cross-validation.
    """
    kind = corpus_kind([*corpora, *dev])
    writers = [writer for corpus in corpora for writer in corpus.writers]
    least = 2 if dev else 2 * settings.folds
    if sum(len(writer.genuine) >= LEAST_GENUINE for writer in writers) < least:
        raise ParaphError(f"Training needs at least {least} writers with {LEAST_GENUINE} genuine signatures each.")
    recipe, device = RECIPES[kind], choose_device(settings.device)
    start = None if settings.from_scratch else files.find_model(settings.engine, kind) / files.WEIGHTS
    usual = recipe.schedule(not settings.from_scratch, device)
    schedule = replace(usual, steps=settings.steps or usual.steps, episodes=settings.episodes or usual.episodes)
    folder = vacant_folder(out, kind)
    identity = hashlib.sha256(repr((corpora, dev, settings, schedule)).encode(errors="replace")).hexdigest()[:16]
    checkpoints = folder / "checkpoints" / identity
    checkpoints.mkdir(parents=True, exist_ok=True)
    trainer = _Trainer(recipe, schedule, start, settings.seed, device, checkpoints, progress)

    rng = np.random.default_rng(settings.seed)
    hands = [recipe.load(writer, rng) for writer in track(writers, "Reading writers", progress)]
    weights, matcher, negatives = trainer.fit("Training", hands)
    if dev:
        held_out, method = hold_out(matcher, negatives, dev, progress), "Fitted to"
    else:
        held_out = _cross_validate(trainer, corpora, hands, settings.folds)
        method = f"Fitted by {settings.folds}-fold cross-validation over"

    guard = fit_guard(held_out, progress)
    rounds = score_rounds(held_out, guard, progress)
    if any(map(has_enough, rounds)):
        svm_weight, calibration = fit_scales(rounds)
    else:
        known = files.load_model(files.find_model(settings.engine, kind), device)
        unseen = hold_out(known.engine.matcher, known.engine.negatives, dev or corpora, progress)
        svm_weight, lender = known.engine.svm_weight, score_rounds(unseen, known.engine.guard, progress)
        calibration = borrow_scales(rounds, lender, svm_weight, known.calibration)
        method = f"For want of forgeries, borrowed from model {known.engine.model} and aligned on"

    origin = "Trained from scratch" if settings.from_scratch else f"Fine-tuned from `{settings.engine}`"
    facts = f"{schedule.steps} steps of {schedule.episodes} episodes, seed {settings.seed}, on {device.type}"
    card = training_card(matcher.architecture, origin, facts, corpora)
    contents = {
        files.WEIGHTS: weights,
        files.NEGATIVES: files.encode_negatives(negatives),
        files.CALIBRATION: files.encode_calibration(guard, svm_weight, calibration),
        files.CARD: with_section(card, calibration_section(dev or corpora, method)).encode(),
    }
    write_model(folder, contents)
    shutil.rmtree(checkpoints.parent)
    return folder


def gather_negatives(
    matcher: Matcher, recipe: Recipe[Any], hands: Sequence[Hand[Any]], seed: int, progress: Progress
) -> Floats:
    """The features of forgeries, drawn evenly from the writers."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    forged = [hand for hand in hands if hand.forged] or hands
    order = np.resize(rng.permutation(len(forged)), min(MOST_NEGATIVES, NEGATIVES_A_WRITER * len(forged)))
    inputs = (recipe.negative(forged[index], rng) for index in track(order.tolist(), "Gathering negatives", progress))
    return np.stack([matcher.encode([one])[0]["feature"].numpy(force=True) for one in inputs])


def _cross_validate(
    trainer: _Trainer, corpora: Sequence[Corpus], hands: Sequence[Hand[Any]], folds: int
) -> list[HeldOut]:
    """Writers are dealt out in turn, so every fold has its share of every corpus."""
    singly = [replace(corpus, writers=(writer,)) for corpus in corpora for writer in corpus.writers]
    held_out = []
    for fold in range(folds):
        seen = [hand for index, hand in enumerate(hands) if index % folds != fold]
        _, matcher, negatives = trainer.fit(f"Fold {fold + 1} of {folds}", seen)
        held_out += hold_out(matcher, negatives, singly[fold::folds], trainer.progress)
    return held_out
