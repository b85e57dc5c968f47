"""`vessel-seg play`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from vessel_seg.cli.demo import BAG
from vessel_seg.errors import InputError
from vessel_seg.ros import require_ros


def play(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A bag, video, folder or picture, or `demo`.")
    ],
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    rate: Annotated[float, typer.Option(help="Speed; 2 is twice as fast as recorded.")] = 1.0,
    fps: Annotated[float, typer.Option(help="Pictures a second, for a folder.")] = 10.0,
    image_topic: Annotated[
        str | None, typer.Option(help="Which of a bag's cameras; else, the topic to publish.")
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, help="The most seconds to wait for a subscriber.")
    ] = 5.0,
    remap: Annotated[
        list[str] | None, typer.Option("--remap", "-r", help="A ROS rule, FROM:=TO.")
    ] = None,
    _ros_args: Annotated[bool, typer.Option("--ros-args", hidden=True)] = False,
) -> None:
    """Publish a bag, a video or a folder on ROS 2 topics, with /clock."""
    if not (0 < rate < 1e6 and 0 < fps < 1e6):
        raise InputError("--rate and --fps must be above 0, and under a million.")
    require_ros()
    from vessel_seg.ros.context import running_ros
    from vessel_seg.ros.player import Player
    from vessel_seg.ros.recordings import open_source

    opened = open_source(BAG if source == "demo" else Path(source).expanduser(), image_topic, fps)
    rules = [part for rule in remap or () for part in ("-r", rule)]
    with running_ros(["play", "--ros-args", *rules]):
        player = Player(opened, rate)
        player.wait_for_subscriber(wait)
        logging.getLogger(__name__).info("Playing %s", ", ".join(opened.types))
        player.play(loop)
