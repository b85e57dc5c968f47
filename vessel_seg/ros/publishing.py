"""Publishers that cost nothing while nobody listens."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.qos import QoSProfile

DEPTH = 10
DEPTHS = {"points": 2, "vessel_fixes": 100}


def full_name(node: Node) -> str:
    """The node's name in its namespace, without the leading slash."""
    return f"{node.get_namespace()}/{node.get_name()}".lstrip("/")


def create_publisher(node: Node, kind: Any, topic: str, qos: QoSProfile | int = DEPTH) -> Any:
    """A reliable publisher. It has no QoS events, which the executor would visit at every wake."""
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=events)


class Topics:
    """The publishers of one camera, or of a rig as a whole."""

    def __init__(self, node: Node, camera: str, types: dict[str, Any]) -> None:
        prefix = f"~/{camera}/" if camera else "~/"
        self.publishers = {
            name: create_publisher(node, kind, prefix + name, DEPTHS.get(name, DEPTH))
            for name, kind in types.items()
        }
        self.level_frame = "_".join(filter(None, (full_name(node), camera, "level")))

    def wanted(self, name: str) -> bool:
        return name in self.publishers and self.publishers[name].get_subscription_count() > 0

    def send(self, name: str, make: Callable[[], Any]) -> None:
        """Publish what `make` gives, unless that is None."""
        if self.wanted(name) and (message := make()) is not None:
            self.publishers[name].publish(message)
