"""From the water's outline in the image to free space.

Along a ray, range grows with elevation. So all is worked out in elevations, which stay finite at
the horizon, and turned into metres last.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from vessel_seg.classes import UNKNOWN, WATER
from vessel_seg.geometry import Camera, Floats
from vessel_seg.scene.arrays import Flags, Indices, Mask, is_solid, look_up
from vessel_seg.scene.boundary import Boundary
from vessel_seg.scene.free_space.rays import DIRECTIONS, crossings, least, ray_at
from vessel_seg.scene.free_space.space import FreeSpace
from vessel_seg.scene.view import directions
from vessel_seg.scene.viewpoint import Viewpoint

RANGE_TOLERANCE = 0.2
"""The share of a range by which the pitch uncertainty may move it."""
BLIND_RATIO = 3.0
BLIND_HEIGHTS = 2.0
"""A ray that comes into view beyond both this many times the nearest ray's distance and this many
camera heights only grazes the image, and says nothing of the water before it."""
HULL_SHARE = 0.5
"""The share of the range that the own hull may hide of a ray."""
BORDER_PIXELS = 2
"""The view's outline lies up to this far inside the image."""
NADIR = -math.pi / 2
PROBES = np.linspace(0, 1, 25)[1:]
_AROUND_Y, _AROUND_X = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)


class _Passes(NamedTuple):
    """Where rays come into view and leave it."""

    ray: Indices
    elevation: Floats
    enters: Flags
    on_hull: Flags
    classes: Mask
    """(9, N): of the pixel there and those round it. The traced boundary cuts pixels' corners, so
    only a ray that starts amid water is sure to cross it on the way out."""


def trusted_range(
    height: float, pitch_uncertainty: float, camera: Camera, tolerance: float = RANGE_TOLERANCE
) -> float:
    """The range whose relative error is `tolerance`. No pitch is surer than half a pixel."""
    error = max(pitch_uncertainty, 0.5 / camera.focal)
    return round(height / math.tan(min(error / tolerance, 1.0)), 3)


def sweep(
    mask: Mask,
    boundary: Boundary,
    seen_at: tuple[Floats, Floats],
    at: Viewpoint,
    height: float,
    range_max: float,
    lift: float = 0.0,
) -> FreeSpace:
    """Follow each ray from where it comes into view until it is no longer over water.

    `seen_at` holds the boundary's bearings and elevations, and `lift` is how many radians the
    attitude is known to overstate elevations by.
    """

    def elevation_at(distance: float) -> float:
        return lift - math.atan2(height, distance)

    def metres(elevation: Floats) -> Floats:
        depression = np.minimum(lift - elevation, -NADIR)
        return np.where(depression > 0, height / np.tan(np.maximum(depression, 1e-9)), np.inf)

    passes = _passes(mask, at)
    stop, solid = _first_edges(boundary, *seen_at, passes)
    nearest = float(metres(passes.elevation[passes.enters]).min(initial=np.inf))
    latest = elevation_at(min(max(BLIND_RATIO * nearest, BLIND_HEIGHTS * height), range_max))
    near, edge, usable = _in_view(passes, stop, latest, elevation_at(HULL_SHARE * range_max))

    # Doubt before an obstacle may be the obstacle, or its reflection. The water is proved up to
    # there and no farther, and an unknown ray would hide the obstacle: so the hit is at the doubt.
    limit = elevation_at(range_max)
    blocked = solid < limit
    doubtful = np.flatnonzero((stop < limit) & ~blocked)
    if len(doubtful):
        blocked[doubtful] = _solid_behind(mask, at, doubtful, stop[doubtful], limit)
    blocked &= usable | (stop > near)
    # A ray that leaves the view before its obstacle says nothing of the water between. Like one
    # that only grazes the image, it leaves the obstacle to the grid.
    unbroken = stop < edge + BORDER_PIXELS / at.optics.camera.focal
    stop, near = metres(stop), metres(near)
    return FreeSpace(
        near=near,
        far=np.where(near < np.inf, np.minimum(stop, metres(edge)), 0.0),
        hit=np.where(blocked & usable & unbroken, stop, np.inf),
        usable=usable,
        obstacles=stop[blocked] * DIRECTIONS[blocked],
        range_max=range_max,
        height=height,
        heading=at.pose.heading,
        position=at.pose.position,
    )


