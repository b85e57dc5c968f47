"""New scenes from old ones, so that neither colour nor place in the picture says what is water."""

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.augmentation.chance import Chance
from vessel_seg_training.augmentation.sensor import blur
from vessel_seg_training.labels import NOT_WATER, OBSTACLE_ONLY, SKY_ONLY, WATER_ONLY
from vessel_seg_training.models.memory import cell_centres


def flood(chance: Chance, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    """Put calm water below a line. It mirrors whatever stands above, be it a wall or a wood."""
    count, size = len(image), image.shape[-2:]
    shape = (count, 1, 1)
    x, y = cell_centres(size[0], size[1], chance.device).unbind(-1)
    aside = x - chance.uniform(-0.8, 0.8, *shape)
    slopes = chance.uniform(0, 1, 2, *shape) ** 3 * 0.6
    line = (
        chance.uniform(-0.4, 0.4, *shape) + slopes[0] * aside.relu() + slopes[1] * (-aside).relu()
    )
    depth = (y - line).relu()
    ripple = chance.field(count, 2, (size[0] // 3, size[1] // 16), size)
    sway = chance.log_uniform(0.006, 0.06, *shape) * (0.15 + depth)
    grid = torch.stack([x + 0.5 * sway * ripple[:, 0], line - depth + sway * ripple[:, 1]], dim=-1)
    mirrored = F.grid_sample(image, grid, "bilinear", "reflection", False)
    mirrored = F.avg_pool2d(mirrored, (5, 1), 1, (2, 0), count_include_pad=False)
    body = image.mean(dim=(1, 2, 3), keepdim=True) * chance.uniform(0.15, 0.9, count, 1, 1, 1)
    body = body * chance.log_uniform(0.75, 1.33, count, 3, 1, 1)
    gloss = chance.uniform(0.45, 0.85, *shape) * (-depth * chance.uniform(0.1, 1.2, *shape)).exp()
    gloss = (gloss * (1 + 4 * sway * ripple[:, 1])).clamp(0, 1)
    water = body + gloss[:, None] * (mirrored - body)
    cover = ((y - line) * size[0] / 3 + 0.5).clamp(0, 1)
    return image.lerp(water, cover[:, None]), label.masked_fill(cover > 0.5, WATER_ONLY)


def add_bank(
    chance: Chance, image: Tensor, label: Tensor, donor: Tensor, donor_label: Tensor
) -> tuple[Tensor, Tensor]:
    """Put another picture's land in the foreground or alongside, as seen from a bank or a quay."""
    count, size = len(image), image.shape[-2:]
    shape = (count, 1, 1)
    upturned = (donor_label[:, -1] == WATER_ONLY).any(dim=1).view(shape)
    donor = torch.where(upturned[:, None], donor.flip(2), donor)
    donor_label = torch.where(upturned, donor_label.flip(1), donor_label)
    x, y = cell_centres(size[0], size[1], chance.device).unbind(-1)
    angle = chance.normal(0.8, *shape)
    ragged = chance.field(count, 1, (6, 8), size) + 0.3 * chance.field(count, 1, (32, 48), size)
    across = x * angle.sin() + y * angle.cos() + ragged[:, 0] * chance.uniform(0, 0.35, *shape) ** 2
    # A water-only label does not tell land from sky, but the foot of a dry picture is ground.
    land = ((donor_label & (WATER_ONLY | SKY_ONLY)) == 0) | (~upturned & (donor_label == NOT_WATER))
    land &= across > chance.uniform(0.0, 0.8, *shape)
    cover = blur(land[:, None].float())
    return image.lerp(donor, cover), label.masked_fill(land, OBSTACLE_ONLY)


def add_wall(chance: Chance, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    """Run a plain wall or a reed bed along one side: as smooth and dull as water, and mirrored."""
    count, size = len(image), image.shape[-2:]
    shape, one = (count, 1, 1), (count, 1, 1, 1)
    x, y = cell_centres(size[0], size[1], chance.device).unbind(-1)
    rows = (label == WATER_ONLY).float().mean(dim=2) > 0.15
    far = (2 * rows.byte().argmax(dim=1) / size[0] - 1).view(shape).clamp(-0.5, 0.6)
    near = x * chance.sign(*shape) - chance.uniform(-0.9, 0.7, *shape)
    streaks = chance.field(count, 2, (5, size[1] // 4), size)
    ragged = streaks[:, 0] * chance.uniform(-0.03, 0.025, *shape).relu()
    foot = far + 0.04 + near.relu() * chance.log_uniform(0.12, 5, *shape) + ragged
    top = far - 0.02 - near.relu() * chance.uniform(-0.05, 0.7, *shape) + 2 * ragged
    top = top - chance.log_uniform(0.03, 0.6, *shape)
    shade = (
        streaks[:, 1:] * chance.log_uniform(0.015, 0.2, *one)
        + chance.field(count, 1, (7, 14), size) * chance.uniform(0, 0.2, *one)
        + chance.field(count, 1, (size[0] // 3, size[1] // 2), size) * chance.uniform(0, 0.12, *one)
    )
    shade = shade + _stains(chance, (y - top) / (foot - top).clamp(min=0.01))
    damp = (((y - foot) / chance.log_uniform(0.01, 0.15, *shape)).clamp(max=0).exp())[:, None]
    colour = image.mean(dim=(1, 2, 3), keepdim=True) * chance.log_uniform(0.3, 1.6, *one)
    skylight = chance.uniform(-0.1, 0.2, *one) * image.new_tensor([-1, 0, 1]).view(3, 1, 1)
    colour = colour * (chance.normal(0.06, count, 3, 1, 1) + skylight).exp()
    wall = (colour * (shade - damp * chance.uniform(-0.6, 0.8, *one).relu()).exp()).clamp(max=1)
    there = (near > 0) & rows.any(dim=1).view(shape)
    solid = there & (y > top) & (y < foot)
    image = image.lerp(wall, blur(solid[:, None].float()))
    sway = chance.log_uniform(0.01, 0.12, *shape) * (0.1 + (y - foot).relu())
    ripple = sway * chance.field(count, 1, (size[0] // 3, size[1] // 16), size)[:, 0]
    source = 2 * foot - y + ripple
    mirrored = F.grid_sample(
        image, torch.stack([x + 0.4 * ripple, source], dim=-1), "bilinear", "border", False
    )
    tint = chance.uniform(0.4, 0.85, *one) * chance.log_uniform(0.88, 1.12, count, 3, 1, 1)
    mirror = there & (y >= foot) & (source > top) & (label == WATER_ONLY)
    gloss = mirror[:, None] * chance.uniform(0.1, 0.8, *one)
    return image.lerp((tint * mirrored).clamp(max=1), gloss), label.masked_fill(
        solid, OBSTACLE_ONLY
    )


def _stains(chance: Chance, down: Tensor) -> Tensor:
    """Log-brightness of moss, drips and courses. `down` runs from a wall's top to its foot."""
    count, size = len(down), down.shape[-2:]
    strength = chance.uniform(-0.5, 0.7, 3, count, 1, 1, 1).relu()
    patches = chance.field(count, 1, (6, 16), size)
    moss = patches + chance.field(count, 1, (size[0] // 4, size[1] // 4), size)
    drips = chance.field(count, 1, (3, size[1] // 3), size) + patches - down[:, None]
    courses = (down[:, None] * chance.log_uniform(5, 60, count, 1, 1, 1)).sin()
    marks = torch.stack([2 * moss - 1, drips, 6 * courses - 5]).clamp(0, 1)
    return -(strength * marks).sum(dim=0)


def add_glitter(chance: Chance, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    """Scatter glints or foam over a patch of the water, larger towards the camera."""
    count, size = len(image), image.shape[-2:]
    one = (count, 1, 1, 1)
    cells = cell_centres(size[0], size[1], chance.device)
    offset = (cells - chance.uniform(-0.6, 1, count, 1, 1, 2)) / chance.log_uniform(0.2, 1.5, *one)
    patch = (-offset.square().sum(dim=-1)).exp()[:, None]
    fine = chance.field(count, 1, (size[0] // 2, size[1] // 3), size)
    coarse = chance.field(count, 1, (size[0] // 6, size[1] // 16), size)
    waves = fine + coarse * (cells[..., 1] + 1) * chance.uniform(0.2, 0.9, *one)
    glints = (waves + patch * chance.uniform(1.5, 3.5, *one) - 3.5) * chance.uniform(0.5, 3, *one)
    water = blur((label == WATER_ONLY)[:, None].float()) > 0.99
    light = chance.uniform(0.75, 1, *one) * chance.uniform(0.88, 1, count, 3, 1, 1)
    return image.lerp(light.maximum(image), glints.clamp(0, 1) * water), label


def shade_land(chance: Chance, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    """Make everything solid darker and flatter, as against the light."""
    count = len(image)
    solid = blur(((label & WATER_ONLY == 0) & (label != SKY_ONLY))[:, None].float())
    dull = image.mean(dim=(2, 3), keepdim=True) * chance.uniform(0.2, 0.9, count, 1, 1, 1)
    return image.lerp(dull, solid * chance.uniform(0.3, 0.75, count, 1, 1, 1)), label


def blank(chance: Chance, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    """A covered or dazzled lens: featureless, and no evidence of water."""
    count = len(image)
    level = chance.uniform(-0.15, 1.15, count, 1, 1, 1)
    tint = chance.log_uniform(0.6, 1.6, count, 3, 1, 1) ** chance.uniform(0, 1, count, 1, 1, 1)
    shade = chance.field(count, 1, (2, 3), image.shape[-2:]) * chance.uniform(
        0, 0.1, count, 1, 1, 1
    )
    return (level * tint + shade).clamp(0, 1), torch.full_like(label, NOT_WATER)
