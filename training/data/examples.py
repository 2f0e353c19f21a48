"""Normalised, labelled images, and their cache on disk."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from inkwise.model.ink.grey import Grey
from inkwise.model.storage import cache_folder, source_hash, write_atomically


@dataclass(frozen=True)
class Examples:
    images: np.ndarray  # uint8, (count, size, size)
    labels: np.ndarray  # places in CLASS_NAMES
    held_back: np.ndarray  # for validation

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def collect(cls, rows: Iterable[tuple[Grey | None, int, bool]], size: int) -> Self:
        """Blank pictures are left out: the normaliser answers for those, not the network."""
        kept = [row for row in rows if row[0] is not None]
        return cls(
            np.array([row[0] for row in kept], np.uint8).reshape(-1, size, size),
            np.array([row[1] for row in kept], np.int32),
            np.array([row[2] for row in kept], bool),
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def cached(key: object, make: Callable[[], Examples]) -> Examples:
    """`key` holds the data's fingerprint and the settings; the code's own is added to it."""
    name = hashlib.sha256(repr((key, _code())).encode()).hexdigest()[:24]
    file = cache_folder("examples") / f"{name}.safetensors"
    if file.exists():
        return Examples(**safetensors.numpy.load_file(file))
    examples = make()
    write_atomically(file, safetensors.numpy.save(vars(examples)))
    return examples


def fingerprint(path: Path) -> list[tuple[str, int, int]]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]


@cache
def _code() -> str:
    return source_hash("model.ink", "model.normalise", "training.data", "training.synthesis")
