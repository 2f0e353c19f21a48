"""A network's weights before training."""

import math

import numpy as np

from inkwise.model.checkpoint import Weights
from inkwise.model.networks.spec import NetworkSpec


def initial_weights(spec: NetworkSpec, seed: int) -> Weights:
    """Made with NumPy, because JAX would compile a program for each shape."""
    rng = np.random.default_rng(seed)
    weights = {}
    for layer in spec.plan:
        for name, shape in layer.weight_shapes.items():
            if len(shape) > 1:  # keeps the signal's variance from layer to layer (He et al. 2015)
                gain = 2 if getattr(layer.spec, "activation", None) == "relu" else 1
                values = rng.normal(0, math.sqrt(gain / math.prod(shape[:-1])), shape)
            else:
                values = np.full(shape, float(name in ("scale", "variance")))
            if layer.spec.kind == "lstm" and name == "bias":
                values.reshape(4, -1)[1] = 1  # remember by default
            weights[f"{layer.name}.{name}"] = values.astype(np.float32)
    return weights
