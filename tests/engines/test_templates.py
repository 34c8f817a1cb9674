from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

import paraph
from paraph.engines.guard import Guard, Spreads
from paraph.engines.svm import GAMMA, C, fit_svm
from paraph.errors import ModelError, OutlierError
from paraph.verdicts.reasons import Code


def test_a_duplicate_reference_is_dropped(verifier, signer):
    references = signer.references(2)
    doubled = verifier.build_template([*references, replace(references[0], name="again")])
    assert doubled.duplicates == ("again",)
    query = signer.genuine(5)
    score = verifier.verify(verifier.build_template(references), query).score
    assert verifier.verify(doubled, query).score == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_strangers_signature_is_refused_by_name(verifier, signer, count):
    references = signer.references(count - 1)
    references.insert(1, replace(signer.other(4).genuine(0), name="stranger"))
    with pytest.raises(OutlierError, match=r"^stranger: "):
        verifier.build_template(references)


def test_a_stored_template_gives_the_same_verdict(verifier, signer):
    template = verifier.build_template(signer.references())
    stored = paraph.Template.from_bytes(template.to_bytes(), verifier.device)
    assert verifier.verify(stored, signer.genuine(5)) == verifier.verify(template, signer.genuine(5))


def test_another_models_template_is_refused(verifier, signer):
    template = replace(verifier.build_template(signer.references(1)), model="another")
    with pytest.raises(ModelError, match="build it again"):
        verifier.verify(template, signer.genuine(5))


@given(st.integers(2, 8), st.floats(0, 10))
def test_the_spread_is_bounded_both_ways_and_typical_for_one(count, distance):
    distances = distance * (1 - torch.eye(count))[None]
    spreads = Spreads([1.0], [2.0], [4.0]).bound(distances)[:, 0].tolist()
    assert spreads == pytest.approx([2.0] + [min(max(distance, 1), 4)] * (count - 1))


@given(st.integers(0, 99), st.integers(1, 20), st.sampled_from([0.2, 1, 5]))
def test_the_svm_decides_as_scikit_learns_does(seed, count, scatter):
    references, negatives, queries = np.split(np.random.default_rng(seed).normal(0, scatter, (60, 8)), [count, 50])
    machine = SVC(C=C, gamma=GAMMA, class_weight="balanced", tol=1e-6)
    machine.fit(np.r_[references, negatives], np.arange(50) < count)
    decisions = fit_svm(references, negatives).decide(references, negatives, queries)
    assert np.allclose(decisions, machine.decision_function(queries), atol=0.01)


def test_a_stranger_who_got_past_the_guard_is_still_not_accepted(verifier, signer):
    model, stranger = verifier.model(signer.kind), signer.other(4)
    template, _ = model.engine.assemble_template(model.engine.describe([*signer.references(4), stranger.genuine(0)]))
    queries = model.engine.describe([stranger.genuine(1), signer.genuine(5)])
    assert model.engine.score(template, queries).rests_on_doubt.tolist() == [True, False]
    assert verifier.verify(template, stranger.genuine(1)).outcome != "accept"


@pytest.mark.parametrize(("own", "other"), [(3, 2), (2, 2), (4, 2), (6, 6)])
def test_two_peoples_signatures_are_refused_by_name_and_let_neither_in(verifier, signer, own, other):
    engine, stranger = verifier.model(signer.kind).engine, signer.other(4)
    theirs = [replace(stranger.genuine(number), name=f"stranger-{number}") for number in range(other)]
    references = engine.describe([*signer.references(own), *theirs])
    with pytest.raises(OutlierError, match=r"^stranger-0: this and stranger-1"):
        engine.build_template(references)

    template, _ = engine.assemble_template(references)
    for query in (signer.genuine(7), stranger.genuine(7)):
        verdict = verifier.verify(template, query)
        assert verdict.outcome != "accept" and verdict.has(Code.MIXED_REFERENCES)


# A group is strange from 2.7 times the others' spread away, and in doubt from 1.8 times.
GUARD = Guard(Spreads([0.5], [1.0], [2.0]), 0.1, [5.0, 5.0, -10.0], [10.0])


def apart(people, within, between, seed=0):
    """Distances between signatures by these people."""
    noise = np.random.default_rng(seed).uniform(0.48, 0.52, (len(people),) * 2)
    distances = np.where(np.equal.outer(people, people), within, between) * (noise + noise.T)
    return torch.from_numpy(distances * (1 - np.eye(len(people))))[None]


@given(st.lists(st.integers(0, 3), min_size=3, max_size=14).filter(lambda p: len(set(p)) < len(p)), st.integers(0, 9))
def test_any_people_in_any_order_are_told_apart_and_only_a_majority_is_trusted(people, seed):
    distances = apart(people, 1, 4, seed)
    expected = [[place for place, person in enumerate(people) if person == one] for one in dict.fromkeys(people)]
    expected.sort(key=len, reverse=True)
    assert GUARD.groups(distances) == expected
    assert GUARD.trusted(distances) == (expected[0] if 2 * len(expected[0]) > len(people) else [])


def test_signatures_from_another_sitting_are_kept_however_alike_the_others_are_but_do_not_vouch():
    distances = apart([0, 1, 0, 1, 0], 0.5, 2)
    assert GUARD.groups(distances) == [[0, 1, 2, 3, 4]]
    assert GUARD.trusted(distances) == [0, 2, 4]
