"""Networks and training state on disk, as safetensors: loading one never runs code."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vessel_seg.errors import InputError, check_format_version
from vessel_seg.io import write_atomically
from vessel_seg_training.models import StreamingNet, build

FORMAT_VERSION = 1
SIDES = range(128, 1280 + 1, 32)


def write_tensors(path: Path, tensors: dict[str, Tensor], header: dict[str, Any]) -> None:
    """Replace `path` in one step, so that a kill leaves either the old file or the new."""
    plain = {name: t.detach().cpu().contiguous().clone() for name, t in tensors.items()}
    metadata = {"vessel_seg": json.dumps({"format_version": FORMAT_VERSION, **header})}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, save(plain, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the header that `write_tensors` stored."""
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {}).get("vessel_seg", "{}"))
            check_format_version(header.get("format_version"), FORMAT_VERSION, path)
            return {name: file.get_tensor(name) for name in file.keys()}, header  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path} is not a safetensors checkpoint: {error}") from error


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names start with `prefix`, without it."""
    return {k.removeprefix(prefix): t for k, t in tensors.items() if k.startswith(prefix)}


def model_contents(net: StreamingNet) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and header from which `load_model` rebuilds a network."""
    header = {
        "architecture": net.spec.architecture,
        "options": net.options,
        "training_data": net.spec.training_data,
    }
    return {f"model.{name}": t for name, t in net.state_dict().items()}, header


def save_model(net: StreamingNet, path: Path) -> None:
    """Store a network's weights with the options that rebuild it."""
    write_tensors(Path(path), *model_contents(net))


def load_model(path: Path, **options: Any) -> StreamingNet:
    """Rebuild a saved network or a checkpoint's, ready to evaluate; `options` override its own."""
    tensors, header = read_tensors(Path(path))
    net = build(header["architecture"], **{**header["options"], **options})
    net.load_state_dict(under("model.", tensors))
    net.spec = net.spec.model_copy(update={"training_data": tuple(header["training_data"])})
    return net.eval()


def load_resized(path: Path, size: tuple[int, int]) -> StreamingNet:
    """A saved boat or drone network, for an input of another width and height."""
    if (architecture := read_tensors(Path(path))[1]["architecture"]) != "waterline":
        raise InputError(f"{path} is a {architecture}; only a waterline takes another size.")
    if any(side not in SIDES for side in size):
        raise InputError(
            f"The input cannot be {size[0]}x{size[1]}. Each side must be a multiple of "
            f"{SIDES.step}, from {SIDES[0]} to {SIDES[-1]}."
        )
    return load_model(path, size=size)
