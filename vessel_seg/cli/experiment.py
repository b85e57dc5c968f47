"""`vessel-seg experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from vessel_seg.cli.shared import Output, progress_bar
from vessel_seg.errors import InputError, needs_extra


def experiment(
    name: Annotated[str, typer.Argument(help="multitask or temporal-fusion.")],
    output: Output,
    data: Annotated[
        Path | None, typer.Option(help="Labelled videos. Without it, they are simulated.")
    ] = None,
    scale: Annotated[
        str, typer.Option(help="smoke (two minutes), small (an hour on a CPU) or paper (a GPU).")
    ] = "smoke",
    config: Annotated[
        Path | None, typer.Option(help="A YAML file with values that replace the scale's.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Run just the jobs that match, such as 'cv-*'.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Jobs to run at a time.")] = 1,
    ray_address: Annotated[
        str | None,
        typer.Option(help="Run the jobs on this Ray cluster; it must see the folder."),
    ] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Train nothing; report on the finished jobs.")
    ] = False,
) -> None:
    """Run a paper's experiments. Repeat the command to resume after an interruption."""
    with needs_extra("train"):
        from vessel_seg_training.experiments.catalogue import experiment_type, load_config
        from vessel_seg_training.experiments.runner import run_experiment, write_report

        values = load_config(name, scale, config)
    if data and not report_only and not data.exists():
        raise InputError(f"{data} does not exist.")
    chosen = experiment_type(name)(
        values, data and data.resolve(), output.resolve(), workers, ray_address
    )
    if report_only:
        write_report(chosen)
    else:
        run_experiment(chosen, only or (), progress_bar)
    typer.echo((output / "tables.md").read_text(encoding="utf-8"))
    typer.echo(f"Results, tables and figures are in {output}")
