import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import paraph
from paraph.engines.papers.vanilla_matcher import VanillaScanMatcher, VanillaTraceMatcher
from paraph.evaluation.provenance import read_provenance
from paraph.training import loop
from paraph.training.calibration.mirroring import mirrored
from paraph.training.papers import vanilla_recipe
from paraph.training.papers.crops import random_boxes, resized_crops
from paraph.training.papers.vanilla_recipe import VanillaRecipe, label, validate
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples
from paraph.training.settings import Labels, TrainingSettings
from paraph.verdicts.model import find_model

CPU = torch.device("cpu")
WRITERS = range(10, 14)


class NarrowForScans(VanillaScanMatcher):
    design, feature_size = replace(VanillaScanMatcher.design, filters=1), 32


class NarrowForTraces(VanillaTraceMatcher):
    design, feature_size = replace(VanillaTraceMatcher.design, filters=1), 32


@pytest.fixture(scope="module")
def captures(tmp_path_factory, make_corpus):
    """As the tablet app leaves them: five signatures a writer, and no forgeries."""
    return make_corpus(tmp_path_factory.mktemp("captures"), "trace", WRITERS, genuine=5, forged=0)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (Labels.K_PLUS_ONE, {"a": 0, "b": 1, "A": 2, "B": 2}),
        (Labels.K_TIMES_TWO, {"a": 0, "b": 1, "A": 2, "B": 3}),
        (Labels.GENUINE, {"a": 0, "b": 1}),
    ],
)
def test_forgeries_are_one_class_or_one_a_writer_or_left_out(labels, classes):
    assert dict(label([WriterSamples("a", "A"), WriterSamples("b", "B")], labels)) == classes


@given(st.integers(2, 200), st.integers(2, 900), st.integers(0, 99))
def test_a_random_box_lies_in_the_scan_and_is_nearly_square(height, width, seed):
    boxes = random_boxes(np.array([[height, width]] * 8), np.random.default_rng(seed))
    assert (boxes >= 0).all() and (boxes[:, :2] + boxes[:, 2:] <= 1 + 1e-6).all()
    assert np.abs(np.log(boxes[:, 3] * width / (boxes[:, 2] * height))).max() <= np.log(4 / 3) + 1e-6


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (0.1, 0.5, 0.3, 0.25), (0.2, 0.1, 0.8, 0.2)])
def test_a_crop_is_resized_as_pillow_does_it(box):
    image, (top, left, height, width) = np.random.default_rng(0).integers(256, size=(300, 600), dtype=np.uint8), box
    corners = (600 * left, 300 * top, 600 * (left + width), 300 * (top + height))
    expected = np.asarray(Image.fromarray(image).resize((220, 150), Image.Resampling.BILINEAR, corners))
    assert (
        np.abs(255 * resized_crops(torch.from_numpy(image)[None], np.float32([box]))[0].numpy() - expected).max() < 1.5
    )


def test_the_checkpoint_that_validates_best_is_kept_also_through_an_interruption(
    make_corpus, signer, tmp_path, monkeypatch
):
    corpus = paraph.read_corpus(make_corpus(tmp_path / "corpus", signer.kind, range(2), genuine=1, forged=1))
    recipe = VanillaRecipe(NarrowForScans if signer.kind == "scan" else NarrowForTraces, TrainingSettings(epochs=15))
    writers, accuracies, seen = [recipe.load(writer, None) for writer in corpus.writers], [0.2, 0.9, 0.4], []

    def judge(matcher, *_):
        seen.append(matcher.network[0].conv.weight.clone())
        return accuracies[len(seen) - 1]

    def interrupt(stage, done, total):
        if done == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(vanilla_recipe, "validate", judge)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(writers, Job("", 0, CPU, tmp_path / "checkpoint", interrupt))
    kept = recipe.train(writers, Job("", 0, CPU, tmp_path / "checkpoint")).network[0].conv.weight
    assert [kept.equal(weight) for weight in seen] == [False, True, False]


def test_validation_tells_a_trained_network_from_a_blind_one(captures):
    writers, blind = paraph.read_corpus(captures).writers, NarrowForTraces()
    torch.nn.init.zeros_(blind.network[0].conv.weight)
    trained = paraph.Verifier("vanilla").model("trace").engine.matcher
    accuracies = [validate(one, writers, [], lambda file: trained.prepare(file.read())) for one in (trained, blind)]
    assert accuracies == [1, 1 / len(writers)]


