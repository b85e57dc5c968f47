"""Video files in and out."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vessel_seg.errors import InputError
from vessel_seg.io.images import check_size

CONTAINERS = (
    "mov,mp4,matroska,webm,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc,mjpeg,gif,mxf,yuv4mpegpipe"
)
"""Playlists are left out: they could make FFmpeg open other files, or the network."""
MAX_VIDEO_SIDE = 1280
"""A written video is scaled down to this, since encoding would otherwise set the pace."""

_TICK = Fraction(1, 90_000)
_NOMINAL_STEP_NS = 10**8
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


class VideoReader:
    """A video's frames, upright, with their times. Damaged stretches are skipped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged = 0
        """Frames that did not decode."""
        self.losses: list[str] = []
        with self._open() as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise InputError(f"{path} has no video stream that can be decoded.")
            stream = container.streams.video[0]
            check_size(stream.codec_context.width or 1, stream.codec_context.height or 1)
            self.total: int | None = stream.frames or None

    def __iter__(self) -> Iterator[tuple[int, NDArray[np.uint8]]]:
        """Nanoseconds from the start, and the BGR image."""
        from av.video.reformatter import VideoReformatter

        self.damaged, self.losses = 0, []
        converter = VideoReformatter()
        with self._open() as container:
            stream = container.streams.video[0]
            step = round(10**9 / (stream.guessed_rate or stream.average_rate or 10))
            stamp = -step
            for frame in self._decode(container, stream):
                ticks = (frame.pts or 0) - (stream.start_time or 0)
                given = round(ticks * stream.time_base * 10**9)
                stamp = given if given > stamp else stamp + step
                image = converter.reformat(frame, format="bgr24").to_ndarray()
                turn = _TURNS.get(round(frame.rotation) % 360)
                yield (
                    stamp,
                    np.ascontiguousarray(image) if turn is None else cv2.rotate(image, turn),
                )

    def _decode(self, container: Any, stream: Any) -> Iterator[Any]:
        import av

        packets = 0
        try:
            for packet in container.demux(stream):
                packets += packet.size > 0
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.damaged += 1
                    continue
                for frame in frames:
                    if frame.is_corrupt:
                        self.damaged += 1
                    else:
                        yield frame
        except av.FFmpegError as error:
            self.losses.append(f"{self.path} is damaged after frame {packets}: {error.strerror}.")
        if not self.losses and self.total and packets < self.total:
            self.losses.append(f"{self.path} has only {packets} of its {self.total} frames.")

    def _open(self) -> Any:
        import av

        options = {"protocol_whitelist": "file", "format_whitelist": CONTAINERS}
        # Before 19, which Python 3.10 cannot have, PyAV refuses a file whose tags are not UTF-8.
        old = int(av.__version__.partition(".")[0]) < 19
        lenient: dict[str, Any] = {"metadata_errors": "replace"} if old else {}
        try:
            return av.open(str(self.path.resolve()), options=options, **lenient)
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path} is not a picture, a bag or a video that can be read "
                f"({error.strerror}). An MP4 whose recording was cut off must be repaired first."
            ) from error


class VideoWriter:
    """Writes fragmented H.264, which browsers play and which survives being cut off.

    The first frame sets the size. Later ones of another shape get black bars.
    """

    def __init__(self, path: Path, max_side: int = MAX_VIDEO_SIDE) -> None:
        self.path = path
        self.max_side = max_side
        self._container: Any = None
        self._stream: Any = None
        self._stamp = self._elapsed = 0
        self._step = _NOMINAL_STEP_NS

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, bgr: NDArray[np.uint8], stamp_ns: int | None = None) -> None:
        """Add a frame. Stamps set the pace; a gap or a jump in them lasts one frame."""
        import av

        if self._container is None:
            self._start(bgr.shape[1], bgr.shape[0])
        else:
            if stamp_ns is not None and 10**6 <= stamp_ns - self._stamp <= 2 * 10**9:
                self._step = stamp_ns - self._stamp
            self._elapsed += self._step
        self._stamp = stamp_ns or 0
        codec = self._stream.codec_context
        fitted = _letterbox(bgr, codec.width, codec.height)
        frame = av.VideoFrame.from_ndarray(cv2.cvtColor(fitted, cv2.COLOR_BGR2YUV_I420), "yuv420p")
        frame.pts, frame.time_base = round(self._elapsed / _TICK / 10**9), _TICK
        self._mux(frame)

    def close(self) -> None:
        if self._container is not None:
            try:
                self._mux(None)
            finally:
                container, self._container = self._container, None
                container.close()

    def _mux(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = round(self._step / _TICK / 10**9)
            self._container.mux(packet)

    def _start(self, width: int, height: int) -> None:
        import av

        flags = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
        self._container = av.open(str(self.path.resolve()), "w", "mp4", options=flags)
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "25", "g": "30"}
        stream = self._stream = self._container.add_stream("libx264", 30, options=options)
        scale = min(1.0, self.max_side / max(width, height))
        codec = stream.codec_context
        codec.width, codec.height = (max(2, round(n * scale) // 2 * 2) for n in (width, height))
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = _TICK
        codec.thread_count = 1
        codec.colorspace = 6  # BT.601, which OpenCV converts to.


def _letterbox(image: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    rows, columns = image.shape[:2]
    if 0 <= columns - width < 2 and 0 <= rows - height < 2:
        return image[:height, :width]
    scale = min(width / columns, height / rows)
    size = max(1, round(columns * scale)), max(1, round(rows * scale))
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    right, bottom = width - size[0] - left, height - size[1] - top
    return cv2.copyMakeBorder(
        cv2.resize(image, size), top, bottom, left, right, cv2.BORDER_CONSTANT
    )
