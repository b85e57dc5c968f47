"""Other light and another sensor: colour, haze, glare, focus, noise and compression."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.augmentation.chance import Chance
from vessel_seg_training.models.base import resize
from vessel_seg_training.models.memory import cell_centres


def relight(chance: Chance, image: Tensor) -> Tensor:
    """Change colour, exposure and contrast, each picture by its own degree."""
    count = len(image)
    one = (count, 1, 1, 1)
    degree = chance.uniform(0, 1.3, *one).clamp(max=1)
    hue = chance.normal(1.0, *one) * torch.where(chance.coin(0.12, *one), 1.5, 0.15 * degree)
    saturation = chance.log_uniform(0.4, 2.0, *one) ** degree * chance.coin(0.94, *one)
    same = torch.eye(3, device=image.device)[..., None]
    turned = (same.roll(1, 0) - same.roll(-1, 0)) * (saturation * hue.sin() / math.sqrt(3))
    mixing = 1 / 3 + (same - 1 / 3) * (saturation * hue.cos()) + turned
    balance = chance.log_uniform(0.8, 1.25, count, 3, 1, 1) ** (degree * (saturation > 0))
    exposure = chance.log_uniform(0.55, 1.5, *one) ** degree
    exposure = exposure * torch.where(chance.coin(0.06, *one), 0.4, 1.0)
    shade = (chance.normal(0.12, count, 1, 3, 4) * degree).exp()
    image = ((mixing * balance * exposure)[..., 0] @ image.flatten(2)).view(image.shape)
    image.mul_(resize(shade, image.shape[-2:])).clamp_(1e-4, 1)
    image.log_().mul_(chance.log_uniform(0.6, 1.7, *one) ** degree).exp_()  # Quicker than a power.
    haze = (chance.uniform(-0.6, 0.45, *one) * degree).relu() - chance.uniform(
        0, 0.1, *one
    ) * degree
    veil = image.mean(dim=(1, 2, 3), keepdim=True) * chance.uniform(0.8, 1.6, *one)
    return image.lerp_(veil, haze).clamp_(0, 1)


def blur(image: Tensor) -> Tensor:
    """The mean of each 3 x 3 window."""
    x = F.pad(image, (1, 1, 1, 1), mode="replicate")
    x = x[:, :, :-2] + x[:, :, 1:-1] + x[:, :, 2:]
    return (x[..., :-2] + x[..., 1:-1]).add_(x[..., 2:]).mul_(1 / 9)


def glare(chance: Chance, image: Tensor) -> Tensor:
    """A soft bright patch, as from the sun or a smeared lens."""
    count = len(image)
    cells = cell_centres(image.shape[2], image.shape[3], chance.device)
    offset = cells - chance.uniform(-1, 1, count, 1, 1, 2)
    spread = (offset / chance.log_uniform(0.08, 0.8, count, 1, 1, 2)).square().sum(dim=-1)
    strength = (-spread).exp() * chance.uniform(0.2, 0.75, count, 1, 1)
    return image.lerp(chance.uniform(0.8, 1, count, 3, 1, 1), strength[:, None])


def sense(chance: Chance, image: Tensor) -> Tensor:
    """Blur or sharpen, add noise, and compress or shrink some of the pictures."""
    count = len(image)
    one = (count, 1, 1, 1)
    image = blur(image).lerp_(image, 1 - chance.normal(0.6, *one).clamp(-1.5, 1))
    noise = chance.log_uniform(0.002, 0.035, *one) * chance.coin(0.6, *one)
    image.addcmul_(noise, chance.normal(1.0, *image.shape[1:]))
    if len(some := chance.some(count, 0.1)):
        image[some] = resize(F.avg_pool2d(image[some], 2), image.shape[-2:])
    if len(some := chance.some(count, 0.2)):
        image[some] = _compress(chance, image[some])
    return image.clamp_(0, 1)


def _compress(chance: Chance, image: Tensor) -> Tensor:
    """JPEG's loss: the cosine transform of each 8 x 8 block is rounded, and colour is coarser."""
    count, _, height, width = image.shape
    k = torch.arange(8.0, device=image.device)
    basis = F.normalize(((k + 0.5) * k[:, None] * (math.pi / 8)).cos(), dim=1)
    grey = image.mean(dim=1, keepdim=True)
    colour = resize(F.avg_pool2d(image - grey, 4), (height, width))
    blocks = grey.reshape(count, height // 8, 8, width // 8, 8).transpose(2, 3)
    quantum = chance.log_uniform(0.01, 0.08, count, 1, 1, 1, 1) * (1 + 0.4 * (k + k[:, None]))
    blocks = basis.T @ ((basis @ blocks @ basis.T / quantum).round() * quantum) @ basis
    return blocks.transpose(2, 3).reshape(grey.shape) + colour
