from dataclasses import replace

import huggingface_hub
import pytest
import safetensors.torch

import paraph
from paraph import resnet
from paraph.engines.weights import load_matcher
from paraph.training import loop
from paraph.training.settings import TrainingSettings
from paraph.training.train import train

QUICK = TrainingSettings(steps=4, episodes=1, folds=2, device="cpu")


@pytest.fixture(scope="module")
def traces(tmp_path_factory, make_corpus):
    return make_corpus(tmp_path_factory.mktemp("traces"), "trace", range(10, 14), genuine=7, forged=5)


def verdicts(model, signer):
    verifier = paraph.Verifier(model)
    template = verifier.build_template(signer.references())
    return [verifier.verify(template, query) for query in (signer.genuine(5), signer.forged(0))]


def test_an_interrupted_run_ends_where_an_unbroken_one_does(traces, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if (stage, done) == ("Training", 2):
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    corpora, settings, steps = [paraph.read_corpus(traces)], replace(QUICK, from_scratch=True), []
    with pytest.raises(KeyboardInterrupt):
        train(corpora, tmp_path / "resumed", settings, corpora, interrupt)
    resumed = train(corpora, tmp_path / "resumed", settings, corpora, lambda *step: steps.append(step))
    unbroken = train(corpora, tmp_path / "unbroken", settings, corpora)
    reseeded = train(corpora, tmp_path / "reseeded", replace(settings, seed=1), corpora)
    weights = [(folder / "weights.safetensors").read_bytes() for folder in (resumed, unbroken, reseeded)]
    assert weights[0] == weights[1] != weights[2]
    assert [done for stage, done, _ in steps if stage == "Training"] == [2, 3, 4]
    assert not (resumed / "checkpoints").exists()


def test_scans_from_scratch_start_from_imagenet_and_end_with_their_peaks(make_corpus, tmp_path, monkeypatch):
    imagenet = resnet.backbone().state_dict()
    imagenet["conv1.weight"] = imagenet["conv1.weight"].repeat(1, 3, 1, 1)
    safetensors.torch.save_file(imagenet, tmp_path / "imagenet")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: tmp_path / "imagenet")
    corpora = [paraph.read_corpus(make_corpus(tmp_path / "bank", "scan", range(10, 12), 5, 0))]
    settings = TrainingSettings(from_scratch=True, steps=1, episodes=1)

    train(corpora, tmp_path / "model", settings, corpora)

    network = load_matcher(tmp_path / "model" / "scan" / "weights.safetensors").network
    assert network.backbone.layer3[1].conv2.weight.allclose(imagenet["layer3.1.conv2.weight"], atol=1e-3)
    assert len(network.peaks.unique()) == resnet.MAPS


def test_a_corpus_without_forgeries_fine_tunes_a_shipped_model(run_paraph, make_corpus, signer, tmp_path, verifier):
    corpus = make_corpus(tmp_path / "bank", signer.kind, range(10, 14), genuine=5, forged=0)
    result = run_paraph("train", corpus, "--out", tmp_path / "model", "--steps", 1, "--episodes", 1, "--folds", 2)
    assert result.status == 0, result.err
    genuine, forged = verdicts(tmp_path / "model", signer)
    assert genuine.outcome != "reject" and forged.outcome != "accept"
    assert genuine.likelihood_ratio > 1 > forged.likelihood_ratio
    assert genuine.model != verifier.model(signer.kind).engine.model
    assert "borrowed" in (tmp_path / "model" / signer.kind / "README.md").read_text()


def test_calibration_keeps_the_policy_on_its_own_corpus_and_never_overwrites(run_paraph, traces, tmp_path):
    assert run_paraph("calibrate", traces, "--out", tmp_path).status == 0
    (figures,) = run_paraph("evaluate", traces, "--engine", tmp_path, "--first", "--references", 2, "--json").records
    assert (figures["forgeries_accepted"], figures["genuine_rejected"]) == (0, 0)
    assert paraph.Verifier(tmp_path).model("trace").calibration.scale(2).cap == 20
    assert "already a model" in run_paraph("calibrate", traces, "--out", tmp_path).err


def test_calibration_needs_forgeries(run_paraph, make_corpus, tmp_path):
    result = run_paraph("calibrate", make_corpus(tmp_path, "trace", range(3), forged=0), "--out", tmp_path / "model")
    assert result.status == 2
    assert "needs skilled forgeries" in result.err


def test_a_pickle_is_not_loaded_as_weights(tmp_path):
    (tmp_path / "trace").mkdir()
    (tmp_path / "trace" / "weights.safetensors").write_bytes(b"\x80\x04K\x01.")
    with pytest.raises(paraph.ParaphError, match="not weights"):
        paraph.Verifier(tmp_path).model("trace")


def test_without_forgeries_calibrate_tells_the_review_rates_that_evaluate_finds(run_paraph, make_corpus, tmp_path):
    corpus = make_corpus(tmp_path, "trace", range(4), genuine=10, forged=0)
    forecasts = run_paraph("calibrate", corpus, "--json").records
    assert [(one["policy"], one["signatures"]) for one in forecasts] == [(policy, 20) for policy in paraph.Policy]
    (strict,) = run_paraph("evaluate", corpus, "--first", "--policy", "strict", "--json").records
    assert forecasts[-1]["genuine_reviewed"] == pytest.approx(strict["genuine_reviewed"])
    assert "Nothing was changed" in run_paraph("calibrate", corpus).out
    assert "there are 5" in run_paraph("calibrate", corpus, "--writers", 1).err


def test_scans_learn_from_drawn_traces_too_but_are_not_calibrated_on_them(run_paraph, make_corpus, traces, tmp_path):
    scans = make_corpus(tmp_path / "scans", "scan", range(20, 22), genuine=4, forged=0)
    quick = "--steps", 1, "--episodes", 1, "--out", tmp_path / "model"
    assert "this corpus has traces" in run_paraph("train", scans, "--dev", traces, *quick).err
    assert run_paraph("train", scans, traces, "--dev", scans, *quick).status == 0
    assert f"`{traces.name}` | 4" in (tmp_path / "model" / "scan" / "README.md").read_text()
