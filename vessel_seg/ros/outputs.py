"""The output topics. A message is only made when its topic has a subscriber."""

from functools import cache
from typing import Any

import cv2
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CompressedImage, Image, LaserScan, NavSatFix, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from vessel_seg.io.drawing import draw_overlay
from vessel_seg.result import Result
from vessel_seg.rig import Merged
from vessel_seg.ros import detections, markers, messages
from vessel_seg.ros.optional import tf2_msgs, vision_msgs
from vessel_seg.ros.publishing import Topics, create_publisher
from vessel_seg.scene import Observation
from vessel_seg.settings import Settings
from vessel_seg.sync import PosedFrame

MERGED_TOPICS = {"scan": LaserScan, "free_space": OccupancyGrid}
CAMERA_TOPICS = {
    **MERGED_TOPICS,
    "mask": Image,
    "confidence": Image,
    "overlay": Image,
    "overlay/compressed": CompressedImage,
    "shoreline": MarkerArray,
    "shoreline_pixels": MarkerArray,
    "points": PointCloud2,
    "vessel_markers": MarkerArray,
    "vessel_fixes": NavSatFix,
}
if vision_msgs:
    CAMERA_TOPICS["vessels"] = vision_msgs.Detection2DArray
    CAMERA_TOPICS["vessels_3d"] = vision_msgs.Detection3DArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
JPEG_OPTIONS = (cv2.IMWRITE_JPEG_QUALITY, 85)


class Outputs:
    """Publishes results. Each camera may call it from a thread of its own."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self._node = node
        self._cameras = {n: Topics(node, n, CAMERA_TOPICS) for n in settings.cameras or [""]}
        self._merged = Topics(node, "", MERGED_TOPICS if settings.cameras else {})
        self._tf = tf2_msgs and create_publisher(node, tf2_msgs.TFMessage, "/tf", 100)
        self._labels = vision_msgs and create_publisher(
            node, vision_msgs.LabelInfo, "~/labels", LATCHED
        )

    @property
    def level_frames(self) -> list[str]:
        return [topics.level_frame for topics in (self._merged, *self._cameras.values())]

    @property
    def merged_wanted(self) -> bool:
        return any(map(self._merged.wanted, MERGED_TOPICS))

    def labels(self, settings: Settings) -> None:
        if self._labels:
            self._labels.publish(detections.labels(settings.min_confidence))

    def camera(self, name: str, frame: PosedFrame, result: Result, metres: bool) -> None:
        """What a boat steers by goes first, and what people look at goes last."""
        topics, header, scene = self._cameras[name], frame.message.header, result.scene
        level = self._level(topics, frame, scene) if metres else None
        if level:
            self._free_space(topics, level, scene)
        topics.send("mask", lambda: messages.image(header, result.mask))
        topics.send("confidence", lambda: messages.image(header, result.confidence))
        topics.send("vessels", lambda: detections.boxes(header, result.vessels))
        topics.send("shoreline_pixels", lambda: markers.polylines(header, result.shorelines))
        if level:
            _in_metres(topics, header, level, scene)
        _overlays(topics, frame, result)

    def merged(self, frame: PosedFrame, result: Result, merged: Merged) -> None:
        """`frame` and `result` are those of the camera whose level frame `merged` is in."""
        if level := self._level(self._merged, frame, result.scene):
            self._free_space(self._merged, level, merged)

    def close(self) -> None:
        groups = (self._merged, *self._cameras.values())
        own = [publisher for topics in groups for publisher in topics.publishers.values()]
        for publisher in filter(None, (*own, self._tf, self._labels)):
            self._node.destroy_publisher(publisher)

    def _level(self, topics: Topics, frame: PosedFrame, scene: Observation) -> Header | None:
        """Tell tf where the level frame is, and give a header in it; None without geometry."""
        if scene.free_space is None or scene.pose is None:
            return None
        header = frame.message.header
        placed = messages.level_transform(header, topics.level_frame, scene.pose, frame.world_frame)
        if self._tf and placed.header.frame_id:
            self._tf.publish(tf2_msgs.TFMessage(transforms=[placed]))
        return Header(stamp=header.stamp, frame_id=topics.level_frame)

    def _free_space(self, topics: Topics, level: Header, source: Observation | Merged) -> None:
        height = source.free_space.height if source.free_space else 0.0
        topics.send("scan", lambda: source.scan and messages.laser_scan(level, source.scan))
        topics.send(
            "free_space",
            lambda: source.grid and messages.occupancy_grid(level, source.grid, height),
        )


def _in_metres(topics: Topics, image: Header, level: Header, scene: Observation) -> None:
    if (space := scene.free_space) is None:
        return
    placed = level, scene.vessels, space.heading, space.height
    topics.send("vessels_3d", lambda: detections.hulls(*placed))
    if topics.wanted("vessel_fixes"):
        for fix in detections.fixes(image, scene.vessels):
            topics.publishers["vessel_fixes"].publish(fix)
    if topics.wanted("points") and scene.cloud is not None:
        topics.publishers["points"].publish(messages.point_cloud(image, scene.cloud))
    topics.send("shoreline", lambda: markers.polylines(level, scene.shorelines_metres))
    topics.send("vessel_markers", lambda: markers.vessel_markers(*placed))


def _overlays(topics: Topics, frame: PosedFrame, result: Result) -> None:
    @cache
    def picture() -> Any:
        return draw_overlay(frame.image, result.mask, result.shorelines, result.vessels)

    def encoded() -> bytes:
        return cv2.imencode(".jpg", picture(), JPEG_OPTIONS)[1].tobytes()

    header = frame.message.header
    topics.send("overlay", lambda: messages.image(header, picture()))
    topics.send("overlay/compressed", lambda: messages.jpeg(header, encoded()))
