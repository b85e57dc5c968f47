"""Whether the vessels in view are reported, and how many are invented."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vessel_seg.classes import VESSEL
from vessel_seg_training.datasets.records import Box
from vessel_seg_training.labels import VESSEL_ONLY
from vessel_seg_training.scores.regions import MIN_BLOB_AREA, Bytes, count, fit_to, percent

MIN_OVERLAP = 0.3


class VesselScores:
    """Matches reported boxes to true ones, one to one, by their IoU.

    A report that matches nothing is false, so a vessel in two pieces costs one, and a box that
    takes in a long wake is both a miss and a false vessel.
    """

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(
        self, reported: Sequence[Box], true: Sequence[Box], optional: Sequence[Box] = ()
    ) -> "VesselScores":
        """Count a frame's boxes (x, y, width, height), and return that frame's own scores.

        `optional` vessels are too small to demand; reporting one is no fault either.
        """
        pairs = [(box_iou(a, b), i, j) for i, a in enumerate(reported) for j, b in enumerate(true)]
        matches: dict[int, int] = {}
        for overlap, i, j in sorted(pairs, reverse=True):
            if overlap >= MIN_OVERLAP and i not in matches and j not in matches.values():
                matches[i] = j
        spare = [box for i, box in enumerate(reported) if i not in matches]
        false = sum(not any(box_iou(box, small) for small in optional) for box in spare)
        frame = VesselScores()
        frame.counts.update(frames=1, vessels=len(true), found=len(matches), false=false)
        self.counts.update(frame.counts)
        return frame

    def add_pixels(self, mask: Bytes, label: Bytes) -> None:
        """Count the pixels at which a label says whether there is a vessel."""
        predicted, true = fit_to(mask, label.shape) == VESSEL, label == VESSEL_ONLY
        self.counts.update(
            true_pixels=count(true),
            both=count(predicted & true),
            false_pixels=count(predicted & (label & VESSEL_ONLY == 0)),
        )

    def result(self) -> dict[str, float]:
        """The vessels found, in %, the false ones per frame, and the IoU of their pixels."""
        counts = self.counts
        either = counts["true_pixels"] and counts["true_pixels"] + counts["false_pixels"]
        return {
            "vessels_found": percent(counts["found"], counts["vessels"]),
            "false_vessels": percent(counts["false"], counts["frames"]) / 100,
            "vessel_iou": percent(counts["both"], either),
        }


def instance_boxes(instances: NDArray[np.uint16]) -> tuple[list[Box], list[Box]]:
    """The boxes of the numbered vessels that must be found, and of those too small to demand."""
    true: list[Box] = []
    optional: list[Box] = []
    for number in np.unique(instances[instances > 0]):
        vessel = instances == number
        boxes = true if count(vessel) >= MIN_BLOB_AREA else optional
        boxes.append(cv2.boundingRect(vessel.astype(np.uint8)))
    return true, optional


def box_iou(a: Box, b: Box) -> float:
    """Intersection over union of two boxes."""
    ends = np.minimum(np.add(a[:2], a[2:]), np.add(b[:2], b[2:]))
    both = float(np.prod(np.clip(ends - np.maximum(a[:2], b[:2]), 0, None)))
    return both / (a[2] * a[3] + b[2] * b[3] - both) if both else 0.0
