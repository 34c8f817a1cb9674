import pickle
import string
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.synthetic import SyntheticWriter
from paraph.synthetic.lettering import Lettering
from paraph.synthetic.motion import MotorHabits, perform
from paraph.synthetic.plan import MotorPlan, Move

writers = st.builds(SyntheticWriter, st.integers(0, 2**40))
numbers = st.integers(0, 999)
SOME_WRITERS = [SyntheticWriter(seed) for seed in range(12)]


def speeds(trace):
    """Millimetres per second between the samples of each stroke."""
    return np.concatenate([np.hypot(*np.diff(trace.xy[s], axis=0).T) / np.diff(trace.time[s]) for s in trace.strokes])


def outline(trace):
    """The path at 400 evenly spaced points, without its place and size."""
    path = trace.xy @ [1, 1j]
    travelled = np.r_[0, np.abs(np.diff(path)).cumsum()]
    points = np.interp(np.linspace(0, travelled[-1], 400), travelled, path)
    return (points - points.mean()) / points.std()


def difference(one, other):
    return np.abs(outline(one) - outline(other)).mean()


def test_a_signature_depends_only_on_seed_and_number():
    busy = SyntheticWriter(7)
    busy.genuine_scan(0), busy.forged_scan(1)
    for twin in SyntheticWriter(7), pickle.loads(pickle.dumps(busy)):
        assert twin == busy
        assert np.array_equal(twin.genuine_trace(3).xy, busy.genuine_trace(3).xy)
        assert np.array_equal(twin.forged_scan(3).grey, busy.forged_scan(3).grey)


def test_signatures_are_named_by_what_they_are():
    writer = SyntheticWriter(0)
    assert writer.genuine_trace(3).name == writer.genuine_scan(3).name == "genuine-03"
    assert writer.forged_trace(12).name == writer.forged_scan(12).name == "forged-12"


def test_ten_thousand_writers_have_different_names():
    assert len({SyntheticWriter(seed).name for seed in range(10_000)}) == 10_000


@pytest.mark.parametrize("letter", string.ascii_lowercase)
def test_every_letter_can_be_written(letter):
    def width(name):
        return np.ptp(Lettering.random(name, np.random.default_rng(0)).plan().target.real)

    capital = letter.upper()
    assert width(f"{capital} {capital}{letter * 9}") > width(f"{capital} {capital}{letter}") + 3


@given(writers, numbers, st.booleans())
def test_a_trace_is_what_a_tablet_would_record(writer, n, forged):
    trace = writer.forged_trace(n) if forged else writer.genuine_trace(n)

    assert trace.metadata["unit"] == "mm"
    assert trace.metadata["tool"] == "stylus"
    assert trace.time[0] == 0
    assert (np.diff(trace.time) > 0).all()
    assert 100 <= 1 / np.median(np.diff(trace.time)) <= 200
    assert (trace.xy > 0).all()
    assert 15 < np.ptp(trace.xy[:, 0]) < 130
    assert trace.has_pressure
    assert trace.pressure.max() <= 1
    assert len(trace.strokes) >= 2
    assert [stroke.stop for stroke in trace.strokes] == np.flatnonzero(trace.pressure == 0).tolist()


@given(writers, numbers)
def test_a_writer_signs_at_a_human_pace_and_a_forger_more_slowly(writer, n):
    genuine, forged = writer.genuine_trace(n), writer.forged_trace(n)

    assert 2 <= genuine.duration <= 5
    assert 30 < speeds(genuine).mean() < 300
    assert forged.duration > 1.2 * genuine.duration


def test_forgers_move_at_a_more_even_speed():
    def unevenness(trace):
        return speeds(trace).std() / speeds(trace).mean()

    for writer in SOME_WRITERS:
        assert unevenness(writer.forged_trace(0)) < unevenness(writer.genuine_trace(0))


def test_a_forged_line_wavers():
    def inflections(trace):
        step = np.diff(trace.xy @ [1, 1j])
        return np.count_nonzero(np.diff(np.angle(step[1:] * step[:-1].conj()) > 0))

    genuine = sum(inflections(writer.genuine_trace(0)) for writer in SOME_WRITERS)
    assert sum(inflections(writer.forged_trace(0)) for writer in SOME_WRITERS) > 2 * genuine


def test_signings_differ_visibly_but_less_than_forgeries_and_other_writers():
    own = [difference(*pair) for w in SOME_WRITERS for pair in combinations(map(w.genuine_trace, range(4)), 2)]
    forged = [difference(w.genuine_trace(n), w.forged_trace(n)) for w in SOME_WRITERS for n in range(4)]
    others = [difference(a.genuine_trace(0), b.genuine_trace(0)) for a, b in combinations(SOME_WRITERS, 2)]

    assert min(own) > 0.03
    assert np.mean(own) < np.mean(forged) < np.mean(others)


def test_neither_paper_nor_ink_gives_a_forgery_away():
    def tones(scans):
        return np.mean([(np.median(scan.grey), np.percentile(scan.grey, 0.5)) for scan in scans], axis=0)

    genuine = tones(writer.genuine_scan(n) for writer in SOME_WRITERS for n in range(4))
    forged = tones(writer.forged_scan(n) for writer in SOME_WRITERS for n in range(4))

    assert genuine[0] > 240 > 60 > genuine[1]
    assert forged[0] == pytest.approx(genuine[0], abs=1.5)
    assert forged[1] == pytest.approx(genuine[1], abs=6)


def test_a_single_move_follows_its_arc_and_slows_for_longer_than_it_speeds_up():
    half_circle = MotorPlan.of([Move(0j, down=False), Move(2 + 0j, bend=np.pi)])
    hand = MotorHabits(x_height=5, stretch=1, slant=0, tilt=0, duration=1, overlap=0.1, force=0.5, downstroke=0)

    motion = perform(half_circle, hand, rate=1000)

    assert np.abs(motion.tip - 5) == pytest.approx(5)
    assert motion.tip[-1] == pytest.approx(10, abs=0.01)
    assert motion.tip.imag.min() == pytest.approx(-5, abs=0.01)
    speed = np.abs(motion.velocity)
    assert speed[speed.argmax() :].sum() > 1.1 * speed[: speed.argmax()].sum()
