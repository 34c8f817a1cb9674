"""A skilled forger, who has seen the signature but not how it was made."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from paraph.synthetic.motion import Hand, Motion, perform, smooth_noise
from paraph.synthetic.plan import Plan

MISJUDGED_SHAPE = 2.4  # in units of a steady writer's own variation
MISJUDGED_POSE = 2.2
TREMOR_S = 0.018  # blur that leaves noise up to about 10 Hz, the band of physiological tremor


def forge(plan: Plan, hand: Hand, rate: float, rng: Generator) -> tuple[Motion, Hand]:
    """An imitation and the hand that makes it: out of proportion, slow, even in speed and shaky."""
    seen = plan.varied(rng, MISJUDGED_SHAPE)
    forger = replace(
        hand.varied(rng, MISJUDGED_POSE), force=rng.uniform(0.45, 0.68), downstroke=rng.uniform(0.02, 0.1)
    )
    copied = _laboured(perform(seen, forger, rate), rng)
    count = len(copied.tip)
    tremor = smooth_noise(rng, count, TREMOR_S * rate) + 1j * smooth_noise(rng, count, TREMOR_S * rate)
    return replace(copied, tip=copied.tip + rng.uniform(0.05, 0.09) * tremor), forger


def _laboured(fluent: Motion, rng: Generator) -> Motion:
    """The same path, steered by eye: the quick sweeps slow down most, and the pen lingers in the air."""
    speed = np.abs(fluent.velocity)
    care = (speed / speed[fluent.down].mean() + 0.15) ** rng.uniform(0.5, 0.75)
    hesitation = np.exp(0.2 * smooth_noise(rng, len(speed), 0.08 * fluent.rate))
    dwell = np.where(fluent.down, care, 1.4) * hesitation
    reached = np.cumsum(dwell / dwell.mean() * rng.uniform(1.6, 2.3))
    index = np.interp(np.arange(reached[0], reached[-1]), reached, np.arange(len(speed)))
    tip = np.interp(index, np.arange(len(speed)), fluent.tip)
    return replace(fluent, tip=tip, down=fluent.down[np.rint(index).astype(int)])
