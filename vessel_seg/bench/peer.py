"""Any ONNX network, set up to run just as the segmenter's does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vessel_seg.errors import InputError
from vessel_seg.inference import Engine, cpu, gpu, model_file


def load_peer(path: Path, engine: Engine) -> Callable[[], object]:
    """A function that runs the network once, on the engine's runtime, precision and threads.

    Beside an int8 model, it runs in float32.
    """
    if isinstance(engine, gpu.GpuEngine):
        session = gpu.open_session(
            model_file.check_onnx_file(path), engine.device, engine.precision
        )
        feed = {
            port.name: _noise(port.shape, _ort_dtype(port.type), path)
            for port in session.get_inputs()
        }
        return lambda: session.run(None, feed)
    if not isinstance(engine, cpu.CpuEngine):
        raise InputError("Peers are compared with an ONNX model file only.")
    graph = cpu.read_graph(path)
    inputs = [
        _noise(
            [side.get_length() if side.is_static else None for side in port.partial_shape],
            port.element_type.to_dtype(),
            path,
        )
        for port in graph.inputs
    ]
    graph.reshape({index: list(array.shape) for index, array in enumerate(inputs)})
    request = cpu.compile_graph(graph, engine.floats, engine.threads).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True)


def _noise(shape: Sequence[Any], dtype: Any, path: Path) -> Any:
    """An input of this shape. An open batch size is taken as one."""
    if not all(isinstance(side, int) for side in shape[1:]):
        raise InputError(f"{path} leaves its input size open. Export it at the size to be timed.")
    sides = [side if isinstance(side, int) else 1 for side in shape]
    return np.random.default_rng(0).random(sides).astype(dtype)


def _ort_dtype(name: str) -> str:
    element = name.removeprefix("tensor(").removesuffix(")")
    return "float32" if element == "float" else element
