"""What a score means, which depends on how many references gave it."""

import math
from dataclasses import dataclass

from paraph.verdicts.verdict import Outcome, Policy


@dataclass(frozen=True)
class Scale:
    """For one number of references: log likelihood ratio = `slope` × score + `intercept`, up to `cap` either way.

    Few enough forgeries score above `accept_above[policy]`, and few enough genuine signatures below `reject_below`.
    """

    slope: float
    intercept: float
    cap: float
    accept_above: dict[str, float]
    reject_below: float

    def likelihood_ratio(self, score: float) -> float:
        log_ratio = min(max(self.slope * score + self.intercept, -50), 50)
        return min(max(math.exp(log_ratio), 1 / self.cap), self.cap)

    def outcome(self, score: float, policy: Policy) -> Outcome:
        """Between the two thresholds is review, also where a very good model makes them cross."""
        low, high = sorted((self.reject_below, self.accept_above[policy]))
        return Outcome.ACCEPT if score > high else Outcome.REJECT if score < low else Outcome.REVIEW

    def withstands(self, score: float, policy: Policy, chances: int) -> bool:
        """Whether it is accepted even if the forger had this many chances, which divide the likelihood ratio."""
        return self.outcome(score - math.log(chances) / self.slope, policy) is Outcome.ACCEPT

    def mapped(self, gain: float, shift: float) -> "Scale":
        """The same meaning, for scores that have become `gain` × score + `shift`."""
        return Scale(
            self.slope / gain,
            self.intercept - self.slope * shift / gain,
            self.cap,
            {policy: gain * threshold + shift for policy, threshold in self.accept_above.items()},
            gain * self.reject_below + shift,
        )


@dataclass(frozen=True)
class Calibration:
    """`scales[0]` is for one reference, the next for two, and so on.

    With more references every query finds a closer one. Past the last scale, scores are taken to go on
    rising by `drift` for each unit of log(references).
    """

    scales: list[Scale]
    drift: float

    def scale(self, references: int) -> Scale:
        if references <= len(self.scales):
            return self.scales[references - 1]
        return self.scales[-1].mapped(1, self.drift * math.log(references / len(self.scales)))
