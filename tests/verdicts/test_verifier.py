from dataclasses import replace

import numpy as np
import pytest

import paraph
from paraph.evaluation.stress.conditions import CHANGES
from paraph.synthetic import SyntheticWriter
from paraph.traces.frames import to_frames

WRITER = SyntheticWriter(1)


@pytest.fixture(scope="module")
def traces(verifier):
    return verifier.build_template([WRITER.genuine_trace(number) for number in range(5)])


def test_the_writer_is_accepted_and_others_are_not(verifier, signer):
    template = verifier.build_template(signer.references())
    queries = [signer.genuine(5), signer.forged(0), signer.other(4).genuine(0)]
    genuine, forged, stranger = (verifier.verify(template, query) for query in queries)
    assert (genuine.outcome, stranger.outcome) == ("accept", "reject") and forged.outcome != "accept"
    assert genuine.likelihood_ratio > 1 > forged.likelihood_ratio


@pytest.mark.parametrize("count", [1, 2, 14])
def test_any_number_of_references_will_do(verifier, signer, count):
    template = verifier.build_template(signer.references(count))
    assert verifier.verify(template, signer.genuine(20)).outcome != "reject"
    assert verifier.verify(template, signer.forged(0)).outcome != "accept"


def test_a_copy_of_a_reference_goes_to_review(verifier, signer):
    verdict = verifier.verify(verifier.build_template(signer.references()), signer.genuine(0))
    assert verdict.outcome == "review"
    assert "copy" in verdict.reasons[0]


def test_a_mouse_against_a_pen_reaches_review_at_best(verifier, traces):
    verdict = verifier.verify(traces, replace(WRITER.genuine_trace(5), metadata={"tool": "mouse"}))
    assert verdict.outcome == "review"
    assert "without a pen" in verdict.reasons[0]


def test_a_query_without_pressure_is_judged_on_shape_and_timing(verifier, traces):
    query = WRITER.genuine_trace(5)
    verdict = verifier.verify(traces, replace(query, pressure=np.sign(query.pressure)))
    assert verdict.outcome == "accept"
    assert any("no pen pressure" in reason for reason in verdict.reasons)


def test_a_slow_signature_is_said_to_be_slow(verifier, traces):
    query = WRITER.genuine_trace(5)
    reasons = verifier.verify(traces, replace(query, time=query.time * 2)).reasons
    assert any("times as long as usual" in reason for reason in reasons)


def test_the_frames_that_were_changed_are_the_ones_that_differ(verifier, traces):
    query = WRITER.genuine_trace(5)
    late = query.time > 0.7 * query.duration
    shaken = replace(query, xy=query.xy + late[:, None] * np.sin(60 * query.time)[:, None])
    differences, frames = verifier.explain(traces, shaken).differences, to_frames(shaken)
    changed = frames.time > 0.7 * query.duration
    assert differences[changed].mean() > 1.5 * differences[~changed].mean()


def test_the_cells_that_were_changed_are_the_ones_that_differ(verifier):
    template = verifier.build_template([WRITER.genuine_scan(number) for number in range(5)])
    query = WRITER.genuine_scan(5)
    grey, half = query.grey.copy(), query.grey.shape[1] // 2
    grey[:, half:] = grey[::-1, half:]
    left, right = np.hsplit(verifier.explain(template, replace(query, grey=grey)).differences, 2)
    assert right.mean() > 1.2 * left.mean()


def test_a_scan_among_traces_is_named(verifier):
    references = [replace(WRITER.genuine_scan(0), name="odd.png"), WRITER.genuine_trace(0), WRITER.genuine_trace(1)]
    with pytest.raises(paraph.ParaphError, match=r"^odd\.png: this is a scan"):
        verifier.build_template(references)


@pytest.mark.parametrize("change", ["turned +15°", "turned -15°"])
def test_a_query_that_lies_askew_is_turned_back(verifier, signer, change):
    query = CHANGES[signer.kind][change](signer.genuine(5), np.random.default_rng(0))
    verdict = verifier.verify(verifier.build_template(signer.references()), query)
    assert verdict.outcome != "reject" and verdict.likelihood_ratio > 1


def test_y_may_point_up_only_where_the_format_leaves_it_open(verifier, traces):
    query = WRITER.genuine_trace(5)
    flipped = replace(query, xy=query.xy * [1, -1])
    score = verifier.verify(traces, query).score
    assert verifier.verify(traces, replace(flipped, y_known=False)).score == pytest.approx(score, abs=0.01)
    assert verifier.verify(traces, flipped).outcome == "reject"


def test_a_trace_without_timing_is_judged_only_as_ink(verifier, traces):
    query = replace(WRITER.genuine_trace(5), timed=False)
    with pytest.raises(paraph.ParaphError, match="no timing"):
        verifier.verify(traces, query)
    drawn = verifier.build_template([WRITER.genuine_trace(number) for number in range(5)], kind="scan")
    assert verifier.verify(drawn, query).outcome == "review"


@pytest.mark.parametrize("share", [0.4, 0.7, 1.0])
def test_a_forger_is_not_let_in_for_hurrying(verifier, traces, share):
    for forgery in map(WRITER.forged_trace, range(3)):
        hurried = replace(forgery, time=forgery.time * share * WRITER.genuine_trace(0).duration / forgery.duration)
        assert verifier.verify(traces, hurried).outcome != "accept"
