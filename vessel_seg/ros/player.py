"""Publishes a bag, a video or a folder at its own pace, with /clock."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ament_index_python import has_resource
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from vessel_seg.errors import InputError
from vessel_seg.io.bag import Bag, is_bag
from vessel_seg.io.frames import CLOCK_SET_NS, Selection, open_frames
from vessel_seg.io.topics import SENSOR_TYPES, choose_topics
from vessel_seg.ros import messages

CLOCK_S = 0.025
SETTLE_S = 0.5
"""For the rest of a new subscriber's topics to be matched, and for the last messages to leave."""
FRAME = "camera_optical"
IMAGE_QOS, QOS = QoSProfile(depth=10), QoSProfile(depth=200)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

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


class Player(Node):
    """Never spun: it only publishes."""

    def __init__(self, source: Recording | Pictures, rate: float) -> None:
        super().__init__("player", start_parameter_services=False)
        self._source, self._rate = source, rate
        self._clock_out = self.create_publisher(Clock, "/clock", 10)
        self._clock_due_s = 0.0
        self._out = {name: [self._advertise(name, kind)] for name, kind in source.types.items()}
        taken = {publishers[0].topic_name for publishers in self._out.values()}
        for name, alias in source.aliases.items():
            if self.resolve_topic_name(alias) not in taken:
                self._out[name].append(self._advertise(alias, source.types[name]))

    def wait_for_subscriber(self, timeout_s: float) -> None:
        """Until someone listens to an image topic, or to any topic of a bag without one."""
        every = [publisher for publishers in self._out.values() for publisher in publishers]
        awaited = [p for p in every if p.msg_type in (Image, CompressedImage)] or every
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s and self.context.ok():
            if any(publisher.get_subscription_count() for publisher in awaited):
                time.sleep(SETTLE_S)
                return
            time.sleep(CLOCK_S)

    def play(self, loop: bool) -> None:
        while self.context.ok():
            if not self.play_once():
                raise InputError("Nothing in the input could be read.")
            if not loop:
                time.sleep(SETTLE_S)
                return
            time.sleep(4 * CLOCK_S)

    def play_once(self) -> int:
        """Gives the number of messages."""
        count, origin_ns, started_s, last_ns = 0, 0, 0.0, 0
        for topic, time_ns, message in self._source:
            if not count or not -1e9 <= time_ns - last_ns <= CLOCK_SET_NS:
                origin_ns, started_s, self._clock_due_s = time_ns, time.monotonic(), 0.0
            self._keep_time(origin_ns, started_s, time_ns)
            for publisher in self._out[topic]:
                publisher.publish(message)
            count, last_ns = count + 1, time_ns
        return count

    def _keep_time(self, origin_ns: int, started_s: float, until_ns: int) -> None:
        """Sleep until the recording reaches `until_ns`, and publish the clock meanwhile."""
        due_s = started_s + (until_ns - origin_ns) / 1e9 / self._rate
        while True:
            now_s = time.monotonic()
            if now_s >= self._clock_due_s:
                self._clock_due_s = now_s + CLOCK_S
                now_ns = origin_ns + round((now_s - started_s) * self._rate * 1e9)
                self._clock_out.publish(Clock(clock=messages.stamp(min(now_ns, until_ns))))
            if now_s >= due_s:
                return
            time.sleep(min(due_s, self._clock_due_s) - now_s)

    def _advertise(self, topic: str, kind: Any) -> Any:
        qos = IMAGE_QOS if kind in (Image, CompressedImage) else QOS
        qos = LATCHED if topic.endswith("tf_static") else qos
        try:
            return self.create_publisher(kind, topic, qos)
        except NameValidationException as error:
            raise InputError(f"ROS 2 does not take this topic's name. {error}") from None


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
