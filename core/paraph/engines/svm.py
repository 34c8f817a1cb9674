"""The per-writer SVM: a writer's references against other writers' forgeries."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from paraph.signatures import Floats

C, GAMMA = 32, 0.125
TOLERANCE = 1e-3
SAME = 1e-4  # a squared distance that only the rounding of stored negatives leaves


def to_svm_length(feature: Tensor) -> Tensor:
    """The default engines' features are scaled to length 2, which suits `GAMMA`."""
    return 2 * functional.normalize(feature, dim=-1)


@dataclass(frozen=True, eq=False)
class WriterSvm:
    """A fitted RBF machine, as plain arrays. `coefficients` has one value for each reference, then each negative."""

    coefficients: Floats
    intercept: float

    def decide(self, references: Floats, negatives: Floats, queries: Floats) -> Floats:
        """One value for each row of `queries`; higher is more like the references."""
        own, others = np.split(self.coefficients, [len(references)])
        used = np.flatnonzero(others)
        support = np.concatenate([references, negatives[used]]).astype(np.float64)
        return (
            np.exp(-GAMMA * _squared_distances(queries, support)) @ np.concatenate([own, others[used]]) + self.intercept
        )


def fit_svm(references: Floats, negatives: Floats) -> WriterSvm:
    """A model that was trained without forgeries may have these very references among its negatives; they sit out."""
    labels = np.arange(len(references) + len(negatives)) < len(references)
    features = np.concatenate([references, negatives])
    used = labels | (_squared_distances(features, references).min(1) > SAME)
    coefficients = np.zeros(len(labels))
    coefficients[used], intercept = _solve(features[used].astype(np.float64), labels[used])
    return WriterSvm(coefficients, intercept)


def _solve(features: Floats, labels: NDArray[np.bool_]) -> tuple[Floats, float]:
    """Sequential minimal optimisation (Fan, Chen and Lin 2005), with both classes weighing the same.

    scikit-learn gives the same machine, but takes a third of a cold `paraph compare` to import.
    """
    signs = np.where(labels, 1.0, -1.0)
    bounds = signs * C * len(labels) / 2 / np.bincount(labels, minlength=2)[labels.astype(int)]
    least, most = np.minimum(bounds, 0), np.maximum(bounds, 0)
    norms = (features**2).sum(1)
    kernel = cache(lambda row: np.exp(-GAMMA * (norms + norms[row] - 2 * _products(features, features[[row]])[:, 0])))
    coefficients, slopes = np.zeros(len(labels)), signs
    while True:
        up = np.where(coefficients < most, slopes, -np.inf).argmax()
        gains = np.where(coefficients > least, slopes[up] - slopes, 0).clip(0)
        if not gains.max() > TOLERANCE:
            return coefficients, float(slopes[up] - gains.max() / 2)
        curvatures = np.maximum(2 - 2 * kernel(up), 1e-12)
        down = (gains**2 / curvatures).argmax()
        step = min(gains[down] / curvatures[down], most[up] - coefficients[up], coefficients[down] - least[down])
        coefficients[[up, down]] += step, -step
        slopes = slopes - step * (kernel(up) - kernel(down))


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    return (rows**2).sum(1)[:, None] + (columns**2).sum(1) - 2 * _products(rows, columns)


def _products(rows: Floats, columns: Floats) -> Floats:
    """Not `@`: the threads of NumPy's BLAS go on spinning afterwards, and take a core from the network."""
    return np.einsum("ik,jk->ij", rows, columns)
