"""The error rates that were measured for the shipped models, which a report quotes."""

from dataclasses import dataclass
from importlib.resources import files

import msgspec

from paraph.signatures import Kind

FILE = "measured.json"


@dataclass(frozen=True)
class MeasuredRates:
    """In per cent, under the standard policy. `setting` is a phrase that says on what they were measured."""

    setting: str
    forgeries_accepted: float
    genuine_rejected: float
    genuine_reviewed: float


def measured_rates(kind: Kind, model: str) -> list[MeasuredRates]:
    """Nothing for any other model than the one that was measured, which is known by its hash."""
    data = files("paraph_models").joinpath("default", kind, FILE).read_bytes()
    return msgspec.json.decode(data, type=dict[str, list[MeasuredRates]]).get(model, [])
