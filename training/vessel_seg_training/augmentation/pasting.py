"""Floats a sprite on each picture's water, with its reflection."""

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.augmentation.chance import Chance
from vessel_seg_training.augmentation.sensor import blur
from vessel_seg_training.augmentation.sprites import Sprites
from vessel_seg_training.labels import VESSEL_ONLY, WATER_ONLY

PATCH = 96
"""Pasting touches only a square of this side."""
LEAST_CONTRAST = 0.07
"""Fainter things are left out: to call them obstacles would teach the network to see ghosts."""
LEAST_AREA = 30
"""A thing of fewer pixels needs as much more contrast."""
FAR_ROWS = 12
"""The water's topmost rows, of every second one, get as many far things as all below them."""


def paste(
    chance: Chance,
    image: Tensor,
    label: Tensor,
    sprites: Sprites,
    vessels: float = 1.0,
) -> tuple[Tensor, Tensor]:
    """Add one thing to every picture that has water. A vessel is `vessels` times as likely."""
    count, _, height, width = image.shape
    side = min(PATCH, height, width)
    water = (label == WATER_ONLY)[:, ::2, ::2]
    below_shore = water.cumsum(dim=1).float()
    far = chance.coin(0.35, count, 1, 1)
    odds = water * torch.where(far, (below_shore + FAR_ROWS).square().reciprocal(), 1.0)
    spot = chance.weighted(odds.flatten(1), 1)[:, :, None]
    nearness = (below_shore.flatten(1).gather(1, spot[:, 0]) * 4 / height).clamp(max=1)[..., None]
    foot_y, foot_x = spot // water.shape[2] * 2, spot % water.shape[2] * 2
    steps = torch.arange(side, device=image.device)
    rows = (foot_y - side * 5 // 8).clamp(0, height - side) + steps[:, None]
    columns = (foot_x - side // 2).clamp(0, width - side) + steps
    patch = (torch.arange(count, device=image.device)[:, None, None], rows, columns)
    under, under_label = image.permute(0, 2, 3, 1)[patch].permute(0, 3, 1, 2), label[patch]

    index = chance.weighted(torch.where(sprites.label == VESSEL_ONLY, vessels, 1.0), count)
    paint, alpha = _draw(chance, sprites, index, columns - foot_x, rows - foot_y, nearness)
    lighting = (image[..., ::8, ::8].mean(dim=(1, 2, 3), keepdim=True) / 0.5).clamp(0.2, 1.2)
    paint = paint * lighting ** chance.uniform(-0.5, 1, count, 1, 1, 1).relu()
    above = (rows <= foot_y)[:, None]
    body = alpha * above
    opacity = chance.uniform(0.8, 1.6, count, 1, 1, 1).clamp(max=1)
    contrast = ((paint - under).abs().amax(dim=1, keepdim=True) * body).sum((2, 3), keepdim=True)
    area = body.sum(dim=(2, 3), keepdim=True)
    visible = contrast * opacity > LEAST_CONTRAST * area.clamp(min=LEAST_AREA)
    visible &= water.flatten(1).any(dim=1)[:, None, None, None]
    gloss = (
        chance.uniform(-0.35, 0.55, count, 1, 1, 1).relu() * (under_label == WATER_ONLY)[:, None]
    )
    cover = alpha * visible * torch.where(above, opacity, gloss)
    result = under.lerp(paint * torch.where(above, 1.0, 0.7), cover)

    image, label = image.clone(), label.clone()
    image.permute(0, 2, 3, 1)[patch] = result.permute(0, 2, 3, 1).clamp(0, 1)
    solid = (body * visible > 0.45)[:, 0]
    label[patch] = torch.where(solid, sprites.label[index, None, None], under_label)
    return image, label


def _draw(
    chance: Chance, sprites: Sprites, index: Tensor, right: Tensor, down: Tensor, nearness: Tensor
) -> tuple[Tensor, Tensor]:
    """Colour and alpha at offsets from the foot: upright above it, and rippled below.

    Specks are drawn far off, where `nearness` is 0. Close by, a speck is foam or glitter.
    """
    count, side = down.shape[:2]
    shape = (count, 1, 1)
    aspect = sprites.aspect[index].view(shape)
    smallest = torch.where(sprites.label[index].view(shape) == VESSEL_ONLY, 9.0, 3 + 2 * nearness)
    extent = smallest * (side * 0.5 / smallest) ** (chance.uniform(0, 1, *shape) ** (2 - nearness))
    tall = (extent * aspect.sqrt()).clamp(2.5, side * 0.6)
    wide = (tall / aspect).clamp(2.0, side * 0.95)
    ripple = chance.normal(1.0, count, side, 1) * chance.uniform(0.03, 0.17, *shape) * (down > 0)
    lean = chance.normal(0.06, *shape) * down.abs()
    x = (right + lean) / wide * 2 * chance.sign(*shape) + ripple
    y = (1 - ((down - 0.5).abs() + 0.1) / tall * 2 + ripple).expand_as(x)
    rgba = sprites.rgba[index] / 255
    rgba = torch.cat([rgba[:, :3] * rgba[:, 3:], rgba[:, 3:]], dim=1)
    rgba = F.grid_sample(rgba, torch.stack([x, y], dim=-1), align_corners=False)
    rgba = rgba.lerp(blur(rgba), chance.uniform(0, 0.7, count, 1, 1, 1))
    return rgba[:, :3] / rgba[:, 3:].clamp(min=1e-3), rgba[:, 3:]
