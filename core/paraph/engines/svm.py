"""The per-writer SVM: a writer's references against other writers' forgeries."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn import functional

from paraph.signatures import Floats

C, GAMMA = 32, 0.125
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
    from sklearn.svm import SVC  # a second to import, which a stored template never needs

    labels = np.arange(len(references) + len(negatives)) < len(references)
    features = np.concatenate([references, negatives])
    used = np.flatnonzero(labels | (_squared_distances(features, references).min(1) > SAME))
    machine = SVC(C=C, gamma=GAMMA, class_weight="balanced").fit(features[used], labels[used])
    coefficients = np.zeros(len(labels))
    coefficients[used[machine.support_]] = machine.dual_coef_[0]
    return WriterSvm(coefficients, float(machine.intercept_[0]))


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    return (rows**2).sum(1)[:, None] + (columns**2).sum(1) - 2 * rows @ columns.T
