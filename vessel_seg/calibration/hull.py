"""The own hull: what stays solid, and stays the same, whichever way the boat heads."""

import math
from collections import Counter

import cv2
import numpy as np

from vessel_seg.classes import WATER
from vessel_seg.geometry import Floats
from vessel_seg.scene.arrays import Flags, Mask, is_solid

WIDTH = 320
SECTOR = math.radians(2.5)
PER_SECTOR = 3
"""Frames are taken by heading, so that an hour beside a quay counts no more than a second."""
MIN_TURN = math.radians(25)
ALWAYS = 0.9
OFTEN = 0.4
AT_TIMES = 0.1
"""Shares of the frames in which a pixel is solid. A model may take part of a deck for water."""
NOISE = 1.0
"""Grey levels by which the fine detail of a still surface changes."""
SHARP = 3.0
FAINTEST = 0.7
"""An edge never moves if its lasting detail has this many times the variance of its changes, and
this many grey levels."""
GAP = 6
"""Pixels between edges of one thing, and by which a model's outline may stray."""
MIN_STILL = 0.6
MIN_AREA = 0.001
MOST = 0.6
"""Shares of the image."""


class HullFinder:
    """Takes frames in which the boat is under way."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        width = min(WIDTH, size[0])
        self._small = (width, max(1, round(size[1] * width / size[0])))
        self._sectors: Counter[int] = Counter()
        self._sums = np.zeros((4, *self._small[::-1]))

    @property
    def turn(self) -> float:
        """Radians of heading that the frames cover."""
        return max(0, len(self._sectors) - 1) * SECTOR

    def add(self, heading: float, grey: Mask, mask: Mask) -> None:
        """The picture and its class ids may have any size."""
        sector = math.floor(heading % math.tau / SECTOR)
        if self._sectors[sector] >= PER_SECTOR:
            return
        self._sectors[sector] += 1
        small = cv2.resize(grey, self._small, interpolation=cv2.INTER_AREA).astype(np.float32)
        detail = cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 3)
        classes = cv2.resize(mask, self._small, interpolation=cv2.INTER_NEAREST_EXACT)
        self._sums += np.array([is_solid(classes), classes == WATER, detail, detail**2])

    def find(self) -> Mask | None:
        """255 on the hull, at the image's size; None if the boat has not turned enough to tell."""
        if self.turn < MIN_TURN:
            return None
        solid, water, mean, square = self._sums / sum(self._sectors.values())
        change, lasting = cv2.blur(square - mean**2, (5, 5)), cv2.blur(mean**2, (5, 5))
        of_water = float(np.median(change[water > 0.5])) if (water > 0.5).any() else 0.0
        still = (change < max(NOISE**2, of_water / 4)) | (change < lasting)
        sure = _by_class(solid, still) | _by_looks(change, lasting, still)
        # Well below the top of the water: on a steady boat the horizon never moves either.
        under_water = np.cumsum(water > 0.5, axis=0) > 2 * GAP
        chosen = np.zeros_like(sure)
        for region in _regions(_opened(sure | (still & (solid >= OFTEN)))):
            if _at_border(region) and under_water[region].mean() > 0.3 and sure[region].any():
                chosen |= region
        # Where the model draws the hull too wide, its rim would be an obstacle close ahead.
        chosen = _filled(chosen | (_grown(chosen, GAP) & (solid >= AT_TIMES)))
        if chosen.mean() > MOST:
            return None
        grown = cv2.dilate(chosen.astype(np.uint8) * 255, None)
        return cv2.threshold(cv2.resize(grown, self._size), 127, 255, cv2.THRESH_BINARY)[1]


def _by_class(solid: Floats, still: Flags) -> Flags:
    """What the model always calls solid. Where much of that changes, it is a shore."""
    hull = np.zeros_like(still)
    for region in _regions(solid >= ALWAYS):
        hull |= region if still[region].mean() >= MIN_STILL else region & still
    return hull


def _by_looks(change: Floats, lasting: Floats, still: Flags) -> Flags:
    """The still surface between edges that never move, whatever the model calls it."""
    edges = (lasting > SHARP * change) & (lasting > FAINTEST**2)
    groups = _grown(edges, GAP)
    hull = np.zeros_like(still)
    for group in _regions(groups):
        if not _at_border(group):
            continue
        span = np.zeros(still.shape, np.uint8)
        cv2.fillConvexPoly(span, cv2.convexHull(cv2.findNonZero(group.view(np.uint8))), 1)
        span = cv2.erode(span, None, iterations=GAP + 2) > 0
        hull |= span if span.any() and still[span].mean() > 0.9 else group & edges
    return hull


def _regions(flags: Flags) -> list[Flags]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flags.view(np.uint8))
    large = np.flatnonzero(stats[:, cv2.CC_STAT_AREA] >= MIN_AREA * flags.size)
    return [labels == label for label in large if label]


def _grown(flags: Flags, pixels: int) -> Flags:
    return cv2.dilate(flags.view(np.uint8), None, iterations=pixels) > 0


def _opened(flags: Flags) -> Flags:
    return cv2.morphologyEx(flags.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0


def _at_border(region: Flags) -> bool:
    return bool(region[[0, -1]].any() or region[:, [0, -1]].any())


def _filled(hull: Flags) -> Flags:
    """With the gaps that it encloses, alone or with the image's border, but for the largest."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((~hull).view(np.uint8), connectivity=4)
    small = stats[:, cv2.CC_STAT_AREA] < np.count_nonzero(hull) / 2
    return hull | small[labels]
