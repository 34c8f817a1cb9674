"""A made-up writer, with as many signatures and forgeries as are asked for."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.random import Generator

from paraph.signatures import Floats, Scan, Trace
from paraph.synthetic.forgery import forge
from paraph.synthetic.lettering import Lettering
from paraph.synthetic.motion import Motion, MotorHabits, perform, pressure
from paraph.synthetic.names import personal_name
from paraph.traces.drawing import draw

SAMPLE_RATE = 150.0  # Hz
METADATA = {"device": "Synthetic tablet", "tool": "stylus", "unit": "mm"}
PAPER_GRAIN = 2  # grey levels either way


class _Stream(IntEnum):
    """Independent streams of random numbers, so that no signature depends on which were made before."""

    LETTERING = 0
    HAND = 1
    GENUINE = 2
    FORGED = 3
    GENUINE_SHEET = 4
    FORGED_SHEET = 5


@dataclass(frozen=True)
class SyntheticWriter:
    """Everything follows from `seed` and a signing's number `n`, neither of them negative.

    Scan `n` is trace `n` in ink. Each forgery is by a different forger.
    """

    seed: int

    @property
    def name(self) -> str:
        return personal_name(self.seed)

    def genuine_trace(self, n: int) -> Trace:
        rng = self._rng(_Stream.GENUINE, n)
        hand = self._hand.varied(rng, 1)
        motion = perform(self._lettering.varied(rng, 1).plan().varied(rng, 1), hand, SAMPLE_RATE)
        return _record(motion, pressure(motion, hand, rng), f"genuine-{n:02}", rng)

    def forged_trace(self, n: int) -> Trace:
        rng = self._rng(_Stream.FORGED, n)
        motion, forger = forge(self._lettering, self._hand, SAMPLE_RATE, rng)
        return _record(motion, pressure(motion, forger, rng), f"forged-{n:02}", rng)

    def genuine_scan(self, n: int) -> Scan:
        return _on_paper(self.genuine_trace(n), self._rng(_Stream.GENUINE_SHEET, n))

    def forged_scan(self, n: int) -> Scan:
        return _on_paper(self.forged_trace(n), self._rng(_Stream.FORGED_SHEET, n))

    @cached_property
    def _lettering(self) -> Lettering:
        return Lettering.random(self.name, self._rng(_Stream.LETTERING))

    @cached_property
    def _hand(self) -> MotorHabits:
        return MotorHabits.random(self._rng(_Stream.HAND), self._lettering.plan())

    def _rng(self, stream: _Stream, n: int = 0) -> Generator:
        return np.random.default_rng([stream, n, self.seed])


def _record(motion: Motion, force: Floats, name: str, rng: Generator) -> Trace:
    """What a tablet keeps: the samples on its surface, and a row without pressure where each stroke ends."""
    force = np.append(force, 0)
    down = force > 0
    rows = np.flatnonzero(down | np.roll(down, 1))
    tip = motion.tip[np.where(down[rows], rows, rows - 1)]
    xy = np.column_stack([tip.real, -tip.imag])
    xy += rng.uniform(8, 16, 2) - xy.min(axis=0)
    return Trace(xy.round(3), (rows - rows[0]) / motion.rate, force[rows].round(3), name, dict(METADATA))


def _on_paper(trace: Trace, rng: Generator) -> Scan:
    """Pen and paper are drawn from one stock for writer and forger, so neither gives a forgery away."""
    scan = draw(
        trace,
        pen_width=rng.uniform(0.3, 0.42),
        ink=int(rng.integers(15, 55)),
        paper=int(rng.integers(244, 253)),
    )
    grain = rng.integers(-PAPER_GRAIN, PAPER_GRAIN + 1, scan.grey.shape, np.int16)
    return replace(scan, grey=(scan.grey + grain).astype(np.uint8))
