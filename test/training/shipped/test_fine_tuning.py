from pathlib import Path

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from vessel_seg import Segmenter
from vessel_seg.errors import InputError
from vessel_seg.io import read_image
from vessel_seg_training.checkpoint import load_model
from vessel_seg_training.datasets import Dataset, Record, open_dataset
from vessel_seg_training.engine import TorchEngine
from vessel_seg_training.labels import WATER_ONLY
from vessel_seg_training.shipped.fine_tuning import SHIPPED_WEIGHTS, Outcome, fine_tune
from vessel_seg_training.shipped.holdout import hold_out
from vessel_seg_training.shipped.rehearsal import REPLAY


def frames(count):
    return Dataset("own", [Record(f"{i}", Path(), read_label=dict) for i in range(count)])


@pytest.mark.parametrize(("count", "kept"), [(5, [2]), (10, [4, 5]), (20, [4, 5, 14, 15])])
def test_whole_stretches_are_kept_back(count, kept):
    training, validation = hold_out(frames(count))
    assert [int(record.name) for record in validation] == kept
    assert len(training) == count - len(kept)


def test_too_few_frames_are_refused():
    with pytest.raises(InputError, match="at least 5"):
        hold_out(frames(4))


def test_more_false_water_is_not_better():
    before = {"water_iou": 90.0, "false_water": 0.1}
    outcome = Outcome(before, {"water_iou": 95.0, "false_water": 1.0}, 4, Path("model.onnx"))
    assert "no better" in outcome.summary()


@pytest.mark.parametrize("platform", ["boat", "drone"])
def test_the_weights_to_start_from_are_those_of_the_shipped_file(platform):
    image = open_dataset(REPLAY / platform).records[0].image()
    engine = TorchEngine(load_model(SHIPPED_WEIGHTS / f"{platform}.safetensors"))
    ours = Segmenter(engine=engine, platform=platform)(image).mask
    assert (ours == Segmenter(platform=platform)(image).mask).mean() > 0.995


def test_black_and_white_masks_teach_it_a_new_kind_of_water(tmp_path):
    """The user's water is a pink chequer, which no shipped model takes for water."""
    for folder in ("images", "masks"):
        (tmp_path / "own" / folder).mkdir(parents=True)
    for number, record in enumerate(open_dataset(REPLAY / "boat").records[:5]):
        image, water = record.image(), record.label() == WATER_ONLY
        squares = (np.indices(water.shape) // 12).sum(axis=0) % 2 > 0
        image[water] = np.where(squares[water, None], (200, 60, 250), (60, 10, 120))
        cv2.imwrite(str(tmp_path / "own" / "images" / f"{number}.png"), image)
        cv2.imwrite(str(tmp_path / "own" / "masks" / f"{number}.png"), water * np.uint8(255))
    changes = {"steps": 30, "batch": 4, "learning_rate": 6e-4}
    outcome = fine_tune(tmp_path / "own", tmp_path / "out", lambda *_: None, **changes)
    assert outcome.after["water_iou"] > outcome.before["water_iou"] + 5
    image = read_image(tmp_path / "own" / "images" / "2.png")
    tuned = Segmenter(model=tmp_path / "out" / "model.onnx")(image).mask
    assert outcome.better == (tuned != Segmenter()(image).mask).any()
