import numpy as np
import pytest
from PIL import Image

from vessel_seg.classes import RGB
from vessel_seg.errors import InputError
from vessel_seg.io import write_image, write_mask
from vessel_seg_training.datasets import open_dataset, to_class_ids, to_class_sets
from vessel_seg_training.labels import ANY, NOT_WATER, SKY_ONLY, SOLID, WATER_ONLY

IDS = np.repeat(np.array([2, 0, 4, 1], np.uint8), 16)[:, None].repeat(64, 1)
SETS = np.array([SOLID, WATER_ONLY, SKY_ONLY, 0, ANY], np.uint8)[IDS]
WATER = IDS == 1
COLOURS = np.array([RGB[0], RGB[1], RGB[2], RGB[3], RGB[255]], np.uint8)


def palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


def folder(root, *masks, suffix=".png"):
    for name in ("images", "masks"):
        (root / name).mkdir()
    for i, mask in enumerate(masks):
        write_image(root / "images" / f"{i}.jpg", np.zeros((64, 64, 3), np.uint8))
        image = mask if isinstance(mask, Image.Image) else Image.fromarray(mask)
        image.save(root / "masks" / f"{i}{suffix}")
    return root


def labels(root):
    return [record.label() for record in open_dataset(root)]


@pytest.mark.parametrize(
    "mask",
    [
        IDS,
        np.where(IDS == 4, 255, IDS).astype(np.uint8),
        IDS.astype(np.uint16),
        np.dstack([IDS] * 3),
        COLOURS[IDS],
        Image.fromarray(COLOURS[IDS]).convert("RGBA"),
        np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (0, 0, 0)], np.uint8)[IDS],
        palette(IDS, [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128)]),
        palette(IDS, [(60 * i,) * 3 for i in range(5)]),
        palette(4 - IDS, COLOURS[::-1]),
    ],
)
def test_every_form_of_class_ids_reads_alike(tmp_path, mask):
    assert np.array_equal(labels(folder(tmp_path, mask))[0], SETS)


@pytest.mark.parametrize(
    "mask",
    [
        WATER,
        WATER.astype(np.uint8),
        WATER.astype(np.uint8) * 255,
        WATER.astype(np.uint16) * 65535,
        np.dstack([WATER.astype(np.uint8) * 255] * 3),
        palette(~WATER, [(255, 255, 255), (0, 0, 0)]),
    ],
)
def test_white_is_water_and_black_may_be_sky(tmp_path, mask):
    assert np.array_equal(labels(folder(tmp_path, mask))[0], np.where(WATER, WATER_ONLY, NOT_WATER))


def test_a_black_and_white_jpeg_is_thresholded(tmp_path):
    water = np.add.outer(np.arange(64), np.arange(64) // 3) > 41
    root = folder(tmp_path, water.astype(np.uint8) * 255, suffix=".jpg")
    assert np.array_equal(labels(root)[0] == WATER_ONLY, water)


def test_255_is_ignored_among_ids_and_water_among_black_and_white(tmp_path):
    blank = np.full((64, 64), 255, np.uint8)
    for name, other, meaning in (("a", IDS, ANY), ("b", WATER, WATER_ONLY)):
        (tmp_path / name).mkdir()
        assert (labels(folder(tmp_path / name, blank, other))[0] == meaning).all()


def test_our_own_masks_are_labels(tmp_path):
    ids = np.where(IDS == 4, 255, IDS).astype(np.uint8)
    ids[20, 20] = 3
    write_mask(folder(tmp_path, IDS) / "masks" / "0.png", ids)
    assert np.array_equal(labels(tmp_path)[0], to_class_sets(ids))
    assert np.array_equal(to_class_ids(to_class_sets(ids)), ids)


@pytest.mark.parametrize(
    ("masks", "cause"),
    [
        ([np.where(IDS == 4, 7, IDS).astype(np.uint8)], "value 7"),
        ([np.array([0, 128, 255, 0, 0], np.uint8)[IDS]], "value 128"),
        ([IDS.astype(np.uint16) * 300], "value 600"),
        ([np.where(WATER[..., None], np.uint8([9, 8, 7]), COLOURS[0])], r"colour \(9, 8, 7\)"),
        ([np.dstack([np.full((64, 64, 3), 255), WATER * 255]).astype(np.uint8)], "transparent"),
        ([WATER[..., None] * np.uint8([255, 0, 0])], "pure colours"),
        ([WATER[..., None] * np.uint8([0, 0, 255])], "pure colours"),
        ([np.where(WATER[..., None], *np.uint8([[0, 0, 255], [255, 0, 0]]))], "pure colours"),
        ([255 * np.eye(5, 3, dtype=np.uint8)[[0, 2, 1, 3, 3]][IDS]], "pure colours"),
        ([WATER, IDS], "black and white"),
        ([IDS[:32]], "64x32, which does not fit"),
    ],
)
def test_an_unclear_mask_is_refused_by_name(tmp_path, masks, cause):
    with pytest.raises(InputError, match=rf"0\.png.*{cause}"):
        labels(folder(tmp_path, *masks))


def test_class_ids_in_a_jpeg_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"0\.jpg is a JPEG"):
        labels(folder(tmp_path, IDS, suffix=".jpg"))


def test_a_cut_file_is_refused_by_name(tmp_path):
    path = folder(tmp_path, IDS) / "masks" / "0.png"
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=r"0\.png cannot be read"):
        labels(tmp_path)
