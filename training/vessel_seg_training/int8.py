"""Adds an int8 network to a model file, but only one that sees as well as the float32 one."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from vessel_seg import InputError, Segmenter
from vessel_seg.classes import WATER
from vessel_seg.inference import Bytes, model_file
from vessel_seg.inference.image import shrink
from vessel_seg.io.output import write_atomically
from vessel_seg_training.datasets import Dataset, Record
from vessel_seg_training.evaluation.pasted import paste_objects
from vessel_seg_training.quantisation import quantise
from vessel_seg_training.scores import WaterScores
from vessel_seg_training.scores.regions import percent

CALIBRATION_PICTURES = 160
TOLERANCE = 0.1
"""Points by which water IoU may fall, and false water rise."""
PASTED_TOLERANCE = 1.5
"""The same for the share of pasted objects found. Those at even odds tip either way."""
SHOWN = ("water_iou", "false_water", "ghosts", "pasted")


@dataclass(frozen=True)
class Comparison:
    """Both networks on one data set's validation pictures."""

    name: str
    exact: dict[str, float]
    rounded: dict[str, float]
    obstacles_lost: int
    """Small obstacles that float32 found in a picture, less those that int8 found in it."""

    @property
    def passed(self) -> bool:
        fall = self.exact["water_iou"] - self.rounded["water_iou"]
        rise = self.rounded["false_water"] - self.exact["false_water"]
        faded = self.exact["pasted"] - self.rounded["pasted"] >= PASTED_TOLERANCE
        return not (fall >= TOLERANCE or rise >= TOLERANCE or faded or self.obstacles_lost)


@dataclass(frozen=True)
class Verdict:
    """Whether the file got its int8 network, and why."""

    comparisons: list[Comparison]

    @property
    def passed(self) -> bool:
        return all(comparison.passed for comparison in self.comparisons)

    def lines(self) -> Iterator[str]:
        for each in self.comparisons:
            changes = (f"{key} {each.exact[key]:.2f} to {each.rounded[key]:.2f}" for key in SHOWN)
            yield f"{each.name}: {', '.join(changes)}, small obstacles lost {each.obstacles_lost}"
        yield (
            "The model has an int8 network."
            if self.passed
            else f"int8 is left out: it must keep water_iou and false_water within {TOLERANCE}, "
            f"pasted within {PASTED_TOLERANCE}, and lose no small obstacle."
        )


def add_int8(path: Path, datasets: Sequence[Dataset]) -> Verdict:
    """Calibrate on the train splits, and rewrite the file if every labelled val split passes."""
    training = [records for dataset in datasets if (records := dataset.split("train").records)]
    judged = [dataset.split("val").where(lambda record: record.labelled) for dataset in datasets]
    if not (training and any(judged)):
        raise InputError("int8 needs pictures in a train split, and labelled ones in a val split.")
    exact = Segmenter(model=path, device="cpu", precision="f32")
    count = max(1, CALIBRATION_PICTURES // len(training))
    chosen = [record for records in training for record in _spread(records, count)]
    model = onnx.load(path)
    small = quantise(model, (shrink(record.image(), exact.engine.spec.size) for record in chosen))
    entries = {entry.key: entry.value for entry in model.metadata_props}
    entries[model_file.INT8_KEY] = base64.b64encode(small.SerializeToString()).decode()
    onnx.helper.set_model_props(model, entries)
    with TemporaryDirectory() as folder:
        onnx.save(model, trial := Path(folder, path.name))
        rounded = Segmenter(model=trial, device="cpu", precision="int8")
    verdict = Verdict([_compare(dataset, exact, rounded) for dataset in judged if dataset])
    if verdict.passed:
        write_atomically(path, model.SerializeToString())
    return verdict


def _spread(records: list[Record], count: int) -> list[Record]:
    return [records[i] for i in np.unique(np.linspace(0, len(records) - 1, count).astype(int))]


def _compare(dataset: Dataset, *segmenters: Segmenter) -> Comparison:
    """Real small obstacles are few, so each picture is also shown with some pasted on."""
    totals = [WaterScores() for _ in segmenters]
    found, objects, lost = np.zeros(len(segmenters), int), 0, 0
    for seed, record in enumerate(dataset):
        image, label = record.image(), np.asarray(record.label())
        exact, rounded = (
            total.add(_alone(segmenter, image), label).counts["small_found"]
            for segmenter, total in zip(segmenters, totals, strict=True)
        )
        lost += max(0, exact - rounded)
        pasted = paste_objects(image, label, np.random.default_rng(seed))
        found += [pasted.found_in(_alone(each, pasted.image) != WATER) for each in segmenters]
        objects += len(pasted.objects)
    scores = (
        total.result() | {"pasted": percent(count, objects)}
        for total, count in zip(totals, found.tolist(), strict=True)
    )
    return Comparison(dataset.name, next(scores), next(scores), lost)


def _alone(segmenter: Segmenter, image: Bytes) -> Bytes:
    segmenter.reset()
    return segmenter(image).mask
