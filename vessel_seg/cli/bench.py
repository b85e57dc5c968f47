"""`vessel-seg bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vessel_seg.cli.demo import BAG
from vessel_seg.cli.options import Config, ImageTopic, Platform
from vessel_seg.cli.shared import Overwrite, parse_size, progress_bar
from vessel_seg.errors import InputError

RESULTS = "bench.json"


def bench(
    source: Annotated[
        Path | None, Argument(metavar="INPUT", help="Video, folder or bag. Default: the demo.")
    ] = None,
    peer: Annotated[list[Path] | None, Option(help="An ONNX file to time beside ours.")] = None,
    cameras: Annotated[int | None, Option(min=1, help="Time a rig of this many instead.")] = None,
    size: Annotated[str | None, Option(help="Default: 1280x720, or 640x480 for a rig.")] = None,
    rounds: Annotated[int, Option(min=1, help="Rounds of ten calls each.")] = 20,
    config: Config = None,
    model: Annotated[Path | None, Option(help="An ONNX model file.")] = None,
    platform: Platform = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or tensorrt.")] = None,
    precision: Annotated[str | None, Option(help="auto, f32, bf16, f16 or int8.")] = None,
    threads: Annotated[int | None, Option(help="CPU threads for the network.")] = None,
    image_topic: ImageTopic = None,
    output: Annotated[Path | None, Option("--output", "-o", help=f"Folder for {RESULTS}.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Time each stage of a frame, beside other networks, or the frame rate of a rig."""
    from vessel_seg.bench import load_clip, time_calls, time_rig
    from vessel_seg.io.frames import open_frames
    from vessel_seg.io.output import check_output, write_atomically
    from vessel_seg.settings import Settings, load_settings

    if cameras and peer:
        raise InputError("Peers are timed beside one camera. Leave out --cameras or --peer.")
    if source is None:
        source, config = BAG, config or BAG / "settings.yaml"
    given = {
        "model": model,
        "platform": platform,
        "device": device,
        "precision": precision,
        "threads": threads,
    }
    settings = load_settings(config) if config else Settings()
    settings = settings.replace(**{k: v for k, v in given.items() if v is not None})
    width_height = parse_size(size or ("640x480" if cameras else "1280x720"))
    clip = load_clip(open_frames(source, settings, image_topic), width_height)
    if output:
        check_output(output, [RESULTS], overwrite)
    with progress_bar("Timing", rounds + 1) as advance:
        if cameras:
            report = time_rig(settings, clip, cameras, rounds, advance)
        else:
            report = time_calls(settings, clip, peer or (), rounds, advance)
    typer.echo("\n".join(report.lines()))
    if output:
        output.mkdir(parents=True, exist_ok=True)
        write_atomically(output / RESULTS, json.dumps(asdict(report), indent=2) + "\n")
