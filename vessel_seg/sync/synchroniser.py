"""The filter between the sensors and the segmenter, live and on bags."""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vessel_seg.errors import InputError
from vessel_seg.io.encodings import decode_image, image_size
from vessel_seg.settings import Settings
from vessel_seg.sync.cameras import CameraInfos
from vessel_seg.sync.fixes import MAX_AGE, FixSample, camera_fix
from vessel_seg.sync.frame import PosedFrame
from vessel_seg.sync.imu import ImuSample
from vessel_seg.sync.locator import NO_ATTITUDE, Located, Locator
from vessel_seg.sync.odometry import OdometrySample
from vessel_seg.sync.status import ABSENT, InputRecord, InputStatus
from vessel_seg.sync.stream import JUMP_NS, SECOND, Moment, NotYet, Stream, Unavailable, stamp_of

MAX_WAITING = 64
"""Images held at once. Past that, the oldest stops waiting."""

STUCK_CLOCK = "The camera's stamps do not advance, so no pose fits. Make its driver stamp images."


@dataclass
class _Waiting:
    msg: Any
    size: tuple[int, int]
    stamp: int
    arrived: int
    step: int | None
    """Nanoseconds since the image before."""


class Synchroniser:
    """Gives every image once, in the order it came, with the camera's pose at its stamp.

    Messages are rclpy's or rosbags'. A frame depends on the stamps alone, not on how the topics
    interleave, as long as they come within half of `pose_wait` of each other. `now_ns` is any
    steady clock: the monotonic one by default, the log time for a bag. Use it from one thread.
    """

    def __init__(self, settings: Settings, image_topic: str = "") -> None:
        """A topic named like `image_rect` is taken as rectified, whatever the settings say."""
        self._settings, self._topic = settings, image_topic
        self._wait = round(settings.pose_wait * SECOND)
        self._offset = round(settings.time_offset * SECOND)
        rectified = re.search(r"(^|[/_])rect(ified)?($|[/_])", image_topic) is not None
        self._cameras = CameraInfos(settings.rectified or rectified)
        self._locator = Locator(settings)
        self._fixes: Stream[FixSample] = Stream("The satellite receiver", MAX_AGE)
        self._inputs = {name: InputRecord(absent) for name, absent in ABSENT.items()}
        self._waiting: deque[_Waiting] = deque()
        self._last: _Waiting | None = None
        self._origin: int | None = None
        self._world: tuple[object, ...] | None = None
        self._epoch = 0
        self._unplaced, self._why_unplaced = 0, ""

    def add_image(self, msg: Any, now_ns: int | None = None) -> None:
        """Take an Image or a CompressedImage. A bad one is dropped and counted."""
        self._take("image", lambda now: self._queue(msg, now), now_ns)

    def add_camera_info(self, msg: Any, now_ns: int | None = None) -> None:
        self._take("camera_info", lambda _: self._cameras.add(msg), now_ns)

    def add_imu(self, msg: Any, now_ns: int | None = None) -> None:
        add = self._locator.imu.add
        self._take("imu", lambda now: add(ImuSample.from_message(msg, now)), now_ns)

    def add_odometry(self, msg: Any, now_ns: int | None = None) -> None:
        add = self._locator.odometry.add
        self._take("odom", lambda now: add(OdometrySample.from_message(msg, now)), now_ns)

    def add_fix(self, msg: Any, now_ns: int | None = None) -> None:
        self._take("fix", lambda now: self._fixes.add(FixSample.from_message(msg, now)), now_ns)

    def add_tf(self, msg: Any, now_ns: int | None = None, static: bool = False) -> None:
        for transform in msg.transforms:
            self._take("tf", partial(self._locator.tree.add, transform, static=static), now_ns)

    def pop(self, now_ns: int | None = None) -> list[PosedFrame]:
        """The frames that are ready. Call it after each message, and at `deadline_ns`."""
        frames: list[PosedFrame] = []
        while (deadline := self.deadline_ns) is not None:
            try:
                frames.append(self._release(_now(now_ns) >= deadline))
            except NotYet:  # noqa: PERF203
                break
        return frames

    def flush(self) -> list[PosedFrame]:
        """Every waiting frame, with what is known now."""
        return [self._release(final=True) for _ in range(len(self._waiting))]

    @property
    def deadline_ns(self) -> int | None:
        """When the oldest image stops waiting; None when none waits."""
        if not self._waiting:
            return None
        return self._waiting[0].arrived + (self._wait if len(self._waiting) <= MAX_WAITING else 0)

    @property
    def dropped(self) -> int:
        """Images that were broken, or came twice."""
        return self._inputs["image"].refused

    def status(self, now_ns: int | None = None) -> dict[str, InputStatus]:
        """The state of `image`, `camera_info`, `imu`, `odom`, `tf` and `fix`."""
        states = {name: record.status(_now(now_ns)) for name, record in self._inputs.items()}
        if not states["imu"].count and not states["odom"].count:
            states["imu"] = replace(states["imu"], message=NO_ATTITUDE)
        return states

    def remarks(self) -> list[str]:
        """What went wrong at any time with the inputs that a frame's own notes leave out."""
        notes = [
            f"{name}: {record.refused} of {record.count} messages were refused. {record.refusal}"
            for name, record in self._inputs.items()
            if record.refused and name != "image"
        ]
        if self._unplaced:
            notes.append(f"odom: {self._unplaced} frames had no position. {self._why_unplaced}")
        return notes

    def _take(self, name: str, add: Callable[[int], None], now_ns: int | None) -> None:
        now = _now(now_ns)
        try:
            add(now)
        except InputError as error:
            self._inputs[name].refuse(str(error), now)
        else:
            self._inputs[name].accept()

    def _queue(self, msg: Any, now: int) -> None:
        last, stamp = self._last, stamp_of(msg)
        size = image_size(msg, self._topic)
        image = _Waiting(msg, size, stamp, now, stamp - last.stamp if last else None)
        repeat = last and stamp == last.stamp != 0 and now - last.arrived < SECOND
        if last and repeat and np.array_equal(msg.data, last.msg.data):
            raise InputError("The same image came twice.")
        self._waiting.append(image)
        self._last = image

    def _release(self, final: bool) -> PosedFrame:
        image = self._waiting[0]
        moment = self._moment(image, final)
        frame_id = image.msg.header.frame_id
        self._cameras.wait_for(image.stamp, moment)
        if image.step == 0:
            located = Located(note=STUCK_CLOCK, faults={"image": STUCK_CLOCK})
        else:
            located = self._locator.locate(moment, frame_id.lstrip("/"))
        self._waiting.popleft()

        camera, camera_note = None, ""
        try:
            camera = self._cameras.camera_for(image.stamp, image.size)
        except Unavailable as error:
            camera_note = str(error)
        self._record(located, camera_note)
        return PosedFrame(
            image.stamp,
            partial(decode_image, image.msg),
            camera,
            located.pose,
            camera_fix(self._fixes, moment, located, self._settings.true_heading),
            self._epoch,
            located.tilt_known,
            located.note,
            camera_note,
            frame_id,
            located.odometry.world if located.odometry else "",
            message=image.msg,
        )

    def _moment(self, image: _Waiting, final: bool) -> Moment:
        """The image's time for the sensors, after starting afresh if the stamps went back."""
        stamp = image.stamp + self._offset
        if image.step is not None and image.step < 0:
            self._epoch += 1
            self._world = None
            if image.step < -JUMP_NS:
                self._locator.restart()
                self._fixes.restart()
                self._origin = None
            image.step = None
        if self._origin is None:
            self._origin = stamp
        return Moment(stamp, image.arrived, self._origin, self._wait, final)

    def _record(self, located: Located, camera_note: str) -> None:
        """Note the faults, and start a new epoch if the world frame has changed."""
        if self._inputs["camera_info"].count:
            located.faults["camera_info"] = camera_note
        for name, record in self._inputs.items():
            record.fault = located.faults.get(name, "")
        if located.pose is None and located.note == NO_ATTITUDE:
            refusals = (self._inputs[name].refusal for name in ("imu", "odom"))
            located.note = next(filter(None, refusals), NO_ATTITUDE)
        if located.pose is not None:
            if "odom" in located.faults:
                self._unplaced, self._why_unplaced = self._unplaced + 1, located.faults["odom"]
            self._epoch += self._world not in (None, located.world)
            self._world = located.world


def _now(now_ns: int | None) -> int:
    return time.monotonic_ns() if now_ns is None else now_ns
