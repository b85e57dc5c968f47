"""Adapts a shipped model to a user's own water, without forgetting the rest."""

import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from vessel_seg.errors import InputError
from vessel_seg.settings import Settings
from vessel_seg_training import distributed
from vessel_seg_training.checkpoint import load_model, save_model
from vessel_seg_training.curves import plot_curves
from vessel_seg_training.datasets import Dataset, open_dataset
from vessel_seg_training.engine import TorchEngine
from vessel_seg_training.evaluation import ModelMethod, dataset_source, evaluate
from vessel_seg_training.export import export
from vessel_seg_training.models.waterline import Waterline
from vessel_seg_training.shipped.bank import fingerprint, load_pictures
from vessel_seg_training.shipped.holdout import hold_out
from vessel_seg_training.shipped.output import MODEL, SHIPPED_WEIGHTS, WEIGHTS, Report, claim
from vessel_seg_training.shipped.recipe import Stage
from vessel_seg_training.shipped.rehearsal import rehearsing_batches, rehearsing_loss
from vessel_seg_training.trainer import fit

STAGE = Stage(
    steps=500,
    minutes=8,
    batch=8,
    learning_rate=2e-4,
    rate_factors={"frame.stem": 0, "frame.stages.0": 0, "frame.stages": 0.3},
    warmup=0.05,
    clip_norm=1,
    average=0.98,
)
FALSE_WATER_SLACK = 0.05
"""Percentage points by which false water may rise in a model that counts as better."""


@dataclass(frozen=True)
class Outcome:
    """The scores on the frames that were kept back, and what was written."""

    before: dict[str, float]
    after: dict[str, float]
    frames: int
    model: Path

    @property
    def better(self) -> bool:
        """More water right, and no more of it where there is none."""
        gain = self.after.get("water_iou", 0) - self.before.get("water_iou", 0)
        risk = self.after.get("false_water", 0) - self.before.get("false_water", 0)
        return gain > 0 and risk <= FALSE_WATER_SLACK

    def summary(self) -> str:
        """Before and after, and the verdict in plain words."""
        names = ("water_iou", "edge", "false_water", "ghosts", "small_obstacles")
        lines = [f"{f'On {self.frames} frames kept back':<28}{'before':>8}{'after':>8}"]
        lines += [
            f"{name:<28}{self.before[name]:8.2f}{self.after[name]:8.2f}"
            for name in names
            if name in self.before and name in self.after
        ]
        verdict = (
            f"The fine-tuned model is better: {self.model}"
            if self.better
            else f"The result is no better, so {self.model} holds the model you started from. "
            "Check the masks, or label more varied frames."
        )
        return "\n".join([*lines, verdict])


def fine_tune(
    data: Path,
    out: Path,
    report: Report,
    platform: str = "boat",
    start: Path | None = None,
    **changes: Any,
) -> Outcome | None:
    """Write `model.onnx` to `out`. Under `torchrun`, only the first process has an outcome."""
    settings = Settings(platform=platform)
    stage = Stage.model_validate(STAGE.model_dump() | changes)
    dataset = open_dataset(data)
    training, validation = hold_out(dataset)
    start = start or SHIPPED_WEIGHTS / f"{platform}.safetensors"
    original = load_model(start)
    if not isinstance(original, Waterline):
        raise InputError(f"{start} is a {original.spec.architecture}; only a waterline fine-tunes.")
    device = distributed.default_device()
    own = load_pictures(training.records)
    claim(out, stage=stage.model_dump(), start=start.resolve(), data=fingerprint(own))

    net = copy.deepcopy(original).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    net.memory.requires_grad_(False)
    batches = rehearsing_batches(own, platform, stage.batch, net.spec.size, device)
    loss = partial(rehearsing_loss, copy.deepcopy(net).requires_grad_(False))
    curves = fit(net, batches, loss, stage, out / "frames", report=partial(report, "frames"))
    if distributed.rank() > 0:
        return None
    sources = (*original.spec.training_data, dataset.name)
    net.cpu().spec = original.spec.model_copy(update={"training_data": sources})
    before, after = (_scores(each, validation, settings) for each in (original, net))
    outcome = Outcome(before, after, len(validation), out / MODEL)
    save_model(net if outcome.better else original, out / WEIGHTS)
    export(net if outcome.better else original, out / MODEL)
    plot_curves(curves, out / "frames" / "curves.png")
    return outcome


def _scores(net: Waterline, dataset: Dataset, settings: Settings) -> dict[str, float]:
    method = ModelMethod("", TorchEngine(net), settings)
    return evaluate(dataset_source(dataset), [method], worst=0)[0].scores()
