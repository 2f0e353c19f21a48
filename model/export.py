"""A network as an ONNX graph of plain operators, which any runtime can fuse and speed up."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import InkwiseError
from inkwise.model.networks import ops
from inkwise.model.networks.network import Network
from inkwise.model.networks.spec import Placed

OPSET, IR_VERSION = 17, 8
ACTIVATIONS = {"none": "Identity", "relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh"}


class Graph:
    """Operators in the order that they are added. Arrays among their inputs become constants."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = name or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def to_onnx(checkpoint: Checkpoint) -> ModelProto:
    """From `image` (batch, height, width) to calibrated `probabilities` (batch, classes)."""
    spec, weights = checkpoint.single("export")
    if checkpoint.header.reads_lines:
        raise InkwiseError("export takes a network for single digits, not a line reader.")
    graph = Graph()
    values = graph("Unsqueeze", "image", [1])  # ONNX keeps maps as (channels, height, width)
    for placed, layer in zip(spec.plan, Network(spec, weights).layers, strict=True):
        values = CONVERTERS[placed.spec.kind](graph, values, placed, layer)
    if len(spec.plan[-1].output_shape) == 2:
        values = graph("Gather", values, -1, axis=1)
    values = graph("Div", values, float(checkpoint.header.calibration.temperature))
    graph("Softmax", values, name="probabilities")
    image, probabilities = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
        for name, shape in (("image", spec.input_shape), ("probabilities", [spec.classes]))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "inkwise", [image], [probabilities], graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    settings = checkpoint.header.model_dump_json(include={"normaliser", "calibration"})
    helper.set_model_props(model, {"version": checkpoint.version, "settings": settings})
    return model


def _activated(graph: Graph, sums: str, spec: Any) -> str:
    if getattr(spec, "steepness", 1) != 1:
        sums = graph("Mul", sums, float(spec.steepness))
    if spec.activation == "scaled_tanh":
        return graph("Mul", graph("Tanh", graph("Mul", sums, ops.TANH_SLOPE)), ops.TANH_HEIGHT)
    return graph(ACTIVATIONS[spec.activation], sums)


def _conv(graph: Graph, maps: str, placed: Placed, layer: Any) -> str:
    gain, offset = layer.gain_and_offset()
    (top, bottom), (left, right) = placed.spec.margins(placed.input_shape)
    kernel = np.transpose(layer.connected_kernel() * gain, (3, 2, 0, 1))
    pads = [top, left, bottom, right]
    sums = graph("Conv", maps, kernel, offset, strides=placed.spec.stride, pads=pads)
    return _activated(graph, sums, placed.spec)


def _dense(graph: Graph, inputs: str, placed: Placed, layer: Any) -> str:
    if len(placed.input_shape) == 3:
        inputs = graph("Flatten", graph("Transpose", inputs, perm=[0, 2, 3, 1]))
    gain, offset = layer.gain_and_offset()
    sums = graph("Add", graph("MatMul", inputs, layer["kernel"] * gain), offset)
    return _activated(graph, sums, placed.spec)


def _pool(graph: Graph, maps: str, placed: Placed, layer: Any) -> str:
    method, window = placed.spec.method, placed.spec.window
    operator = {"max": "MaxPool", "l2": "LpPool"}.get(method, "AveragePool")
    pooled = graph(operator, maps, kernel_shape=window, strides=window)
    if method == "subsample":
        scale, bias = (layer[name][:, None, None] for name in ("scale", "bias"))
        pooled = graph("Add", graph("Mul", pooled, scale), bias)
    return _activated(graph, pooled, placed.spec)


def _rbf(graph: Graph, inputs: str, placed: Placed, layer: Any) -> str:
    differences = graph("Sub", graph("Unsqueeze", inputs, [-1]), layer["centres"])
    distances = graph("ReduceSumSquare", differences, axes=[-2], keepdims=0)
    return graph("Div", distances, -float(placed.spec.width))


def _slices(graph: Graph, maps: str, placed: Placed, layer: Any) -> str:
    order = [0, 2, 3, 1] if placed.spec.along == "rows" else [0, 3, 2, 1]
    return graph("Reshape", graph("Transpose", maps, perm=order), [-1, *placed.output_shape])


def _recurrent(graph: Graph, steps: str, placed: Placed, layer: Any) -> str:
    # ONNX orders an LSTM's gates as input, output, forget, candidate.
    operator, order = ("LSTM", [0, 3, 1, 2]) if placed.spec.kind == "lstm" else ("RNN", [0])
    kernel, recurrent, bias = (
        np.concatenate(np.array(np.split(np.asarray(layer[name]).T, len(order)))[order])[None]
        for name in ("kernel", "recurrent", "bias")
    )
    steps = graph("Transpose", steps, perm=[1, 0, 2])
    biases = np.hstack([bias, 0 * bias])
    hidden = graph(operator, steps, kernel, recurrent, biases, hidden_size=placed.spec.features)
    return graph("Transpose", graph("Squeeze", hidden, [1]), perm=[1, 0, 2])


CONVERTERS = {
    "conv": _conv,
    "dense": _dense,
    "elman": _recurrent,
    "lstm": _recurrent,
    "pool": _pool,
    "rbf": _rbf,
    "slices": _slices,
}
