"""Another camera on the same scene: zoom, roll, tilt and lens."""

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.augmentation.chance import Chance

WHOLE_VIEWS = 0.5
"""The share of views that stay close to the whole picture, as the model will meet it."""


def random_views(chance: Chance, count: int, size: tuple[int, int], roll: float) -> Tensor:
    """(count, height, width, 2) sampling grids. The wildest roll by about `roll` radians."""
    width, height = size
    # The grid is smooth, so it is worked out at every eighth pixel or so, and interpolated.
    across, down = (
        torch.linspace(1 / n - 1, 1 - 1 / n, n // 8, device=chance.device) for n in size
    )
    x, y = torch.meshgrid(across, down, indexing="xy")
    shape = (count, 1, 1)
    wild = torch.where(chance.coin(WHOLE_VIEWS, *shape), 0.15, 1.0)
    zoom = chance.log_uniform(0.4, 1.25, *shape) ** wild
    stretch = chance.log_uniform(0.75, 1.33, *shape) ** wild
    angle = chance.normal(1.0, *shape) * torch.where(chance.coin(0.15, *shape), roll, 0.06 * wild)
    depth = 1 + wild * (chance.normal(0.05, *shape) * x + chance.normal(0.08, *shape) * y)
    lens = (1 + wild * chance.normal(0.04, *shape) * (x * x + y * y)) / depth
    x, y = x * lens * chance.sign(*shape), y * lens
    aspect = width / height
    x, y = x * angle.cos() - y * angle.sin() / aspect, x * angle.sin() * aspect + y * angle.cos()
    axes = []
    for axis, scale, beyond in ((x, zoom * stretch, 0.1), (y, zoom / stretch, 0.25)):
        room = (1 - scale).clamp(min=0) + beyond * wild
        axes.append(axis * scale + room * chance.uniform(-1, 1, *shape))
    grid = F.interpolate(torch.stack(axes, 1), (height, width), mode="bilinear", align_corners=True)
    return grid.permute(0, 2, 3, 1)


def resample(image: Tensor, label: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """Both through one grid. Past the border, the picture continues mirrored."""
    label = F.grid_sample(label[:, None].float(), grid, "nearest", "reflection", False)
    return F.grid_sample(image, grid, "bilinear", "reflection", False), label[:, 0].byte()
