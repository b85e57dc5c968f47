"""Picture files, and pictures compressed in memory."""

import io
import re
import struct
import warnings
from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from zlib_ng import zlib_ng

from vessel_seg.classes import RGB, UNKNOWN
from vessel_seg.errors import InputError
from vessel_seg.io.output import write_atomically

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
UNREAD_SUFFIXES = frozenset({".avif", ".heic", ".heif"})
"""Phones' other formats. FFmpeg would take one tile of them for a video."""
MAX_PIXELS = 2**27
MAX_SIDE = 2**14
MAX_FILE_BYTES = 2**30

_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_PALETTE = b"".join(bytes(RGB.get(index, RGB[UNKNOWN])) for index in range(256))


def check_size(width: int, height: int) -> None:
    """Refuse an empty picture, or one past the limit, before memory is spent on it."""
    if width < 1 or height < 1:
        raise InputError(f"The image is empty ({width}x{height}).")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"The image is {width}x{height}; the limit is {MAX_SIDE} pixels a side and "
            f"{MAX_PIXELS // 10**6} megapixels. Scale it down."
        )


def compressed_size(data: bytes) -> tuple[int, int]:
    """The width and height in a compressed picture's header."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of large sizes; check_size decides.
            size = Image.open(io.BytesIO(data), formats=_FORMATS).size
    except Image.DecompressionBombError:
        raise InputError(
            f"The image is past the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."
        ) from None
    except (OSError, ValueError):
        raise InputError("The data is not a JPEG, PNG, BMP, PNM, TIFF or WebP picture.") from None
    check_size(*size)
    return size


def decompress(data: bytes, upright: bool) -> NDArray[np.uint8]:
    """Decode a picture by its content, to 8-bit grey or BGR; `upright` applies its EXIF turn."""
    compressed_size(data)
    # OpenCV fills the missing part of a cut JPEG with grey, which could pass for calm water.
    if data.startswith(b"\xff\xd8") and not _is_whole_jpeg(data):
        raise InputError("The JPEG is cut short.")
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    flags |= 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if image is None:
        raise InputError("The picture is damaged and does not decode.")
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"The picture holds {image.dtype} values, as a depth map does.")
    return to_8_bits(image)


def _is_whole_jpeg(data: bytes) -> bool:
    """Whether an end marker follows the picture's scan. Thumbnails and trailers have their own."""
    at = 2
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] != 0xDA:
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return data.find(b"\xff\xd9", at) >= 0


def to_8_bits(image: NDArray[np.uint8] | NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Keep the top 8 of the bits in use: cameras put 10, 12 or 14 bits into 16 without saying."""
    if image.dtype.itemsize == 1:
        return image.astype(np.uint8, copy=False)
    used = int(np.bitwise_or.reduce(image, axis=None))
    bits, empty = used.bit_length(), (used & -used).bit_length() - 1
    if bits < 8:  # A covered lens must stay dark.
        bits = 12
    elif bits < empty + 8 <= 16 and len(np.unique(image[::4, ::4])) > 16:
        bits = empty + 8  # Many shades, and empty low bits: a dim picture that was shifted up.
    return (image >> (bits + bits % 2 - 8)).astype(np.uint8)


def to_bgr(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Give a grey picture three channels."""
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def read_image(path: Path) -> NDArray[np.uint8]:
    """Read a picture as upright 8-bit BGR."""
    try:
        if path.suffix.lower() in UNREAD_SUFFIXES:
            raise InputError("This picture format is not read. Convert it to JPEG.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"The file is past the limit of {MAX_FILE_BYTES >> 20} MiB.")
        return to_bgr(decompress(path.read_bytes(), upright=True))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def list_images(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """A folder's pictures in numeric order, without hidden files."""
    return sorted(
        (
            path
            for path in folder.iterdir()
            if path.suffix.lower() in suffixes
            and not path.name.startswith(".")
            and not path.is_dir()
        ),
        key=lambda path: (natural_key(path.stem), path.name),
    )


def natural_key(name: str) -> list[str | tuple[int, str]]:
    """Sorts `2` before `10`, and the time `1700000000.25` before `1700000000.5`."""
    parts = re.split(r"([0-9]{9,10}\.[0-9]+|[0-9]+)", name.casefold())
    return [
        (int(part.partition(".")[0]), part.partition(".")[2]) if index % 2 else part
        for index, part in enumerate(parts)
    ]


def write_image(path: Path, image: NDArray[np.uint8] | NDArray[np.uint16]) -> None:
    """Write a grey or BGR picture in the format that its suffix names."""
    write_atomically(path, cv2.imencode(path.suffix, image)[1].tobytes())


def write_mask(path: Path, mask: NDArray[np.uint8]) -> None:
    """Write class ids as a palette PNG, which holds the ids and looks coloured."""
    # OpenCV writes no palettes and Pillow is several times slower, so the chunks are made here.
    height, width = mask.shape
    rows = np.zeros((height, width + 1), np.uint8)  # Each row starts with filter type 0.
    rows[:, 1:] = mask
    packer = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE)  # Eight times as quick as zlib.
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),
        b"PLTE" + _PALETTE,
        b"IDAT" + packer.compress(rows.data) + packer.flush(),
        b"IEND",
    )
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib_ng.crc32(c)) for c in chunks)
    write_atomically(path, b"\x89PNG\r\n\x1a\n" + b"".join(framed))
