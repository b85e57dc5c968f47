import numpy as np
import pytest

torch = pytest.importorskip("torch")

from vessel_seg import Segmenter
from vessel_seg.errors import InputError
from vessel_seg_training import labels
from vessel_seg_training.checkpoint import load_model
from vessel_seg_training.datasets import DatasetWriter, open_dataset
from vessel_seg_training.shipped.bank import SIZE, SMALL_OBSTACLE_ODDS, Bank
from vessel_seg_training.shipped.output import SHIPPED_WEIGHTS
from vessel_seg_training.shipped.recipe import RECIPES, load_recipe
from vessel_seg_training.shipped.training import train

START = SHIPPED_WEIGHTS / "boat.safetensors"
RECIPE = """
size: [96, 64]
data: {"lake*": 1}
validation: [lake]
frames: {steps: 2, batch: 2, learning_rate: 1.0e-5}
"""


@pytest.fixture
def data(tmp_path):
    writer = DatasetWriter(tmp_path / "data" / "lake", "a test", "water")
    mask = np.zeros((48, 64), np.uint8)
    mask[24:] = 1
    for number, split in enumerate(["train", "train", "val", "test"]):
        image = np.random.default_rng(number).integers(0, 255, (48, 64, 3), np.uint8)
        writer.add(f"{number}", image, mask, split=split)
    return tmp_path / "data"


def run(data, extra="", **changes):
    (data / "recipe.yaml").write_text(RECIPE + extra)
    recipe = load_recipe(str(data / "recipe.yaml"), **changes)
    train(recipe, data, data.parent / "out", lambda *_: None, START)
    return data.parent / "out"


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_recipe_trains_on_the_set_that_stands_for_new_water(path):
    assert not any(path.with_name("dasha").match(name) for name in load_recipe(path.stem).data)


def test_a_recipe_ends_in_a_model_that_runs_and_that_another_run_cannot_replace(data):
    out = run(data, "memory: {steps: 1, batch: 2}")
    assert Segmenter(model=out / "model.onnx").engine.spec.training_data[-1] == "lake"
    assert (out / "frames" / "curves.png").exists()
    with pytest.raises(InputError, match="other data or settings"):
        run(data, steps=3)


def test_a_fixed_blend_is_stored_and_excludes_a_memory_stage(data):
    memory = load_model(run(data, "blend: 0.5") / "model.safetensors").memory
    assert (memory.blend, list(memory.parameters())) == (0.5, [])
    with pytest.raises(InputError, match="memory or blend"):
        run(data, "blend: 0.5\nmemory: {steps: 1, batch: 2}")


def test_a_picture_with_a_buoy_is_drawn_more_often_within_its_groups_share():
    image = np.zeros((*SIZE[::-1], 3), np.uint8)
    water = np.full(SIZE[::-1], labels.WATER_ONLY, np.uint8)
    buoy = water.copy()
    buoy[100:106, 100:106] = labels.OBSTACLE_ONLY
    plain, rare = Bank.of([([(image, water), (image, buoy)], 3)], torch.device("cpu")).weights
    assert (float(plain + rare), float(rare / plain)) == pytest.approx((3, SMALL_OBSTACLE_ODDS))


@pytest.mark.parametrize("vote", ["", "shipped_vote: 0.4"])
def test_a_teacher_only_narrows_labels_and_never_sees_the_test_split(data, vote):
    taught = open_dataset(run(data, f"teach: [lake]\n{vote}") / "data" / "lake")
    assert sorted(record.split for record in taught) == ["train", "train", "val"]
    assert "model-labelled" in taught.labelled_by
    label = taught.split("train").records[0].label()
    assert (label[24:] == labels.WATER_ONLY).all()
    assert not (label[:24] & labels.WATER_ONLY).any()


def test_missing_data_and_misspelt_keys_are_named(data):
    with pytest.raises(InputError, match="mastr1325"):
        train(load_recipe("open"), data, data / "out", print)
    with pytest.raises(InputError, match="memroy"):
        run(data, "memroy: {}")
