import numpy as np
import pytest

from paraph.evaluation.stress.conditions import CHANGES
from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter

SCAN, TRACE = SyntheticWriter(0).genuine_scan(0), SyntheticWriter(0).genuine_trace(0)


def changed(signature, name, seed=0):
    return CHANGES[signature.kind][name](signature, np.random.default_rng(seed))


def content(signature):
    arrays = [signature.grey] if signature.kind == Kind.SCAN else [signature.xy, signature.time, signature.pressure]
    return [array.tobytes() for array in arrays]


@pytest.mark.parametrize(("signature", "name"), [(s, name) for s in (SCAN, TRACE) for name in CHANGES[s.kind]])
def test_a_change_is_repeatable_and_leaves_the_original_alone(signature, name):
    before = content(signature)
    assert content(changed(signature, name)) == content(changed(signature, name)) != before
    assert content(signature) == before


@pytest.mark.parametrize("name", ["signing line", "box", "caption", "shadow", "patterned paper"])
def test_no_two_forms_are_alike(name):
    assert content(changed(SCAN, name, 0)) != content(changed(SCAN, name, 1))


def test_a_cheque_image_has_one_bit_at_200_dpi():
    cheque = changed(SCAN, "1-bit at 200 dpi")
    assert set(np.unique(cheque.grey)) == {0, 255}
    assert cheque.grey.shape[1] == pytest.approx(SCAN.grey.shape[1] * 200 / SCAN.dpi, abs=1)


def test_a_turned_scan_keeps_all_its_ink():
    assert (changed(SCAN, "turned +15°").grey < 150).sum() == pytest.approx((SCAN.grey < 150).sum(), rel=0.1)


def test_a_slow_tablet_keeps_the_strokes_and_their_duration():
    slow = changed(TRACE, "60 Hz")
    assert np.median(np.diff(slow.time)) == pytest.approx(1 / 60)
    assert (len(slow.strokes), slow.duration) == (len(TRACE.strokes), pytest.approx(TRACE.duration))


def test_whole_pixels_span_60_mm_at_150_dpi():
    xy = changed(TRACE, "whole pixels").xy[TRACE.pressure > 0]
    assert (xy == xy.round()).all()
    assert np.ptp(xy[:, 0]) == pytest.approx(354, abs=1)


def test_a_pen_without_pressure_still_lifts():
    plain = changed(TRACE, "no pressure")
    assert not plain.has_pressure
    assert plain.strokes == TRACE.strokes