def _passes(mask: Mask, at: Viewpoint) -> _Passes:
    outline = at.optics.outline
    bearing, elevation = directions(outline.rays, at.pose)
    end, ray, fraction, turn = crossings(bearing[outline.previous], bearing)
    start = outline.previous[end]
    x, y, elevation = (
        values[start] + fraction * (values[end] - values[start])
        for values in (*outline.pixels.T, elevation)
    )
    # The outline keeps a pixel clear of the border.
    columns = mask.shape[1]
    middle = (np.rint(y) * columns + np.rint(x)).astype(np.intp)
    classes = mask.take(middle + (_AROUND_Y * columns + _AROUND_X))
    passes = _Passes(
        ray, elevation, turn < 0, outline.on_hull[start] & outline.on_hull[end], classes
    )
    # A ray that leaves the view before it enters was in view from straight below.
    enters = passes.enters
    first_exit = least(ray[~enters], elevation[~enters])
    below = np.flatnonzero(first_exit < least(ray[enters], elevation[enters]) - 1e-9)
    if not len(below):
        return passes
    nadir = at.optics.camera.project(-at.pose.matrix[2:]) + np.dstack([_AROUND_X, _AROUND_Y])
    more: tuple[Any, ...] = (below, NADIR, True, False, look_up(mask, nadir, UNKNOWN))
    return _Passes(
        *(
            np.hstack([old, np.broadcast_to(new, (*old.shape[:-1], len(below)))])
            for old, new in zip(passes, more, strict=True)
        )
    )


def _first_edges(
    boundary: Boundary, bearing: Floats, elevation: Floats, passes: _Passes
) -> tuple[Floats, Floats]:
    """On each ray, the elevation of the first thing that is not water, and of the first solid one.

    An edge counts in the sector that it lies in, so that nothing slips between two rays, and on
    every ray that it spans, so that none slips between two pixels.
    """
    end, ray, fraction, _ = crossings(bearing[boundary.previous], bearing)
    start = boundary.previous[end]
    between = elevation[start] + fraction * (elevation[end] - elevation[start])
    # What is not water where a ray comes into view begins there at the latest.
    cut = np.flatnonzero(passes.enters & (passes.classes != WATER).any(axis=0))
    rays = np.concatenate([ray_at(bearing), ray, passes.ray[cut]])
    elevations = np.concatenate([elevation, between, passes.elevation[cut]])
    spans_solid = boundary.solid[start] & boundary.solid[end]
    cut_solid = is_solid(passes.classes[:, cut]).any(axis=0)
    solid = np.concatenate([boundary.solid, spans_solid, cut_solid])
    return least(rays, elevations), least(rays, np.where(solid, elevations, np.inf))


def _in_view(
    passes: _Passes, stop: Floats, latest: float, latest_behind_hull: float
) -> tuple[Floats, Floats, Flags]:
    """The elevations at which each ray comes into view and leaves it, and whether it is usable.

    Where a rail of the own boat crosses a ray, all up to the rail counts as the blind zone, unless
    the ray stops before it.
    """
    ray, elevation, enters = passes.ray, passes.elevation, passes.enters
    in_time = elevation < np.where(passes.on_hull, max(latest, latest_behind_hull), latest)
    first = least(ray[enters], elevation[enters])
    chosen = enters & in_time & (elevation <= np.maximum(stop, first)[ray])
    last = -least(ray[chosen], -elevation[chosen])
    usable = last > -np.inf
    near = np.where(usable, last, first)
    leaves = ~enters & (elevation >= near[ray])
    return near, least(ray[leaves], elevation[leaves]), usable


def _solid_behind(mask: Mask, at: Viewpoint, rays: Indices, start: Floats, limit: float) -> Flags:
    """Whether each ray, from its elevation up to `limit`, passes over anything solid."""
    elevation = start[:, None] + PROBES * (limit - start[:, None])
    across = np.cos(elevation) * DIRECTIONS[rays, None]
    level = np.stack([across.real, across.imag, np.sin(elevation)], axis=-1)
    pixels = at.optics.camera.project(level @ at.pose.level)
    solid = is_solid(look_up(mask, pixels, UNKNOWN))
    if at.optics.view.visible is not None:
        solid &= look_up(at.optics.view.visible, pixels, 0) > 0
    return np.asarray(solid.any(axis=1))
