"""Muon (Jordan et al., 2024): a matrix steps equally far in each direction of its momentum."""

from typing import Any

import torch
from torch import Tensor

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ROUNDS = 5
ADAM_STEP = 0.2
"""The root mean square of a typical AdamW step over its rate, so that one rate suits both."""


class Muon(torch.optim.AdamW):
    """Muon for dense convolutions and matrices, and AdamW for the other parameters.

    torch's own takes no convolutions, and computes in bfloat16, which many CPUs only emulate.
    """

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None and _mixes(weight):
                    self._move(weight, weight.grad, group)
                    weight.grad = None
        super().step()

    def _move(self, weight: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, keep = self.state[weight], group["betas"][0]
        if not state:
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        momentum = state["momentum"].lerp_(gradient, 1 - keep)
        direction = orthogonalise(gradient.lerp(momentum, keep).flatten(1))
        weight.mul_(1 - group["lr"] * group["weight_decay"])
        length = group["lr"] * ADAM_STEP * max(direction.shape) ** 0.5
        weight.sub_(direction.reshape(weight.shape), alpha=length)


def _mixes(weight: Tensor) -> bool:
    """Depthwise kernels, and the narrow first and last layers of 2D networks, are left to AdamW."""
    return weight.ndim == 5 or (weight.ndim > 1 and min(weight.shape[:2]) > 16)


def orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with the same singular vectors, and its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    x = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(ROUNDS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
