"""Runs a recipe from its data to a model file."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from vessel_seg.errors import InputError
from vessel_seg_training import distributed
from vessel_seg_training.checkpoint import load_model, save_model
from vessel_seg_training.curves import plot_curves
from vessel_seg_training.datasets import Dataset, open_dataset
from vessel_seg_training.export import export
from vessel_seg_training.models import StreamingNet, build
from vessel_seg_training.models.waterline import Waterline
from vessel_seg_training.shipped import rendering
from vessel_seg_training.shipped.bank import SIZE, Bank, Picture, load_pictures
from vessel_seg_training.shipped.confidence import calibrate_confidence
from vessel_seg_training.shipped.frame_stage import frame_batches, frame_loss, score_frames
from vessel_seg_training.shipped.memory_stage import clip_batches, clip_loss
from vessel_seg_training.shipped.output import MODEL, SHIPPED_WEIGHTS, WEIGHTS, Report, claim
from vessel_seg_training.shipped.recipe import Recipe
from vessel_seg_training.shipped.teaching import teach
from vessel_seg_training.trainer import fit

VALIDATION_PICTURES = 64
WORTH_COMPILING = 3000
"""From this many steps on a GPU, compiling the network saves more time than it takes."""

log = logging.getLogger(__name__)


def train(recipe: Recipe, data: Path, out: Path, report: Report, start: Path | None = None) -> None:
    """Write `model.onnx` and `model.safetensors` to `out`; a second call resumes the first."""
    device = distributed.default_device()
    torch.backends.cudnn.benchmark = True
    groups = {pattern: _find(data, pattern) for pattern in recipe.data}
    taught = [dataset for pattern in recipe.teach for dataset in _find(data, pattern)]
    validation = {name: _validation(data / name) for name in recipe.validation}
    claim(out, recipe=recipe.model_dump(), data=data.resolve(), start=start and start.resolve())
    bank = _fill_bank(recipe, groups, device)
    net = _network(recipe, start, [d.name for group in groups.values() for d in group])
    net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    stage = recipe.frames
    batches = frame_batches(bank, stage.batch, recipe.size, recipe.augmentation)
    loss = frame_loss
    if device.type == "cuda" and stage.steps >= WORTH_COMPILING:
        loss = torch.compile(frame_loss, dynamic=False)
    validate = partial(_validate, validation)
    curves = fit(net, batches, loss, stage, out / "frames", validate, partial(report, "frames"))
    if isinstance(net, Waterline):
        if pictures := [picture for group in validation.values() for picture in group]:
            log.info("Confidence scaled by %.2f.", calibrate_confidence(net, pictures))
        _train_memory(net, recipe, bank, out / "memory", partial(report, "memory"))
    if distributed.rank() > 0:
        return
    save_model(net, out / WEIGHTS)
    plot_curves(curves, out / "frames" / "curves.png")
    if not recipe.teach:
        export(net, out / MODEL)
        return
    teachers = [(net, 1.0)]
    if vote := recipe.shipped_vote:
        shipped = load_model(SHIPPED_WEIGHTS / "boat.safetensors").to(device)
        teachers = [(net, 1 - vote), (shipped, vote)]
    for dataset in taught:
        log.info("Labelling %s.", dataset.name)
        teach(teachers, dataset, out / "data" / dataset.name)


def _find(data: Path, pattern: str) -> list[Dataset]:
    folders = sorted(path for path in data.glob(pattern) if path.is_dir())
    if not folders:
        raise InputError(f"The recipe needs the data set '{pattern}', which {data} does not hold.")
    return [open_dataset(folder) for folder in folders]


def _validation(folder: Path) -> list[Picture]:
    records = open_dataset(folder).split("val").records
    return load_pictures(records[:: max(1, len(records) // VALIDATION_PICTURES)])


def _validate(validation: dict[str, list[Picture]], net: StreamingNet) -> dict[str, float]:
    return {
        f"{name} {score}": value
        for name, pictures in validation.items()
        for score, value in score_frames(net, pictures).items()
        if score != "small_obstacles"
    }


def _fill_bank(recipe: Recipe, groups: dict[str, list[Dataset]], device: torch.device) -> Bank:
    parts = []
    for pattern, datasets in groups.items():
        splits = [d.split("train").where(lambda r: r.labelled or bool(r.box)) for d in datasets]
        splits = [split for split in splits if len(split)]
        if not splits:
            raise InputError(f"'{pattern}' has no labelled pictures in its train split.")
        # Within a pattern, a large set counts for more than a small one, but not in proportion.
        total = sum(len(split) ** 0.5 for split in splits)
        for split in splits:
            share = recipe.data[pattern] * len(split) ** 0.5 / total
            parts.append((load_pictures(split.records), share))
    for source in recipe.simulated:
        log.info("Rendering %d %s scenes.", source.scenes, source.platform)
        parts.append((rendering.stills(source, SIZE), source.share))
    if not parts:
        raise InputError("The recipe names no labelled data and no simulated scenes.")
    log.info("Training on %d pictures.", sum(len(pictures) for pictures, _ in parts))
    return Bank.of(parts, device)


def _network(recipe: Recipe, start: Path | None, sources: list[str]) -> StreamingNet:
    torch.manual_seed(recipe.frames.seed)
    if start:
        net = load_model(start, size=recipe.size)
    else:
        net = build(recipe.architecture, pretrained=True, size=recipe.size)
    if isinstance(net, Waterline):
        net.options["fleck_core"] = recipe.fleck_core or net.options["fleck_core"]
        if recipe.blend or (recipe.memory and net.memory.blend):
            net.renew_memory(recipe.blend)
    names = [*net.spec.training_data, *sources, *(["simulator"] if recipe.simulated else [])]
    net.spec = net.spec.model_copy(update={"training_data": tuple(dict.fromkeys(names))})
    return net


def _train_memory(
    net: Waterline,
    recipe: Recipe,
    bank: Bank,
    out: Path,
    report: Callable[[float, dict[str, float]], None],
) -> None:
    if recipe.memory is None:
        return
    clips = (
        rendering.clips(recipe.simulated[0], recipe.size, net.grid_size) if recipe.simulated else []
    )
    net.frame.requires_grad_(False)
    batches = clip_batches(bank, clips, recipe.memory.batch, net, recipe.augmentation)
    fit(net, batches, clip_loss, recipe.memory, out, report=report)
