"""Image and CompressedImage messages to BGR, from rclpy and from bags alike."""

import re
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vessel_seg.errors import InputError
from vessel_seg.io.images import check_size, compressed_size, decompress, to_8_bits, to_bgr

# OpenCV names a Bayer pattern by the second row, ROS by the first.
_BAYER = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    **{name: (1, code) for name, code in _BAYER.items()},
}
_PACKED: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{8 * size}": (size, *rest) for name, rest in _LAYOUTS.items() for size in (1, 2)},
    "uyvy": (1, 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": (1, 2, cv2.COLOR_YUV2BGR_YUY2),
}
"""Bytes a value, values a pixel, and the conversion to BGR."""
_PLANAR_ROWS = {"nv12": 1.5, "nv21": 1.5, "nv24": 3.0}
"""Rows of data for each row of the picture."""
_ALIASES = {
    "yuv422": "uyvy",
    "yuv422_yuy2": "yuyv",
    "8uc1": "mono8",
    "8uc3": "bgr8",
    "8uc4": "bgra8",
    "16uc3": "bgr16",
    "16uc4": "bgra16",
}
_DEPTH = ("16uc1", "16sc1", "32fc1", "32sc1", "64fc1")
_DEPTH_TOPIC = re.compile(r"(^|[/_])depth($|/|_(?!cam))")
# BT.601 with studio range, which OpenCV applies to the other YUV layouts.
_YUV_GAIN = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAIN, -_YUV_GAIN @ (16, 128, 128)])


def is_depth(msg: Any, topic: str = "") -> bool:
    """Whether an image message holds distances, not a picture. In mono16 only names tell."""
    name = _label(msg).lower()
    if name.startswith("mono16"):
        return "depth" in msg.header.frame_id.lower() or bool(_DEPTH_TOPIC.search(topic))
    return name.startswith(_DEPTH) or "compresseddepth" in name


def image_size(msg: Any, topic: str = "") -> tuple[int, int]:
    """The width and height of an image message, checked as far as can be without decoding it."""
    _refuse_depth(msg, topic)
    if hasattr(msg, "format"):
        return compressed_size(_compressed_data(msg))
    _rows(msg, _encoding(msg))
    return int(msg.width), int(msg.height)


def decode_image(msg: Any) -> NDArray[np.uint8]:
    """Decode an Image or a CompressedImage to 8-bit BGR. It may share the message's memory."""
    _refuse_depth(msg)
    if hasattr(msg, "format"):
        return _decode_compressed(msg)
    encoding = _encoding(msg)
    rows = _rows(msg, encoding)
    if encoding in _PLANAR_ROWS:
        return _decode_planar(rows, encoding, msg.width, msg.height)
    size, channels, conversion = _PACKED[encoding]
    values = np.ascontiguousarray(rows[:, : msg.width * channels * size])
    if size == 2:
        values = values.view(">u2" if msg.is_bigendian else "<u2")
    pixels = values.reshape(msg.height, msg.width, channels)
    if size == 2:  # An opaque alpha fills 16 bits, however few the colours use.
        pixels = to_8_bits(pixels[..., :3])
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _label(msg: Any) -> str:
    return (msg.format if hasattr(msg, "format") else msg.encoding).strip()


def _refuse_depth(msg: Any, topic: str = "") -> None:
    if is_depth(msg, topic):
        raise InputError(
            f"The encoding {_label(msg)[:40]} is a depth image. Give the colour camera's topic."
        )


def _encoding(msg: Any) -> str:
    name = _label(msg).lower()
    name = _ALIASES.get(name, name)
    if name not in _PACKED and name not in _PLANAR_ROWS:
        raise InputError(
            f"The encoding {msg.encoding[:40]!r} is not supported. Publish RGB, BGR, mono, Bayer, "
            "YUV 4:2:2, NV12, NV21 or NV24."
        )
    return name


def _rows(msg: Any, encoding: str) -> NDArray[np.uint8]:
    """The message's bytes as rows, padding included."""
    width, height, step = int(msg.width), int(msg.height), int(msg.step)
    check_size(width, height)
    data = np.frombuffer(msg.data, np.uint8)
    what = f"The {width}x{height} {msg.encoding} image"
    if encoding in _PLANAR_ROWS:
        count, row = int(height * _PLANAR_ROWS[encoding]), width
    else:
        count, row = height, width * _PACKED[encoding][0] * _PACKED[encoding][1]
    if (encoding in ("uyvy", "yuyv") and width % 2) or (
        encoding in ("nv12", "nv21") and (width % 2 or height % 2)
    ):
        raise InputError(f"{what} has an odd size, which that encoding cannot have.")
    if data.size == count * row and (step < row or encoding in _PLANAR_ROWS):
        step = row  # The data can be laid out only one way, whatever the driver says of its step.
    if step < row:
        raise InputError(f"{what} has a step of {step} bytes, but a row needs {row}.")
    if not count * step <= data.size <= count * step * 1.25 + 4096:
        raise InputError(f"{what} should have {count * step} bytes of data, but has {data.size}.")
    return data[: count * step].reshape(count, step)


def _decode_planar(
    rows: NDArray[np.uint8], encoding: str, width: int, height: int
) -> NDArray[np.uint8]:
    if encoding == "nv24":
        chroma = rows[height:].reshape(height, -1, 2)[:, :width]
        return cv2.transform(np.dstack([rows[:height, :width], chroma]), _YUV_TO_BGR)
    conversion = cv2.COLOR_YUV2BGR_NV12 if encoding == "nv12" else cv2.COLOR_YUV2BGR_NV21
    return cv2.cvtColor(np.ascontiguousarray(rows[:, :width]), conversion)


def _compressed_data(msg: Any) -> bytes:
    if any(codec in msg.format.lower() for codec in ("264", "265", "hevc", "av1", "vp9")):
        raise InputError(
            f"The format {msg.format[:40]!r} is a video stream. Republish it as raw or JPEG images."
        )
    return bytes(msg.data)


def _decode_compressed(msg: Any) -> NDArray[np.uint8]:
    """The content decides: `format` names the image before compression, and is often wrong."""
    # CameraInfo describes the sensor's own rows, so an EXIF turn must not be applied.
    image = decompress(_compressed_data(msg), upright=False)
    mosaic = _BAYER.get(_label(msg).lower()[:10])
    if mosaic is not None and image.ndim == 2:
        return cv2.cvtColor(image, mosaic)
    return to_bgr(image)
