"""Which networks train on which videos."""

from typing import Literal, NamedTuple

import numpy as np

from vessel_seg_training.experiments.base import Json
from vessel_seg_training.experiments.multitask.config import MultitaskConfig

Alignment = Literal["pose", "images"]


class Variant(NamedTuple):
    """What sets a network apart from the plain 3D U-Net."""

    title: str
    queries: bool = False
    """Mask2Former."""
    pose: str | None = None
    """The pose head's target set."""
    alignment: Alignment | None = None
    dice_weight: float | None = None
    flow: Literal["unet", "flownet"] | None = None
    matching: bool = True
    thesis_recipe: bool = False
    """One clip a step, SGD, and equation 4.12."""
    one_clip: bool = False
    """Of that recipe, the batch alone."""

    def fits(self, poses: str) -> bool:
        """Whether videos with such poses (`full`, `attitude` or `none`) can train it."""
        if self.flow or self.pose not in (None, "angular"):
            return poses == "full"
        return poses != "none" or not (self.pose or self.alignment == "pose")


ARMS = {
    "plain": Variant("No pose"),
    "side-task": Variant("Pose as a side task", pose="angular"),
    "pose-input": Variant("Pose as input", alignment="pose"),
    "image-aligned": Variant("Aligned from the images", alignment="images"),
}
QUERIES = {
    "mask2former": Variant("Mask2Former", queries=True),
    "mask2former-pose": Variant("Mask2Former + pose", queries=True, pose="angular"),
}
TARGET_SETS = {
    "pose-velocities": Variant("Side task: linear and angular velocity", pose="velocities"),
    "pose-all": Variant("Side task: height, attitude and velocities", pose="all"),
}
_THESIS = Variant("", matching=False, thesis_recipe=True)
FLOWS = {
    "flow-unet": Variant("Flow, U-Net decoder", flow="unet"),
    "flow-flownet": Variant("Flow, FlowNet decoder", flow="flownet"),
    "flow-unet-thesis": _THESIS._replace(title="Flow, U-Net decoder, thesis", flow="unet"),
    "flow-flownet-thesis": _THESIS._replace(title="Flow, FlowNet decoder, thesis", flow="flownet"),
    "flow-unmatched": Variant("Flow, U-Net decoder, no matching", flow="unet", matching=False),
    "flow-one-clip": Variant("Flow, U-Net decoder, one clip a step", flow="unet", one_clip=True),
    "flow-sgd": Variant("Flow, U-Net decoder, thesis + matching", flow="unet", thesis_recipe=True),
}


class Job(NamedTuple):
    """One training. Videos are named by their place in the frozen data."""

    variant: Variant
    train: list[int]
    test: list[int]
    seed: int = 0
    in_fold: bool = False
    """A fold is scored once, at its end, and keeps no model."""


def sweep(config: MultitaskConfig) -> dict[str, Variant]:
    """The other Dice weights; the recipe's own is the plain U-Net."""
    return {
        f"dice-{weight:g}": Variant(f"Dice weight {weight:g}", dice_weight=weight)
        for weight in config.dice_weights
        if weight != config.unet.dice_weight
    }


def fold_name(arm: str, run: int, fold: int) -> str:
    """The job of an arm in a fold; both count from 1."""
    return f"cv-{arm}-{run}-{fold}"


def plan(config: MultitaskConfig, data: Json) -> dict[str, Job]:
    """Every job that the data can train, the longest two first, and then the folds.

    The arms of a fold share their videos, first weights and order of clips.
    """
    videos = data["videos"]
    train, test = split([video["split"] for video in videos])
    jobs = {name: Job(variant, train, test) for name, variant in QUERIES.items()}
    for run in range(1, config.runs + 1):
        order = np.random.RandomState(run).permutation(len(videos))
        for fold, held in enumerate(np.array_split(order, config.folds), start=1):
            rest, seed = np.setdiff1d(order, held).tolist(), run * config.folds + fold
            for arm, variant in ARMS.items():
                jobs[fold_name(arm, run, fold)] = Job(variant, rest, sorted(held), seed, True)
    studies = FLOWS | ARMS | TARGET_SETS | sweep(config)
    jobs |= {name: Job(variant, train, test) for name, variant in studies.items()}
    return {name: job for name, job in jobs.items() if job.variant.fits(data["poses"])}


def split(names: list[str]) -> tuple[list[int], list[int]]:
    """The data's own train and test videos, or its val ones; else the last fifth is held out."""
    train, val, test = (
        [index for index, name in enumerate(names) if name == wanted]
        for wanted in ("train", "val", "test")
    )
    if train and (test or val):
        return train, test or val
    kept = len(names) - max(1, len(names) // 5)
    return list(range(kept)), list(range(kept, len(names)))
