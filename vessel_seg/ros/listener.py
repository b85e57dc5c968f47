"""One input: a subscription that follows the type and QoS of its publishers as they come and go."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from vessel_seg.ros.intake import Intake
from vessel_seg.ros.optional import message_filters

IMAGE_TYPES = (Image, CompressedImage)
IMAGE_DEPTH = 10
SAMPLE_DEPTH = 400


def type_name(message_type: Any) -> str:
    """A message class's name in the ROS graph, such as sensor_msgs/msg/Imu."""
    return f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"


@dataclass(frozen=True)
class _Terms:
    """What a subscription asks for."""

    topic: str
    type: Any
    reliable: bool
    latched: bool


class Listener:
    """Listens to the first of `topics` that has a publisher, as the first of `types` on offer.

    It asks for reliable delivery unless some publisher is best effort, which a reliable
    subscriber would not hear.
    """

    def __init__(
        self,
        node: Node,
        intake: Intake,
        topics: Sequence[str],
        types: Sequence[Any],
        callback: Callable[[Any], None],
        latched: bool = False,
    ) -> None:
        self.types = types
        self.publishers: list[Any] = []
        self.count = 0
        self._node, self._intake, self._callback = node, intake, callback
        self._topics, self._latched = topics, latched
        self._heard_s = -float("inf")
        self._terms: _Terms | None = None
        self._subscription: Any = None
        self.topic = ""
        """The topic in use, after remapping."""
        self.match()

    @property
    def silent_s(self) -> float:
        """Seconds since the last message; infinite before the first."""
        return time.monotonic() - self._heard_s

    @property
    def reliable(self) -> bool:
        return self._terms is None or self._terms.reliable

    def match(self) -> None:
        """Subscribe, or subscribe again if the publishers now offer something else."""
        terms = self._on_offer()
        if terms == self._terms:
            return
        self.close()
        qos = QoSProfile(
            depth=IMAGE_DEPTH if terms.type in IMAGE_TYPES else SAMPLE_DEPTH,
            reliability=ReliabilityPolicy["RELIABLE" if terms.reliable else "BEST_EFFORT"],
            durability=DurabilityPolicy["TRANSIENT_LOCAL" if terms.latched else "VOLATILE"],
        )
        self._subscription = self._subscribe(terms, qos)
        self._intake.add(self._subscription, urgent=terms.type in IMAGE_TYPES)
        self._terms = terms
        self.topic = self._node.resolve_topic_name(terms.topic)

    def close(self) -> None:
        if self._subscription is not None:
            self._intake.remove(self._subscription)
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._terms = None

    def _on_offer(self) -> _Terms:
        offers = ((topic, self._node.get_publishers_info_by_topic(topic)) for topic in self._topics)
        topic, self.publishers = next((o for o in offers if o[1]), (self._topics[0], []))
        offered = {publisher.topic_type for publisher in self.publishers}
        kind = next((t for t in self.types if type_name(t) in offered), self.types[0])
        profiles = [p.qos_profile for p in self.publishers if p.topic_type == type_name(kind)]
        reliable = all(p.reliability != ReliabilityPolicy.BEST_EFFORT for p in profiles)
        # A calibration may be published once and latched. A latched image or pose is stale.
        kept = [p.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in profiles]
        latched = kind is CameraInfo and bool(kept) and all(kept)
        if self._latched:  # A bridge or a converted bag may offer static transforms unlatched.
            latched = any(kept) or not kept
        return _Terms(topic, kind, reliable, latched)

    def _subscribe(self, terms: _Terms, qos: QoSProfile) -> Any:
        if message_filters is None:
            return self._node.create_subscription(terms.type, terms.topic, self._receive, qos)
        subscriber = message_filters.Subscriber(
            self._node, terms.type, terms.topic, qos_profile=qos
        )
        subscriber.registerCallback(self._receive)
        return subscriber.sub

    def _receive(self, message: Any) -> None:
        self.count += 1
        self._heard_s = time.monotonic()
        self._callback(message)
