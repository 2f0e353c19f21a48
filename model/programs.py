"""Functions of a model's networks, compiled for fixed shapes and kept on disk.

JAX's own cache spares the compiler but still traces and lowers, which is most of a start. A
program from this one is ready in milliseconds, and without importing Flax.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jax
import jaxlib
import numpy as np
from jax.experimental.serialize_executable import deserialize_and_load, serialize
from numpy._core._multiarray_umath import __cpu_features__

from inkwise.model.checkpoint import Checkpoint
from inkwise.model.storage import cache_folder, source_hash, write_atomically

Program = Callable[..., Any]


class Compiler:
    def __init__(self, checkpoint: Checkpoint, device: Any) -> None:
        self.device = device
        self._specs = [member.spec for member in checkpoint.header.members]
        self._weights = jax.device_put(checkpoint.weights, device)

    def compile(self, function: Callable[..., Any], *examples: np.ndarray) -> Program:
        """`function(networks, *arrays)` as a program of arrays that are shaped like `examples`."""
        key = (
            function.__qualname__,
            _file_hash(inspect.getfile(function)),
            [spec.model_dump_json() for spec in self._specs],
            [(example.shape, example.dtype.str) for example in examples],
            (self.device.device_kind, self.device.id, _toolchain()),
        )
        file = cache_folder("programs") / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        executable = self._load(file) or self._build(function, examples, file)
        weights = self._weights
        return lambda *arrays: executable(weights, *arrays)

    def _load(self, file: Path) -> Any:
        with suppress(Exception):  # missing or damaged: it is only a cache
            code, takes, gives = pickle.loads(file.read_bytes())
            return deserialize_and_load(
                code, takes, gives, backend=self.device.client, execution_devices=[self.device]
            )

    def _build(self, function: Callable[..., Any], examples: Any, file: Path) -> Any:
        from inkwise.model.networks.network import Network

        def program(weights: Any, *arrays: Any) -> Any:
            return function(list(map(Network, self._specs, weights)), *arrays)

        # A GPU would otherwise round its products to ten bits, and answer unlike a CPU.
        with jax.default_matmul_precision("float32"):
            executable = jax.jit(program).lower(self._weights, *examples).compile()
        with suppress(OSError):
            write_atomically(file, pickle.dumps(serialize(executable)))
        return executable


@cache
def _file_hash(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


@cache
def _toolchain() -> object:
    processor = [name for name, present in __cpu_features__.items() if present]
    return jax.__version__, jaxlib.__version__, processor, source_hash("model.networks")
