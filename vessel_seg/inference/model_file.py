"""The model file: where it is, what its tensors are called, and the spec that it carries."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from vessel_seg.errors import InputError, check_format_version
from vessel_seg.inference.spec import FORMAT_VERSION, ModelSpec
from vessel_seg.settings import Settings

SHIPPED = Path(__file__).resolve().parents[1] / "models"
MAX_FILE_BYTES = 1 << 30
MAX_CLIP_LENGTH = 32
SPEC_KEY = "vessel_seg"
"""The ONNX metadata entry that holds the spec, as JSON."""
INT8_KEY = "vessel_seg_int8"
"""The entry that may hold the same network in int8: another ONNX file, in base64."""

IMAGE = "image"
HORIZON = "horizon"
AGE = "age"
GRID = "grid"
LOG_ODDS = "log_odds"
FEATURE = "feature"


def memory_name(slot: int) -> str:
    """The input for one earlier frame. Each has its own, so that no feature is ever copied."""
    return f"memory_{slot}"


def input_shapes(spec: ModelSpec) -> dict[str, tuple[int, ...]]:
    """The inputs of a model, in order. The image is uint8 and the rest are float32."""
    shapes: dict[str, tuple[int, ...]] = {IMAGE: (1, *spec.size[::-1], 3)}
    if spec.horizon_size:
        shapes[HORIZON] = (1, 1, *spec.horizon_size[::-1])
    if clip := spec.clip:
        shapes |= {memory_name(slot): (1, *clip.feature_shape) for slot in range(clip.length)}
        shapes[AGE] = (1, clip.length)
        if clip.grid_size:
            shapes[GRID] = (1, clip.length, *clip.grid_size[::-1], 2)
    return shapes


def find_model(settings: Settings) -> Path:
    """The ONNX file that the settings name, or the shipped one."""
    path = settings.model or SHIPPED / f"{settings.platform}.onnx"
    if path.suffix == ".safetensors":
        raise InputError(
            f"{path} is a checkpoint. Make a model file of it: vessel-seg export {path} -o DIR"
        )
    return check_onnx_file(path)


def check_onnx_file(path: Path) -> Path:
    """Refuse a path that cannot be an ONNX file, before a runtime reads it."""
    if not path.is_file():
        raise InputError(f"The model {path} is not a file. Give the path of an .onnx file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB for a model.")
    with path.open("rb") as file:
        if file.read(1) != b"\x08":  # The tag of ir_version, which every ONNX model starts with.
            raise InputError(f"{path} cannot be read as an ONNX model: it is of another kind.")
    return path


def read_spec(stored: str | None, source: Path) -> ModelSpec:
    """The spec in a model file's metadata entry, which is None when the file lacks it."""
    if stored is None:
        raise InputError(f"{source} is no vessel_seg model. Make one with `vessel-seg export`.")
    try:
        fields = dict(json.loads(stored))
    except (TypeError, ValueError):
        raise InputError(f"The description in {source} is damaged. Export it again.") from None
    check_format_version(fields.get("format_version"), FORMAT_VERSION, source)
    try:
        spec = ModelSpec.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The description in {source} is damaged ({problem['loc'][0]}: {problem['msg']})."
        ) from None
    if spec.clip and not 0 < spec.clip.length <= MAX_CLIP_LENGTH:
        raise InputError(
            f"{source} wants {spec.clip.length} earlier frames; the limit is {MAX_CLIP_LENGTH}."
        )
    return spec


def check_inputs(spec: ModelSpec, found: Mapping[str, tuple[int, ...]], source: Path) -> None:
    """Refuse a graph whose inputs contradict its spec. It may leave out those it does not use."""
    expected = input_shapes(spec)
    for name, shape in found.items():
        if expected.get(name) != shape:
            raise InputError(
                f"The input {name!r} of {source} does not fit its description. Export it again."
            )
