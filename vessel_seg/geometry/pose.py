"""Where a camera is and how it is turned."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import cv2
import numpy as np

from vessel_seg.errors import InputError
from vessel_seg.geometry.arrays import Floats, finite_array, read_only

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

OPTICAL_IN_BODY = read_only(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
"""Turns optical vectors (x right, y down, z forward) into body ones (x forward, y left, z up)."""
ROUNDING = 0.02
"""How far from a true rotation typed numbers may be."""

Angle = TypeVar("Angle", float, Floats)


@dataclass(frozen=True, init=False, eq=False)
class Pose:
    """The camera's optical frame in a z-up world."""

    matrix: Floats
    """3x3: turns optical vectors into world vectors."""
    position: Floats | None
    """Metres; None when only the attitude is known."""

    def __init__(self, rotation: Any, position: Any = None) -> None:
        """`rotation` is a SciPy Rotation, an xyzw quaternion or a 3x3 matrix.

        ROS's Quaternion, Point and Vector3 messages serve too, and so does one 4x4 transform.
        """
        values = rotation.as_matrix() if hasattr(rotation, "as_matrix") else rotation
        values = finite_array(_components(values, "xyzw"), "A pose's rotation")
        if values.shape == (4, 4) and position is None and values[3].tolist() == [0, 0, 0, 1]:
            values, position = values[:3, :3], values[:3, 3]
        if position is not None:
            position = finite_array(_components(position, "xyz"), "A pose's position").ravel()
            if position.shape != (3,):
                raise InputError(
                    f"A pose's position is x, y, z; got {position.tolist()}. "
                    "The order is Pose(rotation, position)."
                )
        vars(self).update(matrix=read_only(_rotation_matrix(values)), position=position)

    @classmethod
    def from_body_rpy(
        cls, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0, position: Any = None
    ) -> "Pose":
        """From the radians of the camera's x-forward body frame. Positive pitch looks down."""
        return cls(rpy_matrix(roll, pitch, yaw) @ OPTICAL_IN_BODY, position)

    @cached_property
    def rotation(self) -> "Rotation":
        """`matrix` as a SciPy Rotation."""
        from scipy.spatial.transform import Rotation

        return Rotation.from_matrix(self.matrix.copy())

    @property
    def body_rpy(self) -> tuple[float, float, float]:
        """Roll, pitch and yaw, as `from_body_rpy` takes them. Straight down, the roll is 0."""
        body = self.matrix @ OPTICAL_IN_BODY.T
        level = math.hypot(body[0, 0], body[1, 0])
        pitch = math.atan2(-body[2, 0], level)
        if level < 1e-7:
            return 0.0, pitch, math.atan2(-body[0, 1], body[1, 1])
        return math.atan2(body[2, 1], body[2, 2]), pitch, math.atan2(body[1, 0], body[0, 0])

    @cached_property
    def heading(self) -> float:
        """Yaw of the level frame: where the camera faces or, looking down, its image's top.

        It is the optical axis's azimuth up to 60 degrees of pitch, and steady through the nadir.
        """
        (right_x, _, ahead_x), (right_y, _, ahead_y), _ = self.matrix.tolist()
        steep = max(0.0, 0.5 - math.hypot(ahead_x, ahead_y)) * 4
        return math.atan2(ahead_y + steep * right_x, ahead_x - steep * right_y)

    @cached_property
    def level(self) -> Floats:
        """3x3: turns optical vectors into the level frame, x along `heading` and z up."""
        return read_only(rpy_matrix(0, 0, -self.heading) @ self.matrix)

    def interpolate(self, other: "Pose", fraction: float) -> "Pose":
        """The pose `fraction` of the way to `other`, by the shortest turn; it may extrapolate."""
        matrix = turn_towards(self.matrix, other.matrix, fraction)
        if self.position is None or other.position is None:
            return Pose(matrix)
        return Pose(matrix, self.position + fraction * (other.position - self.position))

    def angle_to(self, other: "Pose") -> float:
        """Radians of the turn between two attitudes."""
        return 2 * math.asin(min(1.0, cv2.norm(self.matrix, other.matrix) / 8**0.5))


def rpy_matrix(roll: float, pitch: float, yaw: float) -> Floats:
    """The rotation by roll, pitch and yaw about the fixed x, y and z axes, as tf defines it."""
    cr, cp, cy = math.cos(roll), math.cos(pitch), math.cos(yaw)
    sr, sp, sy = math.sin(roll), math.sin(pitch), math.sin(yaw)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def quaternion_matrix(x: float, y: float, z: float, w: float) -> Floats:
    """The rotation of a quaternion of any length but zero."""
    norm = math.hypot(x, y, z, w)
    if norm < 1e-6:
        raise InputError("A pose's quaternion is zero. Without an attitude, give no pose.")
    x, y, z, w = x / norm, y / norm, z / norm, w / norm
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def turn_towards(start: Floats, end: Floats, fraction: float) -> Floats:
    """The rotation matrix that lies `fraction` along the shortest turn between two others."""
    return start @ cv2.Rodrigues(cv2.Rodrigues(start.T @ end)[0] * fraction)[0]


def wrap_angle(angle: Angle) -> Angle:
    """The same direction, in [-pi, pi)."""
    return (angle + math.pi) % (2 * math.pi) - math.pi


def _components(value: Any, names: str) -> Any:
    return [getattr(value, name) for name in names] if hasattr(value, names[-1]) else value


def _rotation_matrix(values: Floats) -> Floats:
    # SciPy would do this, but takes half a second to import.
    if values.shape == (4,):
        return quaternion_matrix(*values.tolist())
    if values.shape not in ((3, 3), (9,), (1, 3, 3)):
        raise InputError(
            "A pose's rotation is a SciPy Rotation, an xyzw quaternion or a 3x3 matrix; got the "
            f"shape {values.shape}. The order is Pose(rotation, position); for angles, use "
            "Pose.from_body_rpy."
        )
    matrix = values.reshape(3, 3)
    error = np.abs(matrix @ matrix.T - np.eye(3)).max()
    if error > ROUNDING or cv2.determinant(matrix) < 0:
        raise InputError(f"{matrix.tolist()} is no rotation: it scales, shears or mirrors.")
    if error > 1e-9:
        u, _, vt = np.linalg.svd(matrix)
        return u @ vt
    return matrix
