"""Spreads independent jobs over processes, or over a Ray cluster."""

import logging
import os
import socket
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing import get_context
from typing import TypeVar

from vessel_seg.errors import InputError, needs_extra

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

RETRIES = 3
"""How often Ray redoes the job of a lost worker."""


def run_jobs(
    function: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    workers: int = 1,
    ray_address: str | None = None,
    on_done: Callable[[Job, Outcome], object] | None = None,
    gpus: float = 0.0,
) -> list[Outcome]:
    """Return `function(job)` for every job, in the order of the jobs.

    Jobs run in this process, in `workers` new processes, or on the cluster at `ray_address`.
    `function` must be importable there, and safe to run again after a half-finished try.
    `on_done` is called in this process as each job ends. A job's exception is raised here.
    On a cluster that has GPUs, each job gets `gpus` of one.
    """
    todo = list(jobs)
    if ray_address:
        finished = _on_ray(function, todo, ray_address, gpus)
    elif workers > 1 and len(todo) > 1:
        finished = _in_processes(function, todo, workers)
    else:
        finished = ((index, function(job)) for index, job in enumerate(todo))
    outcomes = {}
    with closing(finished):
        for index, outcome in finished:
            outcomes[index] = outcome
            if on_done:
                on_done(todo[index], outcome)
    return [outcomes[index] for index in range(len(todo))]


def _in_processes(
    function: Callable[[Job], Outcome], jobs: list[Job], workers: int
) -> Generator[tuple[int, Outcome], None, None]:
    # Forking would copy the thread pools of OpenVINO and torch in a locked state.
    pool = ProcessPoolExecutor(min(workers, len(jobs)), mp_context=get_context("spawn"))
    try:
        futures = {pool.submit(function, job): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool as error:
        raise OSError("A worker was killed, perhaps for memory. Try fewer workers.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(
    function: Callable[[Job], Outcome], jobs: list[Job], address: str, gpus: float
) -> Generator[tuple[int, Outcome], None, None]:
    _check_reachable(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with needs_extra("cluster"):
        import ray

    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        share = gpus if ray.cluster_resources().get("GPU") else 0
        remote = ray.remote(num_gpus=share, max_retries=RETRIES)(_call)
        waiting = {remote.remote(function, job): index for index, job in enumerate(jobs)}
        while waiting:
            (done,), _ = ray.wait(list(waiting))
            yield waiting.pop(done), ray.get(done)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise OSError(f"The Ray cluster at {address} could not finish a job: {error}") from error
    finally:
        ray.shutdown()


def _call(function: Callable[[Job], Outcome], job: Job) -> Outcome:
    """Ray takes only plain functions; this lets partials through."""
    return function(job)


def _check_reachable(address: str) -> None:
    """Ray itself retries a wrong address for minutes."""
    if address == "auto":
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"The Ray address {address!r} is not HOST:PORT or `auto`.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error}). Start one with "
            "`ray start --head --disable-usage-stats`."
        ) from error
