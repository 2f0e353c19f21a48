"""Layers that carry a state along a sequence."""

from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from inkwise.model.networks.layers.base import (
    Array,
    Context,
    Layer,
    Parameters,
    Shape,
    Trace,
    WeightedSum,
    activate,
)

sigmoid, tanh = partial(activate, "sigmoid"), partial(activate, "tanh")


def _split(values: Array, parts: int) -> list[Array]:
    """Return equal parts of the last axis, of an array of JAX or of NumPy."""
    return values.__array_namespace__().split(values, parts, axis=-1)


class Recurrent(Layer):
    gates: ClassVar[tuple[str, ...]]  # in the order of the kernels' columns
    is_additive: ClassVar[bool] = True  # whether `cell` uses only the sum of its first two inputs

    features: PositiveInt
    backwards: bool = Field(False, description="It takes the steps from the last to the first")

    @staticmethod
    def cell(from_input: Array, from_output: Array, last: Trace) -> Trace:
        raise NotImplementedError

    def forward(self, weights: Parameters, x: Array, context: Context) -> Trace:
        from inkwise.model.networks import plain

        # The inputs' part of every step is one large product, outside the loop.
        inputs = context.ops.matmul(x.swapaxes(0, 1), weights["kernel"], context.half)
        order = slice(None, None, -1 if self.backwards else 1)
        recur = context.ops.recur if self.is_additive else plain.recur
        steps = recur(
            self.cell, context.half, (inputs + weights["bias"])[order], weights["recurrent"]
        )
        return {name: values[order].swapaxes(0, 1) for name, values in steps.items()}

    def replay(self, weights: Parameters, x: np.ndarray) -> Trace:
        order = slice(None, None, -1 if self.backwards else 1)
        zeros: Any = np.zeros((len(x), self.features), x.dtype)
        steps = [{"output": zeros, "cell": zeros}]
        for from_input in (x @ weights["kernel"] + weights["bias"]).swapaxes(0, 1)[order]:
            last = steps[-1]
            steps.append(self.cell(from_input, last["output"] @ weights["recurrent"], last))
        inside: dict[str, Any] = {
            name: np.stack([step[name] for step in steps[1:][order]], 1) for name in steps[-1]
        }
        del inside["output"]
        return inside

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 2:
            raise ValueError(f"it needs a sequence, not {shape}; put a `slices` layer before it")
        return (shape[0], self.features)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        width = len(self.gates) * self.features
        return {"kernel": (shape[1], width), "recurrent": (self.features, width), "bias": (width,)}

    def unit_weights(self, weights: Parameters, unit: int) -> dict[str, WeightedSum]:
        kernel, bias, recurrent = (
            weights[name].T[unit :: self.features] for name in ("kernel", "bias", "recurrent")
        )
        return dict(
            zip(self.gates, map(WeightedSum, kernel, bias, recurrent, strict=True), strict=True)
        )


class Elman(Recurrent):
    """The plain recurrent layer (Elman 1990): tanh of the input and the previous state."""

    gates = ("output",)
    kind: Literal["elman"]

    @staticmethod
    def cell(from_input: Array, from_output: Array, last: Trace) -> Trace:
        return {"output": tanh(from_input + from_output)}


class Lstm(Recurrent):
    """Long short-term memory (Hochreiter and Schmidhuber 1997), with a forget gate."""

    gates = ("input_gate", "forget_gate", "candidate", "output_gate")
    kind: Literal["lstm"]

    @staticmethod
    def cell(from_input: Array, from_output: Array, last: Trace) -> Trace:
        i, f, g, o = _split(from_input + from_output, 4)
        i, f, g, o = sigmoid(i), sigmoid(f), tanh(g), sigmoid(o)
        cell = f * last["cell"] + i * g
        gates = dict(zip(Lstm.gates, (i, f, g, o), strict=True))
        return {"output": o * tanh(cell), "cell": cell} | gates

    def initial_weights(self, shape: Shape, rng: np.random.Generator) -> dict[str, np.ndarray]:
        weights = super().initial_weights(shape, rng)
        weights["bias"].reshape(4, -1)[1] = 1  # an open forget gate remembers by default
        return weights


class Gru(Recurrent):
    """Gated recurrent units (Cho et al. 2014), reset after the product as in Flax and PyTorch."""

    gates = ("update_gate", "reset_gate", "candidate")
    is_additive = False
    kind: Literal["gru"]

    @staticmethod
    def cell(from_input: Array, from_output: Array, last: Trace) -> Trace:
        (xz, xr, xn), (hz, hr, hn) = (_split(part, 3) for part in (from_input, from_output))
        z, r = sigmoid(xz + hz), sigmoid(xr + hr)
        n = tanh(xn + r * hn)
        gates = dict(zip(Gru.gates, (z, r, n), strict=True))
        return {"output": z * last["output"] + (1 - z) * n} | gates
