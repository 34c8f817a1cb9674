"""The per-writer SVM: a writer's references against other writers' forgeries."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn import functional

from paraph.signatures import Floats

C, GAMMA = 32, 0.125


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
        squared = (queries**2).sum(1)[:, None] + (support**2).sum(1) - 2 * queries @ support.T
        return np.exp(-GAMMA * squared) @ np.concatenate([own, others[used]]) + self.intercept


def fit_svm(references: Floats, negatives: Floats) -> WriterSvm:
    from sklearn.svm import SVC  # a second to import, which a stored template never needs

    labels = np.arange(len(references) + len(negatives)) < len(references)
    machine = SVC(C=C, gamma=GAMMA, class_weight="balanced").fit(np.concatenate([references, negatives]), labels)
    coefficients = np.zeros(len(labels))
    coefficients[machine.support_] = machine.dual_coef_[0]
    return WriterSvm(coefficients, float(machine.intercept_[0]))
