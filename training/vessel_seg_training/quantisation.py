"""Rewrites a model's dense convolutions in int8, from what some pictures put through them.

Each channel of an input gets a range of its own, which is folded into the weights. Those are
rounded one input at a time, and the rest make up for the error (GPTQ; Frantar et al., 2022).
Depthwise convolutions stay in float32, since they gain no speed and would double the error.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx.helper import get_attribute_value, make_node
from onnx.numpy_helper import from_array, to_array

from vessel_seg.geometry import Floats
from vessel_seg.inference import Bytes, cpu, model_file

MOST_WEIGHT = 63
"""Seven bits: without VNNI, two products are added in 16 bits, and eight would overflow them."""
MIN_CHANNELS = 32
"""A convolution with fewer on either side reads the image or gives the answer, and stays."""
MIN_SPAN = 0.25
"""No channel's range is below this share of the median: it may wake on another kind of picture."""
HEADROOM = 1.5
"""A bright buoy drives channels past what calm pictures do, and clipping would fade it."""
PATCHES = 96
DAMPING = 0.01
LEAN = 0.1
"""Taken off the water's log-odds. Rounding scatters them by 0.2, and raises them by 0.05."""
STEP = 0.5
"""The nominal size of an input's step. OpenVINO needs one for all channels, and other than 1."""


@dataclass
class _Layer:
    """A convolution, and what has gone into it."""

    node: Any
    weights: Floats
    bias: Floats
    low: Any = 0.0
    high: Any = 0.0
    patches: list[Floats] = field(default_factory=list)

    def see(self, planes: Floats, rng: np.random.Generator) -> None:
        self.low = np.minimum(self.low, planes.min(axis=(1, 2)))
        self.high = np.maximum(self.high, planes.max(axis=(1, 2)))
        windows = sliding_window_view(planes, self.weights.shape[2:], (1, 2))
        rows, columns = (rng.integers(side, size=PATCHES) for side in windows.shape[1:3])
        self.patches.append(windows[:, rows, columns].swapaxes(0, 1).reshape(PATCHES, -1))

    @property
    def fits_bytes(self) -> bool:
        """Padding is with the byte 0, so that byte has to stand for zero."""
        return not (np.any(self.low < 0) and any(_attribute(self.node, "pads", ())))


def quantise(model: onnx.ModelProto, images: Iterable[Bytes]) -> onnx.ModelProto:
    """The same graph with int8 convolutions, given BGR pictures of the model's size."""
    layers = _dense_layers(model.graph)
    if layers:
        _calibrate(model, layers, images)
    by_output = {layer.node.output[0]: layer for layer in layers if layer.fits_bytes}
    made: dict[str, Any] = {}
    lean = np.array([LEAN, 0, 0], np.float32).reshape(3, 1, 1)
    constants = [*model.graph.initializer, from_array(lean, "lean")]
    for node in model.graph.node:
        layer = by_output.get(node.output[0])
        nodes, values = _in_int8(layer) if layer else ([copy(node)], {})
        if node.output[0] == model_file.LOG_ODDS:
            nodes[-1].output[0] = "unleaned"
            nodes.append(make_node("Sub", ["unleaned", "lean"], [model_file.LOG_ODDS]))
        # Two convolutions of one input share its bytes.
        made |= {new.output[0]: new for new in nodes}
        constants += [from_array(array, name) for name, array in values.items()]
    read = {name for node in made.values() for name in node.input}
    kept = {constant.name: constant for constant in constants if constant.name in read}
    graph = onnx.helper.make_graph(
        made.values(), model.graph.name, model.graph.input, model.graph.output, kept.values()
    )
    return onnx.helper.make_model(
        graph, opset_imports=model.opset_import, ir_version=model.ir_version
    )


