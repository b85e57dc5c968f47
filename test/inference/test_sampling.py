import numpy as np
import pytest

from vessel_seg import Settings
from vessel_seg.inference import Recall, cpu, model_file, open_engine, sampling
from vessel_seg.inference.motion import to_grid


@pytest.fixture
def compiled(monkeypatch):
    """Offers bfloat16, and notes what each graph was to be compiled in. All run in float32."""
    asked, compile_graph = [], cpu.compile_graph

    def note(graph, floats, *threads):
        asked.append((floats, {node.get_type_name() for node in graph.get_ops()}))
        return compile_graph(graph, "f32", *threads)

    monkeypatch.setattr(cpu, "precisions", lambda: ["f32", "bf16"])
    monkeypatch.setattr(cpu, "compile_graph", note)
    return asked


def test_bfloat16_leaves_the_warp_in_float32_and_the_answer_as_it_was(compiled):
    split = open_engine(Settings(device="cpu", threads=1))
    (first, warp), (second, rest) = compiled
    assert (split.precision, first, second) == ("bf16", "f32", "bf16")
    assert "GridSample" in warp - rest
    assert "Convolution" in rest - warp

    whole = open_engine(Settings(device="cpu", threads=1, precision="f32"))
    rng, rule = np.random.default_rng(0), whole.spec.clip
    image = rng.integers(0, 256, (*whole.spec.size[::-1], 3), np.uint8)
    state = rng.random((1, *rule.feature_shape), np.float32) / 4
    grid = to_grid(np.array([[1, 0, 0.1], [0, 1, -0.05], [0, 0, 1]]), rule.grid_size)
    recall = Recall([state], np.float32([0.1]), grid[None])
    for found, expected in zip(split.run(image, recall), whole.run(image, recall), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-3)
    assert np.abs(split.run(image)[1] - split.run(image, recall)[1]).max() > 0.01


def test_a_network_that_samples_where_the_image_says_is_not_given_bfloat16(compiled):
    openvino = cpu.openvino()
    ops = openvino.opset13
    image = ops.parameter([1, 4, 4, 2], np.float32, name=model_file.IMAGE)
    memory = ops.parameter([1, 1, 4, 4], np.float32, name="memory_0")
    graph = openvino.Model([ops.grid_sample(memory, ops.tanh(image), {})], [image, memory])
    assert sampling.split_off_warps(openvino, graph) is None
    assert cpu.choose_precision("auto", graph, "deformable.onnx") == "f32"
