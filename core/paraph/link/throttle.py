"""A limit on how often one caller may call."""

import time

BURST = 40
CALLS_PER_SECOND = 10.0
MAX_CALLERS = 1024


class Throttle:
    """A token bucket for each caller. Those quiet for longest are forgotten, so memory is bounded."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def allows(self, caller: str) -> bool:
        now = time.monotonic()
        tokens, then = self._buckets.pop(caller, (BURST, now))
        tokens = min(BURST, tokens + (now - then) * CALLS_PER_SECOND)
        allowed = tokens >= 1
        self._buckets[caller] = (tokens - allowed, now)
        if len(self._buckets) > MAX_CALLERS:
            del self._buckets[next(iter(self._buckets))]
        return allowed
