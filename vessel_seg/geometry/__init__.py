"""Camera models, poses and the water plane.

Pixel centres lie at whole coordinates. The optical frame has x right, y down and z forward; body
and world frames follow REP 103, with z up.
"""

from vessel_seg.geometry.arrays import Floats
from vessel_seg.geometry.camera import Camera, cell_centres, rescale
from vessel_seg.geometry.geodetic import Fix
from vessel_seg.geometry.plane import elevation, to_water, warp_grid, warp_rays
from vessel_seg.geometry.pose import OPTICAL_IN_BODY, Pose, rpy_matrix, wrap_angle

__all__ = [
    "OPTICAL_IN_BODY",
    "Camera",
    "Fix",
    "Floats",
    "Pose",
    "cell_centres",
    "elevation",
    "rescale",
    "rpy_matrix",
    "to_water",
    "warp_grid",
    "warp_rays",
    "wrap_angle",
]
