"""Learning a user's pictures, while holding the network to its old answers on other waters."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg_training.augmentation import Augmentation
from vessel_seg_training.datasets import open_dataset
from vessel_seg_training.labels import ANY
from vessel_seg_training.losses import segmentation_loss
from vessel_seg_training.models.waterline import Waterline
from vessel_seg_training.shipped.bank import Bank, Picture, load_pictures
from vessel_seg_training.shipped.frame_stage import frame_batches
from vessel_seg_training.trainer import Batch, Batches

REPLAY = Path(__file__).with_name("replay")
"""Simulated pictures of other waters, for each platform."""
REPLAY_EVERY = 4
"""Every fourth picture of a batch is one of them."""
REHEARSAL_WEIGHT = 4.0
PASTE = (0.6, 0.55, 0.5, 0.45, 0.4)
"""As many objects as the boat model last trained on, or it learns that they are rarer."""
OWN = Augmentation(roll=0.15, flood=0.15, bank=0.03, wall=0.04, shade=0.08, paste=PASTE)
OTHER = Augmentation(flood=0.3, paste=PASTE)


def rehearsing_batches(
    own: list[Picture], platform: str, count: int, size: tuple[int, int], device: torch.device
) -> Batches:
    """Batches of both kinds of picture, with `rehearsed` set for those of other waters."""
    rehearsed = torch.arange(count, device=device) % REPLAY_EVERY == REPLAY_EVERY - 1
    other = load_pictures(open_dataset(REPLAY / platform).records)
    parts = [
        (frame_batches(Bank.of([(pictures, 1)], device), int(places.sum()), size, changes), places)
        for pictures, places, changes in ((own, ~rehearsed, OWN), (other, rehearsed, OTHER))
        if places.any()
    ]
    order = torch.cat([places.nonzero()[:, 0] for _, places in parts]).argsort()

    def batches(step: int, generator: torch.Generator) -> Batch:
        drawn = [draw(step, generator) for draw, _ in parts]
        batch = {name: torch.cat([part[name] for part in drawn])[order] for name in drawn[0]}
        return {**batch, "rehearsed": rehearsed}

    return batches


def rehearsing_loss(original: Waterline, net: Waterline, batch: Batch) -> dict[str, Tensor]:
    """The batch statistics stay those of all waters: a few frames would overwrite them."""
    logits, rehearsed = net.frame.eval()(batch["image"])[0], batch["rehearsed"]
    terms = segmentation_loss(logits, batch["label"].masked_fill(rehearsed[:, None, None], ANY))
    drift = logits.new_zeros(())
    if rehearsed.any():
        old = original.frame.eval()(batch["image"][rehearsed])[0].float().log_softmax(dim=1)
        new = logits[rehearsed].float().log_softmax(dim=1)
        drift = F.kl_div(new, old, reduction="sum", log_target=True) / logits[:, 0].numel()
    return {**terms, "drift": REHEARSAL_WEIGHT * drift}
