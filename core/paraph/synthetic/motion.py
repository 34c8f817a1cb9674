"""How a hand carries out a plan: the sigma-lognormal model of Plamondon's kinematic theory.

Each move is a circular arc, travelled at a speed that is a lognormal function of time. A move starts
before the last has ended and their velocities add, which rounds the corners of the plan into handwriting.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr

from paraph.signatures import Floats
from paraph.synthetic.plan import MotorPlan, Points, slips

ISOCHRONY = 0.3  # a move's time grows with this power of its length: long moves are mostly just faster
LOG_RESPONSE_TIME = 0.2  # the lognormal's sigma
LIFT_TIME = 1.5  # a move through the air takes this much longer than one on paper
SHORTEST_S, LONGEST_S = 2.4, 4.2
WIDEST_MM = 70.0
USUAL_FORCE = (0.45, 0.68)


@dataclass(frozen=True)
class MotorHabits:
    """A writer's motor habits."""

    x_height: float  # mm
    stretch: float  # width over height
    slant: float  # shear to the right
    tilt: float  # radians by which the baseline climbs
    duration: float  # s
    overlap: float  # a move's spread in time over its allotted time: more is rounder and less legible
    force: float  # mean pressure
    downstroke: float  # how much harder the pen presses when pulled towards the writer

    @classmethod
    def random(cls, rng: Generator, plan: MotorPlan) -> Self:
        return cls(
            x_height=min(rng.uniform(2.5, 3.3), WIDEST_MM / float(np.ptp(plan.target.real))),
            stretch=1.0,
            slant=rng.triangular(-0.25, 0.5, 0.85),
            tilt=rng.triangular(-0.03, 0.04, 0.28),
            duration=float(np.clip(len(plan.target) * rng.uniform(0.07, 0.095), SHORTEST_S, LONGEST_S)),
            overlap=rng.uniform(0.29, 0.36),
            force=rng.uniform(*USUAL_FORCE),
            downstroke=rng.uniform(0.15, 0.3),
        )

    def varied(self, rng: Generator, amount: float, least: float = 0) -> Self:
        """The hand on one occasion; `amount` is as in `MotorPlan.varied` and `least` as in `slips`."""
        size, stretch, slant, tilt, duration, overlap, force = amount * slips(rng, 7, least=least)
        return replace(
            self,
            x_height=self.x_height * (1 + 0.04 * size),
            stretch=self.stretch * (1 + 0.04 * stretch),
            slant=self.slant + 0.06 * slant,
            tilt=self.tilt + 0.018 * tilt,
            duration=self.duration * (1 + 0.06 * duration),
            overlap=self.overlap * (1 + 0.05 * overlap),
            force=self.force * (1 + 0.05 * force),
        )


@dataclass(frozen=True, eq=False)
class Motion:
    """The pen's tip (mm) and whether it touches, `rate` times a second."""

    tip: Points
    down: NDArray[np.bool_]
    rate: float

    @property
    def velocity(self) -> Points:
        return np.asarray(np.gradient(self.tip) * self.rate)


def perform(plan: MotorPlan, hand: MotorHabits, rate: float) -> Motion:
    chord, bend, down = np.diff(plan.target), plan.bend[1:], plan.down[1:]
    length = np.abs(chord) / np.sinc(bend / (2 * np.pi))
    effort = (length + 0.2) ** ISOCHRONY / plan.haste[1:]
    allotted = effort * np.where(down, 1, LIFT_TIME)
    pace = hand.duration / allotted.sum()
    ends = pace * np.cumsum(allotted)
    time = np.arange(0, hand.duration, 1 / rate)

    delay = hand.overlap * pace * effort / LOG_RESPONSE_TIME  # from a move's command to its midpoint
    since_command = time[:, None] - (ends - pace * allotted / 2 - delay)
    progress = ndtr(np.log(np.maximum(since_command / delay, 1e-6)) / LOG_RESPONSE_TIME)
    turned = bend * progress
    covered = length * progress * np.sinc(turned / (2 * np.pi))
    upright = (covered * np.exp(1j * (np.angle(chord) + (turned - bend) / 2))).sum(axis=1)

    slanted = hand.stretch * upright.real + (hand.slant + 1j) * upright.imag
    touching = down[np.minimum(np.searchsorted(ends, time), len(down) - 1)]
    return Motion(slanted * hand.x_height * np.exp(1j * hand.tilt), touching, rate)


def pressure(motion: Motion, hand: MotorHabits, rng: Generator) -> Floats:
    """Pressure per sample: it builds after each touch, rises on downstrokes and eases in quick sweeps."""
    velocity = motion.velocity
    speed = np.abs(velocity)
    usual = float(speed[motion.down].mean())
    effort = -hand.downstroke * (velocity.imag / (speed + usual / 2) * 1.6 + 0.3 * np.tanh(speed / usual - 1))
    effort = gaussian_filter1d(effort, 0.012 * motion.rate)
    wander = 0.06 * smooth_noise(rng, len(speed), 0.15 * motion.rate)
    contact = gaussian_filter1d(motion.down.astype(float), 0.022 * motion.rate, mode="constant")
    level = hand.force * (1 + effort + wander) * (1.7 * contact - 0.7)
    return np.where(motion.down, np.clip(level, 0.03, 1), 0)


def smooth_noise(rng: Generator, count: int, samples: float) -> Floats:
    """Noise of unit variance, blurred by a Gaussian of so many `samples`."""
    noise: Floats = gaussian_filter1d(rng.normal(size=count), samples, mode="wrap")
    return noise * float(np.sqrt(2 * np.sqrt(np.pi) * samples))
