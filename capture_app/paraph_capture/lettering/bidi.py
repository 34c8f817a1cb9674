"""Unicode's bidirectional algorithm (UAX #9) for one line. Overrides and isolates count as plain neutrals."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

# One letter for each class, so that a rule is a regular expression. O is any other neutral.
LETTERS = {"L": "L", "R": "R", "AL": "A", "EN": "E", "AN": "N", "ES": "S", "ET": "T", "CS": "C", "NSM": "M", "BN": "M"}
BRACKETS = {")": "(", "]": "[", "}": "{"}
SIDES = str.maketrans("EN", "RR")  # to a neutral, a number counts as right to left


def is_right_to_left(text: str) -> bool:
    """By the first letter."""
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def levels(text: str, right_to_left: bool) -> list[int]:
    """Each character's level. Odd levels run from right to left."""
    base = "R" if right_to_left else "L"
    kinds = _resolve_numbers(base + "".join(LETTERS.get(unicodedata.bidirectional(one), "O") for one in text))
    kinds = _resolve_brackets(" " + text, kinds) + base
    sides = kinds.translate(SIDES)
    kinds = re.sub(
        "O+", lambda m: (sides[m.end()] if sides[m.start() - 1] == sides[m.end()] else base) * len(m[0]), kinds
    )
    return [{"L": 2 * right_to_left, "R": 1}.get(kind, 2) for kind in kinds[1:-1]]


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of `levels`, from left to right."""
    order = list(range(len(levels)))
    for least in (2, 1):
        groups = [list(group) for _, group in groupby(order, [level >= least for level in levels].__getitem__)]
        order = [index for group in groups for index in (group[::-1] if levels[group[0]] >= least else group)]
    return order


def _resolve_numbers(kinds: str) -> str:
    """Rules W1 to W7: marks follow their letter, and a number keeps its separators and its currency sign."""
    kinds = re.sub("([^M])M+", lambda m: m[1] * len(m[0]), kinds)
    kinds = re.sub("A[^LRA]*", lambda m: m[0].replace("E", "N"), kinds).replace("A", "R")
    kinds = re.sub("(?<=N)C(?=N)", "N", re.sub("(?<=E)[SC](?=E)", "E", kinds))
    kinds = re.sub("[STC]", "O", re.sub("T*E[ET]*", lambda m: "E" * len(m[0]), kinds))
    return re.sub("L[^LR]*", lambda m: m[0].replace("E", "L"), kinds)


def _resolve_brackets(text: str, kinds: str) -> str:
    """Rule N0: both brackets of a pair run the same way. `kinds` begins with the line's own direction."""
    opened: list[int] = []
    pairs = []
    for index, character in enumerate(text):
        if character in BRACKETS.values():
            opened.append(index)
        elif starts := [start for start in opened if text[start] == BRACKETS.get(character)]:
            pairs.append((starts[-1], index))
            del opened[opened.index(starts[-1]) :]
    for start, end in sorted(pairs):
        sides = kinds.translate(SIDES)
        if inside := set(sides[start:end]) - {"O"}:
            side = sides[0] if sides[0] in inside else sides[:start].rstrip("O")[-1]
            kinds = kinds[:start] + side + kinds[start + 1 : end] + side + kinds[end + 1 :]
    return kinds
