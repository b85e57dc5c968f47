"""Things to paste on water: invented shapes of any colour, and vessels cut from the data."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from vessel_seg_training.labels import OBSTACLE_ONLY, VESSEL_ONLY, WATER_ONLY

SIDE = 64
Sprite = tuple[NDArray[np.uint8], float, int]
"""An RGBA square, the height over the width of what it shows, and its class set."""


@dataclass(frozen=True)
class Sprites:
    """Sprites stacked on a device. The bottom of each is its waterline."""

    rgba: Tensor
    aspect: Tensor
    label: Tensor

    @classmethod
    def gather(cls, images: Tensor, labels: Tensor, count: int = 2000) -> "Sprites":
        """Invent `count` things, and cut vessels from as many of the uint8 pictures."""
        rng = np.random.default_rng(0)
        chosen = rng.permutation(len(images))[:count].tolist()
        pictures = images[chosen].permute(0, 2, 3, 1).contiguous().cpu().numpy()
        sprites = [_invent(rng, pictures[i % len(pictures)]) for i in range(count)]
        for picture, label in zip(pictures, labels[chosen].cpu().numpy(), strict=True):
            sprites += _cut_vessels(picture, label)
        rgba, aspect, label = zip(*sprites, strict=True)
        return cls(
            torch.from_numpy(np.stack(rgba)).permute(0, 3, 1, 2).to(images.device),
            torch.tensor(aspect, dtype=torch.float32, device=images.device),
            torch.tensor(label, dtype=torch.uint8, device=images.device),
        )


def _invent(rng: np.random.Generator, picture: NDArray[np.uint8]) -> Sprite:
    alpha = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillPoly(alpha, [(_outline(rng) * (SIDE - 1)).astype(np.int32)], 255, cv2.LINE_AA)
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    paint = np.ones((SIDE, SIDE, 1)) * _colour(rng)
    plain = rng.random() < 0.35
    if not plain and rng.random() < 0.45:
        paint[np.sin(rng.uniform(1.5, 7) * y + rng.normal() * x + rng.uniform(0, 6)) > 0] = _colour(
            rng
        )
    if not plain and rng.random() < 0.3:
        top, left = rng.integers(picture.shape[0] // 2), rng.integers(picture.shape[1] // 2)
        paint = (paint + 2 * cv2.resize(picture[top:, left:][:SIDE, :SIDE], (SIDE, SIDE))) / 3
    grain = cv2.resize(rng.normal(size=(rng.integers(3, 16),) * 2), (SIDE, SIDE))
    grain *= 0 if plain else rng.uniform(0, 0.2)
    light = 1 + rng.normal(0, 0.2) * x - rng.uniform(0, 0.35) * y + grain
    light = light if rng.random() < 0.85 else np.ones_like(light)
    rgb = np.clip(paint * light[..., None], 0, 255).astype(np.uint8)
    return np.dstack([rgb, alpha]), float(np.exp(rng.normal(-0.15, 0.6))), OBSTACLE_ONLY


def _outline(rng: np.random.Generator) -> NDArray[np.float64]:
    """A ball, a can, cone or spar, or a lump; in the unit square, standing on its bottom."""
    kind = rng.random()
    if kind < 0.3:
        top, shoulder, neck = rng.uniform(0.03, 0.5), rng.uniform(0, 0.8), rng.uniform(0.1, 0.5)
        half = np.array([[top, 0], [max(top, neck), shoulder], [0.5, shoulder], [0.5, 1]])
        return np.concatenate([half, half[::-1] * [-1, 1]]) + np.array([0.5, 0])
    smooth = kind < 0.65
    angle = np.linspace(0, 2 * np.pi, 40 if smooth else rng.integers(5, 12), endpoint=False)
    radius = 1 if smooth else rng.uniform(0.55, 1, len(angle))
    depth = np.minimum(radius * np.sin(angle), rng.uniform(0, 1))
    points = np.stack([radius * np.cos(angle), depth], axis=1)
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


def _colour(rng: np.random.Generator) -> NDArray[np.float64]:
    """White as a mooring buoy, paint of any hue, or something as drab as wood, rock or a bird."""
    if rng.random() < 0.12:
        return rng.uniform(165, 255) * rng.uniform(0.9, 1, 3)
    painted = rng.random() < 0.68
    saturation = rng.uniform(0.25, 1) if painted else rng.uniform(0, 0.3)
    value = rng.uniform(0.3 if painted else 0.03, 1.1)
    hsv = np.array([[[rng.uniform(0, 360), saturation, value]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0] * 255.0


def _cut_vessels(picture: NDArray[np.uint8], label: NDArray[np.uint8]) -> list[Sprite]:
    """The largest whole vessels that float on labelled water."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats((label == VESSEL_ONLY).view(np.uint8))
    sprites = []
    for index in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:2]:
        x, y, width, height, area = stats[index]
        inside = x > 0 and x + width < label.shape[1] and y + height + 4 < label.shape[0]
        if area > 150 and inside and label[y + height + 4, x + width // 2] == WATER_ONLY:
            box = np.s_[y : y + height, x : x + width]
            rgba = np.dstack([picture[box], (parts[box] == index) * np.uint8(255)])
            rgba = cv2.resize(rgba, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
            sprites.append((rgba, height / width, VESSEL_ONLY))
    return sprites
