"""A bag, a video or a folder, as the messages that the player publishes."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ament_index_python import has_resource
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from vessel_seg.errors import InputError
from vessel_seg.io.bag import Bag, is_bag
from vessel_seg.io.frames import Selection, open_frames
from vessel_seg.io.topics import SENSOR_TYPES, choose_topics
from vessel_seg.ros import messages

FRAME = "camera_optical"

logger = logging.getLogger(__name__)

Record = tuple[str, int, Any]
"""A topic, a time, and a message or its bytes."""


class Recording:
    """A bag. Its topics keep their names, and those that the node needs also get the node's."""

    def __init__(self, path: Path, image_topic: str | None) -> None:
        self._bag = bag = Bag(path)
        topics = [t for t in bag.topics.values() if t.count and t.name.strip("/") != "clock"]
        found = {t.name: _installed(t.type) if _is_playable(bag, t) else None for t in topics}
        self.types = {name: kind for name, kind in found.items() if kind}
        if left_out := [f"{t.name} ({t.type})" for t in topics if t.name not in self.types]:
            logger.warning("Left out, as ROS here lacks their types: %s", ", ".join(left_out))
        if not self.types:
            raise InputError(f"{path} holds no messages that can be played.")
        self.aliases: dict[str, str] = {}
        try:
            chosen = choose_topics(bag, image_topic)
        except InputError as error:
            if image_topic:
                raise
            logger.warning("%s", error)
        else:
            roles = chosen.roles().items()
            self.aliases = {name: role for name, role in roles if role in SENSOR_TYPES}
            compressed = self.types[chosen.image] is CompressedImage
            self.aliases[chosen.image] = "image/compressed" if compressed else "image"

    def __iter__(self) -> Iterator[Record]:
        for topic, log_ns, data in self._bag.raw_messages(self.types):
            yield topic, log_ns, bytes(data)


class Pictures:
    """A video, a folder or one picture, on one topic, stamped from the time of day."""

    def __init__(self, path: Path, image_topic: str | None, fps: float) -> None:
        self._open = lambda: open_frames(path, selection=Selection(fps=fps))
        self._open()
        self._start_ns = time.time_ns()
        self._topic = image_topic or "image"
        self.types: dict[str, Any] = {self._topic: Image}
        self.aliases: dict[str, str] = {}

    def __iter__(self) -> Iterator[Record]:
        for frame in self._open():
            stamp_ns = self._start_ns + frame.stamp_ns
            header = Header(stamp=messages.stamp(stamp_ns), frame_id=FRAME)
            try:
                yield self._topic, stamp_ns, messages.image(header, frame.image)
            except InputError as error:
                logger.warning("Left out: %s", error)


def open_source(path: Path, image_topic: str | None, fps: float) -> Recording | Pictures:
    """Whatever `path` is."""
    if path.exists() and is_bag(path):
        return Recording(path, image_topic)
    return Pictures(path, image_topic, fps)


def _is_playable(bag: Bag, topic: Any) -> bool:
    """ROS 2's bytes pass as they are, and ROS 1's have to be converted."""
    return bool(topic.serialisation == "cdr" or bag.can_read(topic))


def _installed(type_name: str) -> Any:
    """The class of a message type, if this ROS has it. A bag may name anything, so ask ament."""
    package, _, name = type_name.partition("/msg/")
    with suppress(ImportError, OSError):
        if package.isidentifier() and (
            package.endswith("_msgs") or has_resource("rosidl_interfaces", package)
        ):
            return getattr(import_module(f"{package}.msg"), name, None)
    return None
