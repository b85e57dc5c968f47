"""The 3D U-Net of Vieweg (2024), with its side tasks: pose regression and motion flow."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vessel_seg_training.models.clip import ClipInput, ClipNet
from vessel_seg_training.models.flow import FlowHead
from vessel_seg_training.models.volume import Decoder, DoubleConv

LEVELS = 6
LATENT_LENGTH = 1000
POSE_WIDTH = 256
VESSEL_PRIOR = 0.02


class Outputs(NamedTuple):
    """The answers for every frame of a clip."""

    logits: Tensor
    """(B, T, H, W)."""
    pose: Tensor | None
    """(B, T, `pose_outputs`)."""
    flow: Tensor | None
    """(B, T - 1, 2, H, W): how far each pixel moves by the next frame, in pixels."""


class UNet3d(ClipNet):
    """`levels` levels, whose channels double from `width`. The defaults are the thesis's Table 4.3.

    `aligned` warps the earlier frames onto the newest. `pose_outputs` and `flow` add heads that
    only training uses.
    """

    def __init__(
        self,
        *,
        pretrained: bool = False,
        size: tuple[int, int] = (384, 256),
        width: int = 64,
        levels: int = LEVELS,
        frames: int = 5,
        interval: float = 0.125,
        standardise: bool = False,
        aligned: bool = False,
        pose_outputs: int = 0,
        pose_width: int = POSE_WIDTH,
        flow: Literal["unet", "flownet"] | None = None,
        matching: bool = True,
    ) -> None:
        super().__init__(
            "unet3d",
            size,
            frames,
            interval,
            aligned,
            width=width,
            levels=levels,
            standardise=standardise,
            aligned=aligned,
            pose_outputs=pose_outputs,
            pose_width=pose_width,
            flow=flow,
            matching=matching,
        )
        widths = [width << level for level in range(levels)]
        self.input = ClipInput(standardise)
        self.encoder = nn.ModuleList(DoubleConv(a, b, frames) for a, b in pairwise([3, *widths]))
        self.decoder = Decoder(widths, 1, frames)
        self.decoder.start_at(math.log(VESSEL_PRIOR / (1 - VESSEL_PRIOR)))
        # The heads come last, so that one seed gives every variant the same U-Net.
        latent = widths[-1] * frames * size[0] * size[1] // 4 ** (levels - 1)
        self.pose = PoseHead(latent, pose_width, frames, pose_outputs) if pose_outputs else None
        self.flow = FlowHead(flow, widths, frames, matching) if flow else None

    def vessel_logits(self, clip: Tensor) -> Tensor:
        return self._segment(self._encode(clip))

    def multitask(self, clip: Tensor) -> Outputs:
        """Run every head on a (B, T, 3, H, W) clip."""
        features = self._encode(clip)
        return Outputs(
            self._segment(features),
            None if self.pose is None else self.pose(features[-1]),
            None if self.flow is None else self.flow(features, clip),
        )

    def _encode(self, clip: Tensor) -> list[Tensor]:
        x = self.input(clip).contiguous(memory_format=torch.channels_last)
        features: list[Tensor] = []
        for block in self.encoder:
            x = block(F.max_pool2d(x, 2) if features else x)
            features.append(x)
        return features

    def _segment(self, features: list[Tensor]) -> Tensor:
        return self.decoder(features)[:, 0].unflatten(0, (-1, self.frames))


class PoseHead(nn.Module):
    """A feed-forward network on the flattened latent, averaged down to at most 1000 values."""

    def __init__(self, latent: int, width: int, frames: int, outputs: int) -> None:
        super().__init__()
        self.frames, self.latent = frames, latent
        self.window = math.ceil(latent / LATENT_LENGTH)
        self.layers = nn.Sequential(
            nn.Linear(latent // self.window, width), nn.ReLU(), nn.Linear(width, frames * outputs)
        )

    def forward(self, z: Tensor) -> Tensor:
        pooled = F.avg_pool1d(z.reshape(-1, 1, self.latent), self.window)
        return self.layers(pooled[:, 0]).unflatten(1, (self.frames, -1))
