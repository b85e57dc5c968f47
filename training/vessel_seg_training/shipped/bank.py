"""All training pictures at one size, held on the device that trains."""

import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from vessel_seg_training.augmentation import Augmentation, Chance, Sprites
from vessel_seg_training.datasets import Record
from vessel_seg_training.datasets.records import Bytes
from vessel_seg_training.labels import ANY, VESSEL_ONLY, WATER_ONLY
from vessel_seg_training.scores.water import count_small_obstacles

SIZE = (512, 384)
SMALL_OBSTACLE_ODDS = 4
"""A picture with a small obstacle is drawn this much more often than the others of its group."""

Picture = tuple[Bytes, Bytes]
"""A BGR image and its class sets."""


@dataclass(frozen=True)
class Bank:
    """uint8 RGB images, their class sets, how often each is drawn, and things to paste on them."""

    images: Tensor
    labels: Tensor
    weights: Tensor
    sprites: Sprites

    @classmethod
    def of(cls, groups: Sequence[tuple[Sequence[Picture], float]], device: torch.device) -> "Bank":
        """Stack groups of pictures of `SIZE`; each group comes with its share of the draws."""
        pictures = [picture for group, _ in groups for picture in group]
        shape = (len(pictures), *SIZE[::-1])
        images = torch.empty((shape[0], 3, *shape[1:]), dtype=torch.uint8, device=device)
        labels = torch.empty(shape, dtype=torch.uint8, device=device)
        for index, (image, label) in enumerate(pictures):
            images[index] = to_rgb(image, device)
            labels[index] = torch.from_numpy(label)
        weights = []
        for group, share in groups:
            odds = [
                SMALL_OBSTACLE_ODDS if count_small_obstacles(label) else 1 for _, label in group
            ]
            weights += (share * np.divide(odds, sum(odds))).tolist()
        return cls(
            images, labels, torch.tensor(weights, device=device), Sprites.gather(images, labels)
        )

    def draw(
        self, chance: Chance, count: int, size: tuple[int, int], augmentation: Augmentation
    ) -> tuple[Tensor, Tensor]:
        """Augmented images and labels, before the sensor's faults."""
        index = chance.weighted(self.weights, count)
        return augmentation.scenes(
            chance, self.images[index], self.labels[index], size, self.sprites
        )


def to_rgb(bgr: Bytes, device: torch.device) -> Tensor:
    """(..., H, W, 3) BGR bytes as (..., 3, H, W) RGB bytes on a device."""
    return torch.from_numpy(bgr).to(device).movedim(-1, -3).flip(-3)


def load_pictures(records: Sequence[Record]) -> list[Picture]:
    """Read records at the bank's size."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_load, records))


def fingerprint(pictures: Sequence[Picture]) -> int:
    """A checksum that tells whether a resumed run still has the same pictures and labels."""
    return sum(zlib.crc32(array.tobytes()) for picture in pictures for array in picture)


def known_label(record: Record, shape: tuple[int, ...]) -> Bytes:
    """What a record's mask or box says of each pixel of its image."""
    label = record.label()
    if label is not None:
        return label
    if record.box is None:
        return np.full(shape[:2], ANY, np.uint8)
    # A tight box round the only vessel on open water: its middle is vessel, its corners unsure.
    x, y, width, height = (round(value) for value in record.box)
    label = np.full(shape[:2], WATER_ONLY, np.uint8)
    cv2.rectangle(label, (x, y), (x + width, y + height), WATER_ONLY | VESSEL_ONLY, cv2.FILLED)
    middle = (x + width / 2, y + height / 2), (0.65 * width, 0.65 * height), 0
    cv2.ellipse(label, middle, VESSEL_ONLY, cv2.FILLED)
    return label


def _load(record: Record) -> Picture:
    image = record.image()
    label = known_label(record, image.shape)
    return (
        cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA),
        cv2.resize(label, SIZE, interpolation=cv2.INTER_NEAREST_EXACT),
    )
