import json
import math
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from sea import CAMERA, HEIGHT, block, cell, pose_at, reading, render

from vessel_seg.classes import OBSTACLE, SKY, UNKNOWN, WATER
from vessel_seg.geometry import Camera, Pose
from vessel_seg.scene import Scene
from vessel_seg.scene.arrays import look_up
from vessel_seg.scene.free_space.space import MIN_READING
from vessel_seg.settings import Settings

DISTORTED = Camera(320, 240, (220, 220, 163, 117), (-0.25, 0.07, 0.001, -0.001, 0))
FISHEYE = Camera(320, 240, (100, 100, 160, 120), (-0.02, 0.001, 0, 0), "equidistant")
cameras = st.sampled_from([CAMERA, DISTORTED, FISHEYE])
LEVEL = pose_at()


def see(mask, pose=LEVEL, camera=CAMERA, hull=None, image=None, **settings):
    scene = Scene(Settings(**{"camera_height": HEIGHT} | settings))
    return scene.update(mask, 0, camera=camera, pose=pose, hull=hull, image=image)


def paint(mask, x, y, kind, half=0):
    column, row = np.rint(CAMERA.project((x, y, -HEIGHT) @ LEVEL.matrix)).astype(int)
    mask[row - half : row + half + 1, column - half : column + half + 1] = kind
    return mask


@given(cameras, st.floats(5, 20), st.floats(0, 15), st.floats(-10, 10), st.floats(-20, 20))
def test_ranges_are_within_two_percent_or_one_pixel(camera, distance, pitch, roll, yaw):
    pose = pose_at(yaw=yaw, pitch=pitch, roll=roll)
    scan = see(render(pose, [block(distance + 1, 0, 2, 400, 3)], camera), pose, camera).scan
    for bearing in (-20, 0, 20):
        truth = distance / math.cos(math.radians(bearing + yaw))
        pixel = (HEIGHT + truth**2 / HEIGHT) / camera.focal
        assert reading(scan, bearing) == pytest.approx(truth, rel=0.02, abs=pixel)


@given(cameras, st.floats(-10, 100), st.floats(-30, 30), st.integers(0, 10**6))
@example(FISHEYE, 9.0, 30.0, 106)  # Rays leave the view below the boat, and return at an obstacle.
def test_whatever_is_called_free_is_water_in_the_mask(camera, pitch, roll, seed):
    pose, rng = pose_at(pitch=pitch, roll=roll), np.random.default_rng(seed)
    mask = render(pose, camera=camera)
    for x, y, w, h in rng.integers((0, 0, 3, 3), (320, 240, 60, 30), (6, 4)):
        mask[y : y + h, x : x + w] = rng.choice([OBSTACLE, SKY, UNKNOWN])
    seen = see(mask, pose, camera)
    rows, columns = np.nonzero(seen.grid.cells == 0)
    free = (np.stack([columns, rows], 1) + 0.5) * seen.grid.resolution + seen.grid.origin
    if seen.scan is not None:
        told = seen.scan.ranges > max(seen.free_space.blind_radius, 2 * MIN_READING)
        ends = np.minimum(seen.scan.ranges[told], seen.scan.range_max) * rng.random(told.sum())
        ends = np.maximum(ends, seen.free_space.blind_radius) * np.exp(1j * seen.scan.angles[told])
        free = np.concatenate([free, np.stack([ends.real, ends.imag], 1)])
    pixels = camera.project(np.insert(free, 2, -HEIGHT, axis=1) @ pose.level)
    nudges = np.array([(x, y) for x in (-0.75, 0, 0.75) for y in (-0.75, 0, 0.75)])
    assert (look_up(mask, pixels[:, None] + nudges, UNKNOWN) == WATER).any(axis=1).all()


def test_open_water_is_infinite_to_over_ten_heights():
    seen = see(render(LEVEL))
    assert np.isposinf(seen.scan.ranges).mean() > 0.95
    assert seen.scan.range_max > 10 * HEIGHT
    assert seen.scan.range_min == pytest.approx(HEIGHT / math.tan(math.radians(37.1)), rel=0.02)
    assert [cell(seen.grid, *xy) for xy in ((10, 0), (1, 0), (5, 10), (-5, 0), (30, 20))] == [
        0,
        -1,
        -1,
        -1,
        -1,
    ]


