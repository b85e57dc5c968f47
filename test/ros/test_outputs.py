"""What each topic says about a scene whose truth is known."""

import math

import cv2
import numpy as np
import pytest
import sea
from geometry_msgs.msg import TransformStamped
from ros.painted import GEOMETRY, MOUNT, Voyage, header
from ros.peer import pixels
from sensor_msgs.msg import NavSatFix, NavSatStatus
from visualization_msgs.msg import Marker

from vessel_seg.classes import NAMES, VESSEL, WATER
from vessel_seg.geometry import OPTICAL_IN_BODY, rpy_matrix
from vessel_seg.ros import messages
from vessel_seg.ros.optional import tf2_msgs, vision_msgs
from vessel_seg.ros.outputs import CAMERA_TOPICS, LATCHED
from vessel_seg.sync import stamp_of

QUAY, SHIP = sea.block(10, -4, 2, 4), sea.ship(9, 3, 2, 2, top=1.2)
HARBOUR = Voyage((QUAY, SHIP), sway=0)
needs_tf = pytest.mark.skipif(not tf2_msgs, reason="needs tf2_msgs")


def latest(peer, *topics, voyage=HARBOUR, **changes):
    heard = [peer.listen(topic) for topic in topics]
    peer.sail(voyage, 5, **changes)
    peer.sail_until(lambda: all(len(received) > 4 for received in heard), voyage, **changes)
    return [received[-1] for received in heard]


def corners(array):
    assert array.markers[0].action == Marker.DELETEALL
    return np.array([(p.x, p.y, p.z) for marker in array.markers for p in marker.points])


def test_pictures_have_the_size_and_frame_of_the_image(peer):
    peer.start()
    confidence, overlay, compressed, lines = latest(
        peer, "confidence", "overlay", "overlay/compressed", "shoreline_pixels"
    )
    truth = HARBOUR.mask(0)
    assert {m.header.frame_id for m in (confidence, overlay, compressed)} == {"camera_optical"}
    assert (confidence.encoding, overlay.encoding) == ("mono8", "bgr8")
    assert pixels(confidence)[truth == WATER].mean() > 240
    decoded = cv2.imdecode(np.frombuffer(compressed.data, np.uint8), cv2.IMREAD_COLOR)
    assert np.abs(decoded.astype(int) - pixels(overlay)).mean() < 12
    assert np.abs(HARBOUR.picture(0).astype(int) - pixels(overlay)).mean() > 20
    assert len(lines.markers) == 3
    for x, y, _ in corners(lines).round().astype(int):
        assert len(np.unique(truth[y - 1 : y + 2, x - 1 : x + 2])) > 1


def test_metres_agree_with_the_scene(peer):
    peer.start(**GEOMETRY)
    scan, grid, cloud, shore = latest(peer, "scan", "free_space", "points", "shoreline")
    assert {m.header.frame_id for m in (scan, grid, shore.markers[0])} == {"segmenter_level"}

    assert scan.range_max >= 10 * sea.HEIGHT
    assert len(scan.ranges) == round((scan.angle_max - scan.angle_min) / scan.angle_increment) + 1
    assert sea.reading(scan, 0) == np.inf
    assert sea.reading(scan, -20) == pytest.approx(9 / math.cos(math.radians(20)), abs=0.5)

    def cell(x, y):
        origin, step = grid.info.origin.position, grid.info.resolution
        return grid.data[int((y - origin.y) / step) * grid.info.width + int((x - origin.x) / step)]

    assert grid.info.origin.position.z == -sea.HEIGHT
    assert (cell(5, -2), cell(13, -5.5)) == (0, -1)
    assert 100 in [cell(x, -4) for x in np.arange(8.5, 9.5, 0.02)]

    assert (cloud.header.frame_id, cloud.width, cloud.height) == ("camera_optical", 160, 120)
    points = np.frombuffer(cloud.data, np.float32).reshape(120, 160, 3)
    assert np.isnan(points[0]).all()
    assert points[-1] @ (rpy_matrix(*MOUNT) @ OPTICAL_IN_BODY)[2] == pytest.approx(-1.5, abs=0.01)

    line = corners(shore)
    assert line[:, 2] == pytest.approx(-sea.HEIGHT)
    assert line[line[:, 1] < -2.5, 0].min() == pytest.approx(9, abs=0.6)


