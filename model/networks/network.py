"""The Flax module that a spec builds."""

from collections.abc import Mapping
from typing import Any

import jax
from flax import nnx
from jaxtyping import Array, Float

from inkwise.model.networks.layers import LAYERS
from inkwise.model.networks.recurrence import Trace
from inkwise.model.networks.spec import NetworkSpec

Images = Float[Array, "batch height width"]  # 0 is paper and 1 is ink


class Network(nnx.Module):
    def __init__(self, spec: NetworkSpec, weights: Mapping[str, Any], half: bool = False) -> None:
        """With `half`, products take their factors in bfloat16."""
        self.layers = nnx.List(
            [LAYERS[layer.spec.kind](layer, weights, half) for layer in spec.plan]
        )

    def __call__(self, images: Images, key: Array | None = None) -> Array:
        """Class scores: one row a picture or, from a recurrent network, one for each step."""
        return self.trace(images, key)[-1]["output"]

    def scores(self, images: Images) -> Float[Array, "batch classes"]:
        """The final opinion."""
        scores = self(images)
        return scores[:, -1] if scores.ndim == 3 else scores

    def trace(self, images: Images, key: Array | None = None) -> list[Trace]:
        traces: list[Trace] = []
        values = images[..., None]
        for place, layer in enumerate(self.layers):
            traces.append(layer(values, None if key is None else jax.random.fold_in(key, place)))
            values = traces[-1]["output"]
        return traces

    def named_weights(self) -> dict[str, Array]:
        """Under the spec's names, which outlast Flax's own."""
        return {
            f"{layer.name}.{name}": layer[name] for layer in self.layers for name in layer.weights
        }
