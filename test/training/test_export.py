import sys

import numpy as np
import pytest

from vessel_seg import InputError, Settings
from vessel_seg.classes import CLASSES, OBSTACLE, SKY, VESSEL, WATER
from vessel_seg.cli import main
from vessel_seg.inference import ModelSpec, open_engine

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from vessel_seg_training.checkpoint import load_resized, save_model
from vessel_seg_training.export import export, log_odds
from vessel_seg_training.loading import open_any_engine
from vessel_seg_training.models import Step, StreamingNet, build
from vessel_seg_training.shipped.output import SHIPPED_WEIGHTS


@pytest.mark.parametrize(
    "classes", [CLASSES, (SKY, WATER, OBSTACLE), (OBSTACLE, VESSEL), (WATER, VESSEL)]
)
@pytest.mark.parametrize("scale", [1, 200])
def test_the_log_odds_hold_the_class_probabilities(classes, scale):
    logits = scale * torch.randn(2, len(classes), 3, 4, generator=torch.Generator().manual_seed(0))
    water, sky, vessel = log_odds(logits, classes).sigmoid().unbind(1)
    solid = (1 - water) * (1 - sky)
    found = {
        WATER: water,
        SKY: (1 - water) * sky,
        VESSEL: solid * vessel,
        OBSTACLE: solid * (1 - vessel),
    }
    torch.testing.assert_close(torch.stack([found[c] for c in classes], 1), logits.softmax(1))


class RedIsWater(StreamingNet):
    def __init__(self):
        super().__init__(ModelSpec(architecture="red", size=(8, 4), classes=(WATER, OBSTACLE)))

    def forward(self, image, past=None, horizon=None):
        return Step(torch.cat([image[:, :1], 0 * image[:, :1]], 1))


def test_bgr_bytes_reach_the_network_as_rgb_from_zero_to_one(tmp_path):
    net = RedIsWater().train()
    export(net, tmp_path / "red.onnx")
    loaded = open_engine(Settings(model=tmp_path / "red.onnx", device="cpu", precision="f32"))
    odds, feature = loaded.run(np.full((4, 8, 3), (255, 0, 51), np.uint8))
    np.testing.assert_allclose(odds[0], 0.2, atol=1e-6)
    assert feature is None
    assert net.training


def test_the_command_writes_a_model_and_overwrites_nothing(tmp_path, monkeypatch):
    net = build("unet3d", size=(32, 32), width=2, frames=2)
    save_model(net, tmp_path / "net.safetensors")
    monkeypatch.chdir(tmp_path)

    def run(checkpoint):
        monkeypatch.setattr(sys, "argv", ["vessel-seg", "export", checkpoint, "-o", "out"])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    assert run("net.safetensors") == 0
    assert open_engine(Settings(model="out/model.onnx", device="cpu")).spec == net.spec
    assert "--overwrite" in run("net.safetensors")
    assert "not a safetensors" in run("out/model.onnx")


def test_a_checkpoint_never_falls_back_to_another_device():
    with pytest.raises(InputError, match="Export it"):
        open_any_engine(Settings(model="net.safetensors", device="tensorrt"))


def test_the_shipped_network_exports_at_another_size(tmp_path, monkeypatch):
    weights = SHIPPED_WEIGHTS / "boat.safetensors"
    arguments = ["export", str(weights), "--size", "192x128", "-o", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", ["vessel-seg", *arguments])
    with pytest.raises(SystemExit) as stop:
        main()
    assert not stop.value.code
    assert open_engine(Settings(model=tmp_path / "model.onnx")).spec.size == (192, 128)
    for size in (200, 128), (192, 96), (32000, 128):
        with pytest.raises(InputError, match="multiple of 32"):
            load_resized(weights, size)
