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
SPECK_WEIGHT = 900.0
SPECK_AREA = 10
"""A lone thing weighs at least `SPECK_WEIGHT` pixels of water, unless it has fewer than this."""
VESSEL_WEIGHT = 1.5
GHOST_WEIGHT = 0.012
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
    solid = (label & WATER_ONLY) == 0
    water_near, *water_far = _box_means(label == WATER_ONLY, 7, 15, 25, 49)
    solid_near, solid_round = _box_means(solid, 7, 15)
    edge = (water_near > 0) & (solid_near > 0)
    around = torch.maximum(torch.maximum(*water_far[:2]), water_far[2] - 0.08)
    each = (SPECK_WEIGHT / (solid_round * 15**2).clamp(min=SPECK_AREA)).clamp(min=SMALL_WEIGHT)
    small = each * (2.5 * around - 1.25).clamp(0, 1) ** 2
    weights = 1 + solid * (SOLID_WEIGHT + small) + EDGE_WEIGHT * edge
    return (weights + VESSEL_WEIGHT * (label == VESSEL_ONLY)) * (label != ANY)


def ghost_loss(water: Tensor, label: Tensor) -> Tensor:
    """A soft count, for each picture, of the cells of open water that hold something else.

    It levels off where the network is sure, so a buoy that a label overlooked is not unlearned.
    """
    doubt = (1 - water) * (_box_means(label != WATER_ONLY, 15)[0] == 0)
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


def _box_means(region: Tensor, *sizes: int) -> list[Tensor]:
    """The share of (B, H, W) booleans that is set, in a square of each size round each pixel."""
    reach, (height, width) = max(sizes) // 2, region.shape[1:]
    # Sums of zeros and ones are exact in float32.
    total = F.pad(region.float(), (reach + 1, reach) * 2).cumsum(dim=1).cumsum(dim=2)
    means = []
    for size in sizes:
        first = reach - size // 2
        rows = total.narrow(1, first + size, height) - total.narrow(1, first, height)
        means.append((rows.narrow(2, first + size, width) - rows.narrow(2, first, width)) / size**2)
    return means