def test_a_vessel_is_marked_and_gets_coordinates(peer):
    peer.start(true_heading=True, **GEOMETRY)
    fixes, drawn = peer.listen("vessel_fixes"), peer.listen("vessel_markers")

    def frame():
        fix = NavSatFix(header=header(peer.t + 0.1, "base_link"), latitude=60.0, longitude=5.0)
        fix.status.status = NavSatStatus.STATUS_FIX
        peer.send("fix", fix)
        peer.sail(HARBOUR)

    peer.until(lambda: len(fixes) > 3 and len(drawn[-1].markers if drawn else ()) > 1, frame)
    _, hull, label = drawn[-1].markers
    assert (hull.pose.position.x, hull.pose.position.y) == pytest.approx((9, 3), abs=1.5)
    assert label.text.startswith(f"#{hull.id}")
    assert fixes[-1].header.frame_id == f"vessel_{hull.id}"
    east, north = (fixes[-1].longitude - 5) * 55_800, (fixes[-1].latitude - 60) * 111_400
    assert (east, north) == pytest.approx((9, 3), abs=1.5)


@pytest.mark.skipif(not vision_msgs, reason="needs vision_msgs")
def test_detections_and_latched_labels(peer):
    peer.start(**GEOMETRY)
    labels = peer.listen("labels", vision_msgs.LabelInfo, LATCHED)
    (flat,), (placed,) = (m.detections for m in latest(peer, "vessels", "vessels_3d"))
    x, y, width, height = cv2.boundingRect((HARBOUR.mask(0) == VESSEL).astype(np.uint8))
    box = flat.bbox
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == pytest.approx(
        (x + width / 2, y + height / 2, width, height), abs=1
    )
    assert (flat.id, flat.results[0].hypothesis.class_id) == (placed.id, "vessel")
    centre = placed.bbox.center.position
    assert (centre.x, centre.y) == pytest.approx((9, 3), abs=1.5)
    peer.until(lambda: labels)
    assert {c.class_id: c.class_name for c in labels[0].class_map} == NAMES


@needs_tf
@pytest.mark.parametrize(("odom", "parent"), [({}, "odom"), ({"odom": None}, "camera_optical")])
def test_the_mount_comes_from_tf_and_tf_learns_the_level_frame(peer, odom, parent):
    mount = TransformStamped(header=header(0, "base_link"), child_frame_id="camera_optical")
    mount.transform.rotation = messages.rotation(rpy_matrix(*MOUNT) @ OPTICAL_IN_BODY)
    peer.advertise("/tf_static", tf2_msgs.TFMessage, LATCHED, heard=False)
    peer.send("/tf_static", tf2_msgs.TFMessage(transforms=[mount]))
    heard = peer.listen("/tf", tf2_msgs.TFMessage)
    peer.start(camera_height=sea.HEIGHT)
    scan = peer.next_scan(HARBOUR, **odom)
    assert sea.reading(scan, -20) == pytest.approx(9.6, abs=0.5)
    peer.until(lambda: stamp_of(scan) in [stamp_of(tf.transforms[0]) for tf in heard])
    placed = heard[-1].transforms[0]
    assert (placed.header.frame_id, placed.child_frame_id) == (parent, scan.header.frame_id)


@needs_tf
def test_a_static_transform_that_is_not_latched_is_heard(peer):
    mount = TransformStamped(header=header(0, "base_link"), child_frame_id="camera_optical")
    mount.transform.rotation = messages.rotation(rpy_matrix(*MOUNT) @ OPTICAL_IN_BODY)
    peer.start(camera_height=sea.HEIGHT)
    peer.send("/tf_static", tf2_msgs.TFMessage(transforms=[mount]))
    peer.until(peer.publishers["/tf_static"].get_subscription_count)
    peer.send("/tf_static", tf2_msgs.TFMessage(transforms=[mount]))
    assert sea.reading(peer.next_scan(HARBOUR), -20) == pytest.approx(9.6, abs=0.5)


def test_nothing_is_made_for_a_topic_without_subscribers(peer, monkeypatch):
    made = []

    def noting(name, make):
        return lambda *arguments: made.append(name) or make(*arguments)

    for name in ("image", "jpeg", "laser_scan", "occupancy_grid", "point_cloud", "point"):
        monkeypatch.setattr(messages, name, noting(name, getattr(messages, name)))
    monkeypatch.setattr("vessel_seg.ros.outputs.draw_overlay", noting("overlay", None))
    monkeypatch.setattr("vessel_seg.ros.markers._replacing", noting("markers", None))
    peer.start(**GEOMETRY)
    peer.next_scan(HARBOUR)
    peer.sail(HARBOUR, 2)
    assert set(made) == {"image", "laser_scan"}
    assert made.count("image") == 2 * len(peer.masks)
    advertised = {name for name, _ in peer.node.get_topic_names_and_types()}
    assert {f"/segmenter/{name}" for name in CAMERA_TOPICS} <= advertised
