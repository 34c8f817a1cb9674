"""A genuine signature and a forgery of it, judged against the same references, and the scores of many such."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from paraph.reading.corpora.corpus import CorpusFile
from paraph.signatures import Floats, Pixels, Scan, Signature, Trace
from paraph.traces.frames import to_frames
from paraph.verdicts.reasons import Code
from paraph.verdicts.verdict import Outcome, Policy, Verdict
from paraph.verdicts.wording import in_words
from paraph_desktop.models.exploring.lab import Findings
from paraph_desktop.models.verifying.comparison import excess, pen_speed
from paraph_desktop.models.verifying.overlay import FULL_INK, VERY, window
from paraph_desktop.models.wording import short_odds

if TYPE_CHECKING:
    from paraph.engines.matcher import Explanation
    from paraph.engines.template import Template
    from paraph.verdicts.model import Model

STEPS = 200  # along the scale of scores
BLUR, ROOM = 0.025, 0.08  # of the scores' range: over which each is spread, and left free at either end
NOTABLE = 1 / 3  # of a trace's `excess`; half of any genuine signing is a little above the usual


@dataclass(frozen=True, eq=False)
class Judged:
    """`shown` is a trace's frames, or a scan's ink. `marks` says how unusual each frame is, from 0 to 1.

    A scan's `marks` are for its `places`, which are (n, 2) as shares of its width and height.
    """

    verdict: Verdict
    shown: Trace | Pixels = field(repr=False)
    marks: Floats = field(repr=False)
    places: Floats = field(default_factory=lambda: np.zeros((0, 2)), repr=False)
    speed: Floats = field(default_factory=lambda: np.zeros(0), repr=False)

    @property
    def remark(self) -> str:
        """What a person could check, or else the strength of the evidence."""
        remarks = (in_words(reason) for reason in self.verdict.grounds if reason.code is not Code.STRENGTH)
        return next(remarks, short_odds(self.verdict.likelihood_ratio))


@dataclass(frozen=True, eq=False)
class Distributions:
    """How common each of the `scores` is among `genuine` and `forged` signatures, from 0 to 1.

    Scores between the two ends of `review` go to a person.
    """

    findings: Findings
    review: tuple[float, float]
    scores: Floats = field(repr=False)
    genuine: Floats = field(repr=False)
    forged: Floats = field(repr=False)

    def count(self, is_genuine: bool, outcome: Outcome) -> int:
        scored = self.findings.scored
        return sum(s.is_genuine is is_genuine and s.attempt.verdict.outcome is outcome for s in scored)


def judge_file(model: "Model", template: "Template", file: CorpusFile, policy: Policy) -> Judged:
    from paraph.verdicts.verifier import judge

    described = model.engine.describe([signature := file.read()])
    return _marked(
        judge(model, template, described, policy)[0], signature, model.engine.explain(template, described[0])
    )


def distributions(model: "Model", findings: Findings) -> Distributions:
    scale = model.calibration.scale(findings.protocol.references)
    low, high = sorted((scale.reject_below, scale.accept_above[findings.protocol.policy]))
    least, most = min(findings.span[0], low), max(findings.span[1], high)
    scores = np.linspace(least - ROOM * (most - least), most + ROOM * (most - least), STEPS)
    genuine, forged = (
        np.exp(-(((scores[:, None] - own) / (BLUR * (most - least))) ** 2) / 2).mean(1)
        for own in (findings.genuine, findings.forged)
    )
    top = max(genuine.max(), forged.max())
    return Distributions(findings, (low, high), scores, genuine / top, forged / top)


def _marked(verdict: Verdict, signature: Signature, explanation: "Explanation | None") -> Judged:
    """The papers' engines explain nothing, and so leave no marks."""
    if isinstance(signature, Scan):
        if not (explanation and (strokes := explanation.strokes)):
            return Judged(verdict, signature.grey, np.zeros(0))
        rows, columns = window(strokes.ink)
        ink = (255 - 235 * (strokes.ink[rows, columns] / FULL_INK).clip(0, 1)).astype(np.uint8)
        places = (strokes.points + 0.5 - [columns.start, rows.start]) / ink.shape[::-1]
        return Judged(verdict, ink, ((strokes.unusual - 1) / (VERY - 1)).clip(0, 1), places)
    frames = to_frames(signature)
    unusual = excess(explanation) if explanation and explanation.alignment is not None else 0 * frames.time
    marks = ((unusual - NOTABLE) / (1 - NOTABLE)).clip(0, 1) * (frames.pressure > 0)
    return Judged(verdict, frames, marks, speed=pen_speed(frames) / np.ptp(frames.xy, axis=0).max())
