"""`vessel-seg label`: a model-labelled data set from footage, and its correction in CVAT."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vessel_seg.cli.options import (
    CameraHeight,
    Config,
    ImageTopic,
    Model,
    Platform,
    RigCamera,
    gather_settings,
)
from vessel_seg.cli.shared import Output, Overwrite, progress, progress_bar
from vessel_seg.errors import InputError, needs_extra

if TYPE_CHECKING:
    from vessel_seg.io.frames import Frames
    from vessel_seg.settings import Settings
    from vessel_seg_training.labelling.footage import Refiner

log = logging.getLogger(__name__)

_HUB = "a name on Hugging Face, or a folder."


def label(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A bag, a video or a folder of pictures.")
    ],
    output: Output,
    frames: Annotated[
        int, typer.Option(min=1, max=10_000, help="Frames to pick, with those of earlier runs.")
    ] = 20,
    carry: Annotated[
        int, typer.Option(min=0, max=50, help="Later frames to carry each mask to, 0.2 s apart.")
    ] = 2,
    to_cvat: Annotated[
        bool, typer.Option("--to-cvat", help="Write the data set INPUT as CVAT's archives.")
    ] = False,
    from_cvat: Annotated[
        bool, typer.Option("--from-cvat", help="Take CVAT's export INPUT into the data set at -o.")
    ] = False,
    vessels: Annotated[
        bool, typer.Option("--vessels", help="Copy the data set INPUT with its vessels marked.")
    ] = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="Run SAM 2 and DETR at half size, for a CPU.")
    ] = False,
    sam: Annotated[
        str, typer.Option(help=f"SAM 2: {_HUB} 'none' keeps the model's own masks.")
    ] = "facebook/sam2.1-hiera-tiny",
    detector: Annotated[
        str, typer.Option(help=f"DETR, for --vessels: {_HUB}")
    ] = "facebook/detr-resnet-50",
    device: Annotated[str, typer.Option(help="For SAM 2 and DETR: auto, cpu or cuda.")] = "auto",
    model: Model = None,
    platform: Platform = None,
    camera_height: CameraHeight = None,
    config: Config = None,
    camera: RigCamera = None,
    image_topic: ImageTopic = None,
    overwrite: Overwrite = False,
) -> None:
    """Pick frames and propose their masks, or exchange masks with CVAT."""
    from vessel_seg.io.frames import open_frames
    from vessel_seg_training.labelling.corrections import export_to_cvat, import_from_cvat
    from vessel_seg_training.labelling.sheet import write_sheet

    if to_cvat + from_cvat + vessels > 1:
        raise InputError("Give only one of --to-cvat, --from-cvat and --vessels.")
    if overwrite and not to_cvat:
        raise InputError("--overwrite is for --to-cvat. A data set's masks are never overwritten.")
    if to_cvat:
        log.info("Wrote %d frames to %s", export_to_cvat(source, output, overwrite), output)
        return
    if from_cvat:
        log.info("Corrected %d masks.", len(import_from_cvat(source, output)))
    elif vessels:
        _mark_vessels(source, output, detector, sam, device, quick)
    else:
        settings = gather_settings(
            config, camera, model=model, platform=platform, camera_height=camera_height
        )
        footage = open_frames(source, settings, image_topic)
        _label_footage(
            source, footage, settings, output, frames, carry, _refiner(sam, device, quick)
        )
    log.info("Check the masks in %s", write_sheet(output))


def _label_footage(
    source: Path,
    footage: Frames,
    settings: Settings,
    output: Path,
    wanted: int,
    carry: int,
    refine: Refiner,
) -> None:
    from vessel_seg import Segmenter
    from vessel_seg_training.evaluation.sources import warn_of_losses
    from vessel_seg_training.labelling.footage import FootageLabeller
    from vessel_seg_training.loading import open_any_engine

    segmenter = Segmenter.from_settings(settings, engine=open_any_engine(settings))
    labeller = FootageLabeller(source, segmenter, output)
    picked = labeller.survey(progress(footage, "Choosing", footage.total), footage.total, wanted)
    warn_of_losses(footage)
    if not picked:
        log.info("%s already has its frames of this input. Raise --frames for more.", output)
        return
    names = list(progress(labeller.label(footage, picked, refine, carry), "Labelling", len(picked)))
    log.info("Model-labelled %d picked frames.", len(names))


def _refiner(source: str, device: str, quick: bool) -> Refiner:
    if source.lower() == "none":
        return lambda image, result: result.mask
    with needs_extra("train"):
        from vessel_seg_training.labelling.refining import refine
        from vessel_seg_training.labelling.sam import Sam

        sam = Sam(source, device, quick)
    return lambda image, result: refine(result, sam.encode([image])[0].odds_at_points)


def _mark_vessels(
    source: Path, output: Path, detector: str, sam: str, device: str, quick: bool
) -> None:
    from vessel_seg_training.datasets import open_dataset

    dataset = open_dataset(source)
    with needs_extra("train"):
        from vessel_seg_training.labelling.vessels import VesselLabeller, label_vessels

        labeller = VesselLabeller(detector, sam, device, quick)
    with progress_bar("Marking vessels", len(dataset)) as advance:
        label_vessels(dataset, output, labeller, advance=advance)
