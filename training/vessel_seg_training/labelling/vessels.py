"""Model-labelled vessels: a COCO detector's boat boxes, outlined by SAM 2, cut to the labels."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from vessel_seg_training.datasets import Dataset, DatasetWriter, Record
from vessel_seg_training.datasets.records import Bytes
from vessel_seg_training.labelling.sam import SAM, Sam
from vessel_seg_training.labels import ANY, VESSEL_ONLY
from vessel_seg_training.models.pretrained import load_pretrained, to_input
from vessel_seg_training.scores.regions import fit_to

Boxes = NDArray[np.float32]
"""Rows of left, top, right, bottom."""

DETECTOR = "facebook/detr-resnet-50"
SURE = 0.85
DOUBTFUL = 0.15
_SIDES, _QUICK_SIDES = (800, 1333), (384, 640)
"""The most that the detector sees of a picture's short and long side."""
_MARGIN = 0.1
_MIN_AGREEMENT = 0.3
"""The share of an outline that the label must allow. A reflection can take over half."""


class VesselLabeller:
    """Tells vessels from other obstacles, in labels that do not."""

    def __init__(
        self, detector: str = DETECTOR, sam: str = SAM, device: str = "auto", quick: bool = False
    ) -> None:
        self.sam = Sam(sam, device, quick)
        self._sides = _QUICK_SIDES if quick else _SIDES
        self.detector = load_pretrained("DetrForObjectDetection", detector, self.sam.device)
        self.description = f"vessels model-labelled by {Path(detector).name} and {Path(sam).name}"

    def __call__(self, images: Sequence[Bytes], labels: Sequence[Bytes]) -> list[Bytes]:
        """Narrow the class sets of BGR pictures. A label may be all `ANY`, and of any size."""
        found = [boats for _, run in groupby(images, np.shape) for boats in self.detect(list(run))]
        with_boats = [i for i, (sure, _) in enumerate(found) if len(sure)]
        seen = dict(zip(with_boats, self.sam.encode([images[i] for i in with_boats]), strict=True))
        refined = []
        for i, (image, label, (sure, doubtful)) in enumerate(
            zip(images, labels, found, strict=True)
        ):
            outlines = seen[i].in_boxes(sure).astype(np.uint8) if i in seen else ()
            scale = np.tile(np.divide(label.shape[::-1], image.shape[1::-1]), 2)
            fitted = (fit_to(outline, label.shape) > 0 for outline in outlines)
            refined.append(mark_vessels(label, fitted, np.concatenate([sure, doubtful]) * scale))
        return refined

    @torch.inference_mode()
    def detect(self, images: Sequence[Bytes]) -> list[tuple[Boxes, Boxes]]:
        """The sure and the doubtful boats in pictures of one size."""
        height, width = images[0].shape[:2]
        scale = min(self._sides[0] / min(width, height), self._sides[1] / max(width, height))
        size = (max(32, round(width * scale)), max(32, round(height * scale)))
        output = self.detector(pixel_values=to_input(images, size, self.sam.device))
        scores = output.logits.softmax(-1)[..., self.detector.config.label2id["boat"]].cpu().numpy()
        centre, extent = (
            output.pred_boxes.cpu().numpy().reshape(len(images), -1, 2, 2).transpose(2, 0, 1, 3)
        )
        boxes = np.concatenate([centre - extent / 2, centre + extent / 2], -1).clip(0, 1)
        # A boat that runs off the bottom of the picture may be the camera's own.
        sure = (scores >= SURE) & (boxes[..., 3] < 0.98)
        doubtful = (scores >= DOUBTFUL) & ~sure
        boxes *= (width, height, width, height)
        return [(b[s], b[d]) for b, s, d in zip(boxes, sure, doubtful, strict=True)]


def mark_vessels(label: Bytes, outlines: Iterable[NDArray[np.bool_]], boxes: Boxes) -> Bytes:
    """Outlines become vessels where the label allows. Away from every box, nothing is one."""
    undecided = label == VESSEL_ONLY
    for left, top, right, bottom in boxes:
        margin = 2 + _MARGIN * min(right - left, bottom - top)
        rows = slice(max(0, round(top - margin)), round(bottom + margin))
        undecided[rows, max(0, round(left - margin)) : round(right + margin)] = True
    refined = np.where(undecided, label, label & (ANY ^ VESSEL_ONLY)).astype(np.uint8)
    allowed = undecided & (label & VESSEL_ONLY > 0)
    for outline in outlines:
        if (outline & allowed).sum() >= _MIN_AGREEMENT * outline.sum():
            refined[outline & allowed] = VESSEL_ONLY
    return refined


def label_vessels(
    dataset: Dataset,
    out: Path,
    labeller: VesselLabeller,
    batch_size: int | None = None,
    advance: Callable[[int], object] = lambda _: None,
) -> None:
    """Copy a data set to `out` with vessels marked. An interrupted copy is continued."""
    batch_size = batch_size or (1 if labeller.sam.device.type == "cpu" else 16)
    credit = "; ".join(filter(None, (dataset.labelled_by, labeller.description)))
    writer = DatasetWriter(out, credit, "class_sets", append=True)
    records = [record for record in dataset if record.name not in writer.records]
    advance(len(dataset) - len(records))
    for start in range(0, len(records), batch_size):
        batch = records[start : start + batch_size]
        images = [record.image() for record in batch]
        labels = list(map(_label_or_any, batch, images))
        for record, label in zip(batch, labeller(images, labels), strict=True):
            writer.add_like(record, label)
        advance(len(batch))


def _label_or_any(record: Record, image: Bytes) -> Bytes:
    label = record.label()
    return np.full(image.shape[:2], ANY, np.uint8) if label is None else label
