"""Calibrating a model, and writing it to its folder."""

import re
from collections.abc import Sequence
from pathlib import Path

from paraph.engines.devices import choose_device
from paraph.errors import ParaphError
from paraph.evaluation.provenance import TRAINED_ON, encode_provenance, read_provenance
from paraph.progress import Progress, silent
from paraph.reading.corpora.corpus import Corpus
from paraph.reading.files import StrPath
from paraph.signatures import Kind
from paraph.training.calibration.across import fit_across
from paraph.training.calibration.guard_fitting import fit_guard
from paraph.training.calibration.held_out import hold_out
from paraph.training.calibration.scale_fitting import fit_scales, score_rounds
from paraph.training.card import calibration_section, with_section
from paraph.verdicts.model import CALIBRATION, CARD, NEGATIVES, WEIGHTS, encode_calibration, find_model, load_model
from paraph_common.files import write_whole


def calibrate(
    corpora: Sequence[Corpus],
    out: Path,
    engine: StrPath = "default",
    device: str | None = None,
    progress: Progress = silent,
) -> Path:
    """Write a copy of a model to `out`, calibrated on writers that it was not trained on."""
    kind = corpus_kind(corpora)
    source = find_model(engine, kind)
    if not any(writer.forged for corpus in corpora for writer in corpus.writers):
        raise ParaphError(
            "Calibration needs skilled forgeries, and no writer has a `forged` folder with files. "
            "Without --out, `paraph calibrate` tells the review rates from genuine signatures alone."
        )
    folder = vacant_folder(out, kind)
    model = load_model(source, choose_device(device))
    writers = hold_out(model.engine.matcher, model.engine.negatives, corpora, progress)
    guard = fit_guard(writers, progress)
    svm_weight, calibration = fit_scales(score_rounds(writers, guard, progress))
    fitted = encode_calibration(guard, svm_weight, calibration)
    _copy_model(source, folder, fitted, calibration_section(corpora, "Fitted to"))
    return folder


def calibrate_across(
    scans: Sequence[Corpus],
    traces: Sequence[Corpus],
    out: Path,
    engine: StrPath = "default",
    device: str | None = None,
    progress: Progress = silent,
) -> Path:
    """Write a copy of a scan model to `out`, with a calibration for paper against traces of the same writers."""
    source, folder = find_model(engine, Kind.SCAN), vacant_folder(out, Kind.SCAN)
    model = load_model(source, choose_device(device))
    across = fit_across(model.engine, scans, traces, progress)
    fitted = encode_calibration(model.engine.guard, model.engine.svm_weight, model.calibration, across.calibration)
    method = f"The equal error rate is {across.equal_error_rate:.1%}, without pairs of one signing. Fitted to"
    _copy_model(source, folder, fitted, calibration_section([*scans, *traces], method, "Calibration across kinds"))
    return folder


def _copy_model(source: Path, folder: Path, calibration: bytes, card_section: str) -> None:
    files = {name: (source / name).read_bytes() for name in (CARD, NEGATIVES, WEIGHTS)}
    files[TRAINED_ON] = encode_provenance((), read_provenance(source))
    write_model(
        folder, files | {CARD: with_section(files[CARD].decode(), card_section).encode(), CALIBRATION: calibration}
    )


def corpus_kind(corpora: Sequence[Corpus]) -> Kind:
    for corpus in corpora:
        if corpus.kind != corpora[0].kind:
            raise ParaphError(f"{corpus.name}: this corpus has {corpus.kind}s, but {corpora[0].name} does not.")
    return corpora[0].kind


def vacant_folder(out: Path, kind: Kind) -> Path:
    """A model is never overwritten: verdicts on record refer to it."""
    folder = out / kind
    if (folder / WEIGHTS).exists():
        raise ParaphError(f"{out}: there is already a model for {kind}s here; choose another folder.")
    runs = [re.fullmatch("[0-9a-f]{16}", run.name) for run in folder.glob("checkpoints/*")]
    if not all(runs) or (not runs and any((folder / n).exists() for n in (CARD, CALIBRATION, NEGATIVES, TRAINED_ON))):
        raise ParaphError(f"{folder}: a model would replace files here; choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_model(folder: Path, files: dict[str, bytes]) -> None:
    """The weights come last, because they mark the model as whole."""
    for name in sorted(files, key=WEIGHTS.__eq__):
        write_whole(folder / name, files[name])
