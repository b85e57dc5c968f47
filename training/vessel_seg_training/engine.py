"""Lets a `Segmenter` run a torch network or a checkpoint, with no export."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from vessel_seg.errors import InputError
from vessel_seg.inference import Engine, Planes, model_file
from vessel_seg.settings import Settings
from vessel_seg_training.export import Deployed
from vessel_seg_training.models.base import StreamingNet


class TorchEngine(Engine):
    """Runs a network in float32 on the device where it is, after putting it in evaluation mode."""

    def __init__(self, net: StreamingNet) -> None:
        self.spec = net.spec
        self._deployed = Deployed(net).eval()
        self._device = next(net.parameters()).device
        self.description = f"torch, {self._device.type}, f32"

    def _infer(self, inputs: Mapping[str, Any]) -> tuple[Planes, Any]:
        tensors = [
            torch.as_tensor(inputs[name] if name in inputs else torch.zeros(shape)).to(self._device)
            for name, shape in model_file.input_shapes(self.spec).items()
        ]
        with torch.inference_mode():
            outputs = self._deployed(*tensors)
        return outputs[0].cpu().numpy(), outputs[1] if self.spec.clip else None


def open_checkpoint(path: Path, settings: Settings) -> Engine:
    """The engine of a `.safetensors` checkpoint, on the settings' device."""
    from vessel_seg_training.checkpoint import load_model

    if settings.device == "tensorrt" or settings.precision not in ("auto", "f32"):
        raise InputError("A checkpoint runs in f32 on cpu or cuda. Export it for anything else.")
    on_gpu = settings.device != "cpu" and torch.cuda.is_available()
    if settings.device == "cuda" and not on_gpu:
        raise InputError("device is cuda, but torch finds no GPU. Set device to cpu.")
    return TorchEngine(load_model(path).to("cuda" if on_gpu else "cpu"))
