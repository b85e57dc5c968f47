"""The one set of settings: the node's parameters, `run --config` and `Segmenter`'s arguments."""

import difflib
import math
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from vessel_seg.errors import InputError
from vessel_seg.parameter_file import node_parameters
from vessel_seg.yaml_file import read_yaml

MAX_CAMERAS = 16
NODE_NAME = "segmenter"
ROS_OWN = ("autostart", "use_sim_time", "qos_overrides", "start_type_description_service")
"""Parameters of ROS and of the lifecycle. They may stand in the file, and mean nothing offline."""

PER_CAMERA = (
    "camera_height",
    "hull_mask",
    "max_range",
    "mount_rpy",
    "mount_xyz",
    "pitch_uncertainty",
    "rectified",
    "required",
    "time_offset",
)
"""What a rig's camera may set for itself."""

Vector = tuple[float, float, float]


class Settings(BaseModel):
    """Checked, immutable settings. A wrong name or value raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: Path | None = Field(
        None, description="Model file (.onnx). Unset: the shipped model for the platform."
    )
    platform: Literal["boat", "drone"] = Field(
        "boat", description="What carries the camera: boat or drone."
    )
    device: Literal["auto", "cpu", "cuda", "tensorrt"] = Field(
        "auto", description="auto, cpu, cuda or tensorrt. auto takes a GPU when one works."
    )
    precision: Literal["auto", "f32", "bf16", "f16", "int8"] = Field(
        "auto", description="auto, f32, bf16, f16 or int8. auto takes the device's fastest."
    )
    threads: int = Field(
        0, ge=0, le=256, description="CPU threads for the network. 0: one a core, up to 4."
    )
    camera_height: float | None = Field(
        None, gt=0, le=20_000, description="A boat's camera above the water, in metres."
    )
    water_level: float | None = Field(
        None, description="For a drone: z of the water in the odometry frame, in metres."
    )
    mount_rpy: Vector | None = Field(
        None,
        description="Roll, pitch and yaw of the camera's x-forward body frame in the IMU's frame, "
        "in radians. Unset: from tf.",
    )
    mount_xyz: Vector | None = Field(
        None, description="The camera's position in the body frame, in metres. Unset: from tf."
    )
    time_offset: float = Field(
        0.0, description="Seconds added to an image's stamp to get the IMU's time."
    )
    pose_wait: float = Field(
        0.2, ge=0, le=2, description="The most seconds that an image waits for its pose."
    )
    rectified: bool = Field(
        False, description="The images are already undistorted: use CameraInfo's P, not K and D."
    )
    hull_mask: Path | None = Field(
        None, description="An image that is white where the camera sees its own vehicle."
    )
    pitch_uncertainty: float = Field(
        math.radians(0.5),
        gt=0,
        le=0.2,
        description="Error of the camera's pitch, in radians. It bounds the trusted range.",
    )
    max_range: float | None = Field(
        None, gt=0, description="Cap on the scan's range, in metres. Unset: the trusted range."
    )
    min_confidence: float = Field(
        0.6, ge=0, lt=1, description="Water that is less probable than this becomes unknown."
    )
    true_heading: bool = Field(
        False, description="The pose's yaw is true (x east, y north), so vessels get coordinates."
    )
    grid_resolution: float | None = Field(
        None, gt=0, description="Metres a cell of the free-space grid. Unset: from the range."
    )
    cameras: tuple[str, ...] = Field(
        (),
        max_length=MAX_CAMERAS,
        description="The names of a rig's cameras. NAME.SETTING sets a value for one of them.",
    )
    required: bool | None = Field(
        None, description="A rig's merged scan stops without this camera. Unset: the first only."
    )
    per_camera: dict[str, dict[str, Any]] = Field(
        {}, description="The values given as NAME.SETTING, or in a block under NAME."
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**_gather_per_camera(values))
        except ValidationError as error:
            raise InputError(" ".join(_explain(error))) from None
        for name in self.per_camera:
            self.for_camera(name)

    def for_camera(self, name: str) -> "Settings":
        """The settings of one camera of the rig."""
        if name not in self.cameras:
            raise InputError(f"There is no camera {name!r}. cameras is {list(self.cameras)}.")
        own = self.per_camera.get(name, {})
        for key in own.keys() - PER_CAMERA:
            nearest = _nearest(key, PER_CAMERA)
            raise InputError(f"{name}.{key} is no camera's own setting. Did you mean {nearest!r}?")
        required = name == self.cameras[0] if self.required is None else self.required
        try:
            return self.replace(**{"cameras": (), "per_camera": {}, "required": required, **own})
        except InputError as error:
            raise InputError(f"Camera {name}: {error}") from None

    def replace(self, **changes: Any) -> "Settings":
        """A checked copy with some values changed."""
        return Settings(**{**self.model_dump(exclude_unset=True), **changes})

    @field_validator("model", "hull_mask", mode="before")
    @classmethod
    def _path_or_unset(cls, value: Any) -> Any:
        """ROS has no null, so an empty text means unset."""
        if isinstance(value, str | Path):
            return Path(value).expanduser() if value else None
        return value

    @field_validator("platform", "device", "precision", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("*", mode="before")
    @classmethod
    def _no_yes_for_one(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind not in (bool, bool | None):
            raise ValueError("it is no switch")
        return value

    @field_validator("cameras")
    @classmethod
    def _topic_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(names)) < len(names) or not all(n.isascii() and n.isidentifier() for n in names):
            raise ValueError("the names must differ, and hold only letters, digits and underscores")
        if clash := set(names) & set(cls.model_fields):
            raise ValueError(f"{clash.pop()} is the name of a setting")
        return names

    @field_validator("mount_rpy")
    @classmethod
    def _in_radians(cls, value: Vector | None) -> Vector | None:
        if value and max(map(abs, value)) > math.tau + 0.01:
            raise ValueError("angles are in radians, and these look like degrees")
        return value


def load_settings(path: str | Path) -> Settings:
    """Read a ROS 2 parameter file, or a YAML file of bare `name: value` lines."""
    document = read_yaml(Path(path))
    try:
        values = {str(name): value for name, value in node_parameters(document, NODE_NAME).items()}
        return Settings(**{k: v for k, v in values.items() if not k.startswith(ROS_OWN)})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: an alias refers to itself.") from None


def _gather_per_camera(values: dict[str, Any]) -> dict[str, Any]:
    """Move `front: {a: 1}`, and `front.a: 1` as ROS flattens it, into `per_camera`."""
    names = values.get("cameras")
    if not isinstance(names, list | tuple):
        return values
    shared = dict(values)
    blocks = {name: dict(block) for name, block in shared.pop("per_camera", {}).items()}
    for key, value in values.items():
        name, _, setting = key.partition(".")
        if name in names and (setting or isinstance(value, dict | None)):
            blocks.setdefault(name, {}).update({setting: value} if setting else value or {})
            del shared[key]
    return {**shared, "per_camera": blocks}


def _nearest(name: object, known: Iterable[str]) -> str:
    return difflib.get_close_matches(str(name).lower(), known, 1, 0.0)[0]


def _explain(error: ValidationError) -> Iterator[str]:
    """One sentence for each refused setting."""
    for problem in {problem["loc"][0]: problem for problem in error.errors()}.values():
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden" and (
            "." in name or isinstance(problem["input"], dict)
        ):
            yield f"There is no setting {name!r}. If it is a camera's, list that camera in cameras."
        elif problem["type"] == "extra_forbidden":
            nearest = _nearest(name, Settings.model_fields)
            yield f"There is no setting {name!r}. Did you mean {nearest!r}?"
        else:
            reason = problem["msg"].removeprefix("Value error, ")
            described = Settings.model_fields[name].description
            yield f"{name} cannot be {reprlib.repr(problem['input'])}: {reason}. ({described})"
