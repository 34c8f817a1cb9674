"""The default engine for scans: a network describes each cell of the canvas, and the cells are matched."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paraph.engines.description import Description, Encoding
from paraph.engines.matcher import Explanation, Input, Match, Matcher, Pairing
from paraph.engines.scan.cell_matching import TERMS, CellCosts, lay, terms
from paraph.engines.scan.network import FEATURE, ScanNetwork
from paraph.engines.svm import to_svm_length
from paraph.networks import has_fast_bfloat16
from paraph.parallel import batched
from paraph.scans.canvas import to_canvas
from paraph.scans.network_input import scan_input
from paraph.scans.skew import skew
from paraph.signatures import Kind, Scan

USUAL_SHIFT_COST = 0.002
SHIFT_GAIN, GAIN = 3.0, 5.0  # let the score's few numbers learn faster than the network
GPU_BATCH, GPU_PAIRS = 64, 320


class ScanMatcher(Matcher):
    """An encoding has `cells` (rows, columns, 64), their `weights`, an `embedding` of the whole, `sketches` to tell
    its skew by, the `degrees` that it was turned by, and the scan's fingerprint.

    The measures of distance are by the cells, and between embeddings.
    """

    architecture = "paraph-scan-2"
    kind = Kind.SCAN
    feature_size = FEATURE
    posed_credit = 0.5  # forgers get the slope wrong twice as often as writers do
    stored_in_int8 = True  # so that every device computes with the same kernels
    views: tuple[str, ...] = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.network = ScanNetwork(with_details="details" in self.views)
        self.log_shift_cost = nn.Parameter(torch.zeros(()))
        self.term_weights = nn.Parameter(torch.tensor(list(TERMS.values())) / GAIN)
        self.offset = nn.Parameter(torch.zeros(()))

    prepare = staticmethod(scan_input)

    def encode(self, inputs: Sequence[Input]) -> list[Encoding]:
        canvases = torch.from_numpy(np.stack([scan["canvas"] for scan in inputs])).to(self.device)
        # A CPU gains nothing from batches, and alone a scan gets the same bits whatever comes with it.
        batches = canvases.split(1 if self.device.type == "cpu" else GPU_BATCH)
        encodings = (encoding for batch in batches for encoding in self._encode_batch(batch))
        return [
            encoding | {key: torch.from_numpy(array) for key, array in scan.items() if key != "canvas"}
            for scan, encoding in zip(inputs, encodings, strict=True)
        ]

    def other_pose(self, references: Sequence[Description], query: Description) -> Input | None:
        """The query turned back, if it lies askew."""
        own = query.encoding["sketches"].numpy(force=True)
        degrees = skew(own, np.stack([reference.encoding["sketches"].numpy(force=True) for reference in references]))
        if not degrees or not isinstance(query.signature, Scan):
            return None
        return {"canvas": to_canvas(query.signature, degrees), "degrees": np.array([degrees])}

    def distances(self, references: Sequence[Encoding]) -> Tensor:
        distances = torch.zeros(len(self.views) + 1, len(references), len(references), device=self.device)
        for index in range(1, len(references)):
            laid = self.lay(self._stack(references[:index]), self._stack([references[index]]))
            distances[:, :index, index] = measures(laid)[..., 0]
        return (distances + distances.mT).cpu()

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        return self.match_all([Pairing(references, spreads, queries)])[0]

    def match_all(self, pairings: Sequence[Pairing]) -> list[Match]:
        """A CPU takes one query at a time, so that the costs stay in its cache. A GPU takes many writers' at once."""
        shapes: dict[int, list[tuple[int, Encoding]]] = defaultdict(list)
        for number, pairing in enumerate(pairings):
            shapes[len(pairing.references)] += [(number, query) for query in pairing.queries]
        columns: list[list[Tensor]] = [[] for _ in pairings]
        for count, pairs in shapes.items():
            for batch in batched(pairs, 1 if self.device.type == "cpu" else max(1, GPU_PAIRS // count)):
                theirs = self._stack([one for number, _ in batch for one in pairings[number].references], len(batch))
                ours = self._stack([query for _, query in batch], len(batch))
                spreads = torch.stack([pairings[number].spreads for number, _ in batch]).to(self.device)
                laid = self.lay(theirs, ours)
                found = torch.stack([self.scores(laid, ours["weights"], spreads)[-1], laid[0].local], 1).cpu()
                for (number, _), column in zip(batch, found, strict=True):
                    columns[number].append(column)
        return [Match(*torch.cat(own, -1)) for own in columns]

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        laid = self.lay(self._stack(references), self._stack([query]))[0]
        presence = (query["weights"] / query["weights"].quantile(0.75)).clamp(max=1).cpu()
        differences = (laid.costs.amin(0).cpu() * presence / float(spread[0])).view(query["cells"].shape[:2])
        return Explanation(differences.numpy(force=True), int(laid.local.argmin()), degrees=float(query["degrees"]))

    @property
    def shift_cost(self) -> Tensor:
        return USUAL_SHIFT_COST * (SHIFT_GAIN * self.log_shift_cost).exp()

    def lay(self, references: Encoding, queries: Encoding) -> list[CellCosts]:
        return [lay(references, queries, self.shift_cost, view) for view in self.views]

    def scores(self, laid: Sequence[CellCosts], weights: Tensor, spreads: Tensor) -> list[Tensor]:
        """By the first view, by the first two, and so on. The last is the matcher's score."""
        return [GAIN * ((terms(laid[0], weights, spreads[..., :2]) * self.term_weights).sum(-1) + self.offset)]

    def freeze(self) -> None:
        super().freeze()
        self.network.quicken()

    def _encode_batch(self, canvases: Tensor) -> list[dict[str, Tensor]]:
        batch = self.network(canvases[:, None] / 255)
        batch |= {view: batch[view].half() for view in self.views}  # halves a template
        batch["feature"] = to_svm_length(batch["feature"])
        parts = [values.cpu() for values in batch.values()]
        return [dict(zip(batch, values, strict=True)) for values in zip(*parts, strict=True)]

    def _stack(self, encodings: Sequence[Encoding], batch: int = 0) -> Encoding:
        """On the device, perhaps dealt into a batch. A CPU multiplies cells four times as fast in bfloat16."""
        device = self.device
        quick = torch.bfloat16 if device.type == "cpu" and has_fast_bfloat16(device) else torch.float32
        precisions = dict.fromkeys(self.views, quick) | dict.fromkeys(("weights", "embedding"), torch.float32)
        stacks = {key: torch.stack([one[key] for one in encodings]).to(device) for key in precisions}
        shape = (batch, -1) if batch else (-1,)
        return {key: stack.to(precisions[key]).unflatten(0, shape) for key, stack in stacks.items()}


class DetailedScanMatcher(ScanMatcher):
    """The `cells` are taught to see the hand through any pen. The `details` are a second view of each cell, for what
    shows only while pen and scanner stay the same. They can add evidence, and never take any away.

    The third measure of distance is by the details.
    """

    architecture = "paraph-scan-3"
    views = ("cells", "details")

    def __init__(self) -> None:
        super().__init__()
        self.detail_weights = nn.Parameter(self.term_weights.detach() / 2)
        self.detail_offsets = nn.Parameter(torch.tensor([-0.1, 0.0]))  # of the score without details, and with them

    @classmethod
    def grown_from(cls, matcher: ScanMatcher) -> "DetailedScanMatcher":
        """A matcher without details starts with a copy of its cells for them."""
        grown, state = cls(), matcher.state_dict()
        copies = {f"network.details.{part}": state[f"network.cells.{part}"][:-1] for part in ("weight", "bias")}
        copies["detail_weights"] = state["term_weights"] / 2
        copies["detail_offsets"] = grown.detail_offsets.detach() + torch.tensor([0, state["offset"] / 2])
        grown.load_state_dict(copies | state)
        return grown

    def scores(self, laid: Sequence[CellCosts], weights: Tensor, spreads: Tensor) -> list[Tensor]:
        (hand,) = super().scores(laid, weights, spreads)
        details = GAIN * (terms(laid[1], weights, spreads[..., [2, 1]]) * self.detail_weights).sum(-1)
        without, with_them = GAIN * self.detail_offsets
        held = hand.detach()  # or the cells would learn to lean on the details
        return [hand, torch.logaddexp(held + without, held / 2 + details + with_them)]


def measures(laid: Sequence[CellCosts]) -> Tensor:
    """(..., measures, references, queries)"""
    return torch.stack([laid[0].local, laid[0].pooled, *(view.local for view in laid[1:])], -3)
