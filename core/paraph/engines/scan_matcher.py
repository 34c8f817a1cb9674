"""The default engine for scans: a network describes each cell of the canvas, and the cells are matched."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paraph.engines.cell_matching import TERMS, Laid, lay, terms
from paraph.engines.description import Description, Encoding
from paraph.engines.matcher import Explanation, Input, Match, Matcher
from paraph.engines.scan_network import FEATURE, ScanNetwork
from paraph.engines.svm import to_svm_length
from paraph.scans.canvas import to_canvas
from paraph.scans.network_input import scan_input
from paraph.scans.skew import skew
from paraph.signatures import Kind, Scan

USUAL_SHIFT_COST = 0.002
SHIFT_GAIN, GAIN = 3.0, 5.0  # let the score's few numbers learn faster than the network
GPU_BATCH = 64


class ScanMatcher(Matcher):
    """An encoding has `cells` (rows, columns, 64), their `weights`, an `embedding` of the whole, `sketches` to tell
    its skew by, the `degrees` that it was turned by, and the scan's fingerprint.
    """

    architecture = "paraph-scan-2"
    kind = Kind.SCAN
    feature_size = FEATURE
    posed_credit = 0.5  # forgers get the slope wrong twice as often as writers do
    stored_in_int8 = True  # so that every device computes with the same kernels

    def __init__(self) -> None:
        super().__init__()
        self.network = ScanNetwork()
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
        """By local matching, and between embeddings."""
        distances = torch.zeros(2, len(references), len(references), device=self.device)
        for index in range(1, len(references)):
            laid = self.lay(_stack(references[:index]), _stack([references[index]]))
            distances[:, :index, index] = torch.stack([laid.local[:, 0], laid.pooled[:, 0]])
        return distances + distances.mT

    def match(self, references: Sequence[Encoding], spreads: Tensor, queries: Sequence[Encoding]) -> Match:
        theirs, scores, distances = _stack(references), [], []
        for query in queries:  # singly, the costs stay in the processor's cache
            ours = _stack([query])
            laid = self.lay(theirs, ours)
            scores.append(self.score(laid, ours["weights"], spreads))
            distances.append(laid.local)
        return Match(torch.cat(scores, 1), torch.cat(distances, 1))

    def explain(self, references: Sequence[Encoding], spread: Tensor, query: Encoding) -> Explanation:
        laid = self.lay(_stack(references), _stack([query]))
        presence = (query["weights"] / query["weights"].quantile(0.75)).clamp(max=1)
        differences = (laid.costs.amin(0) * presence / spread[0]).view(query["cells"].shape[:2])
        return Explanation(differences.numpy(force=True), int(laid.local.argmin()), degrees=float(query["degrees"]))

    def lay(self, references: Encoding, queries: Encoding) -> Laid:
        return lay(references, queries, USUAL_SHIFT_COST * (SHIFT_GAIN * self.log_shift_cost).exp())

    def score(self, laid: Laid, weights: Tensor, spreads: Tensor) -> Tensor:
        return GAIN * ((terms(laid, weights, spreads) * self.term_weights).sum(-1) + self.offset)

    def freeze(self) -> None:
        super().freeze()
        self.network.quicken()

    def _encode_batch(self, canvases: Tensor) -> list[dict[str, Tensor]]:
        batch = self.network(canvases[:, None] / 255)
        batch |= {"feature": to_svm_length(batch["feature"]), "cells": batch["cells"].half()}  # halves a template
        return [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]


def _stack(encodings: Sequence[Encoding]) -> Encoding:
    return {key: torch.stack([one[key] for one in encodings]).float() for key in ("cells", "weights", "embedding")}
