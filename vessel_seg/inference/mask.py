"""From the network's coarse log-odds to class ids and confidence at the image's size."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import cv2
import numpy as np

from vessel_seg.classes import OBSTACLE, SKY, UNKNOWN, VESSEL, WATER
from vessel_seg.inference.engine import Bytes, Planes

STEPS = 8
"""Log-odds are interpolated as bytes, with this many steps to the unit and zero at 127.5."""
EVEN = 127
"""The highest byte that means no."""
EVEN_AT = 127.499
"""The hair under a half rounds even odds to `EVEN`."""
SHORE_REACH = np.ones((5, 5), np.uint8)
"""Every shoreline passes through even odds. Within this window that is an edge, and no doubt."""
_PROBABILITY = (255.5 / (1 + np.exp((127.5 - np.arange(256)) / STEPS))).astype(np.uint8)


class Decision:
    """One frame's classes. A pixel is water only if that is likelier than all else together."""

    def __init__(self, log_odds: Planes, min_confidence: float) -> None:
        self.log_odds = log_odds
        self.water: Planes = log_odds[0]
        self._odds = water, sky, vessel = list(_as_bytes(log_odds))
        doubt = _doubt(self.water, min_confidence)
        # Later layers cover earlier ones.
        self._layers = [(VESSEL, vessel), (SKY, sky), (WATER, water)]
        if cv2.countNonZero(doubt):
            water[doubt > 0] = EVEN  # So that no rim of water is left around the unknown.
            self._layers.append((UNKNOWN, doubt))
        self.labels: Bytes = np.full(water.shape, OBSTACLE, np.uint8)
        for class_id, odds in self._layers:
            _paint(self.labels, odds, class_id)
        # A cell's runner-up means little. Left alone, it would draw a hairline of obstacle along
        # the horizon and round each vessel, so it yields unless the rival wins a cell nearby.
        obstacle, vessels = _equal(self.labels, OBSTACLE), _equal(self.labels, VESSEL)
        sky |= ~(cv2.dilate(obstacle | vessels, None) | _equal(self.labels, SKY))
        vessel |= ~(cv2.dilate(obstacle, None) | vessels)

    def mask(self, size: tuple[int, int]) -> Bytes:
        """Class ids at a width and height.

        The odds are interpolated, so that edges are smooth, but only in the bands that hold one.
        """
        mask = np.full(size[::-1], OBSTACLE, np.uint8)
        rows, columns = (_axis(*sides) for sides in zip(self.labels.shape, mask.shape, strict=True))
        for class_id, odds in self._layers:
            cells = _equal(self.labels, class_id)
            for full, coarse, fine in _bands(cells, rows):
                if full:
                    mask[fine] = class_id
                    continue
                near = cells[max(0, coarse.start - 1) : coarse.stop + 1]
                left, _, width, _ = cv2.boundingRect(near)
                across, fine_across = columns.around(left - 1, left + width + 1)
                part = mask[fine, fine_across]
                _paint(part, cv2.resize(odds[coarse, across], part.shape[::-1]), class_id)
        return mask

    def confidence(self, mask: Bytes) -> Bytes:
        """255 times the probability of each pixel's class in `mask`; 0 where it is unknown."""
        water, sky, vessel = (
            cv2.LUT(cv2.resize(odds, mask.shape[::-1]), _PROBABILITY) for odds in self._odds
        )
        solid = _times(~water, ~sky)
        confidence = np.zeros_like(mask)
        for class_id, probability in (
            (WATER, water),
            (SKY, _times(~water, sky)),
            (VESSEL, _times(solid, vessel)),
            (OBSTACLE, _times(solid, ~vessel)),
        ):
            cv2.copyTo(probability, _equal(mask, class_id), confidence)
        return confidence


def _as_bytes(log_odds: Planes) -> Bytes:
    rows = np.maximum(log_odds, -EVEN_AT / STEPS).reshape(-1, log_odds.shape[2])
    return cv2.convertScaleAbs(rows, alpha=STEPS, beta=EVEN_AT).reshape(log_odds.shape)


def _times(first: Bytes, second: Bytes) -> Bytes:
    return cv2.multiply(first, second, scale=1 / 255)


def _equal(ids: Bytes, class_id: int) -> Bytes:
    return np.negative((ids == class_id).view(np.uint8))


def _paint(ids: Bytes, odds: Bytes, class_id: int) -> None:
    """Set `ids`, to any class but 0, where the odds are better than even. NumPy is far slower."""
    chosen = cv2.threshold(odds, EVEN, class_id, cv2.THRESH_BINARY)[1]
    cv2.copyTo(chosen, chosen, ids)


def _doubt(water: Planes, min_confidence: float) -> Bytes:
    """255 in cells that are probably water, but not probably enough."""
    bar = math.log(min_confidence / (1 - min_confidence)) if min_confidence > 0.5 else 0.0
    sure, other = (water > bar).view(np.uint8), (water <= 0).view(np.uint8)
    shore = cv2.dilate(sure, SHORE_REACH) & cv2.dilate(other, SHORE_REACH)
    return _equal(sure | other | shore, 0)


class _Axis:
    """Rows or columns, in periods that start where a cell's border meets a pixel's.

    Enlarging whole periods gives the same pixels as enlarging everything.
    """

    def __init__(self, cells: int, pixels: int) -> None:
        self.periods = math.gcd(cells, pixels)
        self.cells, self.pixels = cells // self.periods, pixels // self.periods
        starts = np.arange(0, cells, self.cells)
        self.reach = np.maximum(starts - 1, 0), np.minimum(starts + self.cells + 1, cells)
        """The cells that each period's pixels draw on: its own, and one on either side."""

    def slices(self, first: int, last: int) -> tuple[slice, slice]:
        """The cells and the pixels of a range of periods."""
        return (
            slice(first * self.cells, last * self.cells),
            slice(first * self.pixels, last * self.pixels),
        )

    def around(self, start: int, stop: int) -> tuple[slice, slice]:
        """The same, for the periods that hold a range of cells."""
        return self.slices(max(0, start // self.cells), min(self.periods, -(-stop // self.cells)))


_axis = lru_cache(maxsize=32)(_Axis)


def _bands(cells: Bytes, rows: _Axis) -> Iterator[tuple[bool, slice, slice]]:
    """Runs of periods that draw on set cells: whether on no other, and their cells and pixels."""
    if not cv2.countNonZero(cells):
        return
    above = cv2.integral(cells)[:, -1]
    start, stop = rows.reach
    share = (above[stop] - above[start]) / (255 * cells.shape[1] * (stop - start))
    first = 0
    for (some, full), run in groupby((part > 0, part == 1) for part in share.tolist()):
        last = first + len(list(run))
        if some:
            yield full, *rows.slices(first, last)
        first = last
