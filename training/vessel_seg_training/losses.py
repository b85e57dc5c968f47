"""Losses on class-set labels, which use whatever a label knows and nothing more."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg.classes import CLASSES, VESSEL, WATER
from vessel_seg_training.labels import ANY, VESSEL_ONLY, WATER_ONLY
from vessel_seg_training.models.base import resize

SOLID_WEIGHT = 0.5
"""Water where there is none is the worse error."""
EDGE_WEIGHT = 4.0
SMALL_WEIGHT = 12.0
VESSEL_WEIGHT = 1.5
GHOST_WEIGHT = 0.007
"""What a cell of open water costs when it holds a ghost, however few its pixels."""
GHOST_CELL = 32


def allowed_classes(label: Tensor) -> Tensor:
    """(B, H, W) class sets as (B, 4, H, W) booleans."""
    return torch.stack([(label & (1 << class_id)) > 0 for class_id in CLASSES], dim=1)


def set_cross_entropy(logits: Tensor, label: Tensor) -> Tensor:
    """Per pixel, minus the log of the probability given to the classes that the label allows."""
    return _surprise(logits.float().softmax(dim=1).unbind(1), label)


def dice_loss(probability: Tensor, truth: Tensor, known: Tensor | None = None) -> Tensor:
    """One minus the Dice score of each sample, averaged; 0 where both masks are empty."""
    if known is not None:
        probability, truth = probability * known, truth * known
    overlap = (probability * truth).flatten(1).sum(dim=1)
    total = (probability + truth).flatten(1).sum(dim=1)
    return (1 - (2 * overlap + 1) / (total + 1)).mean()


def pixel_weights(label: Tensor) -> Tensor:
    """More weight at the water's edge, and most on small things that water surrounds."""
    water = (label == WATER_ONLY).float()[:, None]
    solid = ((label & WATER_ONLY) == 0).float()[:, None]
    edge = (_box_mean(water, 7) > 0) & (_box_mean(solid, 7) > 0)
    around = torch.maximum(_box_mean(water, 25), _box_mean(water, 49) - 0.08)
    small = solid * (2 * around - 1).clamp(min=0) ** 2
    weights = (1 + SOLID_WEIGHT * solid + EDGE_WEIGHT * edge + SMALL_WEIGHT * small)[:, 0]
    return (weights + VESSEL_WEIGHT * (label == VESSEL_ONLY)) * (label != ANY)


def ghost_loss(water: Tensor, label: Tensor) -> Tensor:
    """A soft count, for each picture, of the cells of open water that hold something else.

    It levels off where the network is sure, so a buoy that a label overlooked is not unlearned.
    """
    open_water = _box_mean((label != WATER_ONLY).float()[:, None], 15) == 0
    doubt = (1 - water[:, None]) * open_water
    return F.max_pool2d(doubt, GHOST_CELL, ceil_mode=True).square().sum() / len(label)


def segmentation_loss(logits: Tensor, label: Tensor) -> dict[str, Tensor]:
    """Weighted cross-entropy over class sets, ghosts, and Dice on the water and the vessels."""
    planes = resize(logits.float().contiguous(), label.shape[-2:]).softmax(dim=1).unbind(1)
    terms = {"cross_entropy": (_surprise(planes, label) * pixel_weights(label)).mean()}
    terms["ghosts"] = GHOST_WEIGHT * ghost_loss(planes[WATER], label)
    for name, class_id, only, weight in (
        ("water_dice", WATER, WATER_ONLY, 0.3),
        ("vessel_dice", VESSEL, VESSEL_ONLY, 0.2),
    ):
        truth = label == only
        known = truth | ((label & only) == 0)
        present = truth.flatten(1).any(dim=1)[:, None, None]
        terms[name] = weight * dice_loss(planes[class_id], truth, known & present)
    return terms


def _surprise(planes: Sequence[Tensor], label: Tensor) -> Tensor:
    allowed = planes[0].new_full((), 1e-20)
    for class_id, plane in zip(CLASSES, planes, strict=True):
        allowed = allowed.addcmul(plane, ((label >> class_id) & 1).float())
    return -allowed.log()


def _box_mean(x: Tensor, size: int) -> Tensor:
    """By an integral image, whose sums of zeros and ones are exact in float32."""
    total = F.pad(x, (size // 2 + 1, size // 2) * 2).cumsum(dim=2).cumsum(dim=3)
    rows = total[:, :, size:] - total[:, :, :-size]
    return (rows[..., size:] - rows[..., :-size]) / size**2
