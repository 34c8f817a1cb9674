"""Which column of a table holds what, by the names that people give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

AXIS = r"(pen|pos|position|coord|coordinate|point|client|raw)?{}(pos|position|coords?|coordinates?|axis|value)?"
# Where several columns could play a role, an earlier pattern wins.
NAMES = [
    (role, re.compile(pattern))
    for role, pattern in (
        ("x", AXIS.format("x")),
        ("y", AXIS.format("y")),
        ("pressure", r"(pen|tip|normal|normali[sz]ed|raw)?(press(ure|ion)?|force)(level|value|norm\w*|raw)?|druck"),
        ("pressure", r"p|f|pr|pres|prs"),
        ("pressure", r"z"),
        ("date", r"date|day|datum"),
        ("time", r"(event|sample|elapsed|unix|rel|relative)?time(stamp|offset|elapsed)?|datetime|zeit|uhrzeit"),
        ("time", r"t|ts|elapsed|epoch|clock|"),  # a bare unit, such as "ms", also names the time
        ("stroke", r"(stroke|trace|segment)(id|no|nr|num|number|index|idx)?"),
        ("touch", r"(is)?(pen|tip)?(down|contact|touch(ing)?)|(pen|tip|button)(state|status)?|event(type)?|action"),
        ("lift", r"(is)?pen(up|lift)|(in)?air|hover(ing)?"),
    )
]
# A maker's own names, such as SPLINE_X or SENSOR_TIMESTAMP, have one of these among their words.
KEY_WORDS = {"x": {"x"}, "y": {"y"}, "pressure": {"pressure", "force"}, "time": {"time", "timestamp"}}
OTHER_QUANTITY = re.compile(
    r"d|v|a|delta|diff|step|tilt|angle|orientation|rot.*|gyro.*|vel.*|speed|acc.*|tangential|barrel"
    r"|min.*|max.*|mean|total|start|end|size|scale|resolution|dpi|zone"
)
TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("us", "μs", "usec", "micros", "microseconds"), "us"),
    **dict.fromkeys(("ns", "nanos", "nanoseconds"), "ns"),
}
UNITS = {**TIME_UNITS, **{unit: unit for unit in ("mm", "cm", "px", "pixels", "utc")}}
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass(frozen=True)
class Columns:
    """The index of each role's column among `width` of them, and the unit that its name states, if any."""

    index: Mapping[str, int]
    width: int
    units: Mapping[str, str] = field(default_factory=dict)


BARE_FIVE = Columns({"x": 0, "y": 1, "pressure": 2, "date": 3, "time": 4}, 5)


def name_columns(header: Sequence[str], qualified: bool = False) -> Columns | None:
    """The columns under a header row, or None if it names no x and y. With `qualified`, `SPLINE_X` names x."""
    headings = [_heading(cell) for cell in header]
    index: dict[str, int] = {}
    for role, pattern in NAMES:
        for column, (heading, unit) in enumerate(headings):
            if pattern.fullmatch(heading) and (heading or unit in TIME_UNITS):
                index.setdefault(role, column)
    for role, keys in KEY_WORDS.items():
        if role not in index and (qualified or role not in ("x", "y")):
            fitting = [column for column, cell in enumerate(header) if _is_qualified(cell, keys)]
            if len(fitting) == 1 and fitting[0] not in index.values():
                index[role] = fitting[0]
    if not {"x", "y"} <= index.keys():
        return None
    width = max(column for column, cell in enumerate(header) if cell.strip()) + 1
    if width == BARE_FIVE.width and index.items() >= {("x", 0), ("y", 1), ("date", 3)} and 2 not in index.values():
        index.setdefault("pressure", 2)  # under a name in another language
    return Columns(index, width, {role: headings[column][1] for role, column in index.items()})


def _is_qualified(cell: str, keys: set[str]) -> bool:
    words = {word.lower() for word in WORD.findall(cell)}
    return bool(words & keys) and not any(map(OTHER_QUANTITY.fullmatch, words))


def _heading(cell: str) -> tuple[str, str]:
    """`Pen X (mm)`, `pen_x_mm` and `penXMm` all give `penx` and `mm`."""
    text = unicodedata.normalize("NFKC", cell)
    unit = next((UNITS[word.lower()] for word in WORD.findall(text) if word.lower() in UNITS), "")
    words = (word.lower() for word in WORD.findall(BRACKETED.sub(" ", text)))
    return "".join(word for word in words if word not in UNITS), unit
