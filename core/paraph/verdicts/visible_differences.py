"""Naming what a person can see to differ between a scan and all of the references."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from paraph.scans.skew import skew
from paraph.scans.traits import Traits, traits

if TYPE_CHECKING:
    from paraph.engines.description import Encoding

FEWEST_REFERENCES = 3  # fewer show no range
FEWEST_POINTS = 20
# How far beyond the references' range is named. About 2% of the dev corpora's genuine signatures pass each.
PROPORTION, GAP, CLIMB, LEAN = 1.25, 0.05, 9, 12
AMOUNTS = {1.25: "a quarter", 1.33: "a third", 1.5: "a half", 1.67: "two thirds"}


def visible_differences(references: Sequence["Encoding"], query: "Encoding") -> list[str]:
    """Nothing for traces, or for an engine that keeps no centre line."""
    encodings = [query, *references]
    if len(references) < FEWEST_REFERENCES or any(len(one.get("centre_line", ())) < FEWEST_POINTS for one in encodings):
        return []
    line, *lines = (one["centre_line"].numpy(force=True) for one in encodings)
    own, *theirs = (one["sketches"].numpy(force=True) for one in encodings)
    return named(traits(line, skew(own, np.stack(theirs))), [traits(one) for one in lines])


def named(own: Traits, usual: Sequence[Traits]) -> list[str]:
    sentences = []
    proportions = [one.proportion for one in usual]
    if (times := own.proportion / max(proportions)) > PROPORTION:
        sentences.append(f"For its height, it is {_more(times, 'wider', 'wide')} any specimen.")
    if (times := min(proportions) / own.proportion) > PROPORTION:
        sentences.append(f"For its width, it is {_more(times, 'taller', 'tall')} any specimen.")
    if abs(lean := _beyond(own.lean, [one.lean for one in usual])) > LEAN:
        sentences.append(f"Its strokes lean more to the {'right' if lean > 0 else 'left'} than in any specimen.")
    if abs(climb := _beyond(own.climb, [one.climb for one in usual])) > CLIMB:
        way = "uphill" if climb > 0 else "downhill"
        sentences.append(f"It runs {abs(climb):.0f}° more {way} than any specimen, unless the paper lay askew.")
    if (gap := _beyond(own.gap, [one.gap for one in usual])) > GAP:
        sentences.append("It has a wider gap between its parts than any specimen.")
    elif gap < -GAP:
        sentences.append("Its parts stand closer together than in any specimen.")
    return sentences


def _beyond(value: float, usual: Sequence[float]) -> float:
    return value - min(max(value, min(usual)), max(usual))


def _more(times: float, comparative: str, plain: str) -> str:
    if times > 1.75:
        return f"{times:.1f} times as {plain} as"
    return f"{AMOUNTS[min(AMOUNTS, key=lambda amount: abs(amount - times))]} {comparative} than"
