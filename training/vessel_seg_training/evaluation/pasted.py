"""Whether a model reports things that it has never seen, when they appear on real water.

The objects are drawn here and share no code with those pasted in training.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vessel_seg.classes import OBSTACLE, VESSEL, WATER
from vessel_seg.sync import PosedFrame
from vessel_seg_training.datasets.records import NOMINAL_PERIOD_NS
from vessel_seg_training.evaluation.methods import ModelMethod
from vessel_seg_training.evaluation.sources import Sample
from vessel_seg_training.labels import WATER_ONLY
from vessel_seg_training.scores.regions import Bytes, Region, count, dilate, erode, fit_to, percent

Plane = NDArray[np.float64]

OBJECTS = 3
WIDTHS = (0.02, 0.06)
"""Of the picture's width: 10 to 31 px of 512."""
_CLEAN_FRAMES = 3
_NOISE = 1.5
_FINE = 4
_SHAPES: tuple[tuple[float, Callable[[Plane, Plane], Region]], ...] = (
    (0.9, lambda x, y: x**2 + y**2 <= 1),  # ball
    (1.3, lambda x, y: abs(x) <= 0.6 + 0.4 * y),  # cone
    (1.2, lambda x, y: x**6 + y**6 <= 1),  # drum
    (0.4, lambda x, y: x**4 + (y - 0.2 * x) ** 2 <= 0.8),  # log
    (1.6, lambda x, y: (abs(x) <= 0.35) | (y >= 0.3)),  # pillar on a float
    (0.7, lambda x, y: abs(x + 0.3 * y) + 0.8 * abs(y) <= 1.1),  # tilted crate
)
"""Height over width, and the shape in a square from -1 to 1."""


@dataclass(frozen=True)
class Pasted:
    """A picture with objects on its water."""

    image: Bytes
    objects: list[Region]

    def found_in(self, reported: Region) -> int:
        """How many of the objects lie at least half in `reported`."""
        return sum(2 * count(reported & thing) >= count(thing) for thing in self.objects)


def paste_objects(image: Bytes, label: Bytes, rng: np.random.Generator) -> Pasted:
    """Draw shaded objects of uniformly random colour, apart from each other and from the shore."""
    canvas, free = image.copy(), fit_to(label, image.shape) == WATER_ONLY
    free[[0, -1]] = free[:, [0, -1]] = False
    objects = []
    for _ in range(OBJECTS):
        paint, alpha = _draw(max(6, round(image.shape[1] * rng.uniform(*WIDTHS))), rng)
        height, width = alpha.shape
        places = np.argwhere(erode(free, max(width, height) + 5))
        if not len(places):
            continue
        top, left = places[rng.integers(len(places))] - (height // 2, width // 2)
        window = slice(top, top + height), slice(left, left + width)
        canvas[window] = canvas[window] * (1 - alpha[..., None]) + paint * alpha[..., None]
        thing = np.zeros_like(free)
        thing[window] = alpha > 0.5
        objects.append(thing)
        free &= ~dilate(thing, 11)
    return Pasted(canvas, objects)


def _draw(width: int, rng: np.random.Generator) -> tuple[Plane, Plane]:
    aspect, shape = _SHAPES[rng.integers(len(_SHAPES))]
    height = max(5, round(width * aspect))
    x, y = np.meshgrid(np.linspace(-1, 1, width * _FINE), np.linspace(-1, 1, height * _FINE))
    light = 0.9 + rng.uniform(-0.2, 0.2) * x - 0.15 * y
    paint = np.clip(rng.uniform(0, 255, 3) * light[..., None], 0, 255)
    layers = np.dstack([paint, shape(x, y)])
    small = cv2.resize(layers, (width, height), interpolation=cv2.INTER_AREA)
    return small[..., :3], small[..., 3]


class PastedScores:
    """Fills a model's memory with the clean picture, then shows it two frames with the objects."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(
        self, method: ModelMethod, clean: Bytes, pasted: Pasted, rng: np.random.Generator
    ) -> tuple[int, Bytes]:
        """Count one picture; return the objects missed, and the second frame's mask."""
        masks = []
        for i, image in enumerate([clean] * _CLEAN_FRAMES + [pasted.image] * 2):
            noise = _NOISE * rng.standard_normal(image.shape[:2], np.float32)[..., None]
            noisy = np.clip(image + noise + 0.5, 0, 255).astype(np.uint8)
            frame = PosedFrame(i * NOMINAL_PERIOD_NS, noisy)
            masks.append(method.predict(Sample("", i, frame, i == 0)).mask)
        first, second = masks[-2:]
        found = {
            "first": pasted.found_in(first != WATER),
            "second": pasted.found_in(second != WATER),
            "marked": pasted.found_in((second == OBSTACLE) | (second == VESSEL)),
        }
        self.counts.update(found, objects=len(pasted.objects))
        return len(pasted.objects) - found["second"], second

    def result(self) -> dict[str, float]:
        """The % of objects of which half is not water; or, for `marked`, is obstacle or vessel."""
        counts = self.counts
        return {
            "pasted_found": percent(counts["second"], counts["objects"]),
            "pasted_at_once": percent(counts["first"], counts["objects"]),
            "pasted_marked": percent(counts["marked"], counts["objects"]),
        }
