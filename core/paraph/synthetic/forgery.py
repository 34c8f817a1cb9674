"""A skilled forger, who has seen the signature but not how it was made."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from paraph.synthetic.lettering import Lettering
from paraph.synthetic.motion import USUAL_FORCE, Motion, MotorHabits, perform, smooth_noise

# A forger's errors, in units of the writer's own variation.
MISJUDGED_PROPORTIONS = 1.5
MISJUDGED_SHAPE = 1.1
MISJUDGED_POSE = 1.6
LEAST_ERROR = 1.2  # no forger is right by luck
OWN_LETTERS = 0.6  # the share of letters in which the forger's habits win
TREMOR_MM = (0.1, 0.125)
TREMOR_S = 0.018  # blur that leaves noise up to about 10 Hz, the band of physiological tremor


def forge(lettering: Lettering, hand: MotorHabits, rate: float, rng: Generator) -> tuple[Motion, MotorHabits]:
    """An imitation and the hand that makes it: out of proportion, slow, even in speed and shaky."""
    spelt = lettering.in_another_hand(rng, OWN_LETTERS).varied(rng, MISJUDGED_PROPORTIONS, LEAST_ERROR)
    seen = spelt.plan().varied(rng, MISJUDGED_SHAPE)
    forger = replace(
        hand.varied(rng, MISJUDGED_POSE, LEAST_ERROR),
        force=rng.uniform(*USUAL_FORCE),
        downstroke=rng.uniform(0.02, 0.1),
    )
    copied = _laboured(perform(seen, forger, rate), rng)
    count = len(copied.tip)
    tremor = smooth_noise(rng, count, TREMOR_S * rate) + 1j * smooth_noise(rng, count, TREMOR_S * rate)
    return replace(copied, tip=copied.tip + rng.uniform(*TREMOR_MM) * tremor), forger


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
