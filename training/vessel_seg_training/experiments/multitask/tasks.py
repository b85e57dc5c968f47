"""A network with its loss and its predictions, for the U-Net and for Mask2Former."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from vessel_seg_training.experiments.multitask import losses
from vessel_seg_training.experiments.multitask.config import MultitaskConfig, Recipe
from vessel_seg_training.experiments.multitask.plan import Variant
from vessel_seg_training.experiments.multitask.query_loss import query_losses
from vessel_seg_training.experiments.multitask.scores import MOST_DETECTIONS, connected_vessels
from vessel_seg_training.models import StreamingNet, build
from vessel_seg_training.models.base import resize
from vessel_seg_training.trainer import Batch


class Prediction(NamedTuple):
    """A network's answer for a batch of clips."""

    logits: Tensor
    """(B, T, H, W)."""
    pose: Tensor | None
    flow: Tensor | None
    vessels: list[tuple[Tensor, Tensor]]
    """For each clip, its (N, T, H, W) masks and their confidence, if they were asked for."""


def _clip_options(variant: Variant, config: MultitaskConfig, interval: float) -> dict[str, Any]:
    shared = config.model_dump(include={"size", "frames", "standardise"})
    return shared | {"interval": interval, "pose_outputs": losses.pose_outputs(variant.pose)}


class UNetTask:
    """The 3D U-Net in one of its variants."""

    def __init__(self, variant: Variant, config: MultitaskConfig) -> None:
        self.variant, self.config = variant, config
        self.recipe: Recipe = config.unet
        if variant.flow:
            self.recipe = config.thesis_flow if variant.thesis_recipe else config.flow
        if variant.one_clip:
            self.recipe = self.recipe.model_copy(update={"batch": 1})

    def network(self, interval: float) -> StreamingNet:
        return build(
            "unet3d",
            **_clip_options(self.variant, self.config, interval),
            **self.config.unet.model_dump(include={"width", "levels", "pose_width"}),
            aligned=self.variant.alignment is not None,
            flow=self.variant.flow,
            matching=self.variant.matching,
        )

    def loss(self, net: Any, batch: Batch) -> dict[str, Tensor]:
        """Equation 4.5, and the flow's term."""
        variant, weights = self.variant, self.config.unet
        logits, pose, flow = net.multitask(batch["clip"])
        cross_entropy, dice = losses.mask_losses(logits, batch["truth"], batch["known"])
        dice_weight = weights.dice_weight if variant.dice_weight is None else variant.dice_weight
        terms = {"bce_loss": cross_entropy, "dice_loss": dice_weight * dice}
        if variant.pose:
            error = losses.posenet_loss(pose, batch["motion"], variant.pose)
            terms["pose_loss"] = weights.pose_weight * error
        if variant.flow:
            measure = losses.field_error if variant.thesis_recipe else losses.endpoint_error
            terms["flow_loss"] = weights.flow_weight * measure(flow, batch["flow"]).mean()
        return terms

    def predict(self, net: Any, clip: Tensor, vessels: bool) -> Prediction:
        logits, pose, flow = net.multitask(clip)
        found = [connected_vessels(volume) for volume in logits] if vessels else []
        return Prediction(logits, pose, flow, found)


class QueryTask:
    """Video Mask2Former, with or without the pose head."""

    def __init__(self, variant: Variant, config: MultitaskConfig, most_vessels: int) -> None:
        self.variant, self.config, self.most_vessels = variant, config, most_vessels
        self.recipe = config.mask2former

    def network(self, interval: float) -> StreamingNet:
        net = build(
            "mask2former",
            **_clip_options(self.variant, self.config, interval),
            **self.recipe.model_dump(include={"zoom", "backbone", "transformer"}),
        )
        if self.recipe.weights:
            from vessel_seg_training.models.mask2former_weights import load_weights

            load_weights(net, self.recipe.weights)
        return net

    def loss(self, net: Any, batch: Batch) -> dict[str, Tensor]:
        classes, masks, pose = net.queries(batch["clip"])
        return query_losses(classes, masks, pose, batch, self.recipe, self.most_vessels)

    def predict(self, net: Any, clip: Tensor, vessels: bool) -> Prediction:
        queries, size = net.queries(clip), clip.shape[-2:]
        chance = queries.classes[-1].softmax(-1)[..., 0]
        confidence, best = chance.topk(min(MOST_DETECTIONS, chance.shape[1]))
        clips = torch.arange(len(clip), device=clip.device)
        found = [
            (resize(queries.masks[-1, index, best[index]], size) > 0, confidence[index])
            for index in range(len(clip) if vessels else 0)
        ]
        pose = None if queries.pose is None else queries.pose[-1, clips, best[:, 0]]
        return Prediction(resize(queries.semantic_logits(), size), pose, None, found)
