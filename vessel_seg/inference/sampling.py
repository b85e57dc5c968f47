"""Keeps the coordinates at which a network samples its memory out of bfloat16.

With 8 bits, a coordinate near the border is off by up to a thousandth of the image's width, the
same way in every frame, so that the memory creeps. OpenVINO rounds every tensor ahead of its last
convolution, and Python has no stable way to exempt one. So the warp becomes a graph of its own.
"""

from typing import Any

from vessel_seg.inference import model_file


def samples_where_the_image_says(graph: Any) -> bool:
    """Whether the graph samples in a way that `split_off_warps` cannot reach."""
    later = _later_nodes(graph)
    return any(_is_sampler(node) and node.name in later for node in graph.get_ops())


def split_off_warps(openvino: Any, graph: Any) -> tuple[Any, Any] | None:
    """The samplings that need no image, and the rest, which takes their outputs by name.

    None if there are none. Otherwise `graph` is used up.
    """
    later = _later_nodes(graph)
    samplers = [n for n in graph.get_ordered_ops() if _is_sampler(n) and n.name not in later]
    if not samplers:
        return None
    stand_ins = []
    for number, sampler in enumerate(samplers):
        warped = sampler.output(0)
        stand_in = openvino.op.Parameter(warped.get_element_type(), warped.get_partial_shape())
        for reader in warped.get_target_inputs():
            reader.replace_source_output(stand_in.output(0))
        for output in (warped, stand_in.output(0)):
            output.get_tensor().set_names({f"warped_{number}"})
        stand_ins.append(stand_in)
    inputs = graph.get_parameters()
    warps = openvino.Model([sampler.output(0) for sampler in samplers], inputs)
    return warps, openvino.Model(graph.get_results(), inputs + stand_ins)


def _is_sampler(node: Any) -> bool:
    return bool(node.get_type_name() == "GridSample")


def _later_nodes(graph: Any) -> set[str]:
    """The names of the nodes that draw on the image, or on a sampling."""
    later: set[str] = set()
    for node in graph.get_ordered_ops():
        sources = [value.get_node() for value in node.input_values()]
        is_image = not sources and model_file.IMAGE in node.output(0).get_names()
        if is_image or any(source.name in later or _is_sampler(source) for source in sources):
            later.add(node.name)
    return later
