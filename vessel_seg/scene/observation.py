"""What one frame says about the world."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vessel_seg.classes import WATER
from vessel_seg.geometry import Camera, Floats, Pose, to_water
from vessel_seg.scene.arrays import Mask, is_solid, runs, subdivide
from vessel_seg.scene.boundary import Boundary
from vessel_seg.scene.free_space import FreeSpace, Grid, Scan
from vessel_seg.scene.shoreline import simplify
from vessel_seg.scene.vessels import Vessel
from vessel_seg.settings import Settings

BEND_STEP = 8.0
"""Pixels between the vertices of a line that is taken through a lens."""
STEEPEST = 3.0
"""A line that climbs faster than this in a boat's view is upright."""


@dataclass(eq=False)
class Observation:
    """Metres are in the level frame: origin at the camera, z up, x along `Pose.heading`."""

    vessels: list[Vessel] = field(default_factory=list)
    scan: Scan | None = None
    no_scan: str | None = None
    """Why there is no scan."""
    free_space: FreeSpace | None = None
    height: float | None = None
    """The camera's, above the water."""
    horizon_error: float | None = None
    """Radians that the horizon is seen above where the attitude puts it; None if it is not seen."""
    horizon_warning: str | None = None
    """Set while that error is large and lasting."""
    mask: Mask | None = field(default=None, repr=False)
    boundary: Boundary | None = field(default=None, repr=False)
    water: Floats | None = field(default=None, repr=False)
    """The water's log-odds, at any resolution."""
    camera: Camera | None = None
    pose: Pose | None = None
    settings: Settings = field(default_factory=Settings, repr=False)

    @cached_property
    def shorelines(self) -> list[Floats]:
        """(N, 2) polylines in pixels."""
        if self.mask is None or self.boundary is None:
            return []
        return simplify(self.boundary, (self.mask.shape[1], self.mask.shape[0]), self.water)

    @cached_property
    def grid(self) -> Grid | None:
        """The free space as an occupancy grid."""
        space = self.free_space
        return None if space is None else space.grid(self.settings.grid_resolution)

    @cached_property
    def cloud(self) -> Floats | None:
        """Float32 (H, W, 3): where each pixel's ray meets the water, in the optical frame.

        NaN for sky, for unknown, and beyond the scan's range.
        """
        space, mask = self.free_space, self.mask
        if space is None or mask is None or self.camera is None or self.pose is None:
            return None
        rays = self.camera.ray_grid(*self.camera.size)
        down = (rays.reshape(-1, 3) @ -self.pose.matrix[2].astype(np.float32)).reshape(mask.shape)
        in_range = down >= space.height / np.hypot(space.height, space.range_max)
        down[~(in_range & ((mask == WATER) | is_solid(mask)))] = np.nan
        return rays * (np.float32(space.height) / down)[..., None]

    @cached_property
    def shorelines_metres(self) -> list[Floats]:
        """(N, 3) polylines: the parts of the shorelines within the scan's range.

        From a boat, the sides and tops of things are left out: they are not on the water.
        """
        space = self.free_space
        if space is None or self.camera is None or self.pose is None or not self.shorelines:
            return []
        gap = np.full((1, 2), np.nan)
        parts = [part for line in self.shorelines for part in (subdivide(line, BEND_STEP), gap)]
        points = to_water(self.camera, self.pose, space.height, np.concatenate(parts), level=True)
        flat = points[:, 0] + 1j * points[:, 1]
        start, step = flat[:-1], np.diff(flat)
        shown = np.maximum(np.abs(start), np.abs(flat[1:])) <= space.range_max
        if self.settings.platform == "boat":
            shown &= (start.conj() * step).imag > np.abs(step) * space.height / STEEPEST
        return [points[run.start : run.stop + 1] for run in runs(shown)]
