"""Masks from boxes and points, by SAM 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.datasets.records import Bytes
from vessel_seg_training.models.pretrained import (
    choose_device,
    fast_precision,
    load_pretrained,
    to_input,
)

SAM = "facebook/sam2.1-hiera-tiny"
_PROMPTS_AT_ONCE = 16


class Sam:
    """Encodes pictures once, which is the slow part; each then answers many prompts."""

    def __init__(self, source: str = SAM, device: str = "auto", quick: bool = False) -> None:
        self.device = choose_device(device)
        self.model = load_pretrained("Sam2Model", source, self.device)
        if quick:
            config = _halved(self.model.config)
            self.model = load_pretrained("Sam2Model", source, self.device, config=config)
        self.side: int = self.model.config.prompt_encoder_config.image_size

    @torch.inference_mode()
    def encode(self, images: Sequence[Bytes]) -> list["Encoded"]:
        """Look at a batch of BGR pictures."""
        if not images:
            return []
        with fast_precision(self.device):
            pixels = to_input(images, (self.side, self.side), self.device)
            levels = self.model.get_image_embeddings(pixels)
        return [
            Encoded(self, [level[i : i + 1] for level in levels], image.shape[1], image.shape[0])
            for i, image in enumerate(images)
        ]


def _halved(config: Any) -> Any:
    """The same weights on pictures of half the side, which take a fifth of the time."""
    vision = config.vision_config
    vision.backbone_feature_sizes = [[h // 2, w // 2] for h, w in vision.backbone_feature_sizes]
    config.prompt_encoder_config.image_size //= 2
    return config


class Encoded:
    """One picture as SAM 2 sees it. Prompts and masks are in the picture's own pixels."""

    def __init__(self, sam: Sam, levels: list[Tensor], width: int, height: int) -> None:
        self._sam, self._levels, self._size = sam, levels, (height, width)

    def in_boxes(self, boxes: ArrayLike) -> NDArray[np.bool_]:
        """A mask for each box (left, top, right, bottom); there must be at least one."""
        corners = self._scaled(np.reshape(boxes, (-1, 2))).view(1, -1, 4)
        parts = corners.split(_PROMPTS_AT_ONCE, dim=1)
        return np.concatenate([self._full(self._decode(input_boxes=part)) > 0 for part in parts])

    def at_points(self, inside: ArrayLike, outside: ArrayLike) -> NDArray[np.bool_]:
        """The mask of the one region that holds some (x, y) points, and not the others."""
        return self._full(self._decode(**self._points(inside, outside)))[0] > 0

    def odds_at_points(self, inside: ArrayLike, outside: ArrayLike) -> NDArray[np.float32]:
        """That region's log-odds, after a second look that starts from the first."""
        points = self._points(inside, outside)
        return self._full(self._decode(**points, input_masks=self._decode(**points)))[0]

    def _points(self, inside: ArrayLike, outside: ArrayLike) -> dict[str, Tensor]:
        yes, no = (self._scaled(np.reshape(points, (-1, 2))) for points in (inside, outside))
        kinds = torch.tensor([[[1] * len(yes) + [0] * len(no)]], device=yes.device)
        return {"input_points": torch.cat([yes, no])[None, None], "input_labels": kinds}

    def _scaled(self, points: NDArray[np.float64]) -> Tensor:
        scaled = points * self._sam.side / np.array(self._size[::-1])
        return torch.tensor(scaled, dtype=torch.float32, device=self._sam.device)

    @torch.inference_mode()
    def _decode(self, **prompts: Tensor) -> Tensor:
        # In float32: bfloat16 would round the prompts' coordinates to several pixels.
        levels = [level.float() for level in self._levels]
        output = self._sam.model(image_embeddings=levels, multimask_output=False, **prompts)
        return output.pred_masks[0]

    def _full(self, odds: Tensor) -> NDArray[np.float32]:
        return F.interpolate(odds, self._size, mode="bilinear")[:, 0].cpu().numpy()
