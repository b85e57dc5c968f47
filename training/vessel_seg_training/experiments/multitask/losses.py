"""The 3D U-Net's losses: BCE and Dice, PoseNet's, and the flow's."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.datasets import camera_motion as motion
from vessel_seg_training.losses import dice_loss


class Quantity(NamedTuple):
    """One norm in the PoseNet loss."""

    names: tuple[str, ...]
    weight: float = 1.0
    unit: bool = False
    """Whether the prediction is scaled to length 1, as a quaternion's is."""

    def of(self, rows: Tensor) -> Tensor:
        """Its columns, which are neighbours, in rows of `camera_motion`."""
        return rows.narrow(-1, motion.COLUMNS.index(self.names[0]), len(self.names))


ANGULAR = Quantity(motion.ANGULAR_VELOCITY)
LINEAR = Quantity(motion.LINEAR_VELOCITY)
TARGETS = {
    "angular": (ANGULAR,),
    "velocities": (ANGULAR, LINEAR),
    "all": (ANGULAR, LINEAR, Quantity(("z",), 0.01), Quantity(motion.QUATERNION, unit=True)),
}
"""The thesis's three target sets. Each starts with the angular velocity."""


def pose_outputs(targets: str | None) -> int:
    """How many numbers a pose head gives for each frame."""
    return sum(len(quantity.names) for quantity in TARGETS[targets]) if targets else 0


def posenet_loss(predicted: Tensor, rows: Tensor, targets: str) -> Tensor:
    """Equation 4.8, averaged over frames; `rows` are those of `camera_motion`."""
    quantities = TARGETS[targets]
    parts = predicted.float().split([len(quantity.names) for quantity in quantities], -1)
    errors = [
        q.weight * ((F.normalize(part, dim=-1) if q.unit else part) - q.of(rows)).norm(dim=-1)
        for q, part in zip(quantities, parts, strict=True)
    ]
    return torch.stack(errors).sum(0).mean()


def mask_losses(logits: Tensor, truth: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """Binary cross-entropy and the Dice loss of (N, ...) masks, over their labelled pixels."""
    logits = logits.float()
    cross_entropy = F.binary_cross_entropy_with_logits(logits, truth, known, reduction="sum")
    return cross_entropy / known.sum().clamp(min=1), dice_loss(logits.sigmoid(), truth, known)


def field_error(predicted: Tensor, flow: Tensor) -> Tensor:
    """Equation 4.12: the norm of the difference of two whole flows, for each clip."""
    return (predicted - flow).flatten(1).norm(dim=1)


def endpoint_error(predicted: Tensor, flow: Tensor) -> Tensor:
    """The mean distance between two (B, T, 2, H, W) flows, for each clip."""
    return ((predicted - flow).square().sum(2) + 1e-8).sqrt().flatten(1).mean(1)
