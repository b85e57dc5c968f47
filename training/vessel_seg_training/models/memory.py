"""A memory that steadies the mask, and by construction cannot hide an obstacle."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vessel_seg.classes import CLASSES, WATER
from vessel_seg_training.models.base import Past, Step, resize

STATE_CHANNELS = len(CLASSES) + 1
"""The steadied class probabilities, and the water probability that the frame gave alone."""
MOST_WEIGHT = 0.85
LIFT_OVER_ONE_FRAME = 0.45
"""Memory adds at most this much to the water probability: a sure obstacle shows at once."""
LIFT_OVER_TWO_FRAMES = 0.1
"""It adds at most this much to the higher of two frames', and never lifts that past even odds:
whatever the network sees twice running shows in its second frame."""


class Memory(nn.Module):
    """Blends a frame's probabilities with the warped earlier ones.

    Those have the weight `blend`, or without it, a learned weight for each pixel.
    """

    def __init__(self, detail_channels: int, blend: float | None = None, hidden: int = 16) -> None:
        super().__init__()
        self.blend = blend
        if blend:
            return
        self.from_detail = nn.Conv2d(detail_channels, hidden, 1)
        self.from_beliefs = nn.Conv2d(2 * STATE_CHANNELS, hidden, 2, stride=2)
        self.gate = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(hidden, hidden, 5, padding=2, groups=hidden),
            nn.ReLU(),
            nn.Conv2d(hidden, 1, 1),
            nn.Sigmoid(),
        )

    def forward(self, now: Tensor, detail: Tensor, past: Past | None) -> Step:
        water = now[:, WATER : WATER + 1]
        steady = now
        if past is not None and past.grid is not None:
            steady = self._blend(now, water, detail, past.memory[:, 0], past.grid[:, 0])
        return Step(steady.clamp(min=1e-6).log(), torch.cat([steady, water], dim=1))

    def _blend(
        self, now: Tensor, water: Tensor, detail: Tensor, state: Tensor, grid: Tensor
    ) -> Tensor:
        state = warp(state, grid)
        before, water_alone = state.split([len(CLASSES), 1], dim=1)
        # An empty slot, and whatever was out of view, holds zeros: there the present fills in.
        before = before + now * (1 - before.sum(dim=1, keepdim=True))
        lift = before[:, WATER : WATER + 1] - water
        higher = torch.maximum(water, water_alone)
        slack = (0.8 * (higher - 0.5).abs()).clamp(min=1e-4, max=LIFT_OVER_TWO_FRAMES)
        most = (higher - water + slack).clamp(max=LIFT_OVER_ONE_FRAME)
        limit = most / lift.clamp(min=1e-4)
        if self.blend:
            return now + limit.clamp(max=self.blend) * (before - now)
        beliefs = self.from_beliefs(torch.cat([now, state, lift.abs()], dim=1))
        gate = self.gate(self.from_detail(detail) + beliefs).float()
        weight = torch.minimum(resize(MOST_WEIGHT * gate, now.shape[-2:]), limit)
        return now + weight * (before - now)


def warp(x: Tensor, grid: Tensor) -> Tensor:
    """Resample `x` by a coarse (B, h, w, 2) grid; zero where the grid points out of view."""
    shift = (grid - cell_centres(grid.shape[1], grid.shape[2], grid.device)).permute(0, 3, 1, 2)
    shift = resize(shift, x.shape[-2:]).permute(0, 2, 3, 1)
    fine = cell_centres(x.shape[2], x.shape[3], x.device) + shift
    return F.grid_sample(x, fine, align_corners=False)


def cell_centres(height: int, width: int, device: torch.device) -> Tensor:
    """The (height, width, 2) grid that leaves an image as it is."""
    x = (torch.arange(width, device=device) + 0.5) * (2 / width) - 1
    y = (torch.arange(height, device=device) + 0.5) * (2 / height) - 1
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)
