"""What a process runs on: its device, its threads and its memory."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, Literal

from inkwise.model.errors import InkwiseError

DeviceChoice = Literal["auto", "cpu", "gpu"]

GPU_BATCHES = (1, 32, 1024)  # Each size has a program, and a batch is padded to the next.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
THREAD_HEAP_LIMIT = 2**25  # larger blocks fit only in the main thread's heap

_has_one_core = threading.Event()


def platform_of(choice: DeviceChoice) -> Literal["cpu", "gpu"]:
    """Return "cpu" or "gpu". JAX is slow to import, so it is asked only if it has a plugin."""
    if choice == "cpu" or (choice == "auto" and not find_spec("jax_plugins")):
        return "cpu"
    return "cpu" if choose_device(choice).platform == "cpu" else "gpu"


def choose_device(choice: DeviceChoice = "auto") -> Any:
    """Return JAX's device. If a process's first choice is "cpu", JAX never starts CUDA in it."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # workers share the GPU
    refuse_forked_child()
    import jax

    if choice == "cpu":
        jax.config.update("jax_platforms", "cpu")
        return jax.local_devices(backend="cpu")[0]
    try:
        return jax.local_devices(backend="gpu")[0]
    except RuntimeError as error:
        if choice == "auto":
            return choose_device("cpu")
        raise InkwiseError(
            "JAX finds no GPU. Install the `gpu` extra (make install GPU=1) and check the "
            "NVIDIA driver, or use --device cpu. In Python, load a model on the GPU before "
            "training on the CPU."
        ) from error


def refuse_forked_child() -> None:
    """A fork leaves JAX's threads behind, and a program would wait for them for ever."""
    if _process_with_jax() != os.getpid():
        raise InkwiseError(
            "This process was forked after a model was loaded, and JAX cannot run in it. Load "
            'models only after the fork (without gunicorn\'s --preload), or use "spawn": '
            'multiprocessing.get_context("spawn").'
        )


@cache
def _process_with_jax() -> int:
    return os.getpid()


def use_one_core() -> None:
    """Turn thread pools off, for a caller that shares out the cores itself."""
    import cv2

    cv2.setNumThreads(1)
    _has_one_core.set()


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Return each item's result. The work has all cores, so far as it releases the GIL."""
    from concurrent.futures import ThreadPoolExecutor

    import cv2

    threads = 1 if _has_one_core.is_set() else min(len(items), cv2.getNumberOfCPUs())
    if threads < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def keep_freed_memory(most: int) -> None:
    """Has glibc reuse large buffers. By default it unmaps each, and every use faults it in."""
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    # Up to 2.34, glibc refuses a large threshold. Setting the others without it would only stop
    # glibc from adjusting the threshold by itself.
    for threshold in (most, min(most, THREAD_HEAP_LIMIT)):
        if mallopt(M_MMAP_THRESHOLD, threshold):
            mallopt(M_TRIM_THRESHOLD, 2 * most)
            if threshold > THREAD_HEAP_LIMIT:
                mallopt(M_ARENA_MAX, 1)
            return
