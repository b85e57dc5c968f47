"""Blocks of a 3D U-Net.

Clips travel as (B * T, C, H, W), channels last. That is the same memory as a channels-last
volume, so only the convolutions see time, at no copy, and the rest takes the faster 2D kernels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vessel_seg_training.models.base import resize


class VolumeConv(nn.Module):
    """A 3x3x3 convolution over time and space."""

    def __init__(self, inputs: int, outputs: int, frames: int) -> None:
        super().__init__()
        self.frames = frames
        self.conv = nn.Conv3d(inputs, outputs, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        volume = x.unflatten(0, (-1, self.frames)).transpose(1, 2)
        return self.conv(volume).transpose(1, 2).flatten(0, 1)


class DoubleConv(nn.Sequential):
    """Twice: convolution, batch normalisation over batch, time and space, and ReLU."""

    def __init__(self, inputs: int, outputs: int, frames: int) -> None:
        super().__init__()
        for channels in (inputs, outputs):
            self.append(VolumeConv(channels, outputs, frames))
            self.append(nn.BatchNorm2d(outputs))
            self.append(nn.ReLU(inplace=True))


class Decoder(nn.Module):
    """Upsamples, joins each skip connection and convolves. `widths` run from fine to coarse."""

    def __init__(self, widths: Sequence[int], outputs: int, frames: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            DoubleConv(widths[level + 1] + widths[level], widths[level], frames)
            for level in reversed(range(len(widths) - 1))
        )
        self.out = nn.Conv2d(widths[0], outputs, 1)

    def start_at(self, value: float) -> None:
        """Set the output's bias, and see that the output can rise above it.

        Its inputs are rectified, so it cannot when every weight is negative, as is likely with few.
        """
        with torch.no_grad():
            self.get_parameter("out.bias").fill_(value)
            weight = self.out.weight
            weight.copy_(torch.where((weight < 0).all(), -weight, weight))

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        x = features[-1]
        for block, skip in zip(self.blocks, features[-2::-1], strict=True):
            x = block(torch.cat([resize(x, skip.shape[-2:]).to(skip.dtype), skip], 1))
        return self.out(x)
