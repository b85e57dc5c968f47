"""Publishes a bag, a video or a folder at its own pace, with /clock."""

import time
from typing import Any

from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock

from vessel_seg.errors import InputError
from vessel_seg.io.frames import CLOCK_SET_NS
from vessel_seg.ros import messages
from vessel_seg.ros.listener import IMAGE_TYPES
from vessel_seg.ros.recordings import Pictures, Recording

CLOCK_S = 0.025
SETTLE_S = 0.5
"""For the rest of a new subscriber's topics to be matched, and for the last messages to leave."""
IMAGE_QOS, QOS = QoSProfile(depth=10), QoSProfile(depth=200)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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
        awaited = [p for p in every if p.msg_type in IMAGE_TYPES] or every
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
        qos = IMAGE_QOS if kind in IMAGE_TYPES else QOS
        qos = LATCHED if topic.endswith("tf_static") else qos
        try:
            return self.create_publisher(kind, topic, qos)
        except NameValidationException as error:
            raise InputError(f"ROS 2 does not take this topic's name. {error}") from None
