"""The losses that the default engines share."""

from torch import Tensor
from torch.nn import functional


def separation(genuine: Tensor, forged: Tensor) -> Tensor:
    """Pushes genuine scores above 1, forged ones below −1, and each genuine score 2 above each forged one.

    The queries lie along the last dimension, which the result lacks.
    """
    pairs = functional.softplus(2 + forged.unsqueeze(-2) - genuine.unsqueeze(-1)).mean((-2, -1))
    return functional.softplus(1 - genuine).mean(-1) + functional.softplus(1 + forged).mean(-1) + pairs


def classification(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, label_smoothing=0.1)
