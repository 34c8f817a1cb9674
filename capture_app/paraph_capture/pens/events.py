"""What every pen source produces."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol, TypeVar

from paraph_common.tools import Tool

T = TypeVar("T")
Point = tuple[float, float]


class Phase(Enum):
    DOWN = auto()
    MOVE = auto()
    UP = auto()
    CANCEL = auto()  # the stroke was a palm or a system gesture


@dataclass(frozen=True)
class Pointer:
    """What is writing: a stylus, a finger or a mouse.

    `pixel_size` is the width and height of a window pixel in mm, where that is known.
    """

    device: str
    tool: Tool
    senses_pressure: bool = False
    has_clock: bool = True
    pixel_size: Point | None = None


@dataclass(frozen=True, slots=True)
class PenEvent:
    """One sample of one contact.

    `at` is in pixels from the window's top left. `time` is in seconds on the pen's monotonic clock.
    `millimetres` is the place on the digitiser itself, where the source has that: it is finer than a pixel.
    """

    pointer: Pointer
    phase: Phase
    at: Point
    time: float
    pressure: float = 1.0
    millimetres: Point | None = None
    contact: int = 0


class PenSource(Protocol):
    def drain(self) -> list[PenEvent]:
        """The events since the last call, oldest first. The app calls this once a frame."""

    def close(self) -> None: ...


def take_all(queue: deque[T]) -> list[T]:
    """Empty a queue that another thread may be adding to."""
    return [queue.popleft() for _ in range(len(queue))]
