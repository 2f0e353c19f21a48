"""What every kind of layer has.

JAX is imported only where a layer computes, so that a checkpoint opens without its long start.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, get_args

import numpy as np
from pydantic import BeforeValidator, PositiveInt

from inkwise.model.answers import sigmoid
from inkwise.model.schema import Strict

if TYPE_CHECKING:
    from jax import Array
else:
    Array = Any

Trace = dict[str, Array]  # a layer's "output", and what else there is to see inside it
Margins = tuple[tuple[int, int], ...]  # the zeros before and after the rows, and the columns
Shape = tuple[int, ...]  # maps (height, width, channels), a sequence (steps, features), or a vector
Size = Annotated[
    tuple[PositiveInt, PositiveInt],
    BeforeValidator(lambda value: (value, value) if isinstance(value, int) else value),
]
Parameters = Mapping[str, Any]  # one layer's weights by name, as arrays of NumPy or of JAX
Activation = Literal["none", "relu", "gelu", "tanh", "scaled_tanh", "sigmoid"]

TANH_HEIGHT, TANH_SLOPE = 1.7159, 2 / 3  # LeCun's, with which 1 maps to 1
NORM_EPSILON = 1e-5
STATISTICS = ("mean", "variance")
UNLEARNT = (*STATISTICS, "centres")  # weights that no gradient changes
MOST_WEIGHTS = 200_000_000
MOST_VALUES = 2_000_000  # in one layer's output for one picture

KINDS: dict[str, type[Layer]] = {}


@dataclass(frozen=True)
class Context:
    """What a layer's forward pass may need besides its weights and its input."""

    ops: ModuleType  # `plain` or `tuned`
    half: bool  # whether products take their factors in bfloat16
    key: Array | None  # a random key while training
    earlier: Mapping[str, Trace]  # by the layers' names


class Window(NamedTuple):
    """Cell `i` reads `size` rows or columns of the layer before, from `i * stride - margin`."""

    size: Shape
    stride: Shape
    margin: Shape


class WeightedSum(NamedTuple):
    """The weights of one unit, as the page shows them."""

    kernel: np.ndarray
    bias: float
    recurrent: np.ndarray | None = None


class Layer(Strict):
    """A subclass with a `kind` of its own can be written in a recipe.

    Wherever a method takes a `shape`, it is that of the layer's input for one picture.
    """

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        KINDS.update(dict.fromkeys(get_args(cls.model_fields["kind"].annotation), cls))

    def forward(self, weights: Parameters, x: Array, context: Context) -> Trace:
        raise NotImplementedError

    def replay(self, weights: Parameters, x: np.ndarray) -> Trace:
        """Return what there is to see inside the layer besides its output, computed by NumPy."""
        return {}

    def output_shape(self, shape: Shape) -> Shape:
        """Return the output's shape, or raises ValueError if the input does not suit the layer."""
        return shape

    def check_shortcut(self, shape: Shape, earlier: Mapping[str, Shape]) -> None:
        """Raises ValueError if the layer adds an earlier output of the wrong shape to its own."""

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {}

    def parameter_count(self, shape: Shape) -> int:
        shapes = self.weight_shapes(shape)
        return sum(math.prod(shapes[name]) for name in shapes if name not in UNLEARNT)

    def initial_weights(self, shape: Shape, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Return weights that keep the signal's variance from layer to layer (He et al. 2015)."""
        gain = 2 if getattr(self, "activation", None) in ("relu", "gelu") else 1
        return {
            name: rng.normal(0, math.sqrt(gain / math.prod(size[:-1])), size)
            if len(size) > 1
            else np.full(size, float(name in ("scale", "variance")))
            for name, size in self.weight_shapes(shape).items()
        }

    def unit_weights(self, weights: Parameters, unit: int) -> dict[str, WeightedSum]:
        """Return the weighted sums that one map, neuron or cell computes, by name."""
        return {}

    def input_window(self, shape: Shape) -> Window | None:
        """Return what each cell reads, if the layer slides a window over maps."""
        return None


def activate(activation: Activation, x: Array) -> Array:
    if isinstance(x, np.ndarray) and activation in ("tanh", "sigmoid"):  # A replay needs no JAX.
        return np.tanh(x) if activation == "tanh" else sigmoid(x)
    from jax import nn

    if activation == "scaled_tanh":
        return TANH_HEIGHT * nn.tanh(TANH_SLOPE * x)
    return x if activation == "none" else getattr(nn, activation)(x)


def expect_maps(shape: Shape) -> None:
    if len(shape) != 3:
        raise ValueError(f"it needs maps (height, width, channels), not {shape}")


def window_positions(sides: Shape, window: Shape, stride: Shape) -> Shape:
    """Return how many times a window fits down and across."""
    if any(side < size for side, size in zip(sides, window, strict=True)):
        raise ValueError(f"its window {window} is larger than its input {sides}")
    return tuple((a - k) // s + 1 for a, k, s in zip(sides, window, stride, strict=True))
