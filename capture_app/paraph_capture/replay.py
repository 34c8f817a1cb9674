"""Signatures played in turn, each at the speed at which it was signed."""

import time
from collections.abc import Callable, Sequence
from itertools import cycle

from paraph_capture.recording import Recording

REST_SECONDS = 1.5  # on each finished signature


class Replay:
    """`recording` has been played as far as `seconds`. `turn` counts the starts."""

    def __init__(self, recordings: Sequence[Recording], clock: Callable[[], float] = time.monotonic) -> None:
        self._recordings, self._clock = cycle(recordings), clock
        self.recording, self.seconds, self.turn = next(self._recordings), 0.0, 0
        self.paused = False
        self._advanced_at = clock()

    def advance(self) -> None:
        before, self._advanced_at = self._advanced_at, self._clock()
        if not self.paused:
            self.seconds += self._advanced_at - before
        if self.seconds > self.recording.samples[-1].time + REST_SECONDS:
            self.recording, self.seconds, self.turn = next(self._recordings), 0.0, self.turn + 1
