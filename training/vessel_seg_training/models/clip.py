"""What networks over whole clips share: how a clip is put together from a stream, and aligned."""

from typing import Any

import torch
from torch import Tensor, nn

from vessel_seg.classes import OBSTACLE, VESSEL
from vessel_seg.errors import InputError
from vessel_seg.inference.spec import ClipRule, ModelSpec
from vessel_seg_training.models.base import Normalise, Past, Step, StreamingNet
from vessel_seg_training.models.memory import warp

STRIDE = 32
LEAST_CONTRAST = 0.02


def align(clip: Tensor, grid: Tensor) -> Tensor:
    """Warp the earlier frames of a (B, T, C, H, W) clip onto its last, the newest.

    `grid` is (B, T - 1, h, w, 2), as `Past.grid`. The newest frame fills in whatever an earlier
    one did not see.
    """
    earlier, newest = clip[:, :-1].flatten(0, 1), clip[:, -1:]
    warped = warp(torch.cat([earlier, torch.ones_like(earlier[:, :1])], 1), grid.flatten(0, 1))
    warped = warped.unflatten(0, (-1, clip.shape[1] - 1))
    return torch.cat([warped[:, :, :-1] + newest * (1 - warped[:, :, -1:]), newest], 1)


def grid_size(size: tuple[int, int]) -> tuple[int, int]:
    """Width and height of the warp's grid for frames of `size`. The warp is smooth."""
    step = 4 if max(size) <= 128 else 16
    return size[0] // step, size[1] // step


class ClipInput(nn.Module):
    """(B, T, 3, H, W) clips as (B * T, 3, H, W) input.

    `standardise` takes out each clip's own colour and contrast, in place of ImageNet's. A short
    training then need not learn that water comes in every colour.
    """

    def __init__(self, standardise: bool) -> None:
        super().__init__()
        self.normalise = None if standardise else Normalise()

    def forward(self, clip: Tensor) -> Tensor:
        if self.normalise:
            return self.normalise(clip.flatten(0, 1))
        centred = clip - clip.mean((1, 3, 4), keepdim=True)
        contrast = centred.square().mean((1, 2, 3, 4), keepdim=True).sqrt()
        return (centred / (contrast + LEAST_CONTRAST)).flatten(0, 1)


class ClipNet(StreamingNet):
    """Finds vessels in a clip. In a stream it remembers the frames themselves.

    It knows nothing of water, so all that is not a vessel is an obstacle and nothing is free.
    """

    def __init__(
        self,
        architecture: str,
        size: tuple[int, int],
        frames: int,
        interval: float,
        aligned: bool = False,
        /,
        **options: Any,
    ) -> None:
        width, height = size
        if width % STRIDE or height % STRIDE or frames < 2:
            raise InputError(
                f"{architecture} needs two frames or more, with sides that are multiples of "
                f"{STRIDE}. It was given {frames} of {width}x{height}."
            )
        rule = ClipRule(
            length=frames - 1,
            interval=interval,
            max_age=max(1.0, 2 * frames * interval),
            feature_shape=(3, height, width),
            grid_size=grid_size(size) if aligned else None,
        )
        spec = ModelSpec(
            architecture=architecture, classes=(OBSTACLE, VESSEL), size=(width, height), clip=rule
        )
        super().__init__(spec, size=[width, height], frames=frames, interval=interval, **options)
        self.frames, self.aligned = frames, aligned

    def vessel_logits(self, clip: Tensor) -> Tensor:
        """(B, T, h, w) logits for a (B, T, 3, H, W) clip, oldest frame first."""
        raise NotImplementedError

    def forward(
        self, image: Tensor, past: Past | None = None, horizon: Tensor | None = None
    ) -> Step:
        vessel = self.vessel_logits(self.clip_of(image, past))[:, -1:]
        return Step(torch.cat([torch.zeros_like(vessel), vessel], 1), image)

    def clip_of(self, image: Tensor, past: Past | None) -> Tensor:
        """The clip that ends in `image`. An empty slot repeats the frame after it."""
        frames = [image]
        if past is None:
            return torch.stack(frames * self.frames, 1)
        memory = past.memory
        if self.aligned and past.grid is not None:
            memory = align(torch.cat([memory, image.unsqueeze(1)], 1), past.grid)
        for slot in range(self.frames - 1):
            filled = (past.age[:, slot] > 0).view(-1, 1, 1, 1)
            frames.append(torch.where(filled, memory[:, slot], frames[-1]))
        return torch.stack(frames[::-1], 1)
