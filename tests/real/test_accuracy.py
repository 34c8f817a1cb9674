"""The shipped models on the research corpora, or on every so many writers of the larger ones."""

from dataclasses import replace
from itertools import pairwise

import pytest

import paraph
from paraph.errors import OutlierError
from paraph.evaluation.figures import summarise
from paraph.evaluation.trials import Protocol, run_trials

CEDAR, SVC = "offline/cedar-test.zip", "online/svc2004-task2-test.zip"


def sliced(path, every):
    corpus = paraph.read_corpus(path)
    return replace(corpus, writers=corpus.writers[::every])


@pytest.mark.parametrize(
    ("name", "every", "protocol", "most_eer"),
    [
        (CEDAR, 5, Protocol(), 4.3),
        ("offline/bhsig-bengali-dev.zip", 1, Protocol(), 3.7),
        ("offline/bhsig-hindi-dev.zip", 6, Protocol(), 1.3),
        ("offline/utsig-dev.zip", 1, Protocol(), 12.5),
        (SVC, 1, Protocol(repeats=2), 2.6),
        (SVC, 1, Protocol(first=True), 4.5),
    ],
)
def test_error_rates_hold(real_data, verifier, name, every, protocol, most_eer):
    corpus = sliced(real_data / name, every)
    figures = summarise(name, run_trials(verifier.model(corpus.kind), corpus, protocol))
    assert figures.eer_global <= most_eer, figures
    assert figures.eer_random <= 1.3, figures
    if name in (CEDAR, SVC):
        assert figures.forgeries_accepted <= 2, figures
        assert figures.genuine_rejected <= 3, figures
        assert figures.genuine_reviewed <= 40, figures


@pytest.mark.parametrize("name", [CEDAR, SVC])
def test_a_swapped_reference_is_refused_by_name(real_data, verifier, name):
    writers = sliced(real_data / name, 5).writers
    for writer, stranger in pairwise(writers):
        references = [file.read() for file in (*writer.genuine[:4], stranger.genuine[0])]
        with pytest.raises(OutlierError) as refusal:
            verifier.build_template(references)
        assert refusal.value.name == stranger.genuine[0].name
