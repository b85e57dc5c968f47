"""Video Mask2Former (Cheng et al., 2021): one set of queries for all frames of a clip."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import Mask2FormerConfig, Mask2FormerModel, ResNetConfig

from vessel_seg_training.models.base import resize
from vessel_seg_training.models.clip import ClipInput, ClipNet
from vessel_seg_training.models.memory import cell_centres

LEVELS = 3
STAGES = ["stage1", "stage2", "stage3", "stage4"]


class Queries(NamedTuple):
    """What each query says, at each of the decoder's L stages; the last is the answer."""

    classes: Tensor
    """(L, B, Q, 2): logits of a vessel and of no object."""
    masks: Tensor
    """(L, B, Q, T, h, w) logits."""
    pose: Tensor | None
    """(L, B, Q, T, `pose_outputs`)."""

    def semantic_logits(self) -> Tensor:
        """(B, T, h, w) logits of any vessel: the masks, weighted by their queries' scores."""
        scores = self.classes[-1].float().softmax(-1)[..., 0, None, None, None]
        chance = (scores * self.masks[-1].float().sigmoid()).sum(1).clamp(1e-4, 1 - 1e-4)
        return chance.log() - (1 - chance).log()


class VideoMask2Former(ClipNet):
    """The image model of `transformers`, with its decoder attending over space and time.

    `backbone` and `transformer` override fields of `ResNetConfig` and `Mask2FormerConfig`, whose
    defaults are the published ResNet-50 model. Masks come at a quarter of the input's size, so
    `zoom` can enlarge a small input first.
    """

    def __init__(
        self,
        *,
        pretrained: bool = False,
        size: tuple[int, int] = (384, 256),
        frames: int = 5,
        interval: float = 0.125,
        standardise: bool = False,
        zoom: int = 1,
        pose_outputs: int = 0,
        backbone: dict[str, Any] | None = None,
        transformer: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(
            "mask2former",
            size,
            frames,
            interval,
            standardise=standardise,
            zoom=zoom,
            pose_outputs=pose_outputs,
            backbone=backbone,
            transformer=transformer,
        )
        config = Mask2FormerConfig(**(transformer or {}))
        # Set afterwards, as the constructor warns of every backbone but Swin.
        config.backbone_config = ResNetConfig(**(backbone or {}), out_features=STAGES)
        hidden = config.hidden_dim
        self.input_size = (size[1] * zoom, size[0] * zoom)
        self.input = ClipInput(standardise)
        self.model = Mask2FormerModel(config)
        self.model.pixel_level_module.decoder.encoder.get_reference_points = _reference_points
        self.classify = nn.Linear(hidden, 2)
        self.pose = None
        if pose_outputs:
            self.pose = nn.Sequential(
                *(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()),
                nn.Linear(hidden, frames * pose_outputs),
            )
        for level in range(LEVELS):
            height, width = (side // (32 >> level) for side in self.input_size)
            position = sine_positions(frames, height, width, hidden)
            self.register_buffer(f"position{level}", position, persistent=False)

    def queries(self, clip: Tensor) -> Queries:
        """Run the whole network on a (B, T, 3, H, W) clip."""
        images = resize(self.input(clip), self.input_size)
        pixels = self.model.pixel_level_module(images)
        module = self.model.transformer_module
        levels = [
            self._stacked(project(x) + module.level_embed.weight[level, :, None, None])
            for level, (project, x) in enumerate(
                zip(module.input_projections, pixels.decoder_hidden_states, strict=True)
            )
        ]
        batch = clip.shape[0]
        decoded = module.decoder(
            inputs_embeds=module.queries_features.weight[:, None].repeat(1, batch, 1),
            query_position_embeddings=module.queries_embedder.weight[:, None].repeat(1, batch, 1),
            pixel_embeddings=self._stacked(pixels.decoder_last_hidden_state),
            encoder_hidden_states=[x.flatten(2).permute(2, 0, 1) for x in levels],
            multi_stage_positional_embeddings=[
                self.get_buffer(f"position{level}") for level in range(LEVELS)
            ],
            feature_size_list=[x.shape[-2:] for x in levels],
            return_dict=True,
        )
        hidden = torch.stack(decoded.intermediate_hidden_states).transpose(1, 2)
        return Queries(
            self.classify(hidden),
            torch.stack(decoded.masks_queries_logits).unflatten(3, (self.frames, -1)),
            None if self.pose is None else self.pose(hidden).unflatten(3, (self.frames, -1)),
        )

    def vessel_logits(self, clip: Tensor) -> Tensor:
        return self.queries(clip).semantic_logits()

    def _stacked(self, x: Tensor) -> Tensor:
        """(B * T, C, h, w) as one tall image, which the image decoder attends to as a whole.

        The decoder shrinks masks by 2, 4 and 8, which never mixes the rows of two frames.
        """
        return x.unflatten(0, (-1, self.frames)).transpose(1, 2).flatten(2, 3)


def _reference_points(shapes: list[tuple[int, int]], _: Tensor, device: torch.device) -> Tensor:
    """The library's cell centres without its `linspace`, which exports as float64."""
    centres = [cell_centres(int(h), int(w), device).flatten(0, 1) for h, w in shapes]
    return (torch.cat(centres)[None, :, None] + 1) / 2


def sine_positions(frames: int, height: int, width: int, channels: int) -> Tensor:
    """(T * h * w, 1, C): the code of y beside that of x, plus that of time."""

    def code(length: int, features: int) -> Tensor:
        place = torch.arange(1, length + 1) * (2 * math.pi / length)
        angle = place[:, None] / 10000 ** (torch.arange(0, features, 2) / features)
        return torch.stack([angle.sin(), angle.cos()], -1).flatten(1)

    y = code(height, channels // 2)[:, None].expand(-1, width, -1)
    x = code(width, channels // 2)[None].expand(height, -1, -1)
    return (torch.cat([y, x], -1) + code(frames, channels)[:, None, None]).reshape(-1, 1, channels)
