"""What the scan engine learns from a step: to verify, and to name writers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from paraph.engines.cell_matching import Laid
from paraph.engines.matcher import running_spreads
from paraph.engines.scan_matcher import GAIN, ScanMatcher
from paraph.networks import has_fast_bfloat16
from paraph.training.hands import Hand
from paraph.training.losses import classification, separation
from paraph.training.scan_episodes import GENUINE, Sample, Step, draw_step

REFERENCES = 4
ALONE = 0.3  # the share of the loss that is for verifying against one reference
CLASSIFIER_WEIGHT = 0.5


@dataclass(frozen=True)
class _Seen:
    """Each image's pooled feature; and by episode, the `weights` of their cells and the genuine `laid` over all."""

    features: Tensor
    weights: Tensor
    laid: Laid


class ScanObjective(nn.Module):
    def __init__(self, matcher: ScanMatcher, hands: Sequence[Hand[Sample]], episodes: int) -> None:
        super().__init__()
        self.matcher, self.hands, self.episodes = matcher, hands, episodes
        self.classifier = nn.Linear(matcher.feature_size, len(hands) + 1)
        self.alone = nn.Parameter(torch.tensor([0.8, 0]))  # a slope and an offset, which calibration later replaces
        self.to(matcher.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, rng: np.random.Generator) -> Tensor:
        step = draw_step(self.hands, self.episodes, rng, self.matcher.device)
        seen = self._see(step)
        alone, several = (separation(*scores).mean() for scores in self._scores(seen))
        naming = classification(self.classifier(seen.features[-len(step.labels) :]), step.labels)
        return ALONE * alone + (1 - ALONE) * several + CLASSIFIER_WEIGHT * naming

    @torch.no_grad()
    def centre(self, rng: np.random.Generator, is_new: bool) -> None:
        """Move the offsets so that the first scores average zero. A trained matcher keeps its own."""
        seen = self._see(draw_step(self.hands, self.episodes, rng, self.matcher.device))
        if is_new:
            self.matcher.offset.sub_(torch.cat(self._scores(seen)[1], -1).mean() / GAIN)
        self.alone[1].sub_(torch.cat(self._scores(seen)[0], -1).mean() / GAIN)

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

    def _see(self, step: Step) -> _Seen:
        device = self.matcher.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            encodings = self.matcher.network(step.images)
        queries = {key: step.by_episode(encodings[key]) for key in ("cells", "weights", "embedding")}
        references = {key: values[:, :GENUINE] for key, values in queries.items()}
        return _Seen(encodings["feature"], queries["weights"], self.matcher.lay(references, queries))
