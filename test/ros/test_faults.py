"""Sensors that lie, stop or jump. Masks go on, and no free water is claimed without evidence."""

import signal
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import sea
from ros.painted import GEOMETRY, Voyage, assign, header, stamp_ns
from ros.peer import pixels, stamps, values

from vessel_seg.classes import UNKNOWN
from vessel_seg.ros import messages
from vessel_seg.ros.health import ERROR, OK, WARN
from vessel_seg.sync import stamp_of

OPEN_SEA = Voyage()
BUOY = Voyage((sea.block(8.4, 0, 0.8, 0.8),), sway=0)


def shift_stamp(message):
    message.header.stamp.sec += 37


def zero_stamp(message):
    message.header.stamp = messages.stamp(0)


def drop_orientation(message):
    assign(message.orientation, (0, 0, 0, 0))
    message.orientation_covariance[0] = -1


def misorder_quaternion(message):
    turn = message.orientation
    assign(turn, (turn.w, turn.x, turn.y, turn.z))


@pytest.mark.parametrize(
    ("fault", "cause", "pose_used"),
    [
        (shift_stamp, "s ahead of the camera", "False"),
        (zero_stamp, "zero stamps", "False"),
        (drop_orientation, "only its gyro", "True"),
        (misorder_quaternion, "from the gravity", "False"),
    ],
)
def test_a_faulty_imu_is_named_and_gives_no_scan(peer, fault, cause, pose_used):
    peer.start(**GEOMETRY)
    peer.sail(OPEN_SEA, 3, imu=fault, odom=None)
    peer.sail_until(peer.says("scan", cause, ERROR), OPEN_SEA, imu=fault, odom=None)
    assert peer.says("imu", cause, WARN)()
    assert values(peer.status["masks"])["pose_used"] == pose_used
    assert np.mean(pixels(peer.masks[-1]) == OPEN_SEA.mask(peer.t)) > 0.99
    assert not peer.scans


def test_odometry_that_stops_or_jumps_leaves_the_ranges_right(peer):
    def jump(message):
        message.pose.pose.position.y += 50

    peer.start(**GEOMETRY)
    peer.next_scan(BUOY)
    peer.sail(BUOY, 20, odom=None)
    peer.sail_until(peer.says("odom", "", WARN), BUOY, odom=None)
    peer.sail(BUOY, 3)
    peer.sail(BUOY, 3, odom=jump)
    peer.sail_until(peer.says("odom", "OK", OK), BUOY, odom=jump)
    assert len(peer.scans) > 20
    for scan in peer.scans:
        assert sea.reading(scan, 0) == pytest.approx(8, abs=0.5)
        assert sea.reading(scan, 15) == sea.reading(scan, -15) == np.inf


def test_a_binned_calibration_gives_the_same_ranges(peer):
    def binned(message):
        full = Voyage(size=(320, 240)).camera_info(0)
        message.width, message.height, message.k = full.width, full.height, full.k
        message.binning_x = message.binning_y = 2

    peer.start(**GEOMETRY)
    plain = peer.next_scan(BUOY)
    assert sea.reading(peer.next_scan(BUOY, camera_info=binned), 0) == pytest.approx(
        sea.reading(plain, 0), abs=0.2
    )


def test_a_calibration_that_cannot_fit_gives_no_metres_and_the_reason(peer):
    def wrong(message):
        message.width, message.height = 1920, 480

    peer.start(**GEOMETRY)
    peer.sail_until(peer.says("scan", "1920", ERROR), BUOY, camera_info=wrong)
    assert peer.says("camera_info", "1920", WARN)()
    assert not peer.scans


def test_without_a_height_there_are_no_metres_and_the_log_says_why(peer, caplog):
    peer.start(mount_rpy=GEOMETRY["mount_rpy"])
    peer.sail_until(lambda: "camera_height" in caplog.text, BUOY)
    assert not peer.scans


@pytest.mark.parametrize(("grey", "cause"), [(0, "black"), (255, "white"), (90, "covered")])
def test_a_blind_camera_stops_the_scan_and_raises_an_error(peer, grey, cause):
    def blank(t):
        return messages.image(header(t, "camera_optical"), np.full((120, 160), grey, np.uint8))

    peer.start(**GEOMETRY)
    peer.next_scan(OPEN_SEA)
    first = stamp_ns(peer.t)
    peer.sail_until(peer.says("masks", cause, ERROR), OPEN_SEA, image=blank)
    last = stamp_ns(peer.t)
    assert (pixels(peer.masks[-1]) == UNKNOWN).all()
    peer.next_scan(OPEN_SEA)
    assert not [stamp for stamp in stamps(peer.scans) if first < stamp <= last]


def test_a_frozen_picture_stops_the_scan_once_the_imu_turns(peer):
    def frozen(t):
        return messages.image(header(t, "camera_optical"), OPEN_SEA.picture(0))

    peer.start(**GEOMETRY)
    peer.sail(OPEN_SEA, 5, image=frozen)
    late = peer.sail(OPEN_SEA, 5, image=frozen)
    peer.sail_until(peer.says("masks", "frozen", ERROR), OPEN_SEA, image=frozen)
    assert (pixels(peer.masks[-1]) == UNKNOWN).all()
    peer.next_scan(OPEN_SEA)
    assert not set(late) & set(stamps(peer.scans))


