"""Teaching the memory, on simulated clips and on clips made from stills."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor

from vessel_seg.classes import WATER
from vessel_seg_training.augmentation import Augmentation, Chance
from vessel_seg_training.augmentation.motion import animate
from vessel_seg_training.losses import segmentation_loss
from vessel_seg_training.models import Past, Step
from vessel_seg_training.models.memory import warp
from vessel_seg_training.models.waterline import Waterline
from vessel_seg_training.shipped.bank import Bank, to_rgb
from vessel_seg_training.shipped.rendering import CLIP_LENGTH, Clip
from vessel_seg_training.trainer import Batch, Batches

FLICKER_WEIGHT = 4.0


def clip_batches(
    bank: Bank, clips: Sequence[Clip], count: int, net: Waterline, augmentation: Augmentation
) -> Batches:
    """Batches of (B, T, ...) clips: half animated stills, and half simulated if there are any."""
    device = bank.images.device
    rendered = [np.stack(part) for part in zip(*clips, strict=True)]
    stored = [to_rgb(part, device) for part in rendered[:1]]
    stored += [torch.from_numpy(part).to(device) for part in rendered[1:]]
    simulated = count // 2 if clips else 0

    def batches(step: int, generator: torch.Generator) -> Batch:
        chance = Chance(generator)
        still = bank.draw(chance, count - simulated, net.spec.size, augmentation)
        image, label, grid = animate(chance, *still, bank.sprites, CLIP_LENGTH)
        if simulated:
            index = chance.integers(len(clips), simulated)
            image = torch.cat([image, stored[0][index] / 255])
            label = torch.cat([label, stored[1][index]])
            grid = torch.cat([grid, stored[2][index]])
        # A warp from poses or from images is a pixel or so off.
        error = chance.log_uniform(0.0005, 0.006, count, 1, 1, 1, 1)
        grid = grid + error * chance.normal(1.0, count, CLIP_LENGTH, 1, 1, 2)
        return {"image": image, "label": label, "grid": grid}

    return batches


def clip_loss(net: Waterline, batch: Batch) -> dict[str, Tensor]:
    """Accuracy, and steadiness of the water between aligned frames. Only the memory learns."""
    count, length = batch["image"].shape[:2]
    with torch.no_grad():
        outputs = net.frame.eval()(batch["image"].flatten(0, 1))
    logits, detail = (x.unflatten(0, (count, length)) for x in outputs)
    state = _state(net.steady(logits[:, 0].float(), detail[:, 0], None))
    steadied, flicker = [], []
    for t in range(1, length):
        grid = batch["grid"][:, t]
        past = Past(state[:, None], state.new_ones(count, 1), grid[:, None])
        step = net.steady(logits[:, t].float(), detail[:, t], past)
        before, state = warp(state, grid)[:, :-1], _state(step)
        change = state[:, WATER] * before.sum(dim=1) - before[:, WATER]
        steadied.append(step.logits)
        flicker.append(change.abs().mean())
    labels = batch["label"][:, 1:].flatten(0, 1)
    terms = segmentation_loss(torch.stack(steadied, dim=1).flatten(0, 1), labels)
    return {**terms, "flicker": FLICKER_WEIGHT * torch.stack(flicker).mean()}


def _state(step: Step) -> Tensor:
    return cast("Tensor", step.feature)
