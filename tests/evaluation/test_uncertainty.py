import numpy as np
import pytest
from scipy.stats import norm

from paraph import Outcome, Policy, Verdict
from paraph.evaluation.figures import summarise
from paraph.evaluation.trials import Attempt, Trial, Truth
from paraph.evaluation.uncertainty import deviations, intervals


def trial(writer, genuine, forged, draw=0):
    def attempt(truth, score):
        verdict = Verdict(Outcome.ACCEPT if score > 0 else Outcome.REJECT, score, 1, (), Policy.STANDARD, "model")
        return Attempt(None, truth, verdict, score, np.zeros(1))

    attempts = [attempt(Truth.GENUINE, s) for s in genuine] + [attempt(Truth.FORGED, s) for s in forged]
    return Trial(str(writer), draw, (), tuple(attempts), False)


def test_an_interval_holds_the_true_rate_and_narrows_with_more_writers():
    rng = np.random.default_rng(0)
    trials = [trial(writer, rng.normal(1, 1, 10), rng.normal(-1, 1, 10)) for writer in range(160)]
    few, many = (intervals(some)["eer_global_interval"] for some in (trials[:10], trials))
    assert many[0] < 100 * norm.cdf(-1) < many[1]
    assert 2.5 < np.ptp(few) / np.ptp(many) < 6


def test_whole_writers_are_resampled_so_one_bad_writer_makes_the_interval_wide():
    trials = [trial(writer, [1] * 50, [1 if writer == 0 else -1] * 50) for writer in range(10)]
    assert summarise("", trials).forgeries_accepted == 10
    assert intervals(trials)["forgeries_accepted_interval"] == pytest.approx([0, 30], abs=5)


def test_the_deviation_is_over_draws():
    trials = [trial(0, [1, 2], [-1, -2], draw=0), trial(0, [1, -2], [-1, 2], draw=1)]
    assert deviations(trials)["eer_global_deviation"] == pytest.approx(np.std([0, 50], ddof=1))
    assert deviations(trials[:1]) == intervals(trials) == {}


def test_without_forgeries_only_genuine_verdicts_have_an_interval():
    trials = [trial(writer, [1, -1], [], draw) for writer in range(5) for draw in range(2)]
    assert set(intervals(trials) | deviations(trials)) == {"genuine_rejected_interval", "genuine_reviewed_interval"}


def test_a_writer_may_have_several_trials_in_one_draw_as_across_sheets():
    split = [trial(writer, [1, -1], [-2, 0.5]) for writer in range(5)] + [trial(0, [2], [1.5])]
    pooled = [trial(0, [1, -1, 2], [-2, 0.5, 1.5]), *split[1:5]]
    assert intervals(split)["eer_global_interval"] == intervals(pooled)["eer_global_interval"]
