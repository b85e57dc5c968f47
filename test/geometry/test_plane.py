import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sea import CAMERA, pose_at

from vessel_seg.geometry import (
    Camera,
    Pose,
    cell_centres,
    elevation,
    to_water,
    warp_grid,
)

FISHEYE = Camera(320, 240, (110, 110, 160, 120), (-0.03, 0.002, 0, 0), "equidistant")
GRID = (16, 12)
poses = st.builds(
    pose_at,
    *(st.floats(-1, 1), st.floats(-1, 1), st.floats(-15, 15)),
    *(st.floats(0, 90), st.floats(-15, 15), st.floats(1, 3)),
)


@given(st.sampled_from([CAMERA, FISHEYE]), poses, poses)
def test_the_warp_finds_each_spot_of_water_and_each_star(camera, earlier, current):
    pixels, height = cell_centres(camera.size, GRID), current.position[2]
    spots = to_water(camera, current, height, pixels) + current.position - earlier.position
    stars = camera.rays(pixels) @ current.matrix.T
    then = camera.project(np.where(np.isnan(spots), stars, spots) @ earlier.matrix)
    expected = (then + 0.5) / camera.size * 2 - 1
    grid = warp_grid(camera, earlier, current, height, GRID)
    seen = (np.abs(expected) < 1).all(axis=-1)
    assert grid[seen] == pytest.approx(expected[seen], abs=1e-3)
    assert (np.abs(grid[~seen]).max(axis=-1) > 0.999).all()


def test_without_height_or_position_the_warp_is_the_rotation():
    earlier, current = pose_at(), pose_at(x=1, yaw=3)
    turned = warp_grid(CAMERA, earlier, pose_at(yaw=3), 1.5, GRID)
    assert warp_grid(CAMERA, earlier, current, None, GRID) == pytest.approx(turned)
    assert warp_grid(CAMERA, Pose(earlier.matrix), current, 1.5, GRID) == pytest.approx(turned)


def test_the_middle_of_the_image_is_as_low_as_the_pitch():
    pose = pose_at(yaw=90, pitch=30, height=2)
    assert elevation(CAMERA, pose, (3, 3))[1, 1] == pytest.approx(-math.pi / 6)
    assert to_water(CAMERA, pose, 2, (159.5, 119.5)) == pytest.approx((0, 12**0.5, -2))
    assert to_water(CAMERA, pose, 2, (159.5, 119.5), level=True) == pytest.approx((12**0.5, 0, -2))