def test_the_trusted_range_follows_the_pitch_uncertainty_and_the_cap():
    usual = see(render(LEVEL)).scan.range_max
    unsure = see(render(LEVEL), pitch_uncertainty=math.radians(1)).scan.range_max
    assert unsure == pytest.approx(usual / 2, rel=0.01)
    assert see(render(LEVEL), max_range=12).scan.range_max == 12
    assert see(render(LEVEL), max_range=1000).scan.range_max == usual


def test_behind_an_obstacle_is_unknown():
    grid = see(render(LEVEL, [block(10.6, 0, 1, 2, 0.3)])).grid
    assert [cell(grid, x, 0) for x in (8, 11, 25)] == [0, -1, -1]
    assert 100 in [cell(grid, x, 0) for x in (9.9, 10.1, 10.3)]


@given(st.integers(5, 1914))
def test_one_pixel_between_two_rays_is_an_obstacle(column):
    camera = Camera.from_fov(1920, 40, 1.0)
    mask = np.full((40, 1920), WATER, np.uint8)
    mask[10, column] = OBSTACLE
    scan = see(mask, pose_at(pitch=10), camera).scan
    assert 1 <= np.isfinite(scan.ranges).sum() <= 2


@pytest.mark.parametrize("kind", [UNKNOWN, SKY])
def test_a_ray_through_doubt_is_unknown(kind):
    seen = see(paint(render(LEVEL), 8, 0, kind, 4))
    assert math.isnan(reading(seen.scan, 0))
    assert [cell(seen.grid, x, 0) for x in (5, 8, 15)] == [0, -1, -1]


@pytest.mark.parametrize("rows", [slice(140, 146), slice(110, 146)])
def test_doubt_before_a_quay_neither_hides_it_nor_is_free(rows):
    mask = render(LEVEL, [block(13, 0, 2, 100, 3)])
    mask[rows][mask[rows] == WATER] = UNKNOWN
    assert reading(see(mask).scan, 0) == pytest.approx(6.7, abs=0.2)


def test_a_quay_nearer_than_the_blind_radius_is_a_valid_reading():
    scan = see(render(LEVEL, [block(2, 0, 2, 100, 3)])).scan
    assert scan.range_min < reading(scan, 0) < 2.1


@pytest.mark.parametrize("kind", [UNKNOWN, SKY])
def test_no_water_in_view_gives_no_scan(kind):
    seen = see(np.full((240, 320), kind, np.uint8))
    assert seen.scan is None
    assert seen.no_scan
    assert (seen.grid.cells == -1).all()


def test_the_own_bow_is_no_obstacle_even_if_its_mask_is_too_small():
    bow, quay = block(1.5, 0, 3, 1, 0.5), block(10, -3, 40, 2)
    hull = (render(LEVEL, [bow]) == OBSTACLE).astype(np.uint8)
    hull[: np.flatnonzero(hull.any(axis=1))[0] + 2] = 0
    mask = render(LEVEL, [bow, quay])
    assert reading(see(mask.copy()).scan, 0) < 3
    seen = see(mask | hull * 255, hull=hull)
    assert reading(seen.scan, 0) == math.inf
    assert reading(seen.scan, -20) == pytest.approx(2 / math.sin(math.radians(20)), rel=0.03)
    assert [cell(seen.grid, x, 0) for x in (4, 8)] == [-1, 0]


def test_a_rail_across_the_view_blinds_no_ray_but_a_mast_does():
    hull = np.zeros((240, 320), np.uint8)
    hull[190:196], hull[:, 60:70] = 255, 255
    scan = see(paint(render(LEVEL), 2.3, -0.6, OBSTACLE, 2) | hull, hull=hull).scan
    assert reading(scan, 0) == math.inf
    assert reading(scan, -14.6) == pytest.approx(2.35, abs=0.1)
    assert math.isnan(reading(scan, 27))


@pytest.mark.parametrize("mistaken_for", [WATER, OBSTACLE])
def test_a_fisheyes_dark_corners_are_neither_water_nor_obstacle(mistaken_for):
    dark = FISHEYE.ray_grid(320, 240)[..., 2] < math.cos(1.3)
    mask, image = render(LEVEL, camera=FISHEYE), np.full((240, 320, 3), 90, np.uint8)
    mask[dark], image[dark] = mistaken_for, 5
    scan = see(mask, camera=FISHEYE, image=image).scan
    assert (mask[dark] == UNKNOWN).all()
    assert not np.isfinite(scan.ranges).any()
    assert reading(scan, 60) == math.inf
    assert math.isnan(reading(scan, 80))


