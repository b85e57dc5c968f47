"""Reads mask files as people save them: class ids, a palette, colours, or black and white."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vessel_seg.classes import CLASSES, OBSTACLE, RGB, SKY, UNKNOWN, WATER
from vessel_seg.errors import InputError
from vessel_seg_training.datasets.records import Bytes, Instances

Colour = tuple[int, int, int]

MASTR_IGNORE = 4
WHITE = 255
IDS = frozenset((*CLASSES, MASTR_IGNORE, UNKNOWN))
OUR_COLOURS = {colour: class_id for class_id, colour in RGB.items()}
"""LaRS uses the same colours."""
CHANNEL_COLOURS = {(255, 0, 0): OBSTACLE, (0, 255, 0): WATER, (0, 0, 255): SKY, (0, 0, 0): UNKNOWN}
"""MaSTr's other form, with one channel a class."""
_FORMS = (
    "A mask holds class ids (0 obstacle, 1 water, 2 sky, 3 vessel, 4 or 255 ignore), "
    "or the colours of vessel_seg's own masks, or white water on black."
)


def open_mask(path: Path) -> Image.Image:
    """Decode a mask file, or name it in an error."""
    try:
        with Image.open(path) as image:
            image.load()
            return image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path} cannot be read: {error}") from error


def values_in(mask: Bytes) -> set[int]:
    """The distinct bytes of an array."""
    return set(np.flatnonzero(Image.fromarray(mask).histogram()).tolist())


def read_mask(path: Path) -> Bytes:
    """A mask file as class ids; a black-and-white one comes back as 0 and 255."""
    image = open_mask(path)
    if image.format == "JPEG" and 0 < np.array(image).max() < WHITE // 2:
        raise InputError(f"The mask {path} is a JPEG, which does not keep class ids. Use PNG.")
    if image.mode == "P":
        return _from_palette(image, path)
    if image.mode in ("1", "L"):
        return _from_grey(np.array(image.convert("L")), path)
    if image.mode.startswith("I") or image.mode == "F":
        return _from_wide(np.array(image), path)
    rgba = np.array(image.convert("RGBA"))
    if (rgba[..., 3] != 255).any():
        raise InputError(f"The mask {path} has transparent pixels. Save it with no alpha channel.")
    if (rgba[..., :3] == rgba[..., :1]).all() and not (rgba[..., :3] == RGB[UNKNOWN]).all():
        return _from_grey(rgba[..., 0].copy(), path)
    ids = ids_by_colour(rgba[..., :3], path, OUR_COLOURS, CHANNEL_COLOURS)
    if tuple(rgba[0, 0, :3]) in CHANNEL_COLOURS:
        _check_channels(ids, path)
    return ids


def read_instances(path: Path) -> Instances:
    """A picture of vessel numbers."""
    numbers = np.array(open_mask(path))
    if numbers.ndim != 2:
        raise InputError(f"{path} must hold one vessel number a pixel, and it holds colours.")
    return numbers.astype(np.uint16)


def pack_colours(rgb: Bytes) -> NDArray[np.int32]:
    """One number a colour, with red as the lowest byte, as COCO's panoptic masks count."""
    return (rgb.astype(np.int32) << np.array([0, 8, 16], np.int32)).sum(-1, dtype=np.int32)


def ids_by_colour(rgb: Bytes, source: object, *legends: dict[Colour, int]) -> Bytes:
    """Class ids by the first legend that explains every colour."""
    packed = pack_colours(rgb)
    strangers = []
    for legend in legends:
        ids = np.full(packed.shape, -1, np.int16)
        for colour, class_id in legend.items():
            ids[packed == pack_colours(np.array(colour, np.uint8))] = class_id
        if ids.min() >= 0:
            return ids.astype(np.uint8)
        strangers.append(rgb[ids < 0])
    stranger = tuple(min(strangers, key=len)[0].tolist())
    known = ", ".join(map(str, legends[0]))
    raise InputError(
        f"The mask {source} has the colour {stranger}, which names no class. "
        f"Use only {known}, with no smoothing, and save as PNG."
    )


def _check_channels(ids: Bytes, path: Path) -> None:
    """People also paint water in one pure colour on black, or in blue."""
    values = values_in(ids)
    water, sky = (np.nonzero(ids == class_id)[0] for class_id in (WATER, SKY))
    on_black = len(values) == 2 and UNKNOWN in values
    low_blue = sky.size and sky.mean() > (water.mean() if water.size else 0.6 * len(ids))
    if on_black or low_blue:
        raise InputError(
            f"The mask {path} has pure colours that do not look like red obstacles, green water "
            f"and blue sky. {_FORMS}"
        )


def _from_palette(image: Image.Image, path: Path) -> Bytes:
    """Colours that we know come before indices, which editors and optimisers reorder."""
    indices = np.array(image)
    used = sorted(values_in(indices))
    palette = np.zeros((256, 3), np.uint8)
    entries = np.array(image.getpalette() or [], np.uint8).reshape(-1, 3)
    palette[: len(entries)] = entries
    colours = [tuple(colour) for colour in palette[used].tolist()]
    if len(set(colours)) == len(colours):
        if all(colour in OUR_COLOURS for colour in colours):
            return ids_by_colour(palette[used], path, OUR_COLOURS)[np.searchsorted(used, indices)]
        grey = all(red == green == blue for red, green, blue in colours)
        if grey and (set(palette[used, 0].tolist()) <= IDS or not set(used) <= IDS):
            return _from_grey(palette[indices, 0], path)
    return _from_grey(indices, path)


def _from_wide(values: NDArray[np.int32], path: Path) -> Bytes:
    values = np.where(values == 0xFFFF, WHITE, values)
    narrow = values.astype(np.uint8)
    if (narrow != values).any():
        raise InputError(f"The mask {path} holds the value {values[narrow != values][0]}. {_FORMS}")
    return _from_grey(narrow, path)


def _from_grey(grey: Bytes, path: Path) -> Bytes:
    values = values_in(grey)
    if values <= IDS:
        return grey
    if _is_soft_black_and_white(grey, values):
        return np.where(grey > 127, WHITE, 0).astype(np.uint8)
    raise InputError(f"The mask {path} holds the value {min(values - IDS)}. {_FORMS}")


def _is_soft_black_and_white(grey: Bytes, values: set[int]) -> bool:
    """A JPEG or a soft brush leaves many greys, bright ones too, on few pixels."""
    bright = [value for value in values if 127 < value < WHITE]
    return len(bright) >= 3 and bool(((grey > 31) & (grey < 224)).mean() < 0.05)
