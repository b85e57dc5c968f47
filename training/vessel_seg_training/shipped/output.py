"""A training run's folder: whose it is, and the model files that it ends with."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vessel_seg.errors import InputError
from vessel_seg.io import prepare_output, write_atomically
from vessel_seg_training import distributed
from vessel_seg_training.resuming import check_same_run

COMMAND = "training.json"
WEIGHTS = "model.safetensors"
MODEL = "model.onnx"
SHIPPED_WEIGHTS = Path(__file__).with_name("weights")
_PRODUCTS = (WEIGHTS, MODEL, "frames", "memory", "data")

Report = Callable[[str, float, dict[str, float]], None]
"""Told the stage's name, its progress from 0 to 1, and the newest row of its curves."""


def claim(out: Path, **command: Any) -> None:
    """Take `out` for a run. Only the same run may come back to it, to resume."""
    if distributed.rank() > 0:
        return
    path, text = out / COMMAND, json.dumps(command, indent=1, default=str) + "\n"
    if not any((out / name).exists() for name in _PRODUCTS):
        write_atomically(prepare_output(out, ()) / COMMAND, text)
        return
    try:
        stored = dict(json.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"{out} holds results, and no {COMMAND} that tells their run. Choose another -o."
        ) from None
    check_same_run(out, stored, json.loads(text))
