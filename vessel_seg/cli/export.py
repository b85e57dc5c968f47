"""`vessel-seg export`."""

from pathlib import Path
from typing import Annotated

import typer

from vessel_seg.cli.shared import Output, Overwrite, parse_size
from vessel_seg.errors import needs_extra

MODEL = "model.onnx"


def export(
    checkpoint: Annotated[Path, typer.Argument(help="A .safetensors checkpoint.")],
    output: Output,
    int8: Annotated[
        list[Path] | None,
        typer.Option(help="A labelled data set. Adds an int8 network, if it scores as well."),
    ] = None,
    size: Annotated[
        str | None, typer.Option(help="Another input size, such as 288x192: faster, and coarser.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make model.onnx, which the node and `run` take, from a checkpoint."""
    from vessel_seg.io.output import prepare_output

    with needs_extra("train"):
        from vessel_seg_training.checkpoint import load_model, load_resized
        from vessel_seg_training.datasets import open_dataset
        from vessel_seg_training.export import export as export_model
        from vessel_seg_training.int8 import add_int8

    net = load_resized(checkpoint, parse_size(size)) if size else load_model(checkpoint)
    datasets = [open_dataset(path) for path in int8 or ()]
    folder = prepare_output(output, [MODEL], overwrite, inputs=[checkpoint])
    export_model(net, folder / MODEL)
    typer.echo(f"Wrote {folder / MODEL}")
    if datasets:
        typer.echo("\n".join(add_int8(folder / MODEL, datasets).lines()))
