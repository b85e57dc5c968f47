"""The shipped network: MobileNetV4, a light top-down decoder, a horizon prior and a memory."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vessel_seg.classes import CLASSES, SKY, WATER
from vessel_seg.inference.spec import ClipRule, ModelSpec
from vessel_seg_training.models.base import Normalise, Past, Step, StreamingNet, resize
from vessel_seg_training.models.flecks import fade_flecks
from vessel_seg_training.models.memory import STATE_CHANNELS, Memory

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
DETAIL_CHANNELS = 32
HORIZON_SLACK = 0.78
"""The prior starts at this horizon input, 6 degrees: a smaller attitude error is harmless."""
HORIZON_STRENGTH = 20.0


def conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    """Convolution and batch norm."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def separable(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    """A depthwise and a pointwise convolution, each rectified."""
    return nn.Sequential(
        conv(inputs, inputs, kernel, groups=inputs), nn.ReLU(), conv(inputs, outputs), nn.ReLU()
    )


class Refine(nn.Module):
    """A wide residual look at the neighbourhood, then fewer channels."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.wide = separable(inputs, inputs, 5)
        self.narrow = nn.Sequential(conv(inputs, outputs), nn.ReLU())

    def forward(self, x: Tensor) -> Tensor:
        return self.narrow(x + self.wide(x))


class Context(nn.Module):
    """Self-attention over the coarsest cells: a reflection is known by what stands above it."""

    def __init__(self, channels: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.position = conv(channels, channels, 5, groups=channels)
        self.project = conv(channels, 3 * channels)
        self.merge = conv(channels, channels)
        self.mix = nn.Sequential(
            conv(channels, 2 * channels), nn.ReLU(), conv(2 * channels, channels)
        )
        for branch in (self.position, self.merge, self.mix[-1]):
            nn.init.constant_(branch.get_parameter("1.weight"), 0.1)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.position(x)
        count, _, height, width = x.shape
        cells = self.project(x).reshape(count, 3, self.heads, -1, height * width).transpose(3, 4)
        query, key, value = cells.unbind(1)
        weights = (query @ key.transpose(2, 3) * query.shape[-1] ** -0.5).softmax(dim=-1)
        x = x + self.merge((weights @ value).transpose(2, 3).reshape(x.shape))
        return x + self.mix(x)


class FrameNet(nn.Module):
    """Segments one frame, at half its resolution."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        self.normalise = Normalise()
        self.stem = nn.Sequential(backbone.conv_stem, backbone.bn1)
        self.stages = backbone.blocks[:4]
        self.context = nn.Sequential(Context(128), conv(128, 96), nn.ReLU())
        self.lateral = nn.ModuleList([conv(96, 96), conv(64, 48), conv(32, DETAIL_CHANNELS)])
        self.refine = nn.ModuleList(
            [
                Refine(96, 48),
                Refine(48, DETAIL_CHANNELS),
                separable(DETAIL_CHANNELS, DETAIL_CHANNELS, 3),
            ]
        )
        self.head = nn.Conv2d(DETAIL_CHANNELS, 4 * len(CLASSES), 1)
        # A cell's four pixels start out alike, so that no chequer has to be unlearned.
        for parameter in self.head.parameters():
            parameter.data = parameter.data[: len(CLASSES)].repeat_interleave(4, dim=0)

    def forward(self, image: Tensor, hint: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits, and the features at 1/4 of the size. `hint` adds to those at 1/16."""
        x = self.stem(self.normalise(image))
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        x = self.context(x)
        if hint is not None:
            x = resize(x, hint.shape[-2:]) + hint
        for level, lateral, refine in zip(levels[2::-1], self.lateral, self.refine, strict=True):
            x = refine(resize(x, level.shape[-2:]) + lateral(level))
        return F.pixel_shuffle(self.head(x), 2), x


class Waterline(StreamingNet):
    """Segments each frame alone, then steadies the result with the warped previous one."""

    def __init__(
        self,
        pretrained: bool = False,
        size: tuple[int, int] = (384, 256),
        blend: float | None = None,
        fleck_core: float | None = None,
    ) -> None:
        width, height = size
        coarse = (width // 8, height // 8)
        state = (STATE_CHANNELS, height // 2, width // 2)
        clip = ClipRule(length=1, max_age=0.5, feature_shape=state, grid_size=coarse)
        spec = ModelSpec(architecture="waterline", size=size, clip=clip, horizon_size=coarse)
        super().__init__(spec, size=size, fleck_core=fleck_core)
        self.grid_size = coarse
        self.frame = FrameNet(pretrained)
        self.renew_memory(blend)

    def renew_memory(self, blend: float | None) -> None:
        """Give the past a fixed weight, or with None, a gate that has yet to learn."""
        self.memory = Memory(DETAIL_CHANNELS, blend)
        self.options["blend"] = blend

    def forward(
        self, image: Tensor, past: Past | None = None, horizon: Tensor | None = None
    ) -> Step:
        logits, detail = self.frame(image)
        logits = logits.float()
        if horizon is not None:
            logits = logits - resize(horizon_penalty(horizon), logits.shape[-2:])
        return self.steady(logits, detail, past)

    def steady(self, logits: Tensor, detail: Tensor, past: Past | None) -> Step:
        """What follows the single frame. Flecks fade first, so the memory can hide nothing."""
        now = logits.softmax(dim=1)
        if core := self.options["fleck_core"]:
            now = fade_flecks(now, core)
        return self.memory(now, detail, past)


def horizon_penalty(horizon: Tensor) -> Tensor:
    """What each class loses: water well above the horizon, and sky well below it."""
    side = horizon.new_tensor([{WATER: 1.0, SKY: -1.0}.get(c, 0.0) for c in CLASSES])
    return HORIZON_STRENGTH * torch.relu(horizon * side[:, None, None] - HORIZON_SLACK)
