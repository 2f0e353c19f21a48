"""Running an ONNX graph on the CPU: in ONNX Runtime or, where that has no wheel, in OpenCV."""

import os
import threading
from collections.abc import Callable
from importlib.util import find_spec

import cv2
import numpy as np
from onnx import TensorProto

from inkwise.model.networks.graph import IMAGE, Graph

Session = Callable[[np.ndarray], list[np.ndarray]]

HAS_ONNX_RUNTIME = bool(find_spec("onnxruntime"))


def session(graph: Graph, outputs: list[str]) -> Session:
    """Return a function from a batch of grey pictures to these outputs. Threads may share it."""
    model = graph.model(TensorProto.UINT8, ["batch", "height", "width"], dict.fromkeys(outputs))
    start = _in_onnx_runtime if HAS_ONNX_RUNTIME else _in_opencv
    return start(model.SerializeToString(), outputs)


def _in_onnx_runtime(model: bytes, outputs: list[str]) -> Session:
    # Unless this is set before the import, ONNX Runtime reports on its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # These networks are too small to share out a layer.
    options.enable_mem_pattern = False  # It would keep a plan for every shape that it has seen.
    options.log_severity_level = 3
    loaded = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda images: loaded.run(outputs, {IMAGE: images})


def _in_opencv(model: bytes, outputs: list[str]) -> Session:
    network, lock = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8)), threading.Lock()

    def run(images: np.ndarray) -> list[np.ndarray]:
        with lock:  # The network keeps its input and its buffers between calls.
            network.setInput(cv2.Mat(np.ascontiguousarray(images), wrap_channels=False))
            return [np.array(output) for output in network.forward(outputs)]

    return run
