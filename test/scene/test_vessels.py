import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sea import CAMERA, HEIGHT, block, pose_at, render, ship

from vessel_seg.classes import SKY, VESSEL, WATER
from vessel_seg.geometry import Camera, Fix, wrap_angle
from vessel_seg.scene import Scene
from vessel_seg.settings import Settings

LONG_LENS = Camera.from_fov(320, 240, math.radians(16))
DRONE = Settings(platform="drone", water_level=0, true_heading=True)
TENTH = 10**8


def boxes(*rectangles):
    mask = np.full((240, 320), WATER, np.uint8)
    for x, y, width, height in rectangles:
        mask[y : y + height, x : x + width] = VESSEL
    return mask


def from_the_air(scene, things, pitch=40, stamp=0, yaw=0, **more):
    back = 300 / math.tan(math.radians(pitch)) * np.exp(1j * math.radians(yaw))
    pose = pose_at(-back.real, -back.imag, yaw, pitch, height=300)
    mask = render(pose, things, LONG_LENS)
    return scene.update(mask, stamp, camera=LONG_LENS, pose=pose, **more).vessels


def test_without_geometry_a_vessel_has_an_id_and_a_box():
    (vessel,) = Scene(Settings()).update(boxes((30, 40, 20, 10), (99, 99, 1, 1)), 0).vessels
    assert (vessel.id, vessel.box, vessel.area, vessel.position) == (1, (30, 40, 20, 10), 200, None)


def test_a_detached_masthead_is_no_vessel_but_a_tender_is():
    mask = boxes((100, 100, 60, 20), (130, 125, 8, 4))
    mask[:100] = SKY
    mask[80:90, 120:123] = VESSEL
    assert [v.area for v in Scene(Settings()).update(mask, 0).vessels] == [1200, 32]


def test_ids_hold_when_two_vessels_cross():
    scene = Scene(Settings())
    for i in range(50):
        mask = boxes((40 + 4 * i, 100, 30, 10), (240 - 4 * i, 102, 24, 12))
        vessels = scene.update(mask, i * TENTH).vessels
    assert {v.box[0]: v.id for v in vessels} == {236: 1, 44: 2}


@pytest.mark.parametrize(("hidden", "expected"), [(20, 1), (60, 2)])
def test_an_id_outlasts_a_short_occlusion_only(hidden, expected):
    scene = Scene(Settings())
    for i in range(11 + hidden):
        mask = boxes() if 10 <= i < 10 + hidden else boxes((20 + 3 * i, 100, 16, 8))
        vessels = scene.update(mask, i * TENTH).vessels
    assert [v.id for v in vessels] == [expected]


@pytest.mark.parametrize("with_pose", [True, False])
def test_ids_hold_through_jerks_wider_than_the_gaps_between_vessels(with_pose):
    scene, before = Scene(Settings(camera_height=HEIGHT)), pose_at()
    fleet = [ship(25, y, 2, 1.5) for y in (-4, 0, 4)]
    orders = set()
    for i, yaw in enumerate([0, 9, -9, 60, 12, 0]):
        pose = pose_at(yaw=yaw)
        motion = CAMERA.k @ pose.matrix.T @ before.matrix @ np.linalg.inv(CAMERA.k)
        known = {"camera": CAMERA, "pose": pose} if with_pose else {"motion": motion}
        if vessels := scene.update(render(pose, fleet), i * TENTH, **known).vessels:
            orders.add(tuple(v.id for v in sorted(vessels, key=lambda v: v.box[0])))
        before = pose
    assert len(orders) == 1


@given(st.floats(25, 90), st.floats(0, 180), st.floats(-180, 180), st.floats(25, 60))
def test_from_300_m_position_is_within_2_percent_and_heading_5_degrees(pitch, heading, yaw, length):
    aft = -0.3 * length * np.exp(1j * math.radians(heading))
    hull = ship(0, 0, length, length / 5, length / 15, heading)
    bridge = ship(aft.real, aft.imag, length / 6, length / 6, length / 5, heading)
    (vessel,) = from_the_air(Scene(DRONE), [hull, bridge], pitch, yaw=yaw)
    assert math.hypot(*vessel.world_position) < 0.02 * 300 / math.sin(math.radians(pitch))
    assert abs(wrap_angle(2 * (vessel.heading - math.radians(heading)))) / 2 < math.radians(5)
    assert vessel.length == pytest.approx(length, rel=0.25)
    assert not vessel.heading_signed


@pytest.mark.parametrize("heading", [30, -150])
def test_motion_gives_the_speed_and_tells_the_bow_also_after_a_stop(heading):
    scene, way = Scene(DRONE), np.exp(1j * math.radians(heading))
    for i in range(60):
        at = 5 * min(i, 25) / 10 * way
        (vessel,) = from_the_air(
            scene, [ship(at.real, at.imag, 30, 7, 2, heading)], 40, i * TENTH, i / 2
        )
        if i == 25:
            assert vessel.speed == pytest.approx(5, abs=0.5)
    assert vessel.heading_signed
    assert math.degrees(vessel.heading) == pytest.approx(heading, abs=5)


def test_coordinates_need_a_fix_and_a_true_heading():
    things, fix = [ship(0, 0, 30, 7)], Fix(0, 10)
    (vessel,) = from_the_air(Scene(DRONE), things, 45, yaw=90, fix=fix)
    assert (vessel.latitude, vessel.longitude) == pytest.approx((300 / 110574, 10), abs=2e-5)
    assert json.loads(json.dumps(vessel.to_json()))["latitude"] == pytest.approx(vessel.latitude)
    (vessel,) = from_the_air(Scene(DRONE.replace(true_heading=False)), things, fix=fix)
    assert vessel.latitude is None


def from_a_boat(things):
    scene, pose = Scene(Settings(camera_height=HEIGHT)), pose_at()
    return scene.update(render(pose, things), 0, camera=CAMERA, pose=pose).vessels[0]


def test_from_a_boat_the_waterline_gives_the_place():
    vessel = from_a_boat([ship(14, 2, 8, 2, 2, 80)])
    assert vessel.position == pytest.approx((14, 2), abs=0.7)
    assert vessel.length == pytest.approx(8, rel=0.15)
    assert math.degrees(vessel.heading) % 180 == pytest.approx(80, abs=5)


def test_a_vessel_seen_end_on_gets_no_heading():
    assert from_a_boat([ship(18, 0, 8, 2.5, 2)]).heading is None


@pytest.mark.parametrize(
    "things", [[ship(300, 30, 20, 60, 15)], [ship(20, 2, 4, 6, 4), block(10, 0, 1, 100, 1.2)]]
)
def test_too_far_or_behind_a_breakwater_it_has_a_bearing_only(things):
    vessel = from_a_boat(things)
    assert vessel.position is None
    assert vessel.bearing == pytest.approx(0.1, abs=0.02)
