import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from vessel_seg.classes import OBSTACLE, SKY, VESSEL, WATER
from vessel_seg.errors import InputError
from vessel_seg.geometry import elevation, rpy_matrix, warp_grid
from vessel_seg_training.simulator import Scenario, Simulation

pytestmark = pytest.mark.usefixtures("opengl")
SIZE = (96, 72)
EMPTY = {"setting": "open_sea", "vessels": 0, "buoys": 0}
LENSES = [("pinhole", 1), ("pinhole", 2), ("distorted", 1), ("fisheye", 1), ("fisheye", 3)]


def world_points(frame, where):
    rays = frame.camera.ray_grid(*frame.camera.size) @ frame.pose.matrix.T
    return frame.pose.position + rays[where] * frame.depth[where][:, None]


def test_a_frame_depends_on_its_seed_and_index_alone():
    scenario = Scenario(seed=1, size=SIZE, frames=3)
    in_order = list(Simulation(scenario))
    other = Simulation(Scenario(seed=2, size=SIZE)).frame(2)
    again = Simulation(scenario).frame(2)
    np.testing.assert_array_equal(again.bgr, in_order[2].bgr)
    np.testing.assert_array_equal(again.mask, in_order[2].mask)
    assert cv2.absdiff(other.bgr, again.bgr).mean() > 5
    assert np.diff([frame.stamp_ns for frame in in_order]).tolist() == [10**8] * 2


@pytest.mark.parametrize(("lens", "antialias"), LENSES)
def test_the_horizon_and_the_ranges_are_those_of_the_pose_and_lens(lens, antialias):
    tilted = {"mount_error_deg": (9, 4, 0), "lens": lens, "antialias": antialias}
    frame = Simulation(Scenario(seed=4, size=SIZE, **EMPTY, **tilted)).frame(7)
    above = elevation(frame.camera, frame.pose, SIZE) * frame.camera.focal
    assert set(frame.mask[above > 0.1]) == {SKY}
    assert set(frame.mask[above < -0.1]) == {WATER}
    assert np.isinf(frame.depth[frame.mask == SKY]).all()
    assert np.abs(world_points(frame, above < -5)[:, 2]).max() < 0.02 * frame.pose.position[2]


@pytest.mark.parametrize(("lens", "antialias"), LENSES)
def test_each_instance_lies_on_its_vessel_and_fills_its_length(lens, antialias):
    view = {"platform": "drone", "follow": True, "height": 40, "pitch_deg": 75, "hfov_deg": 100}
    scenario = Scenario(3, size=(192, 144), lens=lens, antialias=antialias, vessels=3, **view)
    frame = Simulation(scenario).frame(9)
    np.testing.assert_array_equal(frame.instances > 0, frame.mask == VESSEL)
    seen = [vessel for vessel in frame.vessels if (frame.instances == vessel.id).any()]
    assert len(seen) > 1
    pixel = 2 * frame.pose.position[2] / frame.camera.focal
    for vessel in seen:
        points = world_points(frame, frame.instances == vessel.id) - (vessel.x, vessel.y, 0)
        along, across, up = (points @ rpy_matrix(0, 0, vessel.heading)).T
        assert np.abs(along).max() < vessel.length / 2 + pixel
        assert np.abs(across[up < 2]).max() < vessel.beam / 2 + pixel
        if vessel.id == 1:
            assert np.ptp(along) == pytest.approx(vessel.length, abs=2 * pixel)


def test_pictures_move_as_the_water_planes_warp_says():
    flight = {"platform": "drone", "height": 200, "pitch_deg": 50, "hfov_deg": 40, "speed": 80}
    calm = {"setting": "river", "light": "day", "defects": False, "turn_rate_deg": 20}
    simulation = Simulation(Scenario(seed=1, size=(160, 120), **flight, **calm))
    earlier, current = simulation.frame(0), simulation.frame(1)
    camera, height = current.camera, current.pose.position[2]
    grid = warp_grid(camera, earlier.pose, current.pose, height, camera.size)
    pixels = ((grid + 1) * camera.size / 2 - 0.5).astype(np.float32)
    aligned = cv2.remap(earlier.bgr, pixels, None, cv2.INTER_LINEAR)
    before, after = (
        cv2.absdiff(x, current.bgr)[20:-20, 20:-20].mean() for x in (earlier.bgr, aligned)
    )
    assert after < 0.5 * before


def test_calm_water_mirrors_the_shore():
    level = {"pitch_deg": 0, "height": 0.3, "vibration": 0, "sea_state": 0, "defects": False}
    frame = Simulation(
        Scenario(seed=3, size=(160, 120), setting="river", light="day", **level)
    ).frame(0)
    water = np.argwhere(frame.mask == WATER)
    rays = frame.camera.rays(water[:, ::-1]) @ frame.pose.matrix.T
    grazing = rays[:, 2] > -0.25
    x, y = (
        frame.camera.project((rays[grazing] * (1, 1, -1)) @ frame.pose.matrix).round().astype(int).T
    )
    source = frame.mask[y.clip(0, 119), x.clip(0, 159)]
    brightness = frame.bgr.mean(-1)[tuple(water[grazing].T)]
    assert brightness[source == SKY].mean() > 1.4 * brightness[source == OBSTACLE].mean()


