"""The camera's pose at a moment, from the IMU, the odometry and the mount."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from vessel_seg.geometry import Floats, Pose, rpy_matrix
from vessel_seg.geometry.pose import quaternion_matrix, turn_towards
from vessel_seg.settings import Settings
from vessel_seg.sync.imu import GRAVITY, ImuSample
from vessel_seg.sync.mount import Mount, Sensor
from vessel_seg.sync.odometry import OdometrySample, anchor_for
from vessel_seg.sync.stream import HOLD_NS, SECOND, Moment, Run, Stream, Unavailable
from vessel_seg.sync.transforms import TransformTree

ATTITUDE_GAP = 0.25
"""Seconds between samples, at most, across which a rolling boat's attitude is interpolated."""
POSITION_GAP = 1.2
ALIGNMENT_JUMP = math.radians(10)

NO_ATTITUDE = "Attitude is missing: there is no IMU and no odometry."
GYRO_ONLY = (
    "The IMU gives no orientation, or one that never changes, so only its gyro serves. For metres, "
    "run a filter such as imu_filter_madgwick."
)
PLANAR_ONLY = "The odometry is planar, so roll and pitch are unknown. For metres, add an IMU."


@dataclass
class Located:
    """What the sensors make of one moment."""

    pose: Pose | None = None
    tilt_known: bool = True
    note: str = ""
    """Why the pose or its tilt is missing."""
    world: tuple[object, ...] = ()
    """Equal for poses that can be compared with each other."""
    odometry: OdometrySample | None = None
    """The sample that gave the position."""
    faults: dict[str, str] = field(default_factory=dict)
    """By input."""


@dataclass
class _Alignment:
    """Turns the IMU's world, whose yaw is arbitrary, into the odometry's."""

    rotation: Pose
    stamp: int
    source: tuple[object, ...]
    since: int


