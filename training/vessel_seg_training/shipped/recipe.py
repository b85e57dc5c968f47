"""A recipe: the data, the augmentation and the schedules that make one model."""

from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from vessel_seg.errors import InputError
from vessel_seg.yaml_file import read_yaml
from vessel_seg_training.augmentation import Augmentation
from vessel_seg_training.schedule import Schedule

RECIPES = Path(__file__).with_name("recipes")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Simulated(_Section):
    """Scenes to render, each with its own seed."""

    platform: Literal["boat", "drone"]
    scenes: PositiveInt
    share: PositiveFloat
    antialias: PositiveInt = 2


class Stage(Schedule):
    """A schedule and its batch size."""

    batch: PositiveInt


class Recipe(_Section):
    """Everything that `vessel-seg train` needs besides the data."""

    architecture: str = "waterline"
    size: tuple[PositiveInt, PositiveInt] = (384, 256)
    data: dict[str, PositiveFloat] = {}
    """Data sets by folder name or pattern, each with its share of the batches."""
    simulated: tuple[Simulated, ...] = ()
    validation: tuple[str, ...] = ()
    """Data sets whose val splits are scored while training, and calibrate the confidence."""
    augmentation: Augmentation = Augmentation()
    frames: Stage
    """Learning to segment single frames."""
    memory: Stage | None = None
    """Learning to steady them over time."""
    blend: float | None = Field(None, gt=0, lt=1)
    """In place of that stage: the fixed weight that the memory gives to the past."""
    fleck_core: float | None = Field(None, gt=0, le=0.9)
    """A lone speck whose probability stays below this is water. Unset, it is as at the start."""
    teach: tuple[str, ...] = ()
    """Data sets to write again, with their train labels completed by the trained network."""
    shipped_vote: float | None = Field(None, gt=0, lt=1)
    """The shipped boat model's share in those labels. Its edges are finer than a probe's."""

    @model_validator(mode="after")
    def _one_memory(self) -> "Recipe":
        if self.memory and self.blend:
            raise ValueError("give memory or blend, not both")
        return self


def load_recipe(name: str, **changes: Any) -> Recipe:
    """A recipe that ships with the package, by name, or one from a YAML file."""
    known = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"There is no recipe {name!r}. Give a YAML file, or {', '.join(known)}.")
    try:
        recipe = Recipe.model_validate(read_yaml(path))
        frames = Stage.model_validate(recipe.frames.model_dump() | changes)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "the recipe"
        raise InputError(f"{path}: {key}: {first['msg']}.") from error
    return recipe.model_copy(update={"frames": frames})
