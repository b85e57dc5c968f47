"""How a run's stages share a few cores.

From 720p up, decoding and writing cost as much as a shipped network. Its threads would only wait
for each other behind them, spinning, so it leaves them a core.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from vessel_seg.inference.engine import MAX_DEFAULT_THREADS, usable_cores
from vessel_seg.settings import Settings

LARGE_PIXELS = 1280 * 720


@contextmanager
def sharing_cores(settings: Settings, pixels: int) -> Iterator[Settings]:
    """The settings to load the model with, for frames of this many pixels."""
    cores, before = usable_cores(), cv2.getNumThreads()
    if settings.threads or settings.model or pixels < LARGE_PIXELS or cores > MAX_DEFAULT_THREADS:
        yield settings
        return
    cv2.setNumThreads(1)
    try:
        yield settings.replace(threads=max(1, cores - 1))
    finally:
        cv2.setNumThreads(before)