class Locator:
    """Takes attitude from the IMU, and heading and position from the odometry."""

    def __init__(self, settings: Settings) -> None:
        self.imu: Stream[ImuSample] = Stream("The IMU", ATTITUDE_GAP)
        self.odometry: Stream[OdometrySample] = Stream("The odometry", POSITION_GAP)
        self.tree = TransformTree()
        self._platform = settings.platform
        self._mount = Mount(settings, self.tree)
        self._alignment: _Alignment | None = None

    def restart(self) -> None:
        """Time has jumped back."""
        for part in (self.imu, self.odometry, self.tree):
            part.restart()
        self._alignment = None

    def locate(self, moment: Moment, frame: str) -> Located:
        """Find the pose of the camera's `frame`, or raise `NotYet`."""
        has_imu, has_odometry = self.imu.is_present(moment), self.odometry.is_present(moment)
        imu, odometry = self.imu.latest, self.odometry.latest
        if has_imu and has_odometry and imu and odometry and not self._mount.knows(imu, frame):
            moment.wait_if(moment.first)
            has_imu = not self._mount.knows(odometry, frame)
        found = Located()
        blame = "imu" if has_imu else "odom"
        try:
            if has_imu:
                self._by_imu(found, moment, frame, has_odometry)
            elif has_odometry:
                self._by_odometry(found, moment, frame)
            else:
                found.note = NO_ATTITUDE
        except Unavailable as error:
            found.note = str(error)
            if "tf" not in found.faults:
                found.faults[blame] = found.note
        return found

    def _by_odometry(self, found: Located, moment: Moment, frame: str) -> None:
        before, after, fraction = self.odometry.around(moment)
        if before.origin != after.origin:
            raise Unavailable("The odometry has just jumped.")
        if after.stamp - before.stamp > ATTITUDE_GAP * SECOND:
            raise Unavailable("The odometry is too slow to give attitude. Add an IMU.")
        attitude = _attitude(before, after, fraction)
        mount = self._camera_in(found, after, frame, attitude, moment)
        found.world = ("odometry", after.origin)
        if after.planar and before.planar:
            found.pose = Pose(attitude @ mount[:3, :3])
            found.tilt_known, found.note = False, PLANAR_ONLY
            return
        position = before.position + fraction * (after.position - before.position)
        found.pose = Pose(attitude @ mount[:3, :3], position + attitude @ mount[:3, 3])
        found.odometry = after

    def _by_imu(self, found: Located, moment: Moment, frame: str, has_odometry: bool) -> None:
        before, after, fraction = self.imu.around(moment)
        if degrees := after.contradiction(self._platform):
            raise Unavailable(
                f"The IMU's orientation is {degrees:.0f} degrees from "
                "the gravity that it measures. Check the quaternion's order (x, y, z, w), and "
                "that a north-east-down IMU has a frame that ends in _ned."
            )
        attitude = _attitude(before, after, fraction)
        oriented = before.oriented and after.oriented
        mount = self._camera_in(found, after, frame, attitude if oriented else None, moment)
        run = self.imu.run_for(moment)
        found.world = source = (oriented, run.start)
        position = None
        if has_odometry:
            try:
                anchor = self._align(moment, run, oriented)
                lever = self._mount.lever(mount, self._mount.body_in(after, anchor, moment))
                position, found.odometry = anchor.position_at(moment.stamp), anchor
            except Unavailable as error:
                found.faults["odom"] = str(error)
        # The last alignment outlives the odometry, so the heading holds when that drops out.
        if self._alignment and self._alignment.source[:2] == source:
            attitude = self._alignment.rotation.matrix @ attitude
            found.world = (*source, self._alignment.since)
        if position is not None:
            position = position + attitude @ lever
        elif not oriented:
            found.tilt_known, found.note = False, GYRO_ONLY
            found.faults["imu"] = GYRO_ONLY
        found.pose = Pose(attitude @ mount[:3, :3], position)

    def _align(self, moment: Moment, imu_run: Run[ImuSample], oriented: bool) -> OdometrySample:
        """Bring the alignment up to the odometry sample that serves the moment."""
        run, anchor = anchor_for(self.odometry, moment)
        stamp = min(anchor.stamp, moment.stamp)
        source = (oriented, imu_run.start, anchor.origin)
        last = self._alignment
        if last and last.source == source and last.stamp >= stamp:
            return anchor
        if imu_run.distance(stamp) > HOLD_NS:
            raise Unavailable("The odometry has no sample since the IMU started.")
        if anchor.planar and not oriented:
            raise Unavailable(PLANAR_ONLY)
        imu = imu_run.bracket(stamp)[1]
        body = self._mount.body_in(imu, anchor, replace(moment, stamp=stamp))[:3, :3]
        by_imu = _attitude(*imu_run.bracket(stamp))
        by_odometry = _attitude(*run.bracket(stamp))
        if oriented:
            rotation = Pose(rpy_matrix(0, 0, _yaw(by_odometry) - _yaw(by_imu @ body)))
        else:
            rotation = Pose(by_odometry @ (by_imu @ body).T)
            _check_upright(by_odometry @ body.T, imu)
        if last and last.source == source and last.rotation.angle_to(rotation) < ALIGNMENT_JUMP:
            # A second of smoothing keeps the odometry's noise out of the frame-to-frame warp.
            weight = min(1.0, (stamp - last.stamp) / SECOND)
            last.rotation, last.stamp = last.rotation.interpolate(rotation, weight), stamp
        else:
            self._alignment = _Alignment(rotation, stamp, source, since=stamp)
        return anchor

    def _camera_in(
        self, found: Located, sensor: Sensor, frame: str, attitude: Floats | None, moment: Moment
    ) -> Floats:
        try:
            return self._mount.camera_in(sensor, frame, attitude, moment)
        except Unavailable as error:
            found.faults["tf"] = str(error)
            raise


def _attitude(before: Sensor, after: Sensor, fraction: float) -> Floats:
    start = quaternion_matrix(*before.attitude)
    return turn_towards(start, quaternion_matrix(*after.attitude), fraction) if fraction else start


def _yaw(attitude: Floats) -> float:
    return math.atan2(attitude[1, 0], attitude[0, 0])


def _check_upright(attitude: Floats, imu: ImuSample) -> None:
    """Refuse the odometry's attitude for an IMU that is evidently mounted another way."""
    force = np.array(imu.force or (0, 0, 0))
    length = float(np.linalg.norm(force))
    if length > GRAVITY / 2 and attitude[2] @ force < 0.7 * length:
        raise Unavailable(
            "The odometry's attitude contradicts the gravity that the IMU measures. Publish the "
            "transform between their frames."
        )
