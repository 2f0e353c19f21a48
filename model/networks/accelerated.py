"""Running trained networks with JAX, which compiles a program for each shape of input."""

from functools import partial
from typing import Any

import jax
import numpy as np

from inkwise.model.networks.network import Network
from inkwise.model.networks.runtime import GPU_BATCHES, refuse_forked_child
from inkwise.model.networks.spec import Trained

SHORTEST_SIDE = 64


class AcceleratedRunner:
    """It pads its input to one of a few shapes, because on a GPU pixels are cheap."""

    def __init__(self, checkpoint: Trained, device: Any) -> None:
        self._task, self._input_shape = checkpoint.header.task, checkpoint.specs[0].input_shape
        self._weights = jax.device_put(checkpoint.weights, device)
        build = partial(Network, platform=device.platform)
        forward = Network.logits if self._task == "digit" else Network.__call__

        def program(weights: Any, images: Any) -> Any:
            networks = list(map(build, checkpoint.specs, weights, strict=True))
            return sum(forward(network, images / 255) for network in networks) / len(networks)

        self._program = jax.jit(program)

    def __call__(self, images: np.ndarray) -> np.ndarray:
        refuse_forked_child()
        starts = range(0, len(images), GPU_BATCHES[-1])
        return np.concatenate([self._run(images[at : at + GPU_BATCHES[-1]]) for at in starts])

    def _run(self, images: np.ndarray) -> np.ndarray:
        count, *sides = images.shape
        padded = [
            side if side == usual else max(SHORTEST_SIDE, 2 ** (side - 1).bit_length())
            for side, usual in zip(sides, self._input_shape, strict=True)
        ]
        shape = next(size for size in GPU_BATCHES if size >= count), *padded
        # A line and a page both end in plain background, which goes on into the padding.
        batch = np.pad(images, [(0, extra) for extra in np.subtract(shape, images.shape)], "edge")
        # A GPU would otherwise round its products to ten bits, and answer unlike a CPU.
        with jax.default_matmul_precision("float32"):
            outputs = np.asarray(self._program(self._weights, batch))[:count]
        # Maps have rows and columns, a line's steps run along its width, and logits have neither.
        shares = np.divide(sides, padded)[4 - outputs.ndim :]
        kept = np.ceil(shares * outputs.shape[1:-1]).astype(int)
        return outputs[:, *map(slice, kept)]
