"""A calibrated camera: pixels to rays and back."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vessel_seg.errors import InputError
from vessel_seg.geometry.arrays import Floats, finite_array, read_only
from vessel_seg.geometry.camera_info import Intrinsics, read_file, read_message
from vessel_seg.geometry.lens import Lens
from vessel_seg.yaml_file import read_yaml

MAX_SIDE = 32768
OUTSIDE = 0.48
OFF_CENTRE = 0.12
"""A principal point this share of the image off centre, in both x and y, is another size's."""
LEAST_FOCAL = 0.05
"""Of the image's shorter side. An all-round fisheye has 0.16."""


@dataclass(frozen=True, init=False, eq=False)
class Camera:
    """An image size, a camera matrix and a lens. Equal cameras compare and hash alike."""

    width: int
    height: int
    k: Floats
    """The 3x3 camera matrix."""
    d: tuple[float, ...]
    model: str
    _lens: Lens = field(repr=False)
    _key: tuple[Any, ...] = field(repr=False)

    def __init__(
        self,
        width: int,
        height: int,
        k: ArrayLike,
        d: ArrayLike | None = (),
        model: str = "plumb_bob",
        *,
        cropped: bool = False,
    ) -> None:
        """`k` is 3x3, its 9 numbers, or (fx, fy, cx, cy); `d` and `model` are as in CameraInfo.

        A `k` that belongs to another image size is refused, unless the image is `cropped`.
        """
        width, height = _image_size(width, height)
        matrix = _camera_matrix(k)
        if not cropped:
            _check_fit(matrix, width, height)
        coefficients = finite_array(() if d is None else d, "The distortion coefficients").ravel()
        lens = Lens(model, coefficients)
        key = (width, height, *matrix.flat, lens.model, *np.trim_zeros(coefficients, "b"))
        vars(self).update(width=width, height=height, k=matrix, d=tuple(coefficients.tolist()))
        vars(self).update(model=lens.model, _lens=lens, _key=key)

    @classmethod
    def from_fov(cls, width: int, height: int, hfov: float, model: str = "plumb_bob") -> "Camera":
        """An ideal pinhole, or `equidistant` fisheye, that is `hfov` radians wide."""
        fisheye = Lens(model, np.zeros(0)).model == "equidistant"
        limit = 2 * math.pi if fisheye else math.pi
        if not 0 < hfov < limit:
            raise InputError(f"The field of view is in radians, below {limit:.2f}; got {hfov}.")
        focal = width / hfov if fisheye else width / 2 / math.tan(hfov / 2)
        return cls(width, height, (focal, focal, (width - 1) / 2, (height - 1) / 2), model=model)

    @classmethod
    def from_yaml(cls, path: str | PathLike[str], rectified: bool = False) -> "Camera":
        """Read the file that ROS's `camera_calibration` writes."""
        fields = read_yaml(Path(path))
        try:
            return cls._from_intrinsics(read_file(fields), rectified)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def from_camera_info(
        cls, msg: Any, image_size: tuple[int, int] | None = None, rectified: bool = False
    ) -> "Camera":
        """The camera of the images that a ROS 1 or 2 CameraInfo comes with.

        Its ROI and binning must lead to `image_size` (width, height): a scaled image cannot be told
        from a cropped one, and the wrong guess would give wrong metres.
        """
        info = read_message(msg, image_size)
        full = cls._from_intrinsics(info, rectified)
        x, y, width, height = info.roi
        if x + width > full.width or y + height > full.height:
            raise InputError(f"CameraInfo's ROI {info.roi} lies outside its size {full.size}.")
        bin_x, bin_y = info.binning
        size = (width // bin_x, height // bin_y)
        if image_size is not None and tuple(image_size) != size:
            raise InputError(
                f"CameraInfo describes a {size[0]}x{size[1]} image, after its ROI and binning, but "
                f"the image is {image_size[0]}x{image_size[1]}. Calibrate at the size in use, or "
                "set the binning or ROI."
            )
        return full.crop(x, y, size[0] * bin_x, size[1] * bin_y).resized(*size)

    @classmethod
    def _from_intrinsics(cls, info: Intrinsics, rectified: bool) -> "Camera":
        if not rectified:
            return cls(*info.size, info.k, info.d, info.model)
        p = finite_array(info.p, "The projection matrix P")
        if p.size != 12 or p.flat[0] == 0:
            raise InputError("Rectified images need the projection matrix P, and it is not set.")
        return cls(*info.size, p.reshape(3, 4)[:, :3])

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.width, self.height

    @property
    def focal(self) -> float:
        """Pixels per radian at the principal point, the mean of both axes."""
        return float(self.k[0, 0] + self.k[1, 1]) / 2

    def resized(self, width: int, height: int) -> "Camera":
        """The camera of this image stretched to another size."""
        if (width, height) == self.size:
            return self
        sx, sy = width / self.width, height / self.height
        stretch = np.array([[sx, 0, (sx - 1) / 2], [0, sy, (sy - 1) / 2], [0, 0, 1]])
        return Camera(width, height, stretch @ self.k, self.d, self.model, cropped=True)

    def crop(self, x: float, y: float, width: int, height: int) -> "Camera":
        """The camera of a window of this image."""
        shift = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
        return Camera(width, height, shift @ self.k, self.d, self.model, cropped=True)

    def rays(self, pixels: ArrayLike) -> Floats:
        """Unit optical rays (..., 3) through (..., 2) pixels; NaN where the lens model ends."""
        xy = np.asarray(pixels, dtype=np.float64)
        fx, skew, cx, _, fy, cy = self.k.ravel()[:6].tolist()
        y = (xy[..., 1] - cy) / fy
        return self._lens.rays((xy[..., 0] - cx - skew * y) / fx, y)

    def project(self, points: ArrayLike) -> Floats:
        """Pixels (..., 2) of (..., 3) optical points; NaN for those that the lens cannot see."""
        x, y = self._lens.project(np.asarray(points))
        fx, skew, cx, _, fy, cy = self.k.ravel()[:6].tolist()
        return np.stack([fx * x + (cx + skew * y if skew else cx), fy * y + cy], axis=-1)

    def ray_grid(self, width: int, height: int) -> Floats:
        """Float32 rays (height, width, 3) at the cell centres of a grid over the image; cached."""
        return _ray_grid(self, width, height)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def rescale(pixels: ArrayLike, old: tuple[int, int], new: tuple[int, int]) -> Floats:
    """Where (..., 2) pixels land when their image is stretched from one size to another."""
    return (np.asarray(pixels) + 0.5) * (new[0] / old[0], new[1] / old[1]) - 0.5


def cell_centres(image_size: tuple[int, int], grid_size: tuple[int, int]) -> Floats:
    """Pixels (rows, columns, 2) at the cell centres of a grid over an image; sizes are (w, h)."""
    cells = np.stack(np.meshgrid(np.arange(grid_size[0]), np.arange(grid_size[1])), axis=-1)
    return rescale(cells, grid_size, image_size)


@lru_cache(maxsize=32)
def _ray_grid(camera: Camera, width: int, height: int) -> Floats:
    return read_only(camera.rays(cell_centres(camera.size, (width, height))).astype(np.float32))


def _image_size(width: Any, height: Any) -> tuple[int, int]:
    size = finite_array([width, height], "The camera's width and height")
    if size.shape != (2,) or (size % 1).any() or size.min() < 1 or size.max() > MAX_SIDE:
        raise InputError(
            f"The camera's width and height must be whole numbers from 1 to {MAX_SIDE}; "
            f"got {width} and {height}."
        )
    return int(size[0]), int(size[1])


def _camera_matrix(k: ArrayLike) -> Floats:
    values = finite_array(k, "The camera matrix K")
    if values.shape == (4,):
        fx, fy, cx, cy = values
        values = np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1])
    if values.size != 9:
        raise InputError(f"The camera matrix K is 3x3 or (fx, fy, cx, cy); got {values.tolist()}.")
    matrix = values.reshape(3, 3)
    if matrix[0, 0] == 0:
        raise InputError("The camera is not calibrated: K[0] is 0. Calibrate its lens first.")
    if min(matrix[0, 0], matrix[1, 1]) <= 0 or matrix[1, 0] or matrix[2].tolist() != [0, 0, 1]:
        raise InputError(
            "The camera matrix K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with positive fx "
            f"and fy; got {matrix.tolist()}."
        )
    return read_only(matrix)


def _check_fit(k: Floats, width: int, height: int) -> None:
    cx, cy = k[:2, 2]
    off = (abs(cx - width / 2) - 0.5) / width, (abs(cy - height / 2) - 0.5) / height
    if max(off) > OUTSIDE or min(off) > OFF_CENTRE:
        raise InputError(
            f"The camera matrix K does not fit a {width}x{height} image: its principal point is "
            f"({cx:.0f}, {cy:.0f}). It was probably calibrated at another size, or turned."
        )
    if min(k[0, 0], k[1, 1]) < LEAST_FOCAL * min(width, height):
        raise InputError(
            f"The camera matrix K does not fit a {width}x{height} image: its focal length is "
            f"{min(k[0, 0], k[1, 1]):g}. Give it in pixels, not in millimetres."
        )
