"""Completes a data set's labels with what a teacher network sees."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import torch

from vessel_seg.classes import CLASSES
from vessel_seg_training.datasets import Dataset, DatasetWriter, Record
from vessel_seg_training.datasets.records import Bytes
from vessel_seg_training.losses import allowed_classes
from vessel_seg_training.models import StreamingNet
from vessel_seg_training.models.base import resize
from vessel_seg_training.shipped.bank import known_label
from vessel_seg_training.shipped.frame_stage import frame_logits, network_input

PLAUSIBLE = 0.1
"""A class stays in a pixel's set while the teacher gives it this probability."""
BATCH = 8

Votes = Sequence[tuple[StreamingNet, float]]
"""Networks, each with its share of the logits."""


def teach(teachers: Votes, dataset: Dataset, out: Path) -> None:
    """Write the train and val splits to `out`. The teachers only narrow what a label allows."""
    credit = ", completed: ".join(filter(None, [dataset.labelled_by, "model-labelled"]))
    writer = DatasetWriter(out, credit, "class_sets", append=True)
    for record in dataset.split("val"):
        if record.name not in writer.records:
            writer.add_like(record, record.label())
    records = [record for record in dataset.split("train") if record.name not in writer.records]
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(records), BATCH):
            chunk = records[start : start + BATCH]
            images = list(pool.map(Record.image, chunk))
            labels = _narrowed(teachers, chunk, images)
            for record, label in zip(chunk, labels, strict=True):
                writer.add_like(record, label)


@torch.no_grad()
def _narrowed(teachers: Votes, records: list[Record], images: list[Bytes]) -> list[Bytes]:
    votes = [share * frame_logits(net, network_input(net, images)) for net, share in teachers]
    finest = max(vote.shape[-2:] for vote in votes)
    batch = torch.stack([resize(vote.contiguous(), finest) for vote in votes]).sum(dim=0)
    narrowed = []
    for record, image, logits in zip(records, images, batch, strict=True):
        label = known_label(record, image.shape)
        label = cv2.resize(label, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        allowed = allowed_classes(torch.from_numpy(label).to(batch.device)[None])
        possible = resize(logits[None], label.shape).masked_fill(~allowed, -torch.inf)
        kept = (possible.softmax(dim=1)[0] > PLAUSIBLE).byte()
        narrowed.append(sum(kept[k] << k for k in CLASSES).cpu().numpy())  # type: ignore[union-attr]
    return narrowed
