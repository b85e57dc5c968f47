"""`vessel-seg simulate`."""

import logging
from typing import Annotated, Any

import typer

from vessel_seg.cli.shared import Output, Overwrite, parse_size, progress_bar
from vessel_seg.errors import InputError, needs_extra

log = logging.getLogger(__name__)
MAX_RUNS = 100_000


def _option(text: str, panel: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False)


_CAMERA, _SCENE, _BAG = "Camera", "Scene (drawn from the seed unless given)", "Bag"


def simulate(
    output: Output,
    layout: Annotated[str, typer.Option("--format", help="bag, dataset or marsyn.")] = "bag",
    seed: Annotated[int, typer.Option(help="The first run's seed; later runs count up.")] = 0,
    runs: Annotated[
        int, typer.Option(min=1, max=MAX_RUNS, help="Videos to make. A bag holds one.")
    ] = 1,
    frames: Annotated[int, typer.Option(help="Frames in a run.")] = 100,
    fps: Annotated[float | None, typer.Option(help="Default: 10, and 24 for marsyn.")] = None,
    platform: Annotated[str | None, typer.Option(help="boat, or drone (marsyn's default).")] = None,
    overwrite: Overwrite = False,
    size: Annotated[str, _option("WIDTHxHEIGHT. Default: 320x240.", _CAMERA)] = "320x240",
    lens: Annotated[
        str | None, _option("pinhole (default), distorted or fisheye.", _CAMERA)
    ] = None,
    antialias: Annotated[
        int | None, _option("Samples along a pixel's side, 1 to 4.", _CAMERA)
    ] = None,
    rig: Annotated[bool | None, _option("Five cameras round the boat.", _CAMERA, "--rig")] = None,
    bow: Annotated[bool | None, _option("Show the boat's own bow.", _CAMERA, "--bow")] = None,
    ashore: Annotated[bool | None, _option("Stand on the bank.", _CAMERA, "--ashore")] = None,
    follow: Annotated[bool | None, _option("The drone circles a vessel.", _CAMERA)] = None,
    defects: Annotated[
        bool | None, _option("Noise, blur and colour cast. Default: on.", _CAMERA)
    ] = None,
    setting: Annotated[str | None, _option("open_sea, coast, harbour or river.", _SCENE)] = None,
    light: Annotated[str | None, _option("day, dusk or night.", _SCENE)] = None,
    sea_state: Annotated[float | None, _option("0 (a mirror) to 1 (whitecaps).", _SCENE)] = None,
    vessels: Annotated[int | None, _option("Number of vessels.", _SCENE)] = None,
    buoys: Annotated[int | None, _option("Number of buoys, poles and debris.", _SCENE)] = None,
    height: Annotated[float | None, _option("Camera above the water, in metres.", _SCENE)] = None,
    hfov_deg: Annotated[float | None, _option("Horizontal field of view.", _SCENE)] = None,
    pitch_deg: Annotated[float | None, _option("Positive looks down.", _SCENE)] = None,
    speed: Annotated[float | None, _option("Metres a second.", _SCENE)] = None,
    turn_rate_deg: Annotated[float | None, _option("A second; positive is left.", _SCENE)] = None,
    vibration: Annotated[float | None, _option("0 to 1.", _SCENE)] = None,
    mount_error_deg: Annotated[
        tuple[float, float, float] | None, _option("Roll, pitch and yaw that tf lacks.", _BAG)
    ] = None,
    time_offset: Annotated[float | None, _option("Seconds that image stamps lack.", _BAG)] = None,
    imu_rate: Annotated[float | None, _option("Hz. Default: 200.", _BAG)] = None,
    quality: Annotated[int | None, _option("JPEG quality. Default: 90.", _BAG)] = None,
    truth: Annotated[bool | None, _option("Write truth/ too. Default: on.", _BAG)] = None,
) -> None:
    """Render sea scenes with exact masks and poses, as a ROS 2 bag or a data set."""
    given = {name: value for name, value in locals().items() if value is not None}
    with needs_extra("train"):
        from vessel_seg_training import simulator

    if layout not in ("bag", "dataset", "marsyn"):
        raise InputError(f"--format is bag, dataset or marsyn; got {layout!r}.")
    if layout == "bag" and runs > 1:
        raise InputError("A bag holds one run. Use --format dataset or --format marsyn for more.")
    for_bag = {name: given[name] for name in ("imu_rate", "quality", "truth") if name in given}
    if layout != "bag" and (for_bag or time_offset):
        raise InputError("--imu-rate, --quality, --truth and --time-offset need --format bag.")
    chosen: dict[str, Any] = {
        name: given[name] for name in given.keys() & simulator.Scenario.__annotations__
    }
    chosen["size"] = parse_size(size)
    make: Any = simulator.marsyn_scenario if layout == "marsyn" else simulator.Scenario
    scenarios = [make(**chosen | {"seed": seed + run}) for run in range(runs)]
    first = simulator.Simulation(scenarios[0])
    total = runs * frames * len(first.cameras)
    with progress_bar("Rendering", total) as advance:
        common: dict[str, Any] = {"overwrite": overwrite, "on_frame": advance}
        if layout == "bag":
            simulator.write_bag(first, output, **for_bag, **common)
        else:
            write = simulator.write_marsyn if layout == "marsyn" else simulator.write_dataset
            write(scenarios, output, **common)
    log.info("Wrote %d frames to %s.", total, output)
