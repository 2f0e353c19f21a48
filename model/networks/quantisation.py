"""Convolutions in 8-bit integers, which a CPU multiplies about twice as fast as floats.

No data is needed: batch normalisation tells how large a layer's outputs get (Nagel et al. 2019).
"""

import math

import numpy as np

from inkwise.model.networks.graph import Graph, convolve
from inkwise.model.networks.layers.base import Parameters
from inkwise.model.networks.spec import Placed

DEVIATIONS = 7  # Outputs are clipped this far above their mean, in the layer's widest map.
LARGEST_WEIGHT = 63  # With more, the sums of two products would overflow on a CPU without VNNI.
TINY = 1e-6  # No scale may be zero.


class QuantisedGraph(Graph):
    """It rounds the values around each operator, which ONNX Runtime then runs on integers.

    From the first layer whose range is not known, the network stays in floats.
    """

    def __init__(self) -> None:
        super().__init__()
        self._steps: dict[str, float] = {}  # A rounded value is from 0 to 255 times its step.

    def maps(self, images: str) -> str:
        return self._rounded(super().maps(images), 1 / 255)

    def layer(self, x: str, layer: Placed, weights: Parameters) -> str:
        spec, step = layer.spec, self._steps.get(x)
        if step and spec.kind == "conv" and spec.batch_norm and spec.activation == "relu":
            top = spec.steepness * (weights["bias"] + DEVIATIONS * np.abs(weights["scale"])).max()
            y = self._rounded(self._convolved(x, layer, weights), max(top, TINY) / 255)
            if spec.residual:
                return self._rounded(self("Add", x, y), math.hypot(step, self._steps[y]))
            return y
        y = super().layer(x, layer, weights)
        is_max_pool = spec.kind == "pool" and (spec.method, spec.activation) == ("max", "none")
        return self._rounded(y, step) if step and is_max_pool else y

    def _convolved(self, x: str, layer: Placed, weights: Parameters) -> str:
        """Return a convolution's sums. Rounding them clips at zero, and so it is the ReLU too."""
        kernel, bias = (layer.spec.steepness * values for values in layer.spec.folded(weights))
        steps = np.abs(kernel).max(axis=(0, 1, 2)).clip(TINY) / LARGEST_WEIGHT
        # The bias counts in units of one product, and must fit into 32 bits.
        steps = np.maximum(steps, np.abs(bias) / self._steps[x] / 2**30)
        kernel = self._integers(kernel.transpose(3, 2, 0, 1), steps, np.int8)
        bias = self._integers(bias, steps * self._steps[x], np.int32)
        return convolve(self, x, layer, kernel, bias)

    def _integers(self, values: np.ndarray, steps: np.ndarray, dtype: type) -> str:
        """Return weights rounded to a step for each output map."""
        integers = (values.T / steps).T.round().astype(dtype)
        return self("DequantizeLinear", integers, steps, np.zeros(len(steps), dtype), axis=0)

    def _rounded(self, x: str, step: float) -> str:
        grid = float(step), np.uint8(0)
        rounded = self("DequantizeLinear", self("QuantizeLinear", x, *grid), *grid)
        self._steps[rounded] = float(step)
        return rounded
