import cv2
import numpy as np
import pytest

from vessel_seg import InputError, Settings
from vessel_seg.classes import OBSTACLE, WATER
from vessel_seg.inference import ModelSpec, cpu, model_file, open_engine

torch = pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")

from torch import nn

from vessel_seg_training import int8
from vessel_seg_training.datasets import Dataset, Record
from vessel_seg_training.export import export
from vessel_seg_training.labels import SOLID, WATER_ONLY
from vessel_seg_training.models import Step, StreamingNet
from vessel_seg_training.quantisation import LEAN, quantise

SIZE = (96, 64)


class BlueIsWater(StreamingNet):
    """Random layers add a little. One has signed inputs, and one pads signed inputs."""

    def __init__(self):
        super().__init__(ModelSpec(architecture="blue", size=SIZE, classes=(WATER, OBSTACLE)))
        torch.manual_seed(0)
        self.layers = nn.Sequential(
            nn.Conv2d(3, 32, 1),
            nn.ReLU(),
            nn.Conv2d(32, 32, 3, padding=1),
            nn.Conv2d(32, 32, 1),
            nn.Conv2d(32, 32, 3, padding=1),
            nn.Conv2d(32, 2, 1),
        )
        # One range for all channels would leave the faint ones a few steps.
        gain = torch.logspace(0, 1, 32)
        self.layers[0].weight.data *= gain[:, None, None, None]
        self.layers[2].weight.data /= gain[:, None, None]

    def forward(self, image, past=None, horizon=None):
        return Step(20 * image[:, [2, 0]] + 10 * self.layers(image))


def scene(seed):
    """A picture of a red shore and buoy on blue water, and its label."""
    rng = np.random.default_rng(seed)
    solid = np.zeros(SIZE[::-1], np.uint8)
    solid[: rng.integers(10, 25)] = 1
    cv2.circle(solid, (int(rng.integers(20, 70)), 45), 6, 1, -1)
    image = np.where(solid[..., None], (30, 60, 200), (200, 120, 30))
    image = (image + rng.integers(0, 40, image.shape)).astype(np.uint8)
    return image, np.where(solid, SOLID, WATER_ONLY).astype(np.uint8)


@pytest.fixture
def model(tmp_path):
    export(BlueIsWater(), tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


@pytest.fixture
def dataset(tmp_path):
    records = []
    for seed, split in enumerate(["train"] * 4 + ["val"] * 2):
        image, label = scene(seed)
        cv2.imwrite(str(path := tmp_path / f"{seed}.png"), image)
        records.append(Record(str(seed), path, split=split, read_label=label.copy))
    return Dataset("pond", records)


def test_int8_stays_close_on_a_new_picture_errs_from_water_and_cannot_overflow(model):
    exact = onnx.load(model)
    rounded = quantise(exact, [scene(seed)[0] for seed in range(4)])
    arrays = map(onnx.numpy_helper.to_array, rounded.graph.initializer)
    whole = [array for array in arrays if array.dtype == np.int8]
    assert [array.shape[2] for array in whole] == [3, 1]
    assert all(2 * 255 * np.abs(array.astype(int)).max() < 2**15 for array in whole)
    first, second = (
        cpu.compile_graph(cpu.parse_graph(m.SerializeToString()), "f32", 1)(scene(9)[0][None])[0]
        for m in (exact, rounded)
    )
    assert second[0, 0].mean() < first[0, 0].mean() - LEAN / 2
    second[0, 0] += LEAN
    assert 0 < np.abs(first - second).max() < 0.1


def test_a_file_gains_int8_and_keeps_float32(model, dataset, monkeypatch):
    def load(precision):
        return open_engine(Settings(model=model, device="cpu", precision=precision))

    monkeypatch.setattr(cpu, "precisions", lambda: ["f32", "int8"])
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    before = load("auto").run(scene(9)[0])[0]
    with pytest.raises(InputError, match="no int8 network"):
        load("int8")
    verdict = int8.add_int8(model, [dataset])
    assert verdict.passed
    assert verdict.comparisons[0].rounded["water_iou"] > 95
    assert load("auto").precision == "int8"
    assert not np.array_equal(load("auto").run(scene(9)[0])[0], before)
    np.testing.assert_array_equal(load("f32").run(scene(9)[0])[0], before)
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert load("auto").precision == "f32"

    damaged = onnx.load(model)
    next(e for e in damaged.metadata_props if e.key == model_file.INT8_KEY).value = "cut"
    onnx.save(damaged, model)
    with pytest.raises(InputError, match="damaged"):
        load("int8")


def test_a_network_that_loses_the_buoy_is_left_out(model, dataset, monkeypatch, tmp_path):
    all_water = BlueIsWater()
    all_water.layers[-1].bias.data[0] = 5
    export(all_water, tmp_path / "bad.onnx")
    monkeypatch.setattr(int8, "quantise", lambda *_: onnx.load(tmp_path / "bad.onnx"))
    before = model.read_bytes()
    verdict = int8.add_int8(model, [dataset])
    assert verdict.comparisons[0].obstacles_lost == 2
    assert "left out" in list(verdict.lines())[-1]
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "lost", "passed"),
    [
        ({"water_iou": 98.95, "false_water": 0.25, "pasted": 89}, 0, True),
        ({"water_iou": 98.85}, 0, False),
        ({"false_water": 0.35}, 0, False),
        ({"pasted": 88}, 0, False),
        ({"water_iou": 99.5}, 1, False),
    ],
)
def test_the_rule(changes, lost, passed):
    exact = {"water_iou": 99.0, "false_water": 0.2, "pasted": 90}
    assert int8.Comparison("set", exact, exact | changes, lost).passed == passed


def test_without_validation_labels_nothing_is_added(model, dataset):
    with pytest.raises(InputError, match="val split"):
        int8.add_int8(model, [dataset.split("train")])
