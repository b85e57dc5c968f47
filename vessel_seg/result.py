"""What the segmenter makes of one frame."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from vessel_seg.geometry import Camera, Floats, Pose
from vessel_seg.inference import Bytes
from vessel_seg.inference.mask import Decision
from vessel_seg.scene import Observation, Scan, Vessel

Warp = Literal["pose", "images", "none"]


@dataclass(frozen=True, eq=False)
class Result:
    """One frame's mask, and what follows from it. Later frames never change it."""

    stamp_ns: int | None
    mask: Bytes = field(repr=False)
    """Class ids, the size of the image."""
    scene: Observation = field(repr=False)
    """Shorelines, vessels and free space. Lines, grid and cloud are made when first asked for."""
    camera: Camera | None = field(default=None, repr=False)
    """The camera, at the size of the image."""
    pose: Pose | None = field(default=None, repr=False)
    blind: str | None = None
    """Why the camera sees nothing. The mask is then all unknown, and there is no scan."""
    warp: Warp = "none"
    """What lined this frame up with the one before; `none` when nothing is carried over."""
    timings: dict[str, float] = field(default_factory=dict, repr=False)
    """Seconds that each stage took."""
    decision: Decision | None = field(default=None, repr=False)
    """The network's odds, at its own resolution."""

    @property
    def pose_used(self) -> bool:
        """There was a pose, and a camera model to go with it."""
        return self.pose is not None and self.camera is not None

    @property
    def shorelines(self) -> list[Floats]:
        """(N, 2) arrays of x, y pixels, where water meets land or an object."""
        return self.scene.shorelines

    @property
    def vessels(self) -> list[Vessel]:
        """The vessels in view, with ids that last from frame to frame."""
        return self.scene.vessels

    @property
    def scan(self) -> Scan | None:
        """The range of free water on each bearing; None when `no_scan` gives a reason."""
        return self.scene.scan

    @property
    def no_scan(self) -> str | None:
        """Why there is no scan."""
        return self.scene.no_scan

    @cached_property
    def confidence(self) -> Bytes:
        """255 times the probability of each pixel's class; 0 where it is unknown."""
        return self.decision.confidence(self.mask) if self.decision else np.zeros_like(self.mask)
