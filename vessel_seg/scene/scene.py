"""One camera's masks, frame after frame, as shorelines, free space and vessel tracks."""

import math

import numpy as np

from vessel_seg.geometry import Camera, Fix, Floats, Pose
from vessel_seg.scene.arrays import Mask
from vessel_seg.scene.boundary import Boundary, trace
from vessel_seg.scene.free_space import BlindZoneMemory, sweep, trusted_range
from vessel_seg.scene.horizon import HorizonCheck, horizon_error
from vessel_seg.scene.observation import Observation
from vessel_seg.scene.vessels import Tracker
from vessel_seg.scene.view import CIRCLE_MARGIN, Optics, View, directions, image_circle
from vessel_seg.scene.viewpoint import Viewpoint
from vessel_seg.settings import Settings

MIN_HEIGHT = 0.05
CIRCLE_INTERVAL = 30
"""Frames between two looks for a fisheye's dark corners."""


def height_above_water(settings: Settings, pose: Pose | None) -> float | None:
    """From `water_level` and the pose's position, else `camera_height`. It is never guessed."""
    on_boat = settings.platform == "boat" and settings.camera_height is not None
    if on_boat or settings.water_level is None:
        return settings.camera_height
    if pose is None or pose.position is None:
        return None
    height = float(pose.position[2]) - settings.water_level
    return height if height >= MIN_HEIGHT else None


class Scene:
    """Holds one camera's tracks, and the obstacles that have slipped below its view."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._view = View((0, 0))
        self._optics: Optics | None = None
        self._hull: Mask | None = None
        self._circle = math.pi
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self._tracker = Tracker(self._settings.pitch_uncertainty)
        self._memory = BlindZoneMemory()
        self._horizon = HorizonCheck(self._settings.pitch_uncertainty)
        self._frames = 0

    def cut(self, pose_jumped: bool) -> None:
        """The next frame does not continue the last. What lies below the view is still there."""
        self._tracker.end_tracks()
        if pose_jumped:
            self._memory.change_world()

    def update(
        self,
        mask: Mask,
        stamp_ns: int,
        *,
        water: Floats | None = None,
        camera: Camera | None = None,
        pose: Pose | None = None,
        fix: Fix | None = None,
        motion: Floats | None = None,
        hull: Mask | None = None,
        image: Mask | None = None,
    ) -> Observation:
        """Read the next mask. Pixels that the lens does not reach are set to unknown in it.

        Args:
            mask: Class ids.
            stamp_ns: Its time, later than the last one.
            water: The water's log-odds at any resolution, for sub-pixel shorelines.
            camera: Of the mask's size.
            pose: With true roll and pitch.
            fix: Where the camera is.
            motion: The homography from the last frame's pixels to these, used without a pose.
            hull: Not zero on the own vehicle, at any resolution; the same object in every call.
            image: The picture, in which a fisheye's dark corners are found.
        """
        view = self._update_view((mask.shape[1], mask.shape[0]), camera, hull, image)
        if view.dark is not None:
            mask |= view.dark
        height = height_above_water(self._settings, pose)
        boundary = trace(mask, view.visible)
        seen = Observation(
            height=height,
            mask=mask,
            boundary=boundary,
            water=water,
            camera=camera,
            pose=pose,
            settings=self._settings,
        )
        viewpoint = None
        if self._optics is not None and pose is not None:
            known_fix = fix if self._settings.true_heading else None
            viewpoint = Viewpoint(self._optics, pose, height, known_fix)
            self._measure(seen, mask, boundary, viewpoint, stamp_ns)
        seen.vessels = self._tracker.update(mask, view.visible, stamp_ns, viewpoint, motion)
        if seen.scan is None:
            seen.no_scan = self._why_no_scan(seen)
        return seen

    def _measure(
        self, seen: Observation, mask: Mask, boundary: Boundary, at: Viewpoint, stamp_ns: int
    ) -> None:
        """Add the horizon check and the free space."""
        bearing, elevation = directions(at.optics.rays(boundary.pixels), at.pose)
        seen.horizon_error = horizon_error(
            elevation, boundary.across, mask.shape[1], at.height or 0.0
        )
        lasting = self._horizon.update(stamp_ns, seen.horizon_error)
        if lasting is not None:
            seen.horizon_warning = (
                f"The horizon in the image is {math.degrees(abs(lasting)):.1f} degrees from the "
                "IMU's, so ranges are wrong. Check the mount with `vessel-seg calibrate`."
            )
        if at.height is None:
            return
        settings = self._settings
        trusted = trusted_range(at.height, settings.pitch_uncertainty, at.optics.camera)
        range_max = min(trusted, settings.max_range or math.inf)
        # Water above the horizon proves that all is nearer than the attitude says.
        lift = max(0.0, lasting or 0.0)
        space = sweep(mask, boundary, (bearing, elevation), at, at.height, range_max, lift)
        if settings.platform == "boat":
            space = self._memory.update(space, stamp_ns)
        seen.free_space = space
        # Nav2's collision monitor takes a scan of NaN for a clear way. A drone that looks down has
        # no such monitor, and rightly no ray that is open all the way.
        if space.tells or (settings.platform == "drone" and np.any(space.far > space.near)):
            seen.scan = space.scan()

    def _update_view(
        self, size: tuple[int, int], camera: Camera | None, hull: Mask | None, image: Mask | None
    ) -> View:
        changed = size != self._view.size or camera != self._view.camera or hull is not self._hull
        if camera is None or camera.model != "equidistant":
            self._circle = math.pi
        elif image is not None and (changed or self._frames % CIRCLE_INTERVAL == 0):
            circle = image_circle(camera, image)
            if abs(circle - self._circle) > (CIRCLE_MARGIN if self._frames else 0):
                self._circle, changed = circle, True
        self._frames += 1
        if changed:
            self._hull = hull
            self._view = View(size, camera, hull, self._circle)
            self._optics = None if camera is None else Optics(self._view, camera)
        return self._view

    def _why_no_scan(self, seen: Observation) -> str:
        if seen.camera is None:
            return "There is no camera calibration."
        if seen.pose is None:
            return "There is no attitude."
        if seen.height is not None and seen.pose.matrix[2, 2] > math.sin(math.pi / 4):
            return (
                "The pose says that the camera looks at the sky. It must be that of the optical "
                "frame: x right, y down, z forward."
            )
        if seen.height is not None:
            return (
                "No ray meets an obstacle or sees water all the way to the scan's range. If the "
                "camera looks steeply down, set max_range to what it can see."
            )
        if self._settings.water_level is None:
            return (
                "The height above the water is not set: give camera_height on a boat, or "
                "water_level for a drone."
            )
        if seen.pose.position is None:
            return "water_level needs the camera's position, and there is no odometry."
        return "The camera is not above water_level."
