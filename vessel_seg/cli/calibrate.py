"""`vessel-seg calibrate`: the camera's mount, its time offset and the own hull, from a bag."""

import logging
from pathlib import Path
from typing import Annotated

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

logger = logging.getLogger(__name__)


def calibrate(
    bag: Annotated[Path, typer.Argument(help="A bag in which the boat rocks and turns under way.")],
    output: Output = Path("calibration"),
    overwrite: Overwrite = False,
    config: Config = None,
    camera: RigCamera = None,
    platform: Platform = None,
    model: Model = None,
    camera_height: CameraHeight = None,
    calibration: Calibration = None,
    start: Annotated[float, typer.Option(help="Seconds to skip.", min=0)] = 0.0,
    duration: Annotated[
        float | None, typer.Option(help="Seconds to use, up to 600.", min=1)
    ] = None,
    image_topic: ImageTopic = None,
    camera_info_topic: SensorTopic = None,
    imu_topic: SensorTopic = None,
    odom_topic: SensorTopic = None,
) -> None:
    """Find the camera's mount, its time offset and the own hull, and write the node's YAML."""
    from vessel_seg import calibration as steps
    from vessel_seg.geometry import Camera
    from vessel_seg.io.frames import Selection
    from vessel_seg.io.output import check_output
    from vessel_seg.segmenter import Segmenter
    from vessel_seg.settings import load_settings
    from vessel_seg_training.loading import open_any_engine

    options = {"platform": platform, "model": model, "camera_height": camera_height}
    own = gather_settings(config, camera, **options)
    settings = load_settings(config) if config and camera else own
    lens = Camera.from_yaml(calibration, own.rectified) if calibration else None
    # Earlier results are refused now, but replaced only once there are new ones.
    check_output(output, steps.products(camera), overwrite)

    segmenter = Segmenter.from_settings(own.replace(hull_mask=None), engine=open_any_engine(own))
    topics = {"camera_info": camera_info_topic, "imu": imu_topic, "odom": odom_topic}
    with progress_bar("Reading") as advance:
        result = steps.calibrate(
            bag,
            own,
            lambda frame: segmenter.process(frame).mask,
            image_topic=image_topic,
            selection=Selection(topics, start, duration),
            camera=lens,
            advance=advance,
        )
    steps.check_found(result)
    output.mkdir(parents=True, exist_ok=True)
    path = steps.write_calibration(result, output, settings, camera)
    for line in steps.describe(result):
        logger.info("%s", line)
    for line in result.doubts:
        logger.warning("%s", line)
    logger.info("Wrote %s. Give it to run as --config, or to the launch as params_file.", path)
