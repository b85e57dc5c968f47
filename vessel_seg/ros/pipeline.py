"""What runs while the node is active: inputs, to workers, to outputs."""

import logging
import time

from rclpy.node import Node

from vessel_seg.background import background_thread
from vessel_seg.errors import InputError
from vessel_seg.inference.engine import cpu_threads
from vessel_seg.result import Result
from vessel_seg.rig import Rig
from vessel_seg.ros.inputs import Arrival, Inputs
from vessel_seg.ros.outputs import Outputs
from vessel_seg.ros.tally import Tally
from vessel_seg.ros.workers import Workers
from vessel_seg.segmenter import Segmenter
from vessel_seg.settings import Settings
from vessel_seg.sync import PosedFrame

STALE_S = 1.0
STALE = f"The frame was over {STALE_S:g} s old when it was done, so it proves no free water."

logger = logging.getLogger(__name__)


def load_model(settings: Settings) -> Segmenter | Rig:
    """A segmenter, or a rig if the settings name cameras."""
    if not settings.cameras:
        return Segmenter.from_settings(settings)
    # The network's threads start here. If one kept the interpreter's holder from a core, every
    # other camera would wait too.
    with background_thread("load") as loader:
        return loader.submit(Rig, settings).result()


class Pipeline:
    """Starts when it is made. A lone camera has the empty name."""

    def __init__(self, node: Node, model: Segmenter | Rig, outputs: Outputs) -> None:
        self.model = model
        self.rig = model if isinstance(model, Rig) else None
        self.segmenters = model.segmenters if isinstance(model, Rig) else {"": model}
        self.tallies = {name: Tally() for name in self.segmenters}
        self._node, self._outputs = node, outputs
        model.reset()
        outputs.labels(model.settings)
        cameras = {name: segmenter.settings for name, segmenter in self.segmenters.items()}
        # Each of the network's threads has its next frame waiting, so that no core idles.
        threads = min(len(cameras), 2 * cpu_threads(model.settings, len(cameras)))
        self.workers = Workers(list(cameras), self._work, threads)
        self.inputs = Inputs(node, cameras, outputs.level_frames, self.workers.put)

    def poll(self) -> None:
        """Call it several times a second."""
        self.inputs.poll()
        for name, tally in self.tallies.items():
            if self.rig and tally.masks and tally.idle_s > STALE_S:
                self.rig.drop(name)

    def close(self) -> None:
        self.workers.close()
        self.inputs.close()

    def _work(self, name: str, arrival: Arrival) -> None:
        """One bad frame must not take the camera with it."""
        try:
            self._process(name, *arrival)
        except InputError as error:
            self._fail(name, str(error))
        except Exception as error:
            why = f"Segmenting failed: {error!r}"
            if self._node.context.ok() and why != self.tallies[name].failure:
                logger.exception("This is a fault in vessel_seg. Please report it.")
            self._fail(name, why)

    def _process(self, name: str, frame: PosedFrame, arrival_ns: int) -> None:
        model, tally = self.model, self.tallies[name]
        result = model.process(name, frame) if isinstance(model, Rig) else model.process(frame)
        fresh = _age_s(arrival_ns) < STALE_S
        if self.rig and not fresh:
            self.rig.drop(name, STALE)
        tally.no_scan = result.no_scan or (None if fresh else STALE)
        tally.last = result
        self._merge(name, frame, result)
        self._outputs.camera(name, frame, result, metres=fresh)
        tally.add(_age_s(arrival_ns))

    def _merge(self, name: str, frame: PosedFrame, result: Result) -> None:
        """The first camera that works sets the pace of the merged outputs."""
        if self.rig is None or not self._outputs.merged_wanted:
            return
        for earlier, tally in self.tallies.items():
            if earlier == name:
                break
            if not tally.no_scan and tally.idle_s < STALE_S:
                return
        merged = self.rig.merged()
        if merged.camera == name:
            self._outputs.merged(frame, result, merged)

    def _fail(self, name: str, why: str) -> None:
        self.tallies[name].fail(why)
        if self.rig:
            self.rig.drop(name, why)


def _age_s(arrival_ns: int) -> float:
    return (time.monotonic_ns() - arrival_ns) / 1e9