def test_a_drone_that_looks_down_claims_only_what_is_in_view():
    pose = pose_at(pitch=90, height=100)
    mask = render(pose, [block(-40, 0, 20, 20, 0.1)])
    drone = {"platform": "drone", "camera_height": None, "water_level": 0}
    seen = see(mask, pose, **drone)
    assert reading(seen.scan, 179) == pytest.approx(30, abs=0.6)
    assert not np.isinf(seen.scan.ranges).any()
    assert [cell(seen.grid, x, 0) for x in (1, 30, 90)] == [0, 0, -1]
    assert reading(see(mask, pose, max_range=50, **drone).scan, 0) == math.inf


def test_binning_gives_the_same_ranges():
    things, large = [block(9, 0, 2, 100, 3, 20)], CAMERA.resized(640, 480)
    full, binned = see(render(LEVEL, things, large), camera=large), see(render(LEVEL, things))
    for bearing in (-20, 0, 20):
        assert reading(binned.scan, bearing) == pytest.approx(reading(full.scan, bearing), rel=0.03)


@pytest.mark.parametrize(
    ("given_", "cause"),
    [
        ({"camera": None}, "calibration"),
        ({"pose": None}, "attitude"),
        ({"camera_height": None}, "camera_height"),
        ({"camera_height": None, "water_level": 3}, "not above"),
        ({"camera_height": None, "water_level": 0, "pose": Pose(LEVEL.matrix)}, "odometry"),
    ],
)
def test_without_geometry_there_are_no_metres_and_a_reason(given_, cause):
    seen = see(render(LEVEL, [block(9, 0, 2, 2)]), **given_)
    assert (seen.scan, seen.grid, seen.cloud, seen.shorelines_metres) == (None, None, None, [])
    assert cause in seen.no_scan
    assert seen.shorelines


def test_the_cloud_has_a_point_on_the_water_for_each_pixel_in_range():
    seen = see(paint(render(LEVEL), 8, 0, UNKNOWN, 3))
    known = np.isfinite(seen.cloud[..., 0])
    assert seen.cloud.shape == (240, 320, 3)
    assert (seen.mask[known] == WATER).all()
    assert known[200].all()
    assert seen.cloud[known] @ LEVEL.matrix[2] == pytest.approx(-HEIGHT, abs=1e-4)


def test_the_shoreline_in_metres_is_the_waterline_without_the_shadow():
    points = np.concatenate(see(render(LEVEL, [block(9.5, 0, 1, 3)])).shorelines_metres)
    assert points[:, 0] == pytest.approx(9, abs=0.4)
    assert np.ptp(points[:, 1]) == pytest.approx(3, abs=0.2)


def test_json_has_null_for_unknown_and_range_max_for_open():
    scan = see(paint(render(LEVEL, [block(9, 3, 1, 1)]), 8, 0, UNKNOWN, 4)).scan
    plain = json.loads(json.dumps(scan.to_json(), allow_nan=False))
    assert [r is None for r in plain["ranges"]] == np.isnan(scan.ranges).tolist()
    assert [r == plain["range_max"] for r in plain["ranges"]] == np.isinf(scan.ranges).tolist()


@pytest.mark.parametrize("costmap", ["local_costmap", "global_costmap"])
def test_the_nav2_file_fits_the_scan_of_a_camera_one_metre_up(costmap):
    file = yaml.safe_load((Path(__file__).parents[2] / "config" / "nav2.yaml").read_text())
    source = file[costmap][costmap]["ros__parameters"]["obstacle_layer"]["camera"]
    space = see(render(pose_at(height=1)), camera_height=1).free_space
    assert source["obstacle_max_range"] < source["raytrace_max_range"] < space.range_max
    assert source["raytrace_min_range"] >= space.blind_radius


@pytest.mark.parametrize("fill", [OBSTACLE, UNKNOWN])
@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_specks_of_water_where_the_view_begins_open_no_ray_through_land(fill, share):
    for seed in range(8):
        pose = pose_at(roll=4 * seed - 15)
        mask = render(pose)
        mask[120:] = fill
        mask[170:][np.random.default_rng(seed).random(mask[170:].shape) < share] = WATER
        space = see(mask, pose).free_space
        assert space.far[space.usable].max() < 8


def test_a_body_pose_given_for_the_optical_one_is_named():
    assert "optical" in see(render(LEVEL), Pose(np.eye(3))).no_scan


def test_a_drone_that_loses_its_position_gets_no_other_height():
    heights = {"platform": "drone", "water_level": 0, "camera_height": 100}
    assert see(render(LEVEL), **heights).height == HEIGHT
    assert see(render(LEVEL), Pose(LEVEL.matrix), **heights).scan is None
