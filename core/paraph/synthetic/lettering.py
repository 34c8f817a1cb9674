"""How one writer spells their name: their own letters, proportions, pen lifts and flourish."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from paraph.synthetic.alphabet import CAPITALS, FLOURISHES, SMALL_LETTERS
from paraph.synthetic.plan import MotorPlan, Move, slips

ALPHABET = SMALL_LETTERS | CAPITALS
ROUND_LETTERS = "acdgoq"  # begun from the top right, so many writers lift the pen to get there
MOST_LETTERS = 12  # a longer name is signed with an initial


class Step(NamedTuple):
    """One item of a shape. `sign` is the alphabet's: empty for a drawn arc, or one of ^ * =."""

    sign: str
    x: float
    y: float
    bend: float
    haste: float


Shape = tuple[Step, ...]


class Proportions(NamedTuple):
    """Ratios to the alphabet's sizes."""

    width: float
    capital_height: float
    capital_width: float
    extenders: float  # ascenders and descenders
    ending: float  # the height that a word has left by its last letter
    gap: float  # between words
    bar: float  # the length of a t's
    flourish_length: float
    flourish_depth: float


SMALLEST = Proportions(0.9, 1.0, 1.05, 0.9, 0.45, 0.8, 0.7, 0.8, 0.95)
LARGEST = Proportions(1.5, 1.75, 1.8, 1.7, 1.0, 1.2, 1.6, 1.0, 1.3)
DAILY_CHANGE = Proportions(0.04, 0.07, 0.08, 0.08, 0.1, 0.2, 0.2, 0.08, 0.12)  # relative standard deviations


@dataclass(frozen=True)
class Lettering:
    given: str  # the given name or its initial
    family: str
    full_stop: bool  # after an initial
    letters: Mapping[str, Shape]
    flourish: Shape
    proportions: Proportions
    lifts: frozenset[str]  # the letters before which the pen leaves the paper

    @classmethod
    def random(cls, name: str, rng: Generator) -> Self:
        given, family = name.split()
        in_full = len(given + family) <= MOST_LETTERS and rng.random() < 0.55
        given = given if in_full else given[0]
        return cls(
            given,
            family,
            full_stop=not in_full and rng.random() < 0.6,
            letters={letter: _personal(ALPHABET[letter], rng) for letter in sorted(set(given + family))},
            flourish=_personal(FLOURISHES, rng, licence=0),
            proportions=Proportions(*rng.uniform(SMALLEST, LARGEST).tolist()),
            lifts=frozenset(letter for letter in ROUND_LETTERS if rng.random() < 0.25),
        )

    def varied(self, rng: Generator, amount: float, least: float = 0) -> Self:
        """The lettering on one occasion; `amount` is as in `MotorPlan.varied` and `least` as in `slips`."""
        change = np.exp(amount * slips(rng, len(DAILY_CHANGE), least=least) * DAILY_CHANGE)
        return replace(self, proportions=Proportions(*(change * self.proportions).tolist()))

    def in_another_hand(self, rng: Generator, share: float) -> Self:
        """With this `share` of the small letters, and the pen lifts, as someone else has always made them."""
        own = {
            letter: _personal(ALPHABET[letter], rng)
            for letter in self.letters
            if letter.islower() and rng.random() < share
        }
        lifts = frozenset(letter for letter in ROUND_LETTERS if rng.random() < share)
        return replace(self, letters={**self.letters, **own}, lifts=self.lifts ^ lifts)

    def plan(self) -> MotorPlan:
        first, marks = self._word(self.given, 0)
        edge = max(move.target.real for move in first)
        if len(self.given) > 1:
            first.append(Move(complex(edge + 0.5, 0.45), 0.7))
            edge += 0.6
        if self.full_stop:
            marks += _dot(complex(edge + 0.3, 0.1))
        last, last_marks = self._word(self.family, edge + 1.1 * self.proportions.gap)
        moves = [*first, *marks, *last, *self._flourish(last[-1].target.real), *last_marks]
        needless = [not (move.down or then.down) for move, then in pairwise(moves)]
        return MotorPlan.of([move for move, skip in zip(moves, [*needless, False], strict=True) if not skip])

    def _word(self, word: str, left: float) -> tuple[list[Move], list[Move]]:
        """The moves that write a capitalised word from x = `left`, and those that then dot and cross it."""
        sizes = self.proportions
        moves: list[Move] = []
        marks: list[Move] = []
        for place, letter in enumerate(word):
            height = 1 + (sizes.ending - 1) * place / len(word)
            lifted = letter in self.lifts
            left -= 0.25 * lifted
            for sign, x, y, bend, haste in self.letters[letter]:
                if letter.isupper():
                    point = complex(left + x * sizes.capital_width, y * sizes.capital_height)
                else:
                    body = min(max(y, 0), 1)
                    point = complex(left + x * sizes.width, body * height + (y - body) * sizes.extenders)
                if sign == "*":
                    marks += _dot(point)
                elif sign == "=":
                    bar = sizes.bar * (2 + 0.16j)
                    marks += [Move(point - 0.35 * bar, down=False), Move(point + 0.65 * bar, -0.2)]
                else:
                    moves.append(Move(point, bend, not (lifted or sign == "^"), haste))
                lifted = False
            left = moves[-1].target.real
        return moves, marks

    def _flourish(self, end: float) -> list[Move]:
        length, depth = self.proportions.flourish_length, self.proportions.flourish_depth
        return [
            Move(complex(end + x * (length if x > 0 else length * end), y * depth), bend, sign != "^", haste)
            for sign, x, y, bend, haste in self.flourish
        ]


def _personal(allographs: Sequence[str], rng: Generator, licence: float = 0.05) -> Shape:
    """One of the allographs with a rhythm of its own and its targets moved by about `licence` x-heights."""
    steps = []
    for item in allographs[int(rng.integers(len(allographs)))].split():
        sign = item[0] if item[0] in "^*=" else ""
        x, y, *degrees = map(float, item.removeprefix(sign).split(","))
        across, up, bend, haste = slips(rng, 4).tolist()
        turn = math.radians(sum(degrees)) * (1 + 0.1 * bend)
        steps.append(Step(sign, x + licence * across, y + licence * up, turn, math.exp(0.1 * haste)))
    return tuple(steps)


def _dot(point: complex) -> list[Move]:
    return [Move(point, down=False), Move(point + 0.25 - 0.12j)]
