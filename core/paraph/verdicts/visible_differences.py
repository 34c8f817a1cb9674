"""Naming what a person can see to differ between a scan and all of the references."""

from collections.abc import Iterator, Sequence

import numpy as np

from paraph.engines.description import Encoding
from paraph.scans.skew import skew
from paraph.scans.traits import Traits, traits
from paraph.verdicts.reasons import Code, Reason

FEWEST_REFERENCES = 3  # fewer show no range
# How far beyond the references' range is named. About 2% of the dev corpora's genuine signatures pass each.
PROPORTION, GAP, CLIMB, LEAN = 1.25, 0.05, 9, 12


def visible_differences(references: Sequence[Encoding], query: Encoding) -> list[Reason]:
    """Nothing for traces, or for an engine that keeps no centre line."""
    encodings = [query, *references]
    if len(references) < FEWEST_REFERENCES or not all("centre_line" in one and "traits" in one for one in encodings):
        return []
    own, *usual = (Traits(*one["traits"].tolist()) for one in encodings)
    sketches, *theirs = (one["sketches"].numpy(force=True) for one in encodings)
    if degrees := skew(sketches, np.stack(theirs)):
        own = traits(query["centre_line"].numpy(force=True), degrees)
    return list(_beyond_range(own, usual))


def _beyond_range(own: Traits, usual: Sequence[Traits]) -> Iterator[Reason]:
    proportions = [one.proportion for one in usual]
    if (times := own.proportion / max(proportions)) > PROPORTION:
        yield Reason(Code.WIDER, {"times": times})
    if (times := min(proportions) / own.proportion) > PROPORTION:
        yield Reason(Code.TALLER, {"times": times})
    if abs(lean := _beyond(own.lean, [one.lean for one in usual])) > LEAN:
        yield Reason(Code.LEAN, {"degrees": lean})
    if abs(climb := _beyond(own.climb, [one.climb for one in usual])) > CLIMB:
        yield Reason(Code.CLIMB, {"degrees": climb})
    if abs(gap := _beyond(own.gap, [one.gap for one in usual])) > GAP:
        yield Reason(Code.GAP, {"share": gap})


def _beyond(value: float, usual: Sequence[float]) -> float:
    return float(value - min(max(value, min(usual)), max(usual)))
