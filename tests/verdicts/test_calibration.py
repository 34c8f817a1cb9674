import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph import Policy
from paraph.training.calibration.held_out import equal_weights
from paraph.training.calibration.scale_fitting import Queries, fit_scales
from paraph.verdicts.calibration import Calibration, Scale

SCORES = st.floats(-1e6, 1e6)


def scale(accept, reject):
    return Scale(1.0, 0.0, 1000, dict.fromkeys(Policy, accept), reject)


def queries(rng, **corpora):
    scores = np.concatenate([rng.normal(mean, 1, size) for mean, size in corpora.values()])
    names = [name for name, (_, size) in corpora.items() for _ in range(size)]
    return Queries(np.c_[scores, np.zeros_like(scores)], equal_weights(names), np.array(names) == "redrawn")


@pytest.mark.parametrize("thresholds", [(1, -1), (-1, 1)], ids=["apart", "crossed"])
def test_between_the_thresholds_is_review(thresholds):
    outcomes = [scale(*thresholds).outcome(score, Policy.STANDARD) for score in (-2, 0, 2)]
    assert outcomes == ["reject", "review", "accept"]


@given(SCORES, SCORES)
def test_likelihood_ratios_rise_with_the_score_up_to_the_cap(first, second):
    low, high = (scale(1, -1).likelihood_ratio(score) for score in sorted((first, second)))
    assert 0.001 <= low <= high <= 1000


@given(st.floats(-5, 5), st.floats(0.1, 10), st.floats(-10, 10))
def test_a_mapped_scale_means_the_same(score, gain, shift):
    mapped = scale(1, -1).mapped(gain, shift)
    assert mapped.likelihood_ratio(gain * score + shift) == pytest.approx(scale(1, -1).likelihood_ratio(score))


def test_past_the_calibrated_counts_thresholds_keep_rising():
    calibration = Calibration([scale(1, -1)], drift=1.0)
    assert calibration.scale(20).accept_above["standard"] == pytest.approx(1 + np.log(20))


@given(st.integers(0, 99))
def test_thresholds_keep_each_policys_promise_with_corpora_weighing_the_same(seed):
    rng = np.random.default_rng(seed)
    genuine, forged = queries(rng, a=(1, 2000), b=(0.5, 300)), queries(rng, a=(-1, 3000), b=(0, 600))
    (fitted,) = fit_scales([(genuine, forged)])[1].scales
    assert 0.008 < genuine.weights[genuine.scores(0) < fitted.reject_below].sum() <= 0.01 + 1e-9
    for policy in Policy:
        passed = forged.weights[forged.scores(0) > fitted.accept_above[policy]].sum()
        assert passed <= policy.forgeries_accepted + 1e-9
        ratio = np.exp(fitted.slope * fitted.accept_above[policy] + fitted.intercept)
        assert ratio > policy.least_ratio - 1e-6
        assert passed > policy.forgeries_accepted - 0.001 or ratio == pytest.approx(policy.least_ratio)


def test_ratios_are_those_of_the_true_densities_and_capped_by_the_data():
    rng = np.random.default_rng(0)
    (fitted,) = fit_scales([(queries(rng, a=(1, 800)), queries(rng, a=(-1, 5000)))])[1].scales
    assert (fitted.slope, fitted.intercept) == pytest.approx((2, 0), abs=0.15)
    assert fitted.cap == 800


@given(st.integers(0, 99))
def test_each_threshold_holds_in_the_writers_own_pen_and_in_others(seed):
    rng = np.random.default_rng(seed)
    genuine, forged = queries(rng, own=(2, 900), redrawn=(0, 900)), queries(rng, own=(0, 900), redrawn=(-3, 900))
    (fitted,) = fit_scales([(genuine, forged)])[1].scales
    assert np.mean(genuine.scores(0)[genuine.is_redrawn] < fitted.reject_below) <= 0.01 + 1e-9
    assert np.mean(forged.scores(0)[~forged.is_redrawn] > fitted.accept_above["lenient"]) <= 0.03 + 1e-9
