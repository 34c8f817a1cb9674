"""What a trace file's `tool` line may say. The tablet, the desk's pad and the engines all take the names from here."""

import re
from enum import StrEnum

PEN_NAME = re.compile(r"stylus|pen(cil)?\b", re.IGNORECASE)  # other apps write "S Pen" or "Apple Pencil"


class Tool(StrEnum):
    STYLUS = "stylus"
    FINGER = "finger"
    POINTER = "pointer"  # a mouse, or whatever the system passes off as one


def is_pen(tool: str) -> bool:
    """Most formats name no tool, and come from pens. A name that is not known as a pen's counts as none."""
    return not tool or bool(PEN_NAME.search(tool))
