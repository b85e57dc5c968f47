"""Runs an experiment's jobs, resumes them, and writes what they show.

```
run.json      the config and the description of the frozen data
jobs/*.json   a file for each finished job; these and run.json are all that a report needs
results.json, tables.md, tables/, figures/
data/, models/
```
"""

import logging
import platform
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError

from vessel_seg.cluster import run_jobs
from vessel_seg.errors import InputError, MissingExtraError
from vessel_seg_training.experiments.base import Experiment, Json, Report
from vessel_seg_training.experiments.store import read_json, write_json
from vessel_seg_training.experiments.tables import write_tables
from vessel_seg_training.resuming import check_same_run

RUN = "run.json"
GPU_SHARE = 0.5
"""What a job asks of a Ray cluster that has GPUs."""
_THREADS = torch.get_num_threads()
"""What torch takes when it has the machine to itself."""

Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Given a title and a count of steps, provides the function to call after each step."""

log = logging.getLogger(__name__)


def run_experiment(
    experiment: Experiment[Any],
    only: Sequence[str] = (),
    progress: Progress = lambda *_: nullcontext(lambda: None),
) -> Report:
    """Do the unfinished jobs whose names match a pattern of `only`, or all, and then report.

    A job that fails does not stop the others; the error comes after the report.
    """
    data = _prepared(experiment)
    names = _selected(experiment.jobs(data), only)
    pending = [name for name in names if not _result_path(experiment, name).exists()]
    log.info("%d of %d jobs are left to do.", len(pending), len(names))
    with progress("Jobs", len(pending)) as advance:
        outcomes = run_jobs(
            partial(_do, experiment, data),
            pending,
            workers=experiment.workers,
            ray_address=experiment.ray_address,
            gpus=GPU_SHARE,
            on_done=lambda *_: advance(),
        )
    failures = [failure for failure in outcomes if failure]
    report = write_report(experiment)
    if failures:
        raise InputError(
            f"{len(failures)} of {len(names)} jobs failed, and the same command retries them. "
            f"The first was {failures[0]}"
        )
    return report


def write_report(experiment: Experiment[Any]) -> Report:
    """Write `results.json`, the tables and the figures from the jobs that have finished.

    The config is the run's own, so a run still opens when its scale has since been changed.
    """
    run = _stored_run(experiment)
    if "data" not in run:
        raise InputError(f"{experiment.out} holds no run of an experiment to report on.")
    check_same_run(experiment.out, run, {"experiment": type(experiment).__name__})
    experiment = replace(experiment, config=experiment.config_type.model_validate(run["config"]))
    paths = {name: _result_path(experiment, name) for name in experiment.jobs(run["data"])}
    jobs = {name: read_json(path) for name, path in paths.items() if path.exists()}
    missing = [name for name in paths if name not in jobs]
    if missing:
        log.warning("The report lacks %d of %d jobs.", len(missing), len(paths))
    experiment.figures.mkdir(exist_ok=True)
    report = experiment.report(run["data"], {name: job["result"] for name, job in jobs.items()})
    write_tables(report.tables, experiment.out)
    results = {**run, "summary": report.summary, "missing": missing, "jobs": jobs}
    write_json(experiment.out / "results.json", results)
    return report


def _prepared(experiment: Experiment[Any]) -> Json:
    """The description of the frozen data, from an earlier run of the same command if possible."""
    path = experiment.out / RUN
    if experiment.data and experiment.data.resolve().is_relative_to(experiment.out.resolve()):
        raise InputError(f"The data lies inside {experiment.out}. Choose another output folder.")
    if not path.exists() and experiment.out.exists() and any(experiment.out.iterdir()):
        raise InputError(f"{experiment.out} holds other files. Choose a new or empty folder.")
    run, wanted = _stored_run(experiment), _identity(experiment)
    if "data" in run:
        check_same_run(experiment.out, run, wanted)
        return run["data"]
    if (run != wanted or experiment.data) and experiment.frozen.exists():
        # No job has used it, and the user may have changed the data since, as an error asked.
        shutil.rmtree(experiment.frozen)
    write_json(path, wanted)
    write_json(path, {**wanted, "data": experiment.prepare()})
    return read_json(path)["data"]


def _stored_run(experiment: Experiment[Any]) -> Json:
    """`run.json`, if there is one. A setting that it lacks had its default."""
    path = experiment.out / RUN
    run = read_json(path) if path.exists() else {}
    if run.get("experiment") == type(experiment).__name__:
        try:
            config = experiment.config_type.model_validate(run.get("config"))
        except ValidationError as error:
            raise InputError(f"The config in {path} cannot be used: {error}") from None
        run["config"] = config.model_dump(mode="json")
    return run


def _identity(experiment: Experiment[Any]) -> Json:
    return {
        "experiment": type(experiment).__name__,
        "source": str(experiment.data.resolve()) if experiment.data else None,
        "config": experiment.config.model_dump(mode="json"),
    }


def _selected(names: list[str], patterns: Sequence[str]) -> list[str]:
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise InputError(f"No job matches {pattern!r}. The jobs are {', '.join(names)}.")
    return [name for name in names if any(fnmatch(name, p) for p in patterns or ["*"])]


def _result_path(experiment: Experiment[Any], job: str) -> Path:
    return experiment.out / "jobs" / f"{job}.json"


def _do(experiment: Experiment[Any], data: Json, job: str) -> str | None:
    """Run a job in a worker and store its result at once. Returns why it failed, if it did."""
    if not (experiment.out / RUN).exists():
        return f"{job}: a worker cannot see {experiment.out}. Put it on shared storage."
    if experiment.workers > 1:
        torch.set_num_threads(max(1, _THREADS // experiment.workers))
    started = time.monotonic()
    try:
        result = experiment.run(job, data)
    except Exception as error:
        explained = isinstance(error, InputError | MissingExtraError | OSError)
        log.error("%s failed: %s", job, error, exc_info=not explained)
        return f"{job}: {error}"
    seconds = round(time.monotonic() - started, 1)
    device = torch.cuda.get_device_name() if torch.cuda.is_initialized() else platform.machine()
    content = {"seconds": seconds, "device": device, "result": result}
    write_json(_result_path(experiment, job), content)
    return None
