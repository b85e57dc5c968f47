"""Tells a fleck of glitter from a buoy: a buoy has a core of which the network is sure.

Training weighs a small obstacle as many times its area, so the network overrates every speck. To
lean towards water everywhere would undo that, but would also eat into shores and doubtful walls.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg.classes import CLASSES, WATER

WINDOW = 13
"""The cells, across and down, in which a core or company is looked for."""
CROWD = 0.2
"""Up to this mean probability of anything but water in the window, a fleck is alone."""
RAMP = 0.1
"""This far past either limit, nothing is changed."""
FADE = 0.4
"""What is left of a fleck's probability."""


def fade_flecks(probabilities: Tensor, core: float) -> Tensor:
    """Give to the water what lies alone in it, and is nowhere surer than `core` to be solid."""
    solid = 1 - probabilities[:, WATER]
    peak = crowd = solid
    for _ in range(2):
        # Rows stand in for channels, since runtimes pool many channels at once.
        peak = F.max_pool1d(peak, WINDOW, 1, WINDOW // 2).transpose(1, 2)
        crowd = F.avg_pool1d(crowd, WINDOW, 1, WINDOW // 2, False, False).transpose(1, 2)
    evidence = (torch.maximum(peak - core, crowd - CROWD) / RAMP).clamp(0, 1)
    water = probabilities.new_tensor([float(c == WATER) for c in CLASSES])[:, None, None]
    return water + (probabilities - water) * (FADE + (1 - FADE) * evidence)[:, None]
