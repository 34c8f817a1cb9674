"""What a writer means to do: the habits of a hand, and the targets that spell its name."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.signatures import Floats
from paraph.synthetic.alphabet import CAPITALS, FLOURISHES, SMALL_LETTERS

Points = NDArray[np.complexfloating]  # x + iy, with y pointing up

MOST_LETTERS = 12  # a longer name is signed with an initial


@dataclass(frozen=True, eq=False)
class Plan:
    """A signature as moves, one per row. The first only brings the pen to its start.

    Each move is an arc to its `target` (in x-heights) that turns through `bend` radians, on the paper
    if `down`. `haste` scales the time that it is given.
    """

    target: Points
    bend: Floats
    down: NDArray[np.bool_]
    haste: Floats

    def varied(self, rng: Generator, amount: float) -> Self:
        """The plan as carried out once. An `amount` of 1 is how a steady writer differs from day to day.

        Errors of size carry over from move to move, so that whole syllables swell and shrink, and errors
        of place add up, since each move starts where the last one ended.
        """
        count = len(self.target)
        step = np.diff(self.target, prepend=self.target[0])
        reach = np.abs(step)
        x = np.cumsum(step.real * np.exp(amount * 0.07 * _drift(rng, count) * (reach < 4)))
        y = self.target.imag * np.exp(amount * 0.07 * _drift(rng, count))
        y += amount * 0.05 * _drift(rng, count)
        x += amount * 0.025 * _drift(rng, count) * y
        airborne = ~self.down | (np.minimum(np.roll(reach, -1), reach) > 4)
        aim = 0.02 + 0.018 * np.minimum(reach, 6) + 0.04 * airborne
        miss = amount * aim * (rng.normal(size=count) + 1j * rng.normal(size=count))
        return replace(
            self,
            target=x + 1j * y + miss,
            bend=self.bend + amount * 0.13 * rng.normal(size=count) / np.maximum(reach / 1.5, 1),
            haste=self.haste * np.exp(amount * 0.05 * rng.normal(size=count)),
        )


class Move(NamedTuple):
    target: complex
    bend: float = 0.0
    down: bool = True


@dataclass(frozen=True)
class Lettering:
    """How a writer departs from the alphabet. Sizes are ratios to the alphabet's."""

    allographs: dict[str, str]
    width: float
    capital_height: float
    capital_width: float
    extenders: float  # ascenders and descenders
    roundness: float
    fading: float  # how much of its height a word has lost by its last letter
    lifts: frozenset[str]  # the letters before which the pen leaves the paper
    dots: bool
    bar_length: float

    @classmethod
    def random(cls, rng: Generator) -> Self:
        return cls(
            allographs={letter: _pick(rng, shapes) for letter, shapes in (SMALL_LETTERS | CAPITALS).items()},
            width=rng.uniform(0.85, 1.35),
            capital_height=rng.uniform(1.05, 1.6),
            capital_width=rng.uniform(1.1, 1.6),
            extenders=rng.uniform(0.95, 1.6),
            roundness=rng.uniform(0.85, 1.1),
            fading=rng.uniform(0, 0.45),
            lifts=frozenset(letter for letter in "acdgoq" if rng.random() < 0.3),
            dots=rng.random() < 0.85,
            bar_length=rng.uniform(1.4, 3.2),
        )


def compose(name: str, rng: Generator) -> Plan:
    """Invent a signature for a given name and a family name."""
    lettering = Lettering.random(rng)
    given, family = name.split()
    in_full = len(given + family) <= MOST_LETTERS and rng.random() < 0.55

    first, marks = _word(given if in_full else given[0], 0, lettering)
    edge = max(move.target.real for move in first)
    if in_full:
        first.append(Move(complex(edge + 0.5, 0.45), 0.7))
    else:
        first = first if first[-1].down else first[:-1]
        marks += _dot(complex(edge + 0.3, 0.1)) if rng.random() < 0.6 else []
    last, last_marks = _word(family, edge + (1.7 if in_full else 1.1) * rng.uniform(0.8, 1.2), lettering)
    span = last[-1].target.real
    flourish = [
        Move(complex(x * span, y), bend, kind != "^") for kind, x, y, bend in _parse(_pick(rng, FLOURISHES))
    ]

    target, bend, down = map(np.array, zip(*first, *marks, *last, *flourish, *last_marks, strict=True))
    copybook = Plan(target, bend, down, np.exp(rng.normal(0, 0.1, len(target))))
    return copybook.varied(rng, 1.2)


def _word(word: str, left: float, lettering: Lettering) -> tuple[list[Move], list[Move]]:
    """The moves that write a capitalised word from x = `left`, and those that then dot and cross it."""
    moves: list[Move] = []
    marks: list[Move] = []
    for place, letter in enumerate(word):
        height = 1 - lettering.fading * place / len(word)
        for index, (kind, x, y, bend) in enumerate(_parse(lettering.allographs[letter])):
            if letter.isupper():
                point = complex(left + x * lettering.capital_width, y * lettering.capital_height)
            else:
                body = min(max(y, 0), 1)
                point = complex(left + x * lettering.width, body * height + (y - body) * lettering.extenders)
            if kind == "*":
                marks += _dot(point) if lettering.dots else []
            elif kind == "=":
                bar = lettering.bar_length * (1 + 0.08j)
                marks += [Move(point - 0.35 * bar, down=False), Move(point + 0.65 * bar, -0.2)]
            else:
                lifted = kind == "^" or (index == 0 and letter in lettering.lifts)
                if lifted and moves and not moves[-1].down:
                    moves.pop()
                moves.append(Move(point, bend * lettering.roundness, not lifted))
        left = moves[-1].target.real
    return moves, marks


def _dot(point: complex) -> list[Move]:
    return [Move(point, down=False), Move(point + 0.2 - 0.1j)]


def _parse(shape: str) -> Iterator[tuple[str, float, float, float]]:
    """Each move of a shape in the alphabet's notation: its sign, x, y and bend in radians."""
    for move in shape.split():
        kind = move[0] if move[0] in "^*=" else ""
        x, y, *bend = map(float, move.removeprefix(kind).split(","))
        yield kind, x, y, math.radians(sum(bend))


def _pick(rng: Generator, shapes: Sequence[str]) -> str:
    return shapes[int(rng.integers(len(shapes)))]


def _drift(rng: Generator, count: int) -> Floats:
    """Noise of unit variance that takes a letter or two to change."""
    window = np.hanning(9)
    return np.convolve(rng.normal(size=count + len(window) - 1), window / np.linalg.norm(window), "valid")
