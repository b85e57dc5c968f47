"""An image, a folder, a video or a bag, as posed frames."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from vessel_seg.errors import InputError
from vessel_seg.io.bag import Bag, is_bag
from vessel_seg.io.encodings import is_depth
from vessel_seg.io.images import IMAGE_SUFFIXES, UNREAD_SUFFIXES, list_images, read_image
from vessel_seg.io.tally import Tally
from vessel_seg.io.topics import choose_topics
from vessel_seg.io.video import VideoReader
from vessel_seg.settings import Settings
from vessel_seg.sync import PosedFrame, Synchroniser, stamp_of

FOLDER_FPS = 10.0
NO_SENSORS = "Attitude is missing: pictures and videos carry none."
CLOCK_SET_NS = 3600 * 10**9
"""A longer pause in a bag is a clock being set, and does not count as time."""

_PICTURES = IMAGE_SUFFIXES | UNREAD_SUFFIXES


@dataclass(frozen=True)
class Selection:
    """Which part of an input to read, and how."""

    topics: Mapping[str, str | None] = field(default_factory=dict)
    """A bag's `camera_info`, `imu`, `odom` and `fix` topics, where it has several."""
    start: float = 0.0
    """Seconds from the input's beginning."""
    duration: float | None = None
    fps: float = FOLDER_FPS
    """The rate of a folder's pictures."""

    def __post_init__(self) -> None:
        if not 0 <= self.start < math.inf or not (self.duration is None or self.duration > 0):
            raise InputError("The start must be 0 or more seconds, and the duration more than 0.")
        if not 1e-3 <= self.fps <= 1000:
            raise InputError(f"The rate must be 0.001 to 1000 frames a second, not {self.fps}.")

    def before(self, elapsed_ns: int) -> bool:
        return self.start > 0 and elapsed_ns / 1e9 < self.start

    def after(self, elapsed_ns: int) -> bool:
        return self.duration is not None and elapsed_ns / 1e9 >= self.start + self.duration


class Frames(ABC):
    """An input's frames. `frame.image` raises InputError for one that does not decode."""

    total: int | None
    """How many the whole input has, if known."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.dropped = Tally()
        """Images that gave no frame, by cause."""
        self.losses: list[str] = []
        """The parts of the input that could not be read."""
        self.topics: dict[str, str] = {}
        self.faults: list[str] = []
        """What was wrong with the sensors, beyond what the frames' own notes say."""

    @abstractmethod
    def __iter__(self) -> Iterator[PosedFrame]: ...


def open_frames(
    path: str | Path,
    settings: Settings | None = None,
    image_topic: str | None = None,
    selection: Selection | None = None,
) -> Frames:
    """Open any input. Iterating over it takes constant memory."""
    path, selection = Path(path), selection or Selection()
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if is_bag(path):
        return BagFrames(Bag(path), settings or Settings(), image_topic, selection)
    if image_topic or any(selection.topics.values()):
        raise InputError(f"{path} is not a bag, so it has no topics to choose from.")
    if path.is_dir():
        return PictureFrames(_pictures(path), selection)
    if path.suffix.lower() in _PICTURES:
        return PictureFrames([path], selection)
    if not path.is_file():
        raise InputError(f"{path} is a device or a pipe. For a live camera, use the node.")
    return VideoFrames(VideoReader(path), selection)


def _pictures(folder: Path) -> list[Path]:
    if paths := list_images(folder, _PICTURES):
        return paths
    inner = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    hint = f" Give what is inside it, such as {folder / inner[0]}." if inner else ""
    raise InputError(f"{folder} holds no pictures and is not a bag.{hint}")


class PictureFrames(Frames):
    """Picture files, stamped at a steady rate from zero."""

    def __init__(self, paths: list[Path], selection: Selection) -> None:
        super().__init__(selection)
        self.paths, self.total = paths, len(paths)

    def __iter__(self) -> Iterator[PosedFrame]:
        for index, path in enumerate(self.paths):
            stamp = round(index * 1e9 / self.selection.fps)
            if not self.selection.before(stamp) and not self.selection.after(stamp):
                yield PosedFrame(
                    stamp, partial(read_image, path), pose_note=NO_SENSORS, name=path.name
                )


