"""Every architecture gives the same masks from its checkpoint and from its model file."""

from importlib.util import find_spec

import footage
import numpy as np
import pytest
import sea

from vessel_seg import Segmenter, Settings
from vessel_seg.inference import gpu

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from vessel_seg_training.checkpoint import save_model
from vessel_seg_training.export import export
from vessel_seg_training.loading import open_any_engine
from vessel_seg_training.models import ARCHITECTURES, build

SMALLER = {
    "unet3d": {"width": 4, "frames": 3, "aligned": True},
    "mask2former": {
        "frames": 2,
        "backbone": {
            "layer_type": "basic",
            "embedding_size": 8,
            "hidden_sizes": [8, 8, 16, 16],
            "depths": [1, 1, 1, 1],
        },
        "transformer": {
            "hidden_dim": 64,
            "feature_size": 64,
            "mask_feature_size": 16,
            "num_attention_heads": 2,
            "num_queries": 4,
            "encoder_layers": 1,
            "decoder_layers": 2,
            "encoder_feedforward_dim": 32,
            "dim_feedforward": 32,
        },
    },
}


def untrained(architecture):
    """Random weights, with batch norms fitted to noise so that the picture reaches the output."""
    torch.manual_seed(0)
    net = build(architecture, size=(96, 64), **SMALLER.get(architecture, {}))
    for module in net.modules():
        if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
            module.momentum = 1.0
    pictures = [footage.photograph(sea.pose_at(yaw=20 * i, pitch=4 * i), seed=i) for i in range(4)]
    images = torch.from_numpy(np.stack(pictures)).flip(-1).permute(0, 3, 1, 2) / 255
    with torch.no_grad():
        net.train()(torch.nn.functional.interpolate(images, (64, 96), mode="area"))
    return net.eval()


def on_cpu(model):
    return open_any_engine(Settings(model=model, device="cpu", precision="f32", threads=1))


def on_onnxruntime(model):
    """The runtime of the GPU devices, with its CPU provider."""
    session = gpu.onnxruntime().InferenceSession(str(model), providers=["CPUExecutionProvider"])
    return gpu.BoundEngine(session, "cpu", model)


def stream(engine):
    segmenter = Segmenter(camera=footage.CAMERA, engine=engine, min_confidence=0)
    poses = [footage.rolling(index) for index in range(4)]
    return [
        segmenter(footage.photograph(pose), index * footage.STEP, pose if index != 2 else None)
        for index, pose in enumerate(poses)
    ]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_checkpoint_and_model_file_agree(architecture, tmp_path):
    net = untrained(architecture)
    save_model(net, tmp_path / "model.safetensors")
    export(net, tmp_path / "model.onnx")
    expected = stream(on_cpu(tmp_path / "model.safetensors"))
    assert [result.warp != "none" for result in expected] == [False, True, True, True]
    for load in (on_cpu, on_onnxruntime) if find_spec("onnxruntime") else (on_cpu,):
        engine = load(tmp_path / "model.onnx")
        assert engine.spec == net.spec
        for first, second in zip(expected, stream(engine), strict=True):
            odds = first.decision.log_odds
            assert odds.std(axis=(1, 2)).max() > 1e-4
            np.testing.assert_allclose(second.decision.log_odds, odds, atol=0.02)
            assert (first.mask == second.mask).mean() > 0.995
