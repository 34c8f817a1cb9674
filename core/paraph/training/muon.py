"""Muon (Jordan et al. 2024) for convolutions, which reaches a loss in far fewer steps than AdamW alone.

PyTorch's own takes only matrices, and leaves the other parameters to a second optimiser.
"""

from typing import Any

import torch
from torch import Tensor, nn

from paraph.networks import has_fast_bfloat16

MOMENTUM = 0.95
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.775, 2.0315), 5
ADAM_STEP = 0.2  # the usual size of AdamW's update, so that both can have one learning rate (Liu et al. 2025)
LEAST_OUTPUTS = 16  # a kernel with fewer is a head, whose outputs need not learn equally fast


class Muon(torch.optim.AdamW):
    def __init__(self, network: nn.Module, rate: float, weight_decay: float) -> None:
        learning = [p for p in network.parameters() if p.requires_grad]
        self.kernels = [p for p in learning if p.ndim > 1 and len(p) >= LEAST_OUTPUTS]
        rest = [p for p in learning if not any(p is kernel for kernel in self.kernels)]
        groups: list[dict[str, Any]] = [{"params": self.kernels, "weight_decay": weight_decay}, {"params": rest}]
        super().__init__(groups, rate, weight_decay=0)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate, decay = self.param_groups[0]["lr"], self.param_groups[0]["weight_decay"]
        for kernel in self.kernels:
            assert kernel.grad is not None
            # AdamW expects a count of steps in each state that it loads.
            state = self.state.setdefault(kernel, {"step": torch.zeros(()), "momentum": torch.zeros_like(kernel)})
            momentum = state["momentum"].lerp_(kernel.grad, 1 - MOMENTUM)
            update = orthogonalise(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
            kernel.mul_(1 - rate * decay).sub_(
                update.view(kernel.shape), alpha=rate * ADAM_STEP * max(update.shape) ** 0.5
            )
            kernel.grad = None  # so that AdamW passes over it
        return super().step(closure)


def orthogonalise(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T.contiguous()
    first, third, fifth = NEWTON_SCHULZ
    matrix = (matrix / (matrix.norm() + 1e-7)).to(torch.bfloat16 if has_fast_bfloat16(matrix.device) else matrix.dtype)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = first * matrix + (third * gram + fifth * gram @ gram) @ matrix
    return matrix.float()
