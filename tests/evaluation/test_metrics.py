import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from paraph.evaluation.metrics import area_under_curve, cllr, equal_error_rate

SCORES = st.lists(st.integers(-50, 50), min_size=1, max_size=30).map(np.array)


@given(st.floats(0, 4))
def test_the_equal_error_rate_of_two_normal_curves_is_known(gap):
    scores = norm.ppf(np.arange(1, 2000) / 2000)
    assert equal_error_rate(scores + gap, scores) == pytest.approx(norm.cdf(-gap / 2), abs=0.001)


@given(SCORES, SCORES)
def test_separate_scores_make_no_errors(genuine, forged):
    assert equal_error_rate(genuine + 101, forged) == 0


@given(SCORES, SCORES)
def test_the_area_is_the_chance_of_ranking_a_pair_rightly(genuine, forged):
    assert area_under_curve(genuine, forged) == pytest.approx((np.sign(genuine[:, None] - forged).mean() + 1) / 2)


def test_cllr_is_one_bit_for_saying_nothing_and_more_for_misleading():
    assert cllr([1000], [0.001]) < 0.01
    assert cllr([1], [1]) == 1
    assert cllr([0.1], [10]) > 3
