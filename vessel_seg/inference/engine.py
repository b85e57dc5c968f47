"""What runs a network, and the choice of it."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vessel_seg.errors import InputError
from vessel_seg.inference import model_file
from vessel_seg.inference.spec import ModelSpec
from vessel_seg.settings import Settings

log = logging.getLogger(__name__)

Bytes = NDArray[np.uint8]
Planes = NDArray[np.float32]
MAX_DEFAULT_THREADS = 4
"""A small network gains little from more, and the vehicle has other work to do."""


class Recall(NamedTuple):
    """The earlier frames that a network is given, newest first."""

    features: Sequence[Any]
    """One for each filled slot, as the engine gave them out. They may be on a GPU."""
    age: Planes
    """(K,): seconds since each frame; 0 marks an empty slot."""
    grid: Planes | None
    """(K, h, w, 2): where each cell of the current frame lay in the earlier ones."""


class Engine(ABC):
    """A loaded model. It keeps no state, so any number of cameras and threads may share it."""

    spec: ModelSpec
    description: str
    """The runtime, device and precision, for people to read."""

    def run(
        self, image: Bytes, recall: Recall | None = None, horizon: Planes | None = None
    ) -> tuple[Planes, Any]:
        """The (3, h, w) log-odds for a BGR image of the model's size, and what to remember.

        An input that is left out is zero, which tells the network that it is unknown.
        """
        inputs: dict[str, Any] = {model_file.IMAGE: image[None]}
        if horizon is not None:
            inputs[model_file.HORIZON] = horizon[None, None]
        if recall is not None:
            inputs |= {model_file.memory_name(k): f for k, f in enumerate(recall.features)}
            inputs[model_file.AGE] = recall.age[None]
            if recall.grid is not None:
                inputs[model_file.GRID] = recall.grid[None]
        log_odds, feature = self._infer(inputs)
        return log_odds[0], feature

    @abstractmethod
    def _infer(self, inputs: Mapping[str, Any]) -> tuple[Planes, Any]:
        """The model file's two outputs, which the caller may keep, for some of its inputs."""


def usable_cores() -> int:
    """How many cores this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def cpu_threads(settings: Settings, streams: int = 1) -> int:
    """How many threads the network gets, over all streams."""
    return settings.threads or min(usable_cores(), max(MAX_DEFAULT_THREADS, streams))


def open_engine(settings: Settings, streams: int = 1) -> Engine:
    """Load the settings' model on their device, for up to `streams` frames at a time."""
    from vessel_seg.inference import cpu, gpu

    path = model_file.find_model(settings)
    if settings.device in ("cuda", "tensorrt"):
        return gpu.GpuEngine(path, settings.device, settings.precision)
    for device in gpu.present_devices() if settings.device == "auto" else ():
        try:
            return gpu.GpuEngine(path, device, settings.precision)
        except InputError as error:  # noqa: PERF203
            log.warning("Not using %s: %s", device, error)
    return cpu.CpuEngine(path, settings.precision, cpu_threads(settings, streams), streams)
