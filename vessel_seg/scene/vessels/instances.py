"""The connected regions of the vessel class."""

from typing import NamedTuple

import cv2
import numpy as np

from vessel_seg.classes import VESSEL, WATER
from vessel_seg.scene.arrays import Indices, Mask, is_solid

MIN_AREA = 4
MAX_FLECK = 0.002
"""A smaller share of the image that touches no water is a fleck on something else."""
MAX_RIGGING = 0.25
MAX_INSTANCES = 100
"""The largest are kept. The rest are still obstacles in the scan."""


class Instance(NamedTuple):
    """A `Vessel`'s fields that need no track."""

    box: tuple[int, int, int, int]
    area: int
    outline: Indices
    truncated: bool


def find_instances(mask: Mask, visible: Mask | None) -> list[Instance]:
    """The vessels where `visible` is not zero, largest first."""
    rows = np.flatnonzero(mask.max(axis=1) >= VESSEL)
    if not len(rows):
        return []
    top, band = int(rows[0]), slice(rows[0], rows[-1] + 1)
    vessel = (mask[band] == VESSEL).view(np.uint8)
    if visible is not None:
        vessel &= visible[band]
    if not cv2.countNonZero(vessel):  # The rows hold unknown pixels only.
        return []
    contours, _ = cv2.findContours(
        vessel, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(0, top)
    )
    instances: list[Instance] = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:MAX_INSTANCES]:
        x, y, width, height = cv2.boundingRect(contour)
        region = np.zeros((height, width), np.uint8)
        cv2.drawContours(region, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        area = cv2.countNonZero(region & vessel[y - top : y - top + height, x : x + width])
        truncated = min(x, y, mask.shape[1] - x - width, mask.shape[0] - y - height) == 0
        found = Instance((x, y, width, height), area, contour[:, 0], truncated)
        part = area < MAX_FLECK * mask.size or _hangs_over(found, instances)
        around = mask[max(0, y - 2) : y + height + 2, max(0, x - 2) : x + width + 2]
        if area >= MIN_AREA and (not part or WATER in around):
            instances.append(found)
    return instances


def _hangs_over(piece: Instance, larger: list[Instance]) -> bool:
    """Whether a small piece hangs over a vessel, as the top of a mast does."""
    x, y, width, height = piece.box
    for other in larger:
        left, top, span, rise = other.box
        over = left <= x + width / 2 <= left + span and top - span <= y + height <= top + rise
        if over and piece.area < MAX_RIGGING * other.area:
            return True
    return False


def shows_waterline(instance: Instance, mask: Mask) -> bool:
    """From the side: false for a vessel that stands behind something, such as a breakwater."""
    x, y, width, height = instance.box
    below = mask[y + height : y + height + 3 + len(mask) // 100, x : x + width]
    return not below.size or not is_solid(below).all()
