"""The settings of the multitask experiment."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from vessel_seg_training.experiments.base import Config
from vessel_seg_training.models.clip import STRIDE
from vessel_seg_training.models.unet3d import LEVELS, POSE_WIDTH
from vessel_seg_training.schedule import Schedule

Side = Annotated[int, Field(gt=0, le=4096, multiple_of=STRIDE)]
Several = Annotated[int, Field(ge=2, le=1000)]


class Simulated(Config):
    """The videos that stand in for MarSyn when no data is given."""

    videos: Several
    frames: Annotated[int, Field(gt=0, le=100_000)]
    seed: NonNegativeInt = 0


class Recipe(Config):
    """How a network trains."""

    batch: PositiveInt
    schedule: Schedule


class UNetRecipe(Recipe):
    """The 3D U-Net, and the weights of equation 4.5."""

    width: PositiveInt
    levels: Annotated[int, Field(ge=4, le=LEVELS)] = LEVELS
    pose_width: PositiveInt = POSE_WIDTH
    dice_weight: NonNegativeFloat = 1.0
    pose_weight: NonNegativeFloat = 0.5
    flow_weight: NonNegativeFloat = 0.5


class Mask2FormerRecipe(Recipe):
    """Video Mask2Former, and the weights of Table 4.2."""

    weights: Path | None = None
    """A `.safetensors` file to start from, such as YouTube-VIS weights."""
    zoom: PositiveInt = 1
    backbone: dict[str, Any] = Field(default_factory=dict)
    transformer: dict[str, Any] = Field(default_factory=dict)
    class_weight: NonNegativeFloat = 2.0
    mask_weight: NonNegativeFloat = 5.0
    dice_weight: NonNegativeFloat = 5.0
    pose_weight: NonNegativeFloat = 2.0


class MultitaskConfig(Config):
    """One scale of the experiment."""

    simulated: Simulated
    size: tuple[Side, Side]
    frames: Annotated[int, Field(ge=2, le=32)] = 5
    stride: PositiveInt = 3
    standardise: bool = False
    """Whether the networks take out each clip's colour and contrast."""
    test_clips: PositiveInt = 100
    runs: Annotated[int, Field(gt=0, le=100)] = 4
    folds: Several = 5
    rope: NonNegativeFloat = 0.01
    dice_weights: tuple[NonNegativeFloat, ...]
    """The sweep; the recipe's own weight is run in any case."""
    unet: UNetRecipe
    flow: Recipe
    """Replaces the U-Net's batch and schedule in the runs that are meant to learn the flow."""
    thesis_flow: Recipe
    """And in those that repeat the thesis's failure."""
    mask2former: Mask2FormerRecipe
