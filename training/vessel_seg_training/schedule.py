"""How long and how fast a network learns."""

import math
from typing import Literal

import torch
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt
from torch import nn

from vessel_seg_training.muon import Muon


class Schedule(BaseModel):
    """The optimiser, its learning rate over time, and the trainer's housekeeping."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: PositiveInt
    minutes: PositiveFloat | None = None
    """A time limit. The learning rate runs its whole course in it, in fewer steps if need be."""
    optimiser: Literal["adamw", "muon", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    rate_factors: dict[str, float] = {}
    """Multiplies the rate of parameters whose names start with a key; the first match counts.
    A factor of 0 freezes them, which saves their backward pass."""
    momentum: float = 0.9
    weight_decay: float = 0.0
    decay: Literal["cosine", "linear", "constant"] = "cosine"
    final_factor: float = 0.0
    """The last learning rate, as a share of the first."""
    warmup: float = 0.0
    """The share of the run over which the rate rises from zero."""
    clip_norm: PositiveFloat | None = None
    average: float = 0.0
    """Decay of a moving average of the weights, which becomes the result; 0 keeps the last ones."""
    mixed_precision: bool = True
    """bfloat16, on GPUs that have it."""
    seed: int = 0
    report_every: PositiveInt = 50
    """Steps between points of the curves."""
    validate_every: PositiveInt = 50
    checkpoint_seconds: float = 60.0

    def factor(self, progress: float) -> float:
        """The share of the learning rate that applies at `progress`, from 0 to 1."""
        left = {
            "cosine": (1 + math.cos(math.pi * progress)) / 2,
            "linear": 1 - progress,
            "constant": 1.0,
        }[self.decay]
        rise = min(1.0, (progress + 1 / self.steps) / self.warmup) if self.warmup else 1.0
        return rise * (self.final_factor + (1 - self.final_factor) * left)

    def optimiser_for(self, net: nn.Module) -> torch.optim.Optimizer:
        """An optimiser whose groups hold their full rate as `peak`. Only weights decay."""
        grouped: dict[tuple[float, bool], list[nn.Parameter]] = {}
        for name, parameter in net.named_parameters():
            if parameter.requires_grad:
                factor = next((f for k, f in self.rate_factors.items() if name.startswith(k)), 1.0)
                parameter.requires_grad_(factor > 0)
                grouped.setdefault((factor, parameter.ndim > 1), []).append(parameter)
        groups = [
            {
                "params": parameters,
                "peak": self.learning_rate * factor,
                "weight_decay": self.weight_decay if decays else 0.0,
            }
            for (factor, decays), parameters in grouped.items()
        ]
        if self.optimiser == "sgd":
            return torch.optim.SGD(groups, self.learning_rate, momentum=self.momentum)
        kind = Muon if self.optimiser == "muon" else torch.optim.AdamW
        return kind(groups, self.learning_rate, (self.momentum, 0.99), fused=True)