def test_waves_move_while_the_camera_stays():
    hover = {"platform": "drone", "speed": 0, "height": 50, "pitch_deg": 20, "hfov_deg": 20}
    scenario = Scenario(
        2, size=SIZE, frames=51, fps=50, sea_state=0.6, light="day", defects=False, **hover, **EMPTY
    )
    simulation = Simulation(scenario)
    still = simulation.world.stage.motion(0)
    simulation.world.stage.motion = lambda time: still
    first, soon, late = (simulation.frame(index).bgr for index in (0, 1, 50))
    assert cv2.absdiff(first, late).mean() > 3 * cv2.absdiff(first, soon).mean() > 0


def test_a_wake_is_bright_and_labelled_water():
    view = {"platform": "drone", "follow": True, "pitch_deg": 80, "height": 100, "hfov_deg": 40}
    calm = {"sea_state": 0.05, "light": "day", "defects": False}
    scenarios = (
        Scenario(seed, size=SIZE, **view, **calm, **EMPTY | {"vessels": 1}) for seed in range(40)
    )
    frame = max(map(Simulation, scenarios), key=lambda s: s.world.vessels(0)[0].speed).frame(0)
    vessel = frame.vessels[0]
    points = world_points(frame, frame.mask == WATER) - (vessel.x, vessel.y, 0)
    along, across, _ = (points @ rpy_matrix(0, 0, vessel.heading)).T / vessel.length
    brightness = frame.bgr.mean(-1)[frame.mask == WATER]
    astern, ahead = ((np.abs(along - at) < 0.2) & (np.abs(across) < 0.15) for at in (-0.8, 0.8))
    assert brightness[astern].mean() > brightness[ahead].mean() + 15
    assert set(np.unique(frame.mask)) == {WATER, VESSEL}


def test_the_bow_is_an_obstacle_that_stays_where_it_is():
    simulation = Simulation(
        Scenario(seed=6, size=SIZE, bow=True, turn_rate_deg=20, sea_state=1, **EMPTY)
    )
    first, last = simulation.frame(0), simulation.frame(29)
    assert 0.02 < first.hull.mean() < 0.4
    assert (first.hull != last.hull).mean() < 0.002
    np.testing.assert_array_equal(first.hull, first.mask == OBSTACLE)


def test_a_camera_ashore_mostly_has_ground_at_its_feet_and_water_beyond():
    masks = [Simulation(Scenario(seed, size=SIZE, ashore=True)).frame(0).mask for seed in range(8)]
    assert sum((mask[-4:] == OBSTACLE).mean() > 0.5 for mask in masks) >= 5
    assert sum((mask == WATER).mean() > 0.05 for mask in masks) >= 6


def test_a_high_drone_sees_no_water_beyond_the_land():
    view = {"platform": "drone", "height": 1000, "pitch_deg": 10, "hfov_deg": 70}
    simulation = Simulation(Scenario(seed=11, size=SIZE, setting="coast", **view))
    frame = simulation.frame(0)
    water = world_points(frame, (frame.mask == WATER) & (frame.depth < 19_000))
    assert (frame.depth[frame.mask == OBSTACLE] > 19_000).any()
    assert simulation.world.shores.clearance(water[:, :2]).min() > -200


def test_night_is_darker_than_day_with_the_same_labels():
    day, night = (
        Simulation(Scenario(8, size=SIZE, light=light)).frame(0) for light in ("day", "night")
    )
    assert night.bgr.mean() < 0.7 * day.bgr.mean()
    np.testing.assert_array_equal(day.mask, night.mask)


def test_a_rig_of_five_sees_all_round():
    simulation = Simulation(Scenario(seed=0, size=(64, 48), rig=True))
    frames = [simulation.frame(0, name) for name in simulation.cameras]
    points = np.concatenate([world_points(frame, frame.mask != SKY) for frame in frames])
    bearings = np.degrees(np.arctan2(points[:, 1], points[:, 0]))
    assert np.histogram(bearings, 72, (-180, 180))[0].min() > 0
    assert [camera.model for camera in simulation.cameras.values()].count("equidistant") == 2


def test_a_missing_frame_or_camera_is_named():
    simulation = Simulation(Scenario(size=SIZE, frames=2))
    with pytest.raises(InputError, match="no frame 2"):
        simulation.frame(2)
    with pytest.raises(InputError, match="no camera 'left', only front"):
        simulation.frame(0, "left")


def test_another_thread_is_refused_rather_than_given_a_blank_frame():
    simulation = Simulation(Scenario(size=SIZE))
    simulation.frame(0)
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="spawn"):
        pool.submit(simulation.frame, 1).result()


def test_triton_can_be_imported_after_rendering():
    pytest.importorskip("triton")
    code = "import vessel_seg_training.simulator as s\n"
    code += "s.Simulation(s.Scenario()).frame(0)\nimport triton"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
