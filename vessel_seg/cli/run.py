"""`vessel-seg run`: segment recordings."""

from __future__ import annotations

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vessel_seg.cli.options import (
    Calibration,
    CameraHeight,
    Config,
    ImageTopic,
    Model,
    Platform,
    RigCamera,
    SensorTopic,
    gather_settings,
)
from vessel_seg.cli.shared import Output, Overwrite, progress_bar
from vessel_seg.errors import InputError

if TYPE_CHECKING:
    from vessel_seg.offline import Job, Summary

logger = logging.getLogger(__name__)


def _option(text: str, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, **more)


def run(
    inputs: Annotated[
        list[Path], typer.Argument(help="Images, folders of images, videos, or ROS 1 or 2 bags.")
    ],
    output: Output,
    overwrite: Overwrite = False,
    config: Config = None,
    platform: Platform = None,
    model: Model = None,
    camera_height: CameraHeight = None,
    water_level: Annotated[float | None, _option("z of the water in the odometry frame.")] = None,
    calibration: Calibration = None,
    camera: RigCamera = None,
    video: Annotated[bool, _option("Write overlay.mp4.")] = True,
    with_map: Annotated[bool, typer.Option("--map", help="Add a top-down map to it.")] = False,
    start: Annotated[float, _option("Seconds to skip.", "Input")] = 0.0,
    duration: Annotated[float | None, _option("Seconds to process.", "Input")] = None,
    fps: Annotated[float, _option("The rate of a folder's pictures.", "Input")] = 10.0,
    image_topic: ImageTopic = None,
    camera_info_topic: SensorTopic = None,
    imu_topic: SensorTopic = None,
    odom_topic: SensorTopic = None,
    fix_topic: SensorTopic = None,
    workers: Annotated[int, _option("Processes on this machine.", "Many inputs", min=1)] = 1,
    ray_address: Annotated[str | None, _option("HOST:PORT of a cluster.", "Many inputs")] = None,
) -> None:
    """Segment recordings, and write masks, frames.jsonl and an overlay video."""
    from vessel_seg.io.frames import Selection
    from vessel_seg.offline import Job
    from vessel_seg_training.loading import open_any_engine

    heights = {"camera_height": camera_height, "water_level": water_level}
    settings = gather_settings(config, camera, platform=platform, model=model, **heights)
    topics = {"camera_info": camera_info_topic, "imu": imu_topic, "odom": odom_topic}
    selection = Selection({**topics, "fix": fix_topic}, start, duration, fps)
    job = Job(
        inputs[0], output, settings, image_topic, selection, calibration, overwrite, video, with_map
    )
    job = replace(job, load_engine=open_any_engine)
    if len(inputs) == 1 and not ray_address:
        run_with_progress(job)
    else:
        _run_many(job, inputs, workers, ray_address)


def run_with_progress(job: Job) -> None:
    """Run one job under a progress bar, and say how it went."""
    from vessel_seg.offline import Run

    started = Run(job)
    whole = not job.selection.start and job.selection.duration is None
    try:
        with progress_bar("Segmenting", started.frames.total if whole else None) as advance:
            summary = started.execute(advance)
    except KeyboardInterrupt:
        logger.warning("Stopped. What was written to %s is readable.", job.output)
        raise typer.Exit(130) from None
    _report(job, summary)


def _run_many(job: Job, inputs: list[Path], workers: int, ray_address: str | None) -> None:
    from vessel_seg.offline import run_batch

    with progress_bar("Inputs", len(inputs)) as advance:

        def done(finished: Job, outcome: Summary | str) -> None:
            _report(finished, outcome)
            advance()

        outcomes = run_batch(job, inputs, workers, ray_address, done)
    failed = [str(path) for path, out in zip(inputs, outcomes, strict=True) if isinstance(out, str)]
    if failed:
        raise InputError(f"{len(failed)} of {len(inputs)} inputs failed: {', '.join(failed)}.")


def _report(job: Job, outcome: Summary | str) -> None:
    if isinstance(outcome, str):
        logger.error("%s failed: %s", job.source, outcome)
    else:
        logger.info("%s\nResults are in %s.", "\n".join(outcome.lines()), job.output)
