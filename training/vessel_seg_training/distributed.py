"""This process's place in a run that `torchrun` may have spread over several."""

import atexit
import importlib
import os

import torch
from torch import Tensor, nn
from torch import distributed as dist

from vessel_seg.errors import InputError


def default_device() -> torch.device:
    """This process's GPU if there is one, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cpu")


def rank() -> int:
    """This process's number; 0 writes the files."""
    return int(os.environ.get("RANK", "0"))


def world_size() -> int:
    """How many processes train together."""
    return int(os.environ.get("WORLD_SIZE", "1"))


def join(device: torch.device) -> None:
    """Wait for the other processes, if there are any."""
    if world_size() == 1:
        return
    if not dist.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        # Imported later, as optimisers do, it would keep the group in its default arguments. The
        # group's threads would then outlive the interpreter, and could abort the whole run.
        importlib.import_module("torch.distributed.nn")
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(dist.destroy_process_group)
    dist.barrier()


def spread(module: nn.Module, device: torch.device) -> nn.Module:
    """`module`, with its gradients, and on GPUs its batch statistics, shared by all processes."""
    if world_size() == 1:
        return module
    if device.type == "cuda":
        # torch's own converter would drop the activations that timm keeps in its norm layers.
        from timm.layers import convert_sync_batchnorm

        module = convert_sync_batchnorm(module)
    return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)


def share_of(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """This process's part of a batch, along each tensor's first dimension."""
    count = world_size()
    if count == 1:
        return batch
    if size := next((len(t) for t in batch.values() if len(t) % count), None):
        raise InputError(f"A batch of {size} does not divide among {count} processes.")
    return {name: tensor.chunk(count)[rank()] for name, tensor in batch.items()}


def mean_of(value: float, device: torch.device) -> float:
    """The mean of every process's `value`, so that all of them decide alike."""
    if world_size() == 1:
        return value
    total = torch.tensor(value, dtype=torch.float64, device=device)
    dist.all_reduce(total)
    return total.item() / world_size()
