"""Keeps back whole stretches of time, because neighbouring frames are near-duplicates."""

from dataclasses import replace

from vessel_seg.errors import InputError
from vessel_seg_training.datasets import Dataset, Record
from vessel_seg_training.labelling.tags import key_of

FEWEST_FRAMES = 5
STRETCHES = 10
"""The frames are cut into so many stretches, and every fifth is kept back."""


def hold_out(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Labelled frames to train on, and to validate on. A set's own train and val splits stand."""
    usable = dataset.where(lambda record: record.labelled and record.split != "test")
    if (count := len(set(map(_moment, usable)))) < FEWEST_FRAMES:
        raise InputError(
            f"{dataset.name} has {count} labelled frames outside its test split. "
            f"Fine-tuning needs at least {FEWEST_FRAMES}, and about 20 work well."
        )
    if usable.split("train") and usable.split("val"):
        return usable.split("train"), usable.split("val")
    ordered = [record for sequence in usable.sequences().values() for record in sequence]
    moments = list(dict.fromkeys(map(_moment, ordered)))
    stretches = STRETCHES if len(moments) >= 2 * STRETCHES else STRETCHES // 2
    kept = {name for i, name in enumerate(moments) if i * stretches // len(moments) % 5 == 2}
    training: list[Record] = []
    validation: list[Record] = []
    for record in ordered:
        (validation if _moment(record) in kept else training).append(record)
    return replace(usable, records=training), replace(usable, records=validation)


def _moment(record: Record) -> str:
    """A frame whose mask was carried from another goes wherever that one goes."""
    return key_of(record.tags) or record.name
