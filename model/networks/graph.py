"""Networks as ONNX graphs of plain operators, for serving and for export alike."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from inkwise.model.networks.layers.base import TANH_HEIGHT, TANH_SLOPE, Parameters
from inkwise.model.networks.layers.spatial import L2_EPSILON
from inkwise.model.networks.spec import NetworkSpec, Placed, Trained

OPSET, IR_VERSION = 17, 8
IMAGE = "image"  # This names a graph's only input.
ACTIVATIONS = {"none": "Identity", "relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh"}
CHANNELS_LAST = [0, 2, 3, 1]  # ONNX keeps maps as (batch, channels, height, width)

Dimensions = list[int | str]


class Graph:
    """Operators in the order that they are added. Arrays among their inputs become constants."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.outputs: dict[str, str] = {}  # of the layers so far, by their names

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = name or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def maps(self, images: str) -> str:
        """Return the first layer's input, from pictures whose levels run from 0 to 1."""
        return self("Unsqueeze", images, [1])

    def layer(self, x: str, layer: Placed, weights: Parameters) -> str:
        """Return a layer's output."""
        y = CONVERTERS[layer.spec.kind](self, x, layer, weights)
        return self("Add", x, y) if getattr(layer.spec, "residual", False) else y

    def model(
        self, image_type: int, image_shape: Dimensions, outputs: Mapping[str, Dimensions | None]
    ) -> ModelProto:
        """Return the model that gives these outputs, each with its shape or None."""
        describe = helper.make_tensor_value_info
        results = [describe(name, TensorProto.FLOAT, shape) for name, shape in outputs.items()]
        image = describe(IMAGE, image_type, image_shape)
        return helper.make_model(
            helper.make_graph(self.nodes, "inkwise", [image], results, self.constants),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def add_model(graph: Graph, images: str, checkpoint: Trained) -> str:
    """Return the mean of the members' outputs, with channels last."""
    outputs = []
    for spec, weights in zip(checkpoint.specs, checkpoint.weights, strict=True):
        last = spec.plan[-1]
        output = channels_last(graph, add_layers(graph, images, spec, weights)[-1], last)
        if checkpoint.header.task == "digit" and len(last.output_shape) == 2:
            output = graph("Gather", output, -1, axis=1)  # A digit is read at the last step.
        outputs.append(output)
    return graph("Mean", *outputs) if len(outputs) > 1 else outputs[0]


def add_layers(graph: Graph, images: str, spec: NetworkSpec, weights: Parameters) -> list[str]:
    """Return each layer's output, for pictures whose levels run from 0 to 1."""
    x = graph.maps(images)
    for layer in spec.plan:
        x = graph.outputs[layer.name] = graph.layer(x, layer, layer.own(weights))
    return [graph.outputs[layer.name] for layer in spec.plan]


def channels_last(graph: Graph, output: str, layer: Placed) -> str:
    """Return a layer's output in the shape that its spec gives."""
    is_maps = len(layer.output_shape) == 3
    return graph("Transpose", output, perm=CHANNELS_LAST) if is_maps else output


def _activated(graph: Graph, x: str, spec: Any) -> str:
    if getattr(spec, "steepness", 1) != 1:
        x = graph("Mul", x, float(spec.steepness))
    if spec.activation == "scaled_tanh":
        return graph("Mul", graph("Tanh", graph("Mul", x, TANH_SLOPE)), TANH_HEIGHT)
    if spec.activation == "gelu":  # the tanh approximation, which is JAX's default
        cubic = graph("Add", x, graph("Mul", graph("Pow", x, 3.0), 0.044715))
        gate = graph("Add", graph("Tanh", graph("Mul", cubic, math.sqrt(2 / math.pi))), 1.0)
        return graph("Mul", graph("Mul", x, 0.5), gate)
    return graph(ACTIVATIONS[spec.activation], x)


def convolve(graph: Graph, x: str, layer: Placed, kernel: Any, bias: Any) -> str:
    """Return a convolution's weighted sums. The kernel's shape is (out, in, height, width)."""
    spec, zeros = layer.spec, layer.spec.margins(layer.input_shape)[0][0]
    padding: Any = {"auto_pad": "SAME_UPPER"} if spec.padding == "same" else {"pads": [zeros] * 4}
    return graph("Conv", x, kernel, bias, strides=spec.stride, **padding)


def _conv(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    kernel, bias = layer.spec.folded(weights)
    y = convolve(graph, x, layer, kernel.transpose(3, 2, 0, 1), bias)
    return _activated(graph, y, layer.spec)


def _dense(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    if len(layer.input_shape) == 3:
        x = graph("Flatten", graph("Transpose", x, perm=CHANNELS_LAST))
    kernel, bias = layer.spec.folded(weights)
    return _activated(graph, graph("Add", graph("MatMul", x, kernel), bias), layer.spec)


def _pool(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    method, window = layer.spec.method, layer.spec.window
    operator = "MaxPool" if method == "max" else "AveragePool"
    x = graph("Mul", x, x) if method == "l2" else x
    pooled = graph(operator, x, kernel_shape=window, strides=window)
    if method == "l2":  # ONNX's own LpPool has no epsilon.
        sums = graph("Mul", pooled, float(math.prod(window)))
        pooled = graph("Sqrt", graph("Add", sums, L2_EPSILON))
    if method == "subsample":
        scale, bias = (weights[name][:, None, None] for name in ("scale", "bias"))
        pooled = graph("Add", graph("Mul", pooled, scale), bias)
    return _activated(graph, pooled, layer.spec)


def _upsample(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    scales = [1.0, 1.0, *layer.spec.factor]
    repeating = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return graph("Resize", x, "", scales, mode="nearest", **repeating)


def _skip(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    return graph("Add", x, graph.outputs[layer.spec.source])


def _rbf(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    differences = graph("Sub", graph("Unsqueeze", x, [-1]), weights["centres"])
    distances = graph("ReduceSumSquare", differences, axes=[-2], keepdims=0)
    return graph("Div", distances, -float(layer.spec.width))


def _slices(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
    order = CHANNELS_LAST if layer.spec.along == "rows" else [0, 3, 2, 1]
    return graph("Reshape", graph("Transpose", x, perm=order), [0, -1, layer.output_shape[-1]])


def _recurrent(operator: str, order: list[int], **attributes: Any) -> Callable[..., str]:
    """Return a converter. `order` lists the layer's gates in the order that ONNX has them."""

    def convert(graph: Graph, x: str, layer: Placed, weights: Parameters) -> str:
        kernel, recurrent, bias = (
            np.concatenate(np.array(np.split(weights[name].T, len(order)))[order])[None]
            for name in ("kernel", "recurrent", "bias")
        )
        inputs = (
            graph("Transpose", x, perm=[1, 0, 2]),
            kernel,
            recurrent,
            np.hstack([bias, 0 * bias]),
        )
        size, direction = layer.spec.features, "reverse" if layer.spec.backwards else "forward"
        hidden = graph(operator, *inputs, hidden_size=size, direction=direction, **attributes)
        return graph("Transpose", graph("Squeeze", hidden, [1]), perm=[1, 0, 2])

    return convert


CONVERTERS = {
    "conv": _conv,
    "dense": _dense,
    "elman": _recurrent("RNN", [0]),
    "gru": _recurrent("GRU", [0, 1, 2], linear_before_reset=1),
    "lstm": _recurrent("LSTM", [0, 3, 1, 2]),
    "pool": _pool,
    "rbf": _rbf,
    "skip": _skip,
    "slices": _slices,
    "upsample": _upsample,
}