class VideoFrames(Frames):
    """A video, stamped by its own clock from zero."""

    def __init__(self, video: VideoReader, selection: Selection) -> None:
        super().__init__(selection)
        self.video, self.total = video, video.total

    def __iter__(self) -> Iterator[PosedFrame]:
        for stamp, image in self.video:
            if self.selection.after(stamp):
                break
            if not self.selection.before(stamp):
                yield PosedFrame(stamp, image, pose_note=NO_SENSORS)
        self.losses = self.video.losses
        self.dropped = Tally()
        self.dropped.add("The video frame is damaged.", self.video.damaged)


class BagFrames(Frames):
    """A bag, through the node's synchroniser, with log times in place of arrival times."""

    def __init__(
        self, bag: Bag, settings: Settings, image_topic: str | None, selection: Selection
    ) -> None:
        super().__init__(selection)
        self.bag, self._settings = bag, settings
        self.chosen = choose_topics(bag, image_topic, selection.topics)
        self.topics = self.chosen.roles()
        self.total = bag.topics[self.chosen.image].count

    def __iter__(self) -> Iterator[PosedFrame]:
        sync = Synchroniser(self._settings, self.chosen.image)
        adders: dict[str, Callable[[Any, int], None]] = {
            "image": partial(self._add_image, sync),
            "camera_info": sync.add_camera_info,
            "imu": sync.add_imu,
            "odom": sync.add_odometry,
            "fix": sync.add_fix,
            "tf": sync.add_tf,
            "tf_static": partial(sync.add_tf, static=True),
        }
        self.dropped = Tally()
        self.bag.unreadable.clear()
        first, now = None, 0
        spans: dict[str, tuple[int, int]] = {}
        for topic, log_ns, msg in self.bag.messages(self.topics):
            if first is None:
                first = log_ns
            elif log_ns - now > CLOCK_SET_NS:
                first += log_ns - now
            if sync.deadline_ns is None and self.selection.after(log_ns - first):
                break
            if log_ns < now:
                yield from sync.flush()
            elif sync.deadline_ns is not None and sync.deadline_ns < log_ns:
                yield from sync.pop(log_ns - 1)
            now, role = log_ns, self.topics[topic]
            if role in ("image", "imu", "odom"):
                stamp = stamp_of(msg)
                earliest, latest = spans.get(role, (stamp, stamp))
                spans[role] = min(earliest, stamp), max(latest, stamp)
            outside = self.selection.before(now - first) or self.selection.after(now - first)
            if not (role == "image" and outside):
                adders[role](msg, now)
                yield from sync.pop(now)
        yield from sync.flush()
        self.dropped.add("The message is damaged.", self.bag.unreadable[self.chosen.image])
        self.losses, self.faults = self.bag.losses, sync.remarks()
        self.faults += _apart(spans, round(self._settings.time_offset * 1e9))

    def _add_image(self, sync: Synchroniser, msg: Any, now: int) -> None:
        before = sync.dropped
        sync.add_image(msg, now)
        if sync.dropped > before:
            why = sync.status(now)["image"].message
            if is_depth(msg, self.chosen.image):
                raise InputError(f"{self.chosen.image}: {why}")
            self.dropped.add(why)


def _apart(spans: Mapping[str, tuple[int, int]], offset_ns: int) -> Iterator[str]:
    """Name the sensors that never meet the camera. In a bag sorted by stamp, they seem absent."""
    first, last = (stamp + offset_ns for stamp in spans.get("image", (0, 0)))
    for role, (earliest, latest) in spans.items():
        if role != "image" and "image" in spans and (earliest > last or latest < first):
            yield f"{role}: its stamps start {(earliest - first) / 1e9:+.1f} s from the camera's."
