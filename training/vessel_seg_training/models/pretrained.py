"""Published models from `transformers`: their device, their weights and their input."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vessel_seg.errors import InputError
from vessel_seg_training.datasets.records import Bytes
from vessel_seg_training.distributed import default_device
from vessel_seg_training.models.base import Normalise


def choose_device(name: str) -> torch.device:
    """`auto` is a GPU when there is one. A device that is absent is an error."""
    if name == "auto":
        return default_device()
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"The device '{name}' cannot be used: {error}") from error


def load_pretrained(class_name: str, source: str, device: torch.device, **options: Any) -> Any:
    """A transformers model from the hub or a folder. Only safetensors are read, so no code runs."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = getattr(transformers, class_name).from_pretrained(
            source, use_safetensors=True, trust_remote_code=False, **options
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {source} cannot be loaded. Without a network, give a folder that holds "
            f"its config.json and model.safetensors. {str(error).splitlines()[0]}"
        ) from error
    return model.to(device).eval()


def to_input(images: Sequence[Bytes], size: tuple[int, int], device: torch.device) -> Tensor:
    """BGR pictures as one normalised RGB batch, stretched to a width and height on the device."""
    resized = []
    for image in images:
        bgr = torch.from_numpy(np.array(image)).to(device).permute(2, 0, 1)[None]
        resized.append(F.interpolate(bgr.float(), size[::-1], mode="bilinear", antialias=True))
    return Normalise().to(device)(torch.cat(resized).flip(1) / 255)


def fast_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on a GPU."""
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")
