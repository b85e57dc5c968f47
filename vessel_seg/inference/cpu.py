"""Runs a model on the CPU, through OpenVINO."""

import base64
import platform
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from vessel_seg.errors import InputError
from vessel_seg.inference import model_file, sampling
from vessel_seg.inference.engine import Engine, Planes

CAPABILITIES = {"f32": "FP32", "bf16": "BF16", "f16": "FP16", "int8": "INT8"}
X86 = ("x86_64", "AMD64")


@cache
def openvino() -> Any:
    """The library. It reports its import to its makers unless its telemetry module is absent."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino


@cache
def _core() -> Any:
    return openvino().Core()


def read_graph(path: Path) -> Any:
    """Any ONNX file, as an OpenVINO model."""
    try:
        return _core().read_model(model_file.check_onnx_file(path))
    except RuntimeError as error:
        raise InputError(
            f"{path} cannot be read as an ONNX model: it is cut short, of another kind, or from "
            f"a newer release. OpenVINO says: {str(error).strip().splitlines()[-1]}"
        ) from None


def parse_graph(data: bytes) -> Any:
    """The bytes of an ONNX file, as an OpenVINO model."""
    return _core().read_model(data)


def precisions() -> list[str]:
    """What this processor computes in."""
    offered = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return [name for name, capability in CAPABILITIES.items() if capability in offered]


def compile_graph(graph: Any, floats: str, threads: int, streams: int = 1) -> Any:
    """Compile for this processor. `floats` is the precision of all that is not in integers."""
    options = {
        "INFERENCE_PRECISION_HINT": floats,
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": str(min(streams, threads)),
        "ENABLE_HYPER_THREADING": True,  # Or two virtual cores would count as one.
        # A pinned thread cannot step aside when another of the vehicle's processes has its core.
        "ENABLE_CPU_PINNING": False,
    }
    return _core().compile_model(graph, "CPU", options)


class _Request:
    """Runs a compiled graph on the caller's arrays, and into new ones, with no copy."""

    def __init__(self, graph: Any, compiled: Any) -> None:
        self._request = compiled.create_infer_request()
        self._inputs = [(port.any_name, port.element_type.to_dtype()) for port in graph.inputs]
        self._shapes = [tuple(port.shape) for port in compiled.outputs]
        self.output_names = [port.any_name for port in graph.outputs]

    def run(self, feed: Mapping[str, Any]) -> list[Planes]:
        tensor = openvino().Tensor
        for index, (name, kind) in enumerate(self._inputs):
            array = np.require(feed[name], kind, ("C", "W"))
            self._request.set_input_tensor(index, tensor(array, shared_memory=True))
        outputs = [np.empty(shape, np.float32) for shape in self._shapes]
        for index, array in enumerate(outputs):
            self._request.set_output_tensor(index, tensor(array, shared_memory=True))
        self._request.infer(share_outputs=True)
        return outputs


class CpuEngine(Engine):
    """A model compiled by OpenVINO, with requests for each frame that may be in flight."""

    def __init__(self, path: Path, precision: str, threads: int, streams: int = 1) -> None:
        graph = read_graph(path)
        self.spec = model_file.read_spec(_metadata(graph, model_file.SPEC_KEY), path)
        self.precision = choose_precision(precision, graph, path)
        self.floats = "f32" if self.precision == "int8" else self.precision
        self.threads = threads
        self.description = f"OpenVINO, CPU, {self.precision}, threads: {threads}"
        if self.precision == "int8":
            graph = _int8_graph(graph, path)
        shapes = {port.any_name: tuple(port.partial_shape.get_max_shape()) for port in graph.inputs}
        model_file.check_inputs(self.spec, shapes, path)
        self._zeros = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}

        stages = [(graph, self.floats)]
        if self.floats != "f32" and (parts := sampling.split_off_warps(openvino(), graph)):
            stages = [(parts[0], "f32"), (parts[1], self.floats)]
        compiled = [
            (part, compile_graph(part, floats, threads, streams)) for part, floats in stages
        ]
        self._requests: SimpleQueue[list[_Request]] = SimpleQueue()
        for _ in range(streams):
            self._requests.put([_Request(*stage) for stage in compiled])
        # OpenVINO's Python binding deadlocks if two threads make a process's first call at once.
        self.run(np.zeros((*self.spec.size[::-1], 3), np.uint8))

    def _infer(self, inputs: Mapping[str, Any]) -> tuple[Planes, Any]:
        feed = {name: inputs.get(name, zeros) for name, zeros in self._zeros.items()}
        *warps, network = requests = self._requests.get()
        try:
            for warp in warps:
                feed |= zip(warp.output_names, warp.run(feed), strict=True)
            outputs = network.run(feed)
        finally:
            self._requests.put(requests)
        return outputs[0], outputs[1] if self.spec.clip else None


def choose_precision(precision: str, graph: Any, path: Path) -> str:
    """The precision that was asked for, if it can be had. `auto` is the fastest that is safe."""
    usable = precisions()
    has_int8 = graph.has_rt_info(["framework", model_file.INT8_KEY])
    if precision == "auto":
        if "bf16" in usable and not sampling.samples_where_the_image_says(graph):
            return "bf16"
        return "int8" if has_int8 and "int8" in usable and platform.machine() in X86 else "f32"
    if precision not in usable:
        raise InputError(
            f"This processor has no {precision}. Set precision to auto or {' or '.join(usable)}."
        )
    if precision == "int8" and not has_int8:
        raise InputError(
            f"{path} has no int8 network. Set precision to auto, or export it with --int8."
        )
    return precision


def _metadata(graph: Any, key: str) -> str | None:
    entry = ["framework", key]
    return graph.get_rt_info(entry).astype(str) if graph.has_rt_info(entry) else None


def _int8_graph(graph: Any, path: Path) -> Any:
    try:
        return parse_graph(base64.b64decode(_metadata(graph, model_file.INT8_KEY) or ""))
    except (RuntimeError, ValueError):
        raise InputError(f"The int8 network in {path} is damaged. Export it again.") from None