@pytest.mark.parametrize("signer", ["trace"], indirect=True)
def test_vanilla_fine_tunes_into_a_model_that_knows_its_writers(run_paraph, captures, signer, tmp_path):
    result = run_paraph("train", captures, "--engine", "vanilla", "--dev", captures, "--steps", 1, "--out", tmp_path)
    assert result.status == 0, result.err
    assert "Fine-tuned from `vanilla`: 1 steps, k+1 labels" in (tmp_path / "trace" / "README.md").read_text()
    (figures,) = run_paraph("evaluate", captures, "--engine", tmp_path, "--first", "--references", 2, "--json").records
    assert figures["leaks"] == ["training"] and figures["eer_random"] < 25


@pytest.mark.skipif(sys.platform == "win32", reason="keeping torchrun on loopback takes POSIX's env and sockets")
@pytest.mark.parametrize("signer", ["trace"], indirect=True)
def test_dacfrn_learns_from_captures_in_two_processes_and_identifies(
    run_paraph, captures, save, signer, tmp_path, monkeypatch
):
    torchrun = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/papers_torchrun.py"))["torchrun"]
    options = ("--engine", "dacfrn", "--epochs", 20, "--folds", 2, "--out", tmp_path / "model")
    torchrun(2, "-m", "paraph", "train", captures, *options)
    assert "in 2 processes" in (tmp_path / "model" / "trace" / "README.md").read_text()

    for name, value in {"VAULT": tmp_path / "vault", "OPERATOR": "ada", "PASSWORD": "a long enough password"}.items():
        monkeypatch.setenv(f"PARAPH_{name}", str(value))
    assert run_paraph("init").status == 0
    for seed in WRITERS:
        assert run_paraph("enroll", seed, *(captures / f"writer-{seed}" / "genuine").iterdir()).status == 0
    for seed in WRITERS:
        query = save(signer.other(seed).genuine(7), tmp_path)
        assert run_paraph("identify", query, "--engine", tmp_path / "model", "--json").records[0]["writer"] == str(seed)


def test_dacfrns_protocol_gives_the_network_beside_a_plain_classifier(run_paraph, captures):
    network, plain = run_paraph(
        "evaluate", captures, "--protocol", "dacfrn", "--repeats", 2, "--epochs", 25, "--json"
    ).records
    assert (network["classifier"], network["writers"], network["eer_skilled"]) == ("DACFRN", 4, None)
    assert min(network["accuracy"], network["f_score"], plain["accuracy"]) > 80
    assert network["eer"] < 15 and "accuracy_deviation" in network


@pytest.mark.parametrize(
    ("engine", "option"), [("default", "--epochs=2"), ("dacfrn", "--labels=kx2"), ("vanilla", "--episodes=2")]
)
def test_an_option_that_an_engine_would_ignore_is_refused(run_paraph, captures, tmp_path, engine, option):
    result = run_paraph("train", captures, "--engine", engine, option, "--folds", 2, "--out", tmp_path)
    assert result.status == 2
    assert "has no meaning" in result.err


def test_a_slice_of_mirrored_writers_calibrates_an_svm_alone(run_paraph, make_corpus, tmp_path):
    corpus = make_corpus(tmp_path / "corpus", "trace", WRITERS, genuine=8, forged=7)
    result = run_paraph("calibrate", corpus, "--engine", "dacfrn", "--writers", 3, "--mirror", "--out", tmp_path)
    assert result.status == 0, result.err
    assert "| `corpus, mirrored` | 3 | 24 | 21 |" in (tmp_path / "trace" / "README.md").read_text()
    assert paraph.Verifier(tmp_path).model("trace").engine.svm_weight == 1
    assert read_provenance(tmp_path / "trace") == read_provenance(find_model("dacfrn", "trace")) != set()
    original = paraph.read_corpus(corpus)
    plain, flipped = (one.writers[0].genuine[0].read() for one in (original, mirrored(original)))
    assert np.array_equal(flipped.xy, plain.xy * [1, -1])
