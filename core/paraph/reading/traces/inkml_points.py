"""The text of an InkML trace: points between commas, whose values may be first or second differences."""

import re
from collections.abc import Mapping

import numpy as np

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_LINE_LENGTH
from paraph.reading.traces.samples import LARGEST_VALUE
from paraph.signatures import Floats

# A sign or a prefix also ends the value before it: `'-29'35` and `2-1` are two values each.
VALUE = re.compile(r"""([!'"]?)\s*(-?#[0-9A-Fa-f]{1,12}|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[TF*?])|(\S)""")
BOOLEANS = {"T": 1.0, "F": 0.0}


def decode_points(text: str, wanted: Mapping[str, int], regular: int, name: str, place: str) -> dict[str, Floats]:
    """The wanted channels, each given by its index. Points may leave out channels beyond the `regular` ones."""
    columns: dict[str, list[tuple[str, str, str]]] = {channel: [] for channel in wanted}
    for number, point in enumerate(text.strip().removesuffix(",").split(","), 1):
        point = " ".join(point.split(None, MAX_LINE_LENGTH))
        values = VALUE.findall(point) if len(point) <= MAX_LINE_LENGTH else []
        if len(values) < regular or any(stray for _, _, stray in values):
            raise UnreadableFileError(
                name, f"point {number} of {place} has {point[:40]!r} where {regular} numbers belong"
            )
        for channel, index in wanted.items():
            columns[channel].append(values[index] if index < len(values) else ("!", "?", ""))
    decoded = {channel: _integrate(values) for channel, values in columns.items()}
    if not all((np.abs(column) < LARGEST_VALUE).all() for column in decoded.values()):
        raise UnreadableFileError(name, f"{place} has values that no pen gives")
    return decoded


def _integrate(values: list[tuple[str, str, str]]) -> Floats:
    """A prefix holds until the next one. `*` repeats the number before it; `?` keeps the channel's value."""
    order, number, position, velocity, positions = "!", 0.0, 0.0, 0.0, []
    for prefix, text, _ in values:
        if text != "?":
            order = prefix or order
            if text != "*":
                number = BOOLEANS[text] if text in BOOLEANS else _number(text)
            velocity = number - position if order == "!" else number if order == "'" else velocity + number
            position = number if order == "!" else position + velocity
        positions.append(position)
    return np.array(positions)


def _number(text: str) -> float:
    return float(int(text.replace("#", ""), 16)) if "#" in text else float(text)
