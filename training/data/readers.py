"""Data sets as people store them, read into samples."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from inkwise.model.errors import BadInput
from inkwise.model.ink import strokes
from inkwise.model.ink.decode import SUFFIXES
from inkwise.model.limits import DEFAULT_LIMITS
from inkwise.training.data.mnist import fetch_mnist
from inkwise.training.data.sample import Sample

Part = Literal["train", "test"]
Files = dict[PurePosixPath, Callable[[], bytes]]

IDX_IMAGES = re.compile(r"images([-.]idx)3(-ubyte)", re.IGNORECASE)
IDX_TEST = re.compile(r"t10k|test", re.IGNORECASE)
WRITER = re.compile(r"(w\d+)-")


def resolve(source: str) -> Path:
    path = fetch_mnist() if source == "mnist" else Path(source)
    if not path.exists():
        raise BadInput(f"There is no data at {source}. --data takes mnist, synthetic or a path.")
    return path


def read_samples(path: Path, part: Part) -> list[Sample]:
    """Every sample at `path`; of MNIST's files, only those of `part`."""
    try:
        samples = list(_read(_files(path), part))
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"The data at {path} is damaged: {error}") from error
    if not samples:
        raise BadInput(
            f"{path} holds no samples. --data takes IDX files, .npz, stroke .jsonl, "
            "or a folder or zip with a folder of pictures for each label."
        )
    return samples


def _files(path: Path) -> Files:
    if path.is_dir():
        found = sorted(file for file in path.rglob("*") if file.is_file())
        files: Files = {PurePosixPath(f.relative_to(path).as_posix()): f.read_bytes for f in found}
    elif path.suffix.lower() == ".zip":
        archive = zipfile.Path(zipfile.ZipFile(path))
        names = sorted(name for name in archive.root.namelist() if not name.endswith("/"))
        files = {PurePosixPath(name): (archive / name).read_bytes for name in names}
    else:
        files = {PurePosixPath(path.name): path.read_bytes}
    return {
        name: read
        for name, read in files.items()
        if not any(part.startswith((".", "__MACOSX")) for part in name.parts)
    }


def _read(files: Files, part: Part) -> Iterator[Sample]:
    idx = [name for name in files if IDX_IMAGES.search(name.name)]
    for name in idx:
        if len(idx) == 1 or bool(IDX_TEST.search(name.name)) == (part == "test"):
            labels = name.with_name(IDX_IMAGES.sub(r"labels\g<1>1\g<2>", name.name))
            if labels not in files:
                raise BadInput(f"{name} needs {labels} beside it; give --data their folder.")
            yield from _arrays(name, *(_idx(_unpacked(files[n]())) for n in (name, labels)))
    for name, read in files.items():
        suffix = PurePosixPath(name.name.lower().removesuffix(".gz")).suffix
        if suffix == ".npz":
            arrays = np.load(io.BytesIO(_unpacked(read())))
            yield from _arrays(name, arrays["images"], arrays["labels"])
        elif suffix == ".jsonl":
            yield from _drawings(name, _unpacked(read()))
        elif suffix in SUFFIXES:
            writer = WRITER.match(name.name)
            yield Sample(read(), name.parent.name, str(name), writer[1] if writer else None)


def _unpacked(content: bytes) -> bytes:
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def _idx(content: bytes) -> np.ndarray:
    if content[:3] != b"\0\0\x08":
        raise ValueError("it is not an IDX file of bytes")
    shape = np.frombuffer(content, ">u4", content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def _arrays(name: PurePosixPath, images: np.ndarray, labels: np.ndarray) -> Iterator[Sample]:
    if len(images) != len(labels):
        raise ValueError(f"{name} has {len(images)} images but {len(labels)} labels")
    for row, (image, label) in enumerate(zip(images, labels.tolist(), strict=True), 1):
        yield Sample(image, str(label), f"{name}, image {row}")


def _drawings(name: PurePosixPath, content: bytes) -> Iterator[Sample]:
    for row, line in enumerate(content.splitlines(), 1):
        if line.strip():
            drawing = json.loads(line)
            points = strokes.check(drawing["strokes"], DEFAULT_LIMITS)
            writer = drawing.get("writer") or drawing.get("kind")
            yield Sample(points, str(drawing["label"]), f"{name}, line {row}", writer)
