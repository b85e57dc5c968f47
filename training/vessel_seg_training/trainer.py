"""The one training loop: seeded, resumable, and the same on one process or many."""

import copy
import logging
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from vessel_seg.errors import InputError
from vessel_seg_training import distributed
from vessel_seg_training.checkpoint import model_contents, read_tensors, under, write_tensors
from vessel_seg_training.curves import Curves, write_curves
from vessel_seg_training.models import StreamingNet
from vessel_seg_training.schedule import Schedule

CHECKPOINT = "checkpoint.safetensors"

Batch = dict[str, Tensor]
Batches = Callable[[int, torch.Generator], Batch]
"""The batch of a step. Its randomness comes from the generator, which is on the net's device."""
Loss = Callable[[Any, Batch], dict[str, Tensor]]
"""Named terms for a network and a batch. Their sum is minimised."""
Validate = Callable[[Any], dict[str, float]]

log = logging.getLogger(__name__)


def fit(
    net: StreamingNet,
    batches: Batches,
    loss: Loss,
    schedule: Schedule,
    out: Path | None = None,
    validate: Validate | None = None,
    report: Callable[[float, dict[str, float]], None] | None = None,
) -> Curves:
    """Train `net` in place, on the device where it lies, and leave it ready to evaluate.

    `out` receives the curves and a checkpoint, from which a second call resumes. `report` is given
    the progress, from 0 to 1, and each new row of the curves.
    """
    run = _Run(net, loss, schedule)
    if out and (out / CHECKPOINT).exists():
        run.restore(out / CHECKPOINT)
    saved = time.monotonic()
    while run.progress < 1:
        run.advance(batches)
        done = run.progress >= 1
        scored = validate if done or run.step % schedule.validate_every == 0 else None
        if done or scored or run.step % schedule.report_every == 0:
            row = run.record(scored)
            if report and distributed.rank() == 0:
                report(run.progress, row)
        due = done or time.monotonic() - saved >= schedule.checkpoint_seconds
        if out and due and distributed.rank() == 0:
            run.save(out / CHECKPOINT)
            write_curves(run.curves, out / "curves.csv")
            saved = time.monotonic()
    net.load_state_dict(run.result.state_dict())
    net.eval()
    return run.curves


class _Objective(nn.Module):
    """The loss as a module, so that DDP sees one forward pass however the net is called."""

    def __init__(self, net: StreamingNet, loss: Loss) -> None:
        super().__init__()
        self.net = net
        self.loss = loss

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return self.loss(self.net, batch)


class _Run:
    """Everything that changes during training."""

    def __init__(self, net: StreamingNet, loss: Loss, schedule: Schedule) -> None:
        self.net = net.train()
        self.schedule = schedule
        self.device = next(net.parameters()).device
        distributed.join(self.device)
        self.optimiser = schedule.optimiser_for(net)
        self.objective = distributed.spread(_Objective(net, loss), self.device)
        self.result = copy.deepcopy(net) if schedule.average else net
        self.averaged, self.live = _floats(self.result), _floats(net)
        self.mixed = (
            schedule.mixed_precision
            and self.device.type == "cuda"
            and torch.cuda.is_bf16_supported(including_emulation=False)
        )
        self.generator = torch.Generator(self.device)
        self.step = 0
        self.seconds = 0.0
        self.curves: Curves = []
        self.terms: dict[str, list[Tensor]] = {}

    @property
    def progress(self) -> float:
        by_time = self.seconds / 60 / (self.schedule.minutes or math.inf)
        return min(1.0, max(self.step / self.schedule.steps, by_time))

    def advance(self, batches: Batches) -> None:
        started = time.monotonic()
        seed = hash((self.schedule.seed, self.step)) % 2**63
        torch.manual_seed(seed + 1)
        batch = distributed.share_of(batches(self.step, self.generator.manual_seed(seed)))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            terms = self.objective({name: t.to(self.device) for name, t in batch.items()})
        torch.stack([term.float() for term in terms.values()]).sum().backward()
        if self.schedule.clip_norm:
            nn.utils.clip_grad_norm_(self.net.parameters(), self.schedule.clip_norm)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * self.schedule.factor(self.progress)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.step += 1
        if self.schedule.average:
            torch._foreach_lerp_(
                self.averaged, self.live, max(1 - self.schedule.average, 9 / (9 + self.step))
            )
        for name, term in terms.items():
            self.terms.setdefault(name, []).append(term.detach())
        if self.schedule.minutes and self.step > 1:  # The first step may compile kernels.
            self.seconds += distributed.mean_of(time.monotonic() - started, self.device)

    def record(self, validate: Validate | None) -> dict[str, float]:
        means = {
            name: distributed.mean_of(torch.stack(terms).float().mean().item(), self.device)
            for name, terms in self.terms.items()
        }
        self.terms = {}
        row = {"step": self.step, "loss": sum(means.values()), **means}
        if not math.isfinite(row["loss"]):
            raise InputError(f"Training diverged by step {self.step}. Lower the learning rate.")
        if validate:
            with torch.no_grad():
                row |= validate(self.result.eval())
            self.net.train()
        self.curves.append(row)
        return row

    def save(self, path: Path) -> None:
        tensors, header = model_contents(self.result)
        if self.schedule.average:
            tensors |= {f"live.{name}": t for name, t in self.net.state_dict().items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{k}": t for k, t in state.items() if t is not None}
        run = {"step": self.step, "seconds": self.seconds, "curves": self.curves}
        write_tensors(path, tensors, {**header, "schedule": self.schedule.model_dump(), "run": run})

    def restore(self, path: Path) -> None:
        tensors, header = read_tensors(path)
        if header.get("schedule") != self.schedule.model_dump():
            raise InputError(
                f"{path} belongs to a run with other settings. Repeat that run's command to resume "
                "it, or choose another output folder."
            )
        self.result.load_state_dict(under("model.", tensors))
        if self.schedule.average:
            self.net.load_state_dict(under("live.", tensors))
        parameters = [p for group in self.optimiser.param_groups for p in group["params"]]
        state: dict[int, dict[str, Tensor]] = {}
        for name, tensor in under("optimiser.", tensors).items():
            index, key = name.split(".")
            # The fused optimiser wants its moments in the parameter's own memory layout.
            like = tensor if key == "step" else parameters[int(index)]
            state.setdefault(int(index), {})[key] = torch.empty_like(like).copy_(tensor)
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        run = header["run"]
        self.step, self.seconds, self.curves = run["step"], run["seconds"], run["curves"]
        log.info("Resuming from step %d.", self.step)


def _floats(net: nn.Module) -> list[Tensor]:
    return [tensor for tensor in net.state_dict().values() if tensor.is_floating_point()]
