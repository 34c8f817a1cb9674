import numpy as np
import pytest

import paraph
from paraph.engines.svm import fit_svm
from paraph.errors import NotASignatureError
from paraph.evaluation.figures import summarise
from paraph.evaluation.slices import some_writers
from paraph.evaluation.trials import Protocol, run_trials

ENGINES = pytest.mark.parametrize(
    ("engine", "signer"), [("vanilla", "scan"), ("vanilla", "trace"), ("dacfrn", "trace")], indirect=["signer"]
)


@ENGINES
def test_the_writer_outscores_a_stranger_and_a_copy_is_noticed(run_paraph, save, engine, signer, tmp_path):
    references = [save(signature, tmp_path / "references") for signature in signer.references()]
    queries = [save(query, tmp_path) for query in (signer.genuine(5), signer.other(2).genuine(0))]
    options = ("--references", tmp_path / "references", "--engine", engine, "--json")
    genuine, stranger, copy = run_paraph("compare", *queries, references[0], *options).records
    assert genuine["score"] > stranger["score"]
    assert genuine["likelihood_ratio"] > 1 > stranger["likelihood_ratio"]
    assert "accept" not in (stranger["verdict"], copy["verdict"])
    assert "copy" in copy["reasons"][0]


@pytest.mark.parametrize("signer", ["trace"], indirect=True)
@pytest.mark.parametrize("engine", ["vanilla", "dacfrn"])
def test_a_line_gets_no_verdict_and_a_signature_no_explanation(engine, signer):
    verifier, query = paraph.Verifier(engine), signer.genuine(5)
    template = verifier.build_template(signer.references(2))
    assert verifier.explain(template, query) is None
    with pytest.raises(NotASignatureError):
        verifier.verify(template, paraph.Trace(query.xy * [1, 0], query.time, query.pressure))


@pytest.mark.parametrize(
    ("engine", "name", "writers", "most_eer"),
    [
        ("vanilla", "offline/cedar-test.zip", 3, 10),
        ("vanilla", "online/svc2004-task2-test.zip", 8, 22),
        ("dacfrn", "online/svc2004-task2-test.zip", 8, 30),
    ],
)
def test_error_rates_hold_on_a_few_writers(real_data, engine, name, writers, most_eer):
    corpus = some_writers(paraph.read_corpus(real_data / name), writers)
    figures = summarise(name, run_trials(paraph.Verifier(engine).model(corpus.kind), corpus, Protocol(repeats=2)))
    assert figures.eer_global <= most_eer, figures
    assert figures.eer_without_svm is None


def test_references_among_the_negatives_do_not_count_against_their_writer():
    features = np.random.default_rng(0).normal(0, 0.125, (30, 256)).astype(np.float32)
    references, others, queries = features[:5], features[5:25], features[25:]
    polluted = np.concatenate([references.astype(np.float16), others])
    scores = [fit_svm(references, some).decide(references, some, queries) for some in (others, polluted)]
    assert scores[0] == pytest.approx(scores[1])