def _dense_layers(graph: Any) -> list[_Layer]:
    """Those that see the image alone: pictures tell nothing of what memory would put in."""
    constants = {constant.name: constant for constant in graph.initializer}
    beyond = {port.name for port in graph.input} - {model_file.IMAGE}
    layers = []
    for node in graph.node:
        if beyond.intersection(node.input):
            beyond.update(node.output)
        elif node.op_type == "Conv" and all(name in constants for name in node.input[1:]):
            weights, *bias = (to_array(constants[name]) for name in node.input[1:])
            plain = _attribute(node, "group", 1) == 1 and _attribute(node, "dilations", 0) == [1, 1]
            if plain and min(weights.shape[:2]) >= MIN_CHANNELS:
                layers.append(_Layer(node, weights, bias[0] if bias else np.zeros(len(weights))))
    return layers


def _calibrate(model: onnx.ModelProto, layers: list[_Layer], images: Iterable[Bytes]) -> None:
    watched = list(dict.fromkeys(layer.node.input[0] for layer in layers))
    front = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(model)).extract_model(
        [model_file.IMAGE], watched
    )
    run = cpu.compile_graph(cpu.parse_graph(front.SerializeToString()), "f32", threads=1)
    rng = np.random.default_rng(0)
    for image in images:
        seen = dict(zip(watched, run(image[None]).to_tuple(), strict=True))
        for layer in layers:
            layer.see(seen[layer.node.input[0]][0], rng)


def _in_int8(layer: _Layer) -> tuple[list[Any], dict[str, Any]]:
    """The nodes that take a convolution's place, and their constants."""
    span = HEADROOM * (layer.high - layer.low)
    step = np.maximum(span, max(MIN_SPAN * float(np.median(span)), 1e-6)) / 255
    zero = np.rint(-HEADROOM * layer.low / step)
    steps, zeros = (np.repeat(values, layer.weights[0, 0].size) for values in (step, zero))
    patches = np.concatenate(layer.patches) / steps
    exact = layer.weights.reshape(len(layer.weights), -1) * steps
    scale = np.abs(exact).max(axis=1, keepdims=True) / MOST_WEIGHT + 1e-12
    whole = _rounded(exact / scale, np.cov(patches.T, dtype=np.float32))
    bias = layer.bias + (exact - whole * scale) @ patches.mean(axis=0) - (whole * scale) @ zeros

    x, y = layer.node.input[0], layer.node.output[0]
    constants = {
        f"{x}/step": step.astype(np.float32),
        f"{x}/zero": zero.astype(np.uint8),
        f"{x}/nominal": np.array(STEP, np.float32),
        f"{y}/whole": whole.reshape(layer.weights.shape).astype(np.int8),
        f"{y}/scale": (scale[:, 0] / STEP).astype(np.float32),
        f"{y}/bias": bias.astype(np.float32),
    }
    convolution = make_node("Conv", [f"{x}/in", f"{y}/weights", f"{y}/bias"], [y], layer.node.name)
    convolution.attribute.extend(layer.node.attribute)
    return [
        make_node("QuantizeLinear", [x, f"{x}/step", f"{x}/zero"], [f"{x}/bytes"], axis=1),
        make_node("DequantizeLinear", [f"{x}/bytes", f"{x}/nominal"], [f"{x}/in"]),
        make_node("DequantizeLinear", [f"{y}/whole", f"{y}/scale"], [f"{y}/weights"], axis=0),
        convolution,
    ], constants


def _rounded(weights: Floats, covariance: Floats) -> Floats:
    """Whole (outputs, inputs) weights whose outputs stay close, for inputs that vary like this."""
    damping = DAMPING * np.diag(covariance).mean() + 1e-6
    factor = np.linalg.cholesky(np.linalg.inv(covariance + damping * np.eye(len(covariance))))
    by_input = weights.T.astype(np.float64)
    for index, row in enumerate(by_input):
        whole = np.clip(np.rint(row), -MOST_WEIGHT, MOST_WEIGHT)
        by_input[index:] -= np.outer(factor[index:, index], (row - whole) / factor[index, index])
    return np.rint(by_input.T)


def _attribute(node: Any, name: str, default: Any) -> Any:
    return next((get_attribute_value(a) for a in node.attribute if a.name == name), default)
