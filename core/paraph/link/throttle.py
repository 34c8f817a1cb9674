"""A limit on how often one caller may call."""

import time

BURST = 40
CALLS_PER_SECOND = 10.0
MAX_CALLERS = 1024


class Throttle:
    """A token bucket for each caller. Those quiet for longest are forgotten, so memory is bounded.

    With a `rate` of its own, a burst is one second's calls.
    """

    def __init__(self, rate: float | None = None) -> None:
        self._rate = rate
        self._buckets: dict[str, tuple[float, float]] = {}

    def allows(self, caller: str) -> bool:
        now = time.monotonic()
        rate, burst = (self._rate, max(self._rate, 1)) if self._rate else (CALLS_PER_SECOND, BURST)
        tokens, then = self._buckets.pop(caller, (burst, now))
        tokens = min(burst, tokens + (now - then) * rate)
        allowed = tokens >= 1
        self._buckets[caller] = (tokens - allowed, now)
        if len(self._buckets) > MAX_CALLERS:
            del self._buckets[next(iter(self._buckets))]
        return allowed
