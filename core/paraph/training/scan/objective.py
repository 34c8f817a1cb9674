"""What the scan engine learns from a step: to verify, to overlook the pen, and to tell writers and forgeries apart."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.description import Encoding
from paraph.engines.matcher import running_spreads
from paraph.engines.scan.cell_matching import CellCosts
from paraph.engines.scan.matcher import GAIN, ScanMatcher, measures
from paraph.engines.scan.network import EMBEDDING
from paraph.networks import has_fast_bfloat16
from paraph.training.losses import separation
from paraph.training.scan.episodes import GENUINE, REFERENCES, SIGNINGS, TWINNED, Drawn, EpisodeBatch, varied

ALONE = 0.3  # the share of the verifying that is against one reference
AS_ENROLLED = 0.5  # the share of the rest that is against the references in one pen
DETAILS_WEIGHT, TWINS_WEIGHT, NAMING_WEIGHT, FORGERY_WEIGHT = 0.6, 1.0, 0.15, 0.3
STRANGERS = 256  # earlier episodes, whose writers an embedding must tell its own from
SHARPNESS = 12.0


class ScanObjective(nn.Module):
    def __init__(self, matcher: ScanMatcher) -> None:
        super().__init__()
        self.matcher = matcher
        self.forgery = nn.Linear(matcher.feature_size, 1)
        self.alone = nn.Parameter(
            torch.tensor([[0.8, 0]] * len(matcher.views))
        )  # slopes and offsets, for training only
        self.strangers = nn.Buffer(torch.zeros(STRANGERS, EMBEDDING))
        self.to(matcher.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, drawn: Drawn) -> Tensor:
        step = varied(drawn, self.matcher.device)
        seen = self._see(step)
        laid = self._lay(seen)
        writer, *details = (self._verifying(step, *scores) for scores in self._scores(laid, seen["weights"]))
        return (
            writer
            + DETAILS_WEIGHT * sum(details)
            + TWINS_WEIGHT * _twins_apart(seen) / laid[0].local[..., GENUINE:].mean()
            + NAMING_WEIGHT * self._naming(seen["embedding"][:, :GENUINE])
            + FORGERY_WEIGHT * self._spotting(seen["feature"])
        )

    @torch.no_grad()
    def centre(self, drawn: Drawn, is_new: bool) -> None:
        """Move the offsets so that the first scores average zero. A trained matcher keeps its own."""
        seen = self._see(varied(drawn, self.matcher.device))
        laid = self._lay(seen)
        if is_new:
            self.matcher.offset.sub_(self._scores(laid, seen["weights"])[0][1].mean() / GAIN)
        for view, (alone, _) in enumerate(self._scores(laid, seen["weights"])):
            self.alone[view, 1].sub_(alone[..., 1:].mean() / GAIN)

    def _see(self, step: EpisodeBatch) -> Encoding:
        """(episodes, images, ...)"""
        device = self.matcher.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            encodings = self.matcher.network(step.images.flatten(0, 1))
        return {key: values.unflatten(0, (len(step.images), -1)) for key, values in encodings.items()}

    def _lay(self, seen: Encoding) -> list[CellCosts]:
        """The genuine over all signings."""
        references, queries = (
            {key: values[:, :count] for key, values in seen.items()} for count in (GENUINE, SIGNINGS)
        )
        return self.matcher.lay(references, queries)

    def _scores(self, laid: Sequence[CellCosts], weights: Tensor) -> list[tuple[Tensor, Tensor]]:
        """For each view, against one reference and against several: (episodes, turns, signings)."""
        turns = _turns(weights.device)
        references = turns[:, :REFERENCES]
        among = measures(laid)[:, :, references[:, :, None], references[:, None]]
        spreads = running_spreads(among.transpose(1, 2))
        turned = [CellCosts(*(values[:, references] for values in vars(view).values())) for view in laid]
        typical = measures(laid)[..., :GENUINE].mean((0, 2, 3)).detach()
        spreads = torch.where(turns[0, :REFERENCES, None] > 0, spreads, typical)
        views = self.matcher.scores(turned, weights[:, None, :SIGNINGS], spreads)
        in_turn = torch.cat([turns, torch.arange(GENUINE, SIGNINGS).to(turns).expand(GENUINE, -1)], 1)
        ordered = (scores.take_along_dim(in_turn[None, :, None], -1) for scores in views)
        return [
            (slope * scores[:, :, 0] + GAIN * offset, scores[:, :, -1])
            for scores, (slope, offset) in zip(ordered, self.alone, strict=True)
        ]

    def _verifying(self, step: EpisodeBatch, alone: Tensor, several: Tensor) -> Tensor:
        """A signature that was drawn twice is no query for itself."""
        signings = step.signings[:, _turns(alone.device)]

        def loss(scores: Tensor, count: int) -> Tensor:
            is_fresh = (signings[..., count:, None] != signings[..., None, :count]).all(-1)
            return separation(torch.where(is_fresh, scores[..., count:GENUINE], 20), scores[..., GENUINE:])

        by_turn = loss(several, REFERENCES)
        return ALONE * loss(alone, 1).mean() + (1 - ALONE) * by_turn.mean().lerp(by_turn[:, 0].mean(), AS_ENROLLED)

    def _naming(self, embeddings: Tensor) -> Tensor:
        """Each genuine query must be nearer to its own references than to those of any other recent episode."""
        centres = functional.normalize(embeddings[:, :REFERENCES].mean(1))
        logits = SHARPNESS * embeddings[:, REFERENCES:] @ torch.cat([centres, self.strangers]).T
        self.strangers.copy_(torch.cat([centres.detach(), self.strangers])[:STRANGERS])
        return -logits.log_softmax(-1).diagonal(dim1=0, dim2=2).mean()

    def _spotting(self, features: Tensor) -> Tensor:
        """A forger's slow, careful line shows without any reference, and the SVM can then use it."""
        logits = self.forgery(features[:, REFERENCES:SIGNINGS])[..., 0]
        genuine, forged = logits.tensor_split([GENUINE - REFERENCES], 1)
        return functional.softplus(genuine).mean() + functional.softplus(-forged).mean()


def _turns(device: torch.device) -> Tensor:
    """The genuine signatures in order, with each of them first in turn."""
    indices = torch.arange(GENUINE, device=device)
    return (indices[:, None] + indices) % GENUINE


def _twins_apart(seen: Encoding) -> Tensor:
    """The mean distance between a cell and the same cell in another pen."""
    cells, weights = seen["cells"].flatten(2, 3), seen["weights"].detach()
    costs = 1 - (cells[:, TWINNED] * cells[:, SIGNINGS:]).sum(-1)
    return (costs * (weights[:, TWINNED] + weights[:, SIGNINGS:]) / 2).sum(-1).mean()
