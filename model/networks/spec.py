"""A network as data: a list of layers, whose shapes and weights are known without running it."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from inkwise.model.networks.layers import AnyLayer
from inkwise.model.networks.layers.base import (
    MOST_VALUES,
    MOST_WEIGHTS,
    UNLEARNT,
    Parameters,
    Shape,
)
from inkwise.model.schema import Strict

MOST_ACTIVATIONS = 30_000_000  # in all the layers' outputs for one picture


@dataclass(frozen=True)
class Placed:
    """A layer at its place in a network."""

    name: str
    spec: Any
    input_shape: Shape
    output_shape: Shape

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return dict(self.spec.weight_shapes(self.input_shape))

    @property
    def parameters(self) -> int:
        return self.spec.parameter_count(self.input_shape)

    @property
    def multiplications(self) -> int:
        """The count for one picture: each matrix is used once at each position or step."""
        matrices = sum(math.prod(shape) for shape in self.weight_shapes.values() if len(shape) > 1)
        learnt = [shape for name, shape in self.weight_shapes.items() if name not in UNLEARNT]
        unconnected = sum(map(math.prod, learnt)) - self.parameters
        return (matrices - unconnected) * math.prod(self.output_shape[:-1])

    def own(self, weights: Parameters) -> dict[str, Any]:
        """Return this layer's part of a network's weights, under their short names."""
        return {name: weights[f"{self.name}.{name}"] for name in self.weight_shapes}


class NetworkSpec(Strict):
    input_shape: tuple[PositiveInt, PositiveInt] = (32, 32)
    layers: tuple[AnyLayer, ...] = Field(min_length=1, max_length=200)

    @cached_property
    def plan(self) -> list[Placed]:
        placed: list[Placed] = []
        seen = Counter[str]()
        shape: Shape = (*self.input_shape, 1)
        for place, layer in enumerate(self.layers, 1):
            seen[layer.kind] += 1
            name = f"{layer.kind}{seen[layer.kind]}"
            try:
                output = layer.output_shape(shape)
                layer.check_shortcut(shape, {p.name: p.output_shape for p in placed})
                if math.prod(output) > MOST_VALUES:
                    raise ValueError(f"its output {output} has over {MOST_VALUES:,} values")
            except ValueError as error:
                raise ValueError(f"layer {place} ({name}) does not fit: {error}") from error
            placed.append(Placed(name, layer, shape, output))
            shape = output
        return placed

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return {
            f"{layer.name}.{name}": shape
            for layer in self.plan
            for name, shape in layer.weight_shapes.items()
        }

    @property
    def parameters(self) -> int:
        return sum(layer.parameters for layer in self.plan)

    @property
    def stored_values(self) -> int:
        """The number of weights, whether they are learnt or not."""
        return sum(map(math.prod, self.weight_shapes.values()))

    @property
    def activations(self) -> int:
        return sum(math.prod(layer.output_shape) for layer in self.plan)

    @property
    def classes(self) -> int:
        return self.plan[-1].output_shape[-1]

    @property
    def family(self) -> Literal["mlp", "cnn", "rnn"]:
        kinds = {layer.kind for layer in self.layers}
        return "rnn" if "slices" in kinds else "cnn" if "conv" in kinds else "mlp"

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.stored_values > MOST_WEIGHTS:
            raise ValueError(f"the network has over {MOST_WEIGHTS:,} weights")
        if self.activations > MOST_ACTIVATIONS:
            raise ValueError(f"the layers' outputs have over {MOST_ACTIVATIONS:,} values in all")
        return self


class Trained(Protocol):
    """The part of a checkpoint that it takes to run its networks."""

    @property
    def header(self) -> Any: ...
    @property
    def specs(self) -> list[NetworkSpec]: ...
    @property
    def weights(self) -> list[dict[str, np.ndarray]]: ...
