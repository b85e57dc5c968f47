"""Water against everything else: IoU, edge, false water, ghosts and small obstacles."""

from collections import Counter

import numpy as np

from vessel_seg.classes import WATER
from vessel_seg_training.scores.regions import (
    EDGE_KERNEL,
    MIN_BLOB_AREA,
    Bytes,
    Region,
    blobs,
    count,
    count_ghosts,
    dilate,
    fit_to,
    percent,
    water_and_rest,
)

MAX_SMALL_AREA = 2000


class WaterScores:
    """Sums counts over frames, and divides at the end. An unknown pixel is not water."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, mask: Bytes, label: Bytes) -> "WaterScores":
        """Count a mask of class ids against class sets, and return that frame's own scores."""
        predicted = fit_to(mask, label.shape) == WATER
        water, rest = water_and_rest(label)
        known = water | rest
        near_water = dilate(water, EDGE_KERNEL)
        band = near_water & dilate(rest, EDGE_KERNEL) & known
        small, small_found = _small_obstacles(predicted, water, rest)
        frame = WaterScores()
        frame.counts.update(
            frames=1,
            both=count(predicted & water),
            either=count((predicted & known) | water),
            band=count(band),
            band_right=count(band & (predicted == water)),
            predicted=count(predicted & known),
            false_water=count(predicted & known & ~near_water),
            ghosts=count_ghosts(predicted, water),
            small=small,
            small_found=small_found,
        )
        self.counts.update(frame.counts)
        return frame

    def result(self) -> dict[str, float]:
        """The scores; NaN where the set had nothing to count."""
        counts = self.counts
        return {
            "water_iou": percent(counts["both"], counts["either"]),
            "edge": percent(counts["band_right"], counts["band"]),
            "false_water": percent(counts["false_water"], counts["predicted"]),
            "ghosts": percent(counts["ghosts"], counts["frames"]),
            "small_obstacles": percent(counts["small_found"], counts["small"]),
        }


def count_small_obstacles(label: Bytes) -> int:
    """How many small islands a label holds."""
    water, rest = water_and_rest(label)
    return _small_obstacles(water, water, rest)[0]


def _small_obstacles(predicted: Region, water: Region, rest: Region) -> tuple[int, int]:
    """How many small islands there are, and how many were found.

    MaSTr draws a ring of ignored pixels round each object. The ring belongs to the island when
    asking whether water encloses it, and not when counting its pixels.
    """
    numbers, stats = blobs(~water)
    x, y, width, height = stats[:, :4].T
    enclosed = (x > 0) & (y > 0) & (x + width < water.shape[1]) & (y + height < water.shape[0])
    if not enclosed.any():
        return 0, 0
    area = np.bincount(numbers[rest], minlength=len(stats) + 1)[1:]
    seen = np.bincount(numbers[rest & ~predicted], minlength=len(stats) + 1)[1:]
    small = enclosed & (area >= MIN_BLOB_AREA) & (area <= MAX_SMALL_AREA)
    return count(small), count(small & (2 * seen >= area))
