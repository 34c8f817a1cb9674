"""What the scan engine learns from a step: to verify, to name writers, and to see as its teachers do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph import resnet
from paraph.engines.cell_matching import FLOOR, Laid
from paraph.engines.devices import has_fast_bfloat16
from paraph.engines.matcher import running_spreads
from paraph.engines.scan_matcher import DESCRIPTOR, GAIN, ScanMatcher
from paraph.training.hands import Hand
from paraph.training.losses import classification, separation
from paraph.training.scan_episodes import GENUINE, Sample, Step, draw_step

REFERENCES = 4
ALONE = 0.3  # the share of the loss that is for verifying against one reference
CLASSIFIER_WEIGHT = 0.5
OWN_WEIGHT, DESCRIPTOR_WEIGHT, CELL_WEIGHT, PAIR_WEIGHT = 0.3, 8, 4, 20  # for a pupil
LEAST_COST = 0.02  # of a cell; below it, differences mean nothing


@dataclass(frozen=True)
class _Seen:
    """A step as one network sees it: each image, and by episode their `weights` and the genuine `laid` over all."""

    encodings: dict[str, Tensor]
    weights: Tensor
    laid: Laid

    @property
    def log_costs(self) -> Tensor:
        return (self.laid.reference_costs.clamp(min=0) + LEAST_COST).log()


class ScanObjective(nn.Module):
    def __init__(
        self, matcher: ScanMatcher, hands: Sequence[Hand[Sample]], episodes: int, teachers: Sequence[ScanMatcher] = ()
    ) -> None:
        super().__init__()
        self.matcher, self.hands, self.episodes, self.teachers = matcher, hands, episodes, tuple(teachers)
        self.classifier = nn.Linear(matcher.feature_size, len(hands) + 1)
        self.hints = nn.ModuleList(nn.Conv2d(resnet.CHANNELS, DESCRIPTOR, 1) for _ in teachers)
        self.alone = nn.Parameter(torch.tensor([0.8, 0]))  # a slope and an offset, which calibration later replaces
        self.to(matcher.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, rng: np.random.Generator) -> Tensor:
        step = draw_step(self.hands, self.episodes, rng, self.matcher.device)
        seen = _see(self.matcher, step)
        alone, several = (separation(*scores).mean() for scores in self._scores(seen))
        naming = classification(self.classifier(seen.encodings["feature"][-len(step.labels) :]), step.labels)
        own = ALONE * alone + (1 - ALONE) * several + CLASSIFIER_WEIGHT * naming
        return OWN_WEIGHT * own + self._disagreement(seen, step) if self.teachers else own

    @torch.no_grad()
    def centre(self, rng: np.random.Generator, is_new: bool) -> None:
        """Move the offsets so that the first scores average zero. A trained matcher keeps its own."""
        seen = _see(self.matcher, draw_step(self.hands, self.episodes, rng, self.matcher.device))
        if is_new:
            self.matcher.offset -= torch.cat(self._scores(seen)[1], -1).mean() / GAIN
        self.alone[1] -= torch.cat(self._scores(seen)[0], -1).mean() / GAIN

    def _scores(self, seen: _Seen) -> list[tuple[Tensor, Tensor]]:
        """Genuine and forged scores, against one reference and against several. Each genuine is first in turn."""
        indices = torch.arange(GENUINE, device=self.matcher.device)
        turns = (indices[:, None] + indices) % GENUINE
        references = turns[:, :REFERENCES]
        laid = Laid(*(values[:, references] for values in vars(seen.laid).values()))
        among = torch.stack([seen.laid.local, seen.laid.pooled], 1)[:, :, references[:, :, None], references[:, None]]
        spreads = running_spreads(among.transpose(1, 2))
        spreads = torch.where(indices[:REFERENCES, None] > 0, spreads, 1)
        scores = self.matcher.score(laid, seen.weights[:, None], spreads)
        slope, offset = self.alone
        rows = {1: slope * scores[:, :, 0] + GAIN * offset, REFERENCES: scores[:, :, -1]}
        return [(row[:, indices[:, None], turns[:, count:]], row[..., GENUINE:]) for count, row in rows.items()]

    def _disagreement(self, seen: _Seen, step: Step) -> Tensor:
        """With the teachers: on each cell's descriptor, on each cell's cost, and on the distance of each pair."""
        with torch.no_grad():
            lessons = [_see(teacher, step) for teacher in self.teachers]
            weights = torch.stack([lesson.encodings["weights"] for lesson in lessons]).mean(0)
            costs = torch.stack([lesson.log_costs for lesson in lessons]).mean(0)
            distances = torch.stack([lesson.laid.local.clamp(min=FLOOR / 10).log() for lesson in lessons]).mean(0)
        guesses = torch.stack([hint(seen.encodings["maps"].float()).permute(0, 2, 3, 1) for hint in self.hints])
        truths = torch.stack([lesson.encodings["cells"] for lesson in lessons])
        descriptors = ((1 - functional.cosine_similarity(guesses, truths, dim=-1)).flatten(2) * weights).sum(2)
        cells = ((seen.log_costs - costs).square() * seen.weights[:, :GENUINE, None].detach()).sum(-1)
        pairs = (seen.laid.local.clamp(min=FLOOR / 10).log() - distances).square()
        others = 1 - torch.eye(*pairs.shape[1:], device=pairs.device)
        return DESCRIPTOR_WEIGHT * descriptors.mean() + ((CELL_WEIGHT * cells + PAIR_WEIGHT * pairs) * others).mean()


def _see(matcher: ScanMatcher, step: Step) -> _Seen:
    with torch.autocast(matcher.device.type, torch.bfloat16, enabled=has_fast_bfloat16(matcher.device)):
        encodings = matcher(step.images)
    queries = {key: step.by_episode(encodings[key]) for key in ("cells", "weights", "embedding")}
    references = {key: values[:, :GENUINE] for key, values in queries.items()}
    return _Seen(encodings, queries["weights"], matcher.lay(references, queries))
