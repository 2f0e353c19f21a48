"""Dense, convolutional and radial-basis layers."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from inkwise.model.networks.layers.base import (
    MOST_VALUES,
    MOST_WEIGHTS,
    NORM_EPSILON,
    STATISTICS,
    Activation,
    Array,
    Context,
    Layer,
    Margins,
    Parameters,
    Shape,
    Size,
    Trace,
    WeightedSum,
    Window,
    activate,
    expect_maps,
    window_positions,
)

NORM_MOMENTUM = 0.95


class Affine(Layer):
    """Weighted sums, then optional batch normalisation, the activation and dropout."""

    features: PositiveInt
    activation: Activation = "relu"
    steepness: float = Field(1, gt=0, description="The sum is multiplied by it, then activated")
    batch_norm: bool = False
    dropout: float = Field(0, ge=0, lt=1)
    residual: bool = Field(False, description="The layer's input is added to its output")

    def kernel_shape(self, shape: Shape) -> Shape:
        raise NotImplementedError

    def linear(self, x: Array, kernel: Array, context: Context) -> Array:
        raise NotImplementedError

    def forward(self, weights: Parameters, x: Array, context: Context) -> Trace:
        """While training, the trace also holds the new running statistics."""
        from jax import random

        y, statistics = self.linear(x, self.masked(weights["kernel"]), context), {}
        if self.batch_norm and context.key is not None:
            y, *of_batch = context.ops.batch_norm(y, weights["scale"], weights["bias"])
            for name, value in zip(STATISTICS, of_batch, strict=True):
                statistics[name] = value + NORM_MOMENTUM * (weights[name] - value)
        else:
            gain, offset = self._gain_and_offset(weights)
            y = y * gain + offset
        y = activate(self.activation, self.steepness * y)
        if context.key is not None and self.dropout:
            kept = random.bernoulli(context.key, 1 - self.dropout, y.shape)
            y = y * kept / (1 - self.dropout)
        return {"output": y + x if self.residual else y} | statistics

    def check_shortcut(self, shape: Shape, earlier: Mapping[str, Shape]) -> None:
        if self.residual and (output := self.output_shape(shape)) != shape:
            raise ValueError(
                f"`residual` adds its input {shape} to its output {output}, "
                "so they must have one shape"
            )

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        vectors = ("bias", "scale", *STATISTICS) if self.batch_norm else ("bias",)
        return {"kernel": self.kernel_shape(shape)} | dict.fromkeys(vectors, (self.features,))

    def unit_weights(self, weights: Parameters, unit: int) -> dict[str, WeightedSum]:
        kernel, bias = self.folded(weights)
        return {"output": WeightedSum(kernel[..., unit], bias[unit])}

    def masked(self, kernel: Any) -> Any:
        """Return the kernel with zeros for the connections that the layer does not have."""
        return kernel

    def folded(self, weights: Parameters) -> tuple[Any, Any]:
        """Return a kernel and a bias that have any batch normalisation folded in."""
        gain, offset = self._gain_and_offset(weights)
        return self.masked(weights["kernel"]) * gain, offset

    def _gain_and_offset(self, weights: Parameters) -> tuple[Any, Any]:
        if not self.batch_norm:
            return 1.0, weights["bias"]
        gain = weights["scale"] * (weights["variance"] + NORM_EPSILON) ** -0.5
        return gain, weights["bias"] - gain * weights["mean"]


class Dense(Affine):
    """Every input to every unit. Maps are flattened; a sequence is taken step by step."""

    kind: Literal["dense"]

    def output_shape(self, shape: Shape) -> Shape:
        return (shape[0], self.features) if len(shape) == 2 else (self.features,)

    def kernel_shape(self, shape: Shape) -> Shape:
        return (shape[1] if len(shape) == 2 else math.prod(shape), self.features)

    def linear(self, x: Array, kernel: Array, context: Context) -> Array:
        return context.ops.matmul(x.reshape(len(x), -1) if x.ndim == 4 else x, kernel, context.half)


class Conv(Affine):
    kind: Literal["conv"]
    kernel: Size = (3, 3)
    stride: Size = (1, 1)
    padding: Literal["same", "valid"] | Annotated[int, Field(ge=0)] = "same"
    table: tuple[tuple[int, ...], ...] | None = Field(
        None, description="For each map, the input maps that feed it, counted from 0"
    )

    def margins(self, shape: Shape) -> Margins:
        """Return how many zeros are added before and after the rows, and the columns."""
        if self.padding != "same":
            zeros = 0 if self.padding == "valid" else self.padding
            return ((zeros, zeros),) * 2
        totals = [
            max(0, (-(-side // stride) - 1) * stride + kernel - side)
            for side, kernel, stride in zip(shape[:2], self.kernel, self.stride, strict=True)
        ]
        return tuple((total // 2, total - total // 2) for total in totals)

    def output_shape(self, shape: Shape) -> Shape:
        expect_maps(shape)
        if self.table is not None and (
            len(self.table) != self.features
            or not all(row and set(row) <= set(range(shape[2])) for row in self.table)
        ):
            raise ValueError(
                f"its table needs {self.features} rows, each naming maps from 0 to {shape[2] - 1}"
            )
        padded = tuple(a + sum(m) for a, m in zip(shape[:2], self.margins(shape), strict=True))
        positions = window_positions(padded, self.kernel, self.stride)
        # A kernel is filled up to its stride.
        taps = math.prod(map(max, self.kernel, self.stride, strict=True))
        held = math.prod(padded) * shape[2], math.prod(positions) * taps
        if max(held) > 2 * MOST_VALUES or taps * shape[2] * self.features > MOST_WEIGHTS:
            raise ValueError("its padding, stride or kernel is too large for its maps")
        return (*positions, self.features)

    def kernel_shape(self, shape: Shape) -> Shape:
        return (*self.kernel, shape[2], self.features)

    def linear(self, x: Array, kernel: Array, context: Context) -> Array:
        return context.ops.convolve(x, kernel, self.stride, self.margins(x.shape[1:]), context.half)

    def masked(self, kernel: Any) -> Any:
        return kernel * self._connections(kernel.shape[2]) if self.table else kernel

    def parameter_count(self, shape: Shape) -> int:
        cut = shape[2] * self.features - sum(map(len, self.table)) if self.table else 0
        return super().parameter_count(shape) - cut * math.prod(self.kernel)

    def initial_weights(self, shape: Shape, rng: np.random.Generator) -> dict[str, np.ndarray]:
        weights = super().initial_weights(shape, rng)
        if self.table:
            connected = self._connections(shape[2])
            weights["kernel"] *= connected / np.sqrt(connected.mean(axis=0))
        return weights

    def input_window(self, shape: Shape) -> Window:
        return Window(self.kernel, self.stride, tuple(before for before, _ in self.margins(shape)))

    def _connections(self, inputs: int) -> np.ndarray:
        """Return whether each input map feeds each map."""
        return np.array([[source in row for row in self.table or ()] for source in range(inputs)])


class Rbf(Layer):
    """Radial-basis outputs (LeCun et al. 1998): minus the squared distance to fixed centres."""

    kind: Literal["rbf"]
    features: PositiveInt
    width: float = Field(1, gt=0, description="The squared distance is divided by it")

    def forward(self, weights: Parameters, x: Array, context: Context) -> Trace:
        return {"output": -((x[..., None] - weights["centres"]) ** 2).sum(axis=-2) / self.width}

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) == 3:
            raise ValueError(f"it needs a vector, not maps {shape}; put a `dense` layer before it")
        if math.prod(shape) * self.features > MOST_VALUES:
            raise ValueError(f"it would take over {MOST_VALUES:,} differences for one picture")
        return (*shape[:-1], self.features)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"centres": (shape[-1], self.features)}

    def initial_weights(self, shape: Shape, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return {"centres": rng.choice([-1.0, 1.0], (shape[-1], self.features))}

    def unit_weights(self, weights: Parameters, unit: int) -> dict[str, WeightedSum]:
        return {"centre": WeightedSum(weights["centres"][:, unit], 0)}