def test_a_buoy_stays_marked_below_the_view(peer):
    voyage = Voyage((sea.block(6, 0, 0.4, 0.4, top=0.2),), speed=2, sway=0)
    peer.start(**GEOMETRY)
    peer.sail(voyage, 24)
    peer.until(lambda: stamp_ns(peer.t) in stamps(peer.scans))
    assert len(np.unique(voyage.mask(peer.t))) == 2
    assert np.nanmin(peer.scans[-1].ranges) == pytest.approx(5.8 - 2 * peer.t, abs=0.3)


def test_a_buoy_is_marked_at_once_and_then_cleared(peer):
    calm = Voyage(sway=0)
    peer.start(**GEOMETRY)
    assert sea.reading(peer.next_scan(calm), 0) == np.inf
    shown = peer.sail(BUOY, 10)
    assert sea.reading(peer.next_scan(calm), 0) == np.inf
    marked = [sea.reading(scan, 0) for scan in peer.scans if stamp_of(scan) in shown]
    assert marked
    assert marked == pytest.approx([8] * len(marked), abs=0.5)


def test_the_own_bow_is_no_obstacle_under_its_mask_and_a_quay_is(peer, tmp_path):
    bow, quay = sea.block(1.5, 0, 2, 0.5, top=0.6), sea.block(6, 3, 12, 2)
    hull = np.isin(Voyage((bow,), sway=0).mask(0), 0).astype(np.uint8) * 255
    cv2.imwrite(str(tmp_path / "hull.png"), cv2.dilate(hull, None))
    peer.start(hull_mask=str(tmp_path / "hull.png"), **GEOMETRY)
    scan = peer.next_scan(Voyage((bow, quay), sway=0))
    assert not np.isfinite(sea.reading(scan, 0))
    assert sea.reading(scan, 30) == pytest.approx(4, abs=0.3)


def test_a_frame_that_comes_seconds_late_or_twice_gives_no_scan(peer):
    peer.start(**GEOMETRY)
    peer.next_scan(OPEN_SEA)
    peer.send("image", OPEN_SEA.image(peer.t))
    late, until = peer.t + 0.1, time.monotonic() + 1.5
    while time.monotonic() < until or peer.t < late + 1.5:
        peer.sense(OPEN_SEA)
        time.sleep(0.1)
    peer.segment(OPEN_SEA.image(late))
    peer.next_scan(OPEN_SEA)
    assert stamp_ns(late) not in stamps(peer.scans)
    assert len(set(stamps(peer.scans))) == len(peer.scans)


@pytest.mark.parametrize("frames_before", [0, 3])
def test_a_frame_that_lay_waiting_in_a_suspended_node_gives_no_scan(peer, frames_before):
    node = peer.spawn_node(**GEOMETRY)
    for _ in range(frames_before):
        peer.next_scan(OPEN_SEA)
    node.send_signal(signal.SIGSTOP)
    peer.until(lambda: ") T " in Path(f"/proc/{node.pid}/stat").read_text())
    peer.sense(OPEN_SEA)
    peer.send("image", OPEN_SEA.image(peer.t))
    old = stamp_ns(peer.t)
    time.sleep(1.2)
    node.send_signal(signal.SIGCONT)
    peer.until(lambda: old in stamps(peer.masks))
    peer.next_scan(OPEN_SEA)
    assert old not in stamps(peer.scans)


def test_each_publisher_can_be_killed_and_restarted(peer):
    def start(topic):
        return peer.spawn(sys.executable, "-m", "ros.driver", topic)

    def after(received, then_ns):
        return [stamp for stamp in stamps(received) if stamp > then_ns]

    peer.start(**GEOMETRY | {"pose_wait": 0.5})
    drivers = {topic: start(topic) for topic in ("image", "camera_info", "imu", "odom")}
    peer.until(lambda: peer.scans and all(peer.says(topic, "OK")() for topic in drivers))
    for topic, driver in drivers.items():
        driver.stop(signal.SIGKILL)
        killed_ns = time.time_ns() + 20_000_000
        if topic == "image":
            peer.until(peer.says("scan", "No images", ERROR))
            assert not after(peer.masks, killed_ns)
            assert not after(peer.scans, killed_ns)
        elif topic == "camera_info":
            peer.until(lambda then=killed_ns: after(peer.scans, then))
        else:
            peer.until(peer.says(topic, "silent", WARN))
            peer.until(lambda then=killed_ns: after(peer.masks, then))
            assert topic == "odom" or not after(peer.scans, killed_ns)
        count = int(values(peer.status[topic])["received"])
        start(topic)
        peer.until(lambda t=topic, n=count: int(values(peer.status[t])["received"]) > n + 2)
        peer.until(lambda then=time.time_ns(): after(peer.scans, then))  # noqa: B008
