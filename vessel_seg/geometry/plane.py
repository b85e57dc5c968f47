"""The water as a level plane, `height` metres below the camera."""

import numpy as np
from numpy.typing import ArrayLike

from vessel_seg.geometry.arrays import Floats
from vessel_seg.geometry.camera import Camera
from vessel_seg.geometry.pose import Pose

OUT_OF_VIEW = 3.0
"""The bound of a warp grid's values, and its value where there is no answer."""


def to_water(
    camera: Camera, pose: Pose, height: float, pixels: ArrayLike, *, level: bool = False
) -> Floats:
    """Where (..., 2) pixels meet the water, as (..., 3) metres from the camera.

    The axes are the world's, or with `level` the level frame's. NaN from the horizon up.
    """
    rays = camera.rays(pixels) @ (pose.level if level else pose.matrix).T
    down = -rays[..., 2:]
    return rays * (height / np.where(down > 1e-9, down, np.nan))


def elevation(camera: Camera, pose: Pose, size: tuple[int, int]) -> Floats:
    """Float32 radians above the horizon at the cells of a (width, height) grid over the image.

    It is 0 where the lens model ends.
    """
    sine = camera.ray_grid(*size).reshape(-1, 3) @ pose.matrix[2].astype(np.float32)
    sine[np.isnan(sine)] = 0
    return np.arcsin(np.clip(sine, -1, 1)).reshape(size[::-1])


def warp_grid(
    camera: Camera, earlier: Pose, current: Pose, height: float | None, size: tuple[int, int]
) -> Floats:
    """Where each cell of a (width, height) grid over the current frame lay in the earlier one.

    Float32 (height, width, 2): x, y in [-1, 1] from border to border, beyond that when out of view.
    Below the horizon it follows the water, `height` under the current camera. Above the horizon,
    and without `height` or positions, it is the rotation alone.
    """
    rays = warp_rays(earlier, current, height, camera.ray_grid(*size).reshape(-1, 3))
    grid = camera.project(rays).astype(np.float32, copy=False)
    for axis, side in enumerate(camera.size):
        grid[:, axis] = grid[:, axis] * (2 / side) + (1 / side - 1)
    return np.maximum(np.fmin(grid, OUT_OF_VIEW), -OUT_OF_VIEW).reshape(size[1], size[0], 2)


def warp_rays(earlier: Pose, current: Pose, height: float | None, rays: Floats) -> Floats:
    """`warp_grid` for (N, 3) optical rays. The result's rays are not of unit length."""
    seen = (earlier.matrix.T @ current.matrix).astype(rays.dtype) @ rays.T
    parallax = (earlier.matrix.T @ _parallax(earlier, current, height)).astype(rays.dtype)
    if parallax.any():
        seen += parallax[:, None] * np.maximum(rays @ -current.matrix[2].astype(rays.dtype), 0)
    return seen.T


def _parallax(earlier: Pose, current: Pose, height: float | None) -> Floats:
    """The camera's travel, in heights."""
    if height is None or not height > 0 or earlier.position is None or current.position is None:
        return np.zeros(3)
    return (current.position - earlier.position) / height
