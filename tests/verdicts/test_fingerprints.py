"""Knowing a copy by its parts, and a trace that is cut short."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import NotASignatureError
from paraph.scans.centre_line import centre_line
from paraph.scans.network_input import scan_input
from paraph.signatures import Kind, Scan, Trace
from paraph.synthetic import SyntheticWriter
from paraph.traces.coverage import missing
from paraph.traces.network_input import trace_input
from paraph.verdicts.fingerprints import MARKS, PARTS, SHORTLIST, Fingerprint
from paraph.verdicts.reasons import Code

WRITER = SyntheticWriter(1)


def fingerprint(signature):
    arrays = (scan_input if signature.kind == "scan" else trace_input)(signature)
    return Fingerprint(signature.kind, *(arrays[part] for part in PARTS))


@cache
def usual(kind):
    return fingerprint(getattr(WRITER, f"genuine_{kind}")(0))


def part(trace, start, stop):
    kept = slice(int(start * len(trace.time)), int(stop * len(trace.time)))
    return replace(trace, xy=trace.xy[kept], time=trace.time[kept], pressure=trace.pressure[kept])


def test_fresh_signatures_are_no_copies_of_each_other(signer):
    fresh = [fingerprint(signature) for signature in signer.references(6)]
    assert not any(later.repeats(earlier) for place, later in enumerate(fresh) for earlier in fresh[:place])


def test_half_of_an_earlier_trace_gives_away_a_whole_one():
    old, new = part(WRITER.genuine_trace(0), 0, 0.55), part(WRITER.genuine_trace(1), 0.55, 1)
    time = np.r_[old.time, new.time - new.time[0] + old.time[-1] + 0.01]
    joined = replace(old, xy=np.r_[old.xy, new.xy], time=time, pressure=np.r_[old.pressure, new.pressure])
    assert fingerprint(joined).repeats(fingerprint(WRITER.genuine_trace(0)))


@given(st.floats(0.1, 100), st.floats(0.7, 1.4), st.floats(-3, 3), st.floats(0.85, 1.2), st.sampled_from([1, -1]))
def test_no_size_turn_mirror_or_slight_hurry_hides_a_cut_copy_of_a_trace(size, stretch, angle, pace, mirror):
    trace = replace(WRITER.genuine_trace(0), metadata={})
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    copy = replace(trace, xy=trace.xy * [size, size * stretch * mirror] @ turn, time=trace.time * pace)
    assert fingerprint(part(copy, 0, 0.9)).repeats(fingerprint(trace))


def test_the_original_is_the_first_suspect_in_a_long_history(signer):
    fresh = [fingerprint(signature) for signature in signer.references(3)]
    history = np.repeat([one.marks for one in fresh], [SHORTLIST, SHORTLIST, 1], 0)
    assert fresh[-1].suspects(history)[0] == len(history) - 1


@given(st.integers(0, 10**6), st.integers(4, 120), st.integers(1, 12), st.sampled_from([0, 0.01, 0.3]))
def test_any_scribble_has_a_fingerprint_that_can_be_compared(seed, size, pen, step):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, [3 * size, size], (6, 2), np.int32)
    grey = cv2.polylines(np.full((size + 40, 3 * size + 40), 255, np.uint8), [corners + 20], False, [0], pen)
    xy, pressure = rng.normal(size=(80, 2)).cumsum(0), 1.0 * (rng.random(80) < 0.7)
    for scribble in (Scan(grey), Trace(xy, step * np.arange(80), pressure)):
        with suppress(NotASignatureError):
            own, other = fingerprint(scribble), usual(scribble.kind)
            assert own.residue(own) >= 0
            assert not own.repeats(other) and not other.repeats(own)


def test_a_stored_fingerprint_serves_as_an_original(signer):
    own = fingerprint(signer.genuine(0))
    stored = Fingerprint.from_bytes(Kind(signer.kind), own.to_bytes())
    assert len(stored.codes) == MARKS
    assert own.repeats_any([stored])
    assert not own.repeats_any([])


def test_a_template_from_before_fingerprints_still_gives_verdicts(verifier, signer):
    template = verifier.build_template(signer.references())
    bare = [replace(r, encoding={k: v for k, v in r.encoding.items() if k not in PARTS}) for r in template.references]
    verdicts = [verifier.verify(replace(template, references=tuple(bare)), signer.genuine(n)) for n in (5, 0)]
    assert [verdict.outcome for verdict in verdicts] == ["accept", "review"]


@given(st.floats(10, 25), st.floats(1.5, 6))
def test_the_centre_line_of_a_ring_is_its_circle_whatever_the_pen(radius, width):
    distances = np.hypot(*(np.indices((70, 70)) - 34.3))
    line = centre_line(((width + 1) / 2 - np.abs(distances - radius)).clip(0, 1).astype(np.float32))
    assert len(line) > 4 * radius
    assert np.hypot(*(line[:, :2] - 34.3).T) == pytest.approx(radius, abs=0.6)


@pytest.mark.parametrize("kept", [(0, 0.85), (0.15, 1)])
def test_a_fresh_trace_without_its_end_or_its_beginning_is_not_accepted(verifier, kept):
    template = verifier.build_template([WRITER.genuine_trace(number) for number in range(5)])
    verdicts = [verifier.verify(template, part(WRITER.genuine_trace(number), *kept)) for number in range(5, 9)]
    assert not any(verdict.outcome == "accept" for verdict in verdicts)
    assert any(verdict.grounds[0].code is Code.CUT_SHORT for verdict in verdicts)


@given(st.floats(0, 0.25), st.floats(0.75, 1), st.sampled_from([1, -1]))
def test_the_share_that_is_missing_is_the_share_that_was_cut(start, stop, mirror):
    trace = WRITER.genuine_trace(0)
    whole = trace_input(trace)["frames"]
    cut = trace_input(part(replace(trace, xy=trace.xy * [1, mirror]), start, stop))["frames"]
    assert missing(cut, whole) == pytest.approx(1 - len(cut) / len(whole), abs=0.03)
