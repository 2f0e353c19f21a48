"""Normalised, labelled images, and their cache on disk."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from inkwise.model.digits.segmenter import shipped_segmenter
from inkwise.model.folders import files_under
from inkwise.model.ink.grey import Grey
from inkwise.model.storage import cache_folder, write_atomically
from inkwise.training.progress import console

Note = Callable[[str], None]

PLACE_SCALE = 1000  # a symbol's centre is stored in thousandths of its line's width
ROOT = Path(__file__).parents[2]
# These change no example, except through settings that are in the cache's key already.
NOT_HASHED = {
    *("model.errors", "model.processes", "model.storage"),
    *("training.data.blocks", "training.progress", "training.recipe"),
}


@dataclass(frozen=True)
class Examples:
    images: np.ndarray  # uint8, (count, height, width)
    labels: np.ndarray  # a class each; or a line's symbols and their centres; or uint8 target maps
    is_validation: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def collect(cls, rows: Iterable[tuple[Grey | None, Any, bool]], shape: tuple[int, int]) -> Self:
        """Blank pictures are left out: the normaliser answers for those, not the network."""
        pixels, labels, is_validation = bytearray(), [], []
        for image, label, validates in rows:
            if image is not None:
                pixels += image.tobytes()
                labels.append(label)
                is_validation.append(validates)
        images = np.frombuffer(pixels, np.uint8).reshape(-1, *shape)
        is_bytes = bool(labels) and getattr(labels[0], "dtype", None) == np.uint8
        return cls(
            images,
            np.array(labels, np.uint8 if is_bytes else np.int32),
            np.array(is_validation, bool),
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def cached(key: object, make: Callable[[Note], Examples]) -> Examples:
    """Return what `make` makes, from the disk if it has been made before.

    `key` holds the data's fingerprint and the settings; the code and the segmenter are added.
    What `make` notes, such as the samples that it skipped, is printed on every use.
    """
    code = _code_hash(Path(inspect.getfile(getattr(make, "func", make))))
    name = hashlib.sha256(repr((key, code, shipped_segmenter().version)).encode()).hexdigest()[:24]
    file = cache_folder("examples") / f"{name}.safetensors"
    with (
        suppress(OSError, safetensors.SafetensorError),
        safetensors.safe_open(file, "np") as stored,
    ):
        if notes := (stored.metadata() or {}).get("notes"):
            console.print(notes)
        return Examples(*(stored.get_tensor(field.name) for field in fields(Examples)))
    noted: list[str] = []

    def note(text: str) -> None:
        noted.append(text.encode(errors="replace").decode())
        console.print(noted[-1])

    examples = make(note)
    with suppress(OSError):
        write_atomically(file, safetensors.numpy.save(vars(examples), {"notes": "\n".join(noted)}))
    return examples


def fingerprint(path: Path) -> list[tuple[str, int, int]]:
    """Return what changes with the data. A table or an IDX file refers to the files beside it."""
    is_whole = (
        path.name.lower()
        .removesuffix(".gz")
        .endswith((".zip", ".npz", ".jsonl", ".ndjson", ".json"))
    )
    folder = path if path.is_dir() else None if is_whole else path.parent
    files = [path] if path.is_file() else []
    files += files_under(folder) if folder else []
    return [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]


@cache
def _code_hash(module: Path) -> str:
    """Return a hash of a module, of all that it imports from Inkwise, and of their data files."""
    found, waiting = set[Path](), [module]
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            waiting += _imported_by(file)
    contents = [data.read_bytes() for file in found for data in file.parent.glob(f"{file.stem}.*")]
    return hashlib.sha256(b"".join(sorted(contents))).hexdigest()


def _imported_by(file: Path) -> Iterator[Path]:
    """Yield each file that an import could mean. Not all of them exist."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("inkwise."):
            module = str(node.module).removeprefix("inkwise.")
            if module not in NOT_HASHED:
                path = ROOT.joinpath(*module.split("."))
                yield from (path.with_suffix(".py"), path / "__init__.py")
                yield from (path / f"{alias.name}.py" for alias in node.names)
