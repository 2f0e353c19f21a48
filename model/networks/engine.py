"""Running trained networks: as ONNX graphs on a CPU, and with JAX on a GPU."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from inkwise.model.networks import sessions
from inkwise.model.networks.graph import IMAGE, Graph, add_layers, add_model, channels_last
from inkwise.model.networks.layers.base import Parameters
from inkwise.model.networks.quantisation import QuantisedGraph
from inkwise.model.networks.runtime import DeviceChoice, choose_device, in_parallel, platform_of
from inkwise.model.networks.sessions import Session, session
from inkwise.model.networks.spec import NetworkSpec, Trained

# It takes grey levels as uint8, shaped (batch, height, width). Threads may share one.
Runner = Callable[[np.ndarray], np.ndarray]

CHUNK_PIXELS = 16 * 32 * 32  # A larger batch is no quicker, and only takes memory.


def runner(checkpoint: Trained, device: DeviceChoice = "auto", quantised: bool = False) -> Runner:
    """Return a function from a batch of pictures, of any size that fits, to the model's outputs.

    Those are the last layer's, with channels last. A classifier gives its members' mean logits.
    If `quantised`, ONNX Runtime convolves in 8 bits, which is quicker and less exact.
    """
    if platform_of(device) == "gpu":
        from inkwise.model.networks.accelerated import AcceleratedRunner

        return AcceleratedRunner(checkpoint, choose_device(device))
    graph = QuantisedGraph() if quantised and sessions.HAS_ONNX_RUNTIME else Graph()
    run = session(graph, [add_model(graph, _scaled(graph), checkpoint)])

    def outputs(images: np.ndarray) -> np.ndarray:
        size = max(1, CHUNK_PIXELS // images[0].size)
        if len(images) <= size:
            return run(images)[0]
        chunks = [images[start : start + size] for start in range(0, len(images), size)]
        return np.concatenate([output for (output,) in in_parallel(run, chunks)])

    return outputs


def layer_runner(spec: NetworkSpec, weights: Parameters) -> Session:
    """Return a function from a batch of pictures to every layer's output. It runs on the CPU."""
    graph = Graph()
    outputs = add_layers(graph, _scaled(graph), spec, weights)
    pairs = zip(outputs, spec.plan, strict=True)
    return session(graph, [channels_last(graph, output, layer) for output, layer in pairs])


def _scaled(graph: Graph) -> str:
    return graph("Div", graph("Cast", IMAGE, to=TensorProto.FLOAT), 255.0)
