"""Guards the shipped models' scores on a sample of the real validation data."""

import cv2
import numpy as np
import pytest

from vessel_seg import Segmenter
from vessel_seg.classes import OBSTACLE, VESSEL, WATER
from vessel_seg.inference.cpu import precisions
from vessel_seg.inference.model_file import SHIPPED
from vessel_seg_training.datasets import open_dataset
from vessel_seg_training.scores import WaterScores
from vessel_seg_training.scores.water import count_small_obstacles


@pytest.fixture(scope="module", params=["f32", "bf16", "int8"])
def segmenter(request):
    if request.param not in precisions():
        pytest.skip(f"This processor has no {request.param}.")
    return Segmenter(device="cpu", precision=request.param)


def alone(segmenter, image):
    segmenter.reset()
    return segmenter(image).mask


@pytest.mark.parametrize("platform", ["boat", "drone"])
def test_a_file_is_small_and_never_saw_the_set_that_stands_for_new_water(platform):
    assert (SHIPPED / f"{platform}.onnx").stat().st_size < 10_000_000
    sources = Segmenter(platform=platform).engine.spec.training_data
    assert "mastr1325" in sources
    assert "dasha" not in sources


@pytest.mark.parametrize(
    ("name", "iou", "false_water"),
    [("mastr1325", 99.3, 0.3), ("usvinland", 97.0, 0.5), ("dasha", 94.3, 2.8)],
)
def test_water_scores(shared_data, segmenter, name, iou, false_water):
    scores = WaterScores()
    for record in open_dataset(shared_data / name).split("val").records[::4]:
        scores.add(alone(segmenter, record.image()), record.label())
    assert scores.result()["water_iou"] > iou
    assert scores.result()["false_water"] < false_water


def test_the_real_small_obstacles_are_found(shared_data, segmenter):
    scores = WaterScores()
    for record in open_dataset(shared_data / "mastr1325").split("val"):
        if count_small_obstacles(label := record.label()):
            scores.add(alone(segmenter, record.image()), label)
    assert scores.result()["small_obstacles"] == 100


def test_an_orange_buoy_is_marked_by_its_second_frame(shared_data, segmenter):
    marked = []
    for record in open_dataset(shared_data / "mastr1325").split("val").records[::6]:
        image = record.image()
        if (alone(segmenter, image)[290:330, 230:270] == WATER).all():
            segmenter(image)
            buoy = cv2.circle(np.zeros(image.shape[:2], np.uint8), (250, 310), 11, 1, -1) > 0
            image[buoy] = (0, 120, 255)
            segmenter(image)
            marked.append(np.isin(segmenter(image).mask[buoy], (OBSTACLE, VESSEL)).mean() >= 0.5)
    assert len(marked) >= 15
    assert np.mean(marked) >= 0.9
