"""What a writer means to do: a row of targets for the pen, and how it strays from one signing to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.signatures import Floats

Points = NDArray[np.complexfloating]  # x + iy, with y pointing up

LETTER_SIZE = 4.0  # x-heights; a longer move goes back over the name, to dot, cross or underline it
WORST_SLIP = 1.8  # standard deviations: people start again rather than leave a wilder stroke


class Move(NamedTuple):
    """An arc to `target` (in x-heights) that turns through `bend` radians, on the paper if `down`.

    `haste` divides the time that a move of its length would take.
    """

    target: complex
    bend: float = 0.0
    down: bool = True
    haste: float = 1.0


@dataclass(frozen=True, eq=False)
class MotorPlan:
    """A signature's moves, one per row. The first only brings the pen to its start."""

    target: Points
    bend: Floats
    down: NDArray[np.bool_]
    haste: Floats

    @classmethod
    def of(cls, moves: Sequence[Move]) -> Self:
        return cls(*map(np.array, zip(*moves, strict=True)))

    def varied(self, rng: Generator, amount: float) -> Self:
        """The plan as carried out once. An `amount` of 1 is how a writer differs from day to day.

        Each move misses by a little, and a long one by more. The page also warps smoothly under the plan,
        so that whole syllables swell, lean and leave the baseline, and their dots and bars go with them.
        """
        count = len(self.target)
        x, y = self.target.real, self.target.imag
        grid = np.arange(x.min(), x.max() + 1)
        crowding, swell, rise, lean = (amount * _drift(rng, len(grid)) for _ in range(4))
        y = y * np.exp(0.14 * np.interp(x, grid, swell))
        warped = np.interp(x, grid, np.cumsum(np.exp(0.19 * crowding))) + 0.09 * np.interp(x, grid, lean) * y
        warped = warped + 1j * (y + 0.14 * np.interp(x, grid, rise))

        reach = np.abs(np.diff(self.target, prepend=self.target[0]))
        aim = 0.06 + 0.028 * np.minimum(reach, LETTER_SIZE) + 0.04 * ~self.down
        across, up, bend, haste = amount * slips(rng, 4, count)
        return replace(
            self,
            target=warped + aim * (across + 1j * up),
            bend=self.bend + 0.32 * bend / np.maximum(reach / 1.5, 1),
            haste=self.haste * np.exp(0.1 * haste),
        )


def slips(rng: Generator, *shape: int, least: float = 0) -> Floats:
    """Normal errors, kept between `least` and `WORST_SLIP` in size."""
    errors = rng.normal(size=shape)
    return np.asarray(np.sign(errors) * np.clip(np.abs(errors), least, WORST_SLIP))


def _drift(rng: Generator, count: int) -> Floats:
    """Errors, one per x-height, that take a few letters to change."""
    window = np.hanning(9)
    smooth = np.convolve(rng.normal(size=count + len(window) - 1), window / np.linalg.norm(window), "valid")
    return np.clip(smooth, -WORST_SLIP, WORST_SLIP)
