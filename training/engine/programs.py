"""Training steps compiled for fixed shapes, and kept on disk.

JAX's own cache spares the compiler but still traces and lowers, which is most of a start. A
program from this one is ready in milliseconds, and without importing Flax.
"""

import copyreg
import hashlib
import os
import pickle
import platform
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jax
from jax.experimental.serialize_executable import deserialize_and_load, serialize
from numpy._core._multiarray_umath import __cpu_features__

from inkwise.model.storage import cache_folder, source_hash, write_atomically

Program = Callable[..., Any]

CACHE_BYTES = 256 * 2**20
CPU_INFO = Path("/proc/cpuinfo")
JAX_SETTINGS = (  # those that change what a program computes
    "jax_default_matmul_precision",
    "jax_default_prng_impl",
    "jax_enable_x64",
    "jax_threefry_partitionable",
)


def _auto_layout() -> object:
    return jax.typeof(0).layout


# JAX compares this marker by identity but pickles a copy, and loops would then refuse the results.
copyreg.pickle(type(_auto_layout()), lambda _: (_auto_layout, ()))


def cached_program(key: object, devices: list[Any], lower: Callable[[], Any]) -> Program:
    """Return what `lower` gives, compiled. `key` must change whenever that would."""
    if jax.process_count() > 1:
        return lower().compile()
    places = [(device.device_kind, device.id) for device in devices]
    name = hashlib.sha256(repr((key, places, _toolchain())).encode()).hexdigest()[:32]
    file = cache_folder("programs") / name
    with suppress(Exception):  # missing or damaged: it is only a cache
        code, in_tree, out_tree = pickle.loads(_own_bytes(file))
        with suppress(OSError):
            file.touch()
        return deserialize_and_load(code, in_tree, out_tree, devices[0].client, devices)
    program = lower().compile()
    # A program that came out of JAX's own cache serialises without its machine code.
    if not jax.config.values["jax_compilation_cache_dir"]:
        with suppress(OSError):
            write_atomically(file, pickle.dumps(serialize(program)), mode=0o600)
            _evict(file.parent)
    return program


def _own_bytes(file: Path) -> bytes:
    """Loading a program runs its code, so one that another user could have written is ignored."""
    with file.open("rb") as opened:
        if os.name != "posix":  # Windows has no such modes, and keeps a user's cache private
            return opened.read()
        status = os.fstat(opened.fileno())
        is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        return opened.read() if status.st_uid == os.geteuid() and not is_shared else b""


def _evict(folder: Path) -> None:
    """Deletes the least recently used programs, down to the cache's size."""
    statuses = {file: file.stat() for file in folder.glob("[!.]*")}
    size = 0
    for file in sorted(statuses, key=lambda file: -statuses[file].st_mtime):
        size += statuses[file].st_size
        if size > CACHE_BYTES:
            file.unlink(missing_ok=True)


@cache
def _toolchain() -> object:
    versions = [version(library) for library in ("jax", "jaxlib", "flax", "optax")]
    settings = [os.environ.get("XLA_FLAGS"), *(jax.config.values[name] for name in JAX_SETTINGS)]
    return versions, settings, _processor(), source_hash("model.networks", "model.networks.layers")


def _processor() -> object:
    """Return the make and model too, as AMD and Intel differ in features that NumPy leaves out."""
    features = [name for name, present in __cpu_features__.items() if present]
    if not CPU_INFO.exists():
        return features, platform.processor()
    first = CPU_INFO.read_text().partition("\n\n")[0]
    return features, re.findall(r"(?m)^(?:vendor_id|cpu family|model|flags|CPU |Features).*", first)
