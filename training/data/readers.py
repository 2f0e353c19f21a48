"""Data sets as people store them, read into samples."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import unquote

import numpy as np

from inkwise.model.errors import BadInput
from inkwise.model.ink.decode import SUFFIXES
from inkwise.training.data.archives import (
    DAMAGE,
    Files,
    as_name,
    check_expansion,
    files_at,
    why_unreadable,
)
from inkwise.training.data.drawings import read_drawings
from inkwise.training.data.mnist import fetch_mnist
from inkwise.training.data.sample import Sample, Skip, tidy_label, with_floats_as_digits
from inkwise.training.data.tables import read_table
from inkwise.training.progress import console

Part = Literal["train", "test"]

PARTS = {
    "train": re.compile(r"(?<![a-z])(train(ing)?|val(id(ation)?)?)(?![a-z])", re.IGNORECASE),
    "test": re.compile(r"(?<![a-z])(t10k|test(ing)?)(?![a-z])", re.IGNORECASE),
}
TABLES = (".csv", ".tsv")
DRAWINGS = (".jsonl", ".ndjson", ".json")
IDX_IMAGES = re.compile(r"images([-.]idx)3(-ubyte)", re.IGNORECASE)
NOT_DATA = re.compile(r"labels[-.]idx1|\.(txt|md|html|ini|db)$|^(readme|licen[cs]e)", re.IGNORECASE)
WRITER = re.compile(r"(w\d+)-")
ANOTHER_FOLDER = re.compile(r"-[a-z]$")  # 7-b is a second folder of sevens


def resolve(source: str) -> Path:
    """Return the path that --data names, and downloads MNIST if that is asked for."""
    path = fetch_mnist() if source == "mnist" else Path(source)
    if not path.exists():
        raise BadInput(f"There is no data at {source}. --data takes mnist, synthetic or a path.")
    return path


def print_skip(reason: str) -> None:
    console.print(f"Skipped {reason}")


def read_samples(
    path: Path, part: Part, skip: Skip = print_skip, need_labels: bool = True
) -> list[Sample]:
    """Return the samples at `path`: only those of `part`, if it has training and test files."""
    try:
        files = files_at(path)
    except DAMAGE as error:
        raise BadInput(f"{path} cannot be opened. {why_unreadable(error)}") from error
    name = as_name(path.name)
    refers_to_others = name.suffix.lower() in TABLES or IDX_IMAGES.search(name.name)
    beside = cache(lambda: files_at(path.parent) if path.is_file() and refers_to_others else files)
    reasons: list[str] = []

    def note(reason: str) -> None:
        reasons.append(reason)
        skip(reason)

    samples: list[Sample] = []
    for source, found in _read(_of_part(files, part), beside, part, note):
        samples += _labelled(source, found, note) if need_labels else found
    if not samples:
        cause = f" {reasons[0]}" if reasons else ""
        raise BadInput(
            f"{path} holds no usable samples.{cause} --data takes a folder or zip with a folder of "
            "pictures for each label, a CSV file, IDX files, .npz, or strokes in .jsonl or .json."
        )
    return samples


def _labelled(source: PurePosixPath, samples: list[Sample], skip: Skip) -> Iterator[Sample]:
    if len(samples) > 1 and not any(sample.label for sample in samples):
        skip(f"{source}: There are no labels for its {len(samples):,} samples.")
        return
    for sample in samples:
        if sample.has_label:
            yield sample
        elif sample.label:
            skip(f"{sample.place}: its label {sample.label[:40]!r} is neither a number nor `none`.")
        else:
            skip(f"{sample.place}: it has no label.")


def _of_part(files: Files, part: Part) -> Files:
    def part_of(name: PurePosixPath) -> str | None:
        where = name.parent if name.suffix.lower() in SUFFIXES else name
        found = [key for key, pattern in PARTS.items() if pattern.search(str(where))]
        return found[0] if len(found) == 1 else None

    parts = {name: part_of(name) for name in files}
    if not set(parts.values()) >= set(PARTS):
        return files
    return {name: read for name, read in files.items() if parts[name] in (part, None)}


def _read(
    files: Files, beside: Callable[[], Files], part: Part, skip: Skip
) -> Iterator[tuple[PurePosixPath, list[Sample]]]:
    """Yield each file with its samples. Pictures come last, once the tables have named theirs."""
    listed: set[PurePosixPath] = set()

    def samples_in(name: PurePosixPath, read: Callable[[], bytes]) -> Iterable[Sample]:
        suffix = name.suffix.lower()
        if suffix in TABLES:
            return read_table(name, read(), beside, skip, listed)
        if suffix in DRAWINGS:
            return read_drawings(name, read(), skip)
        if suffix == ".npz":
            return _arrays(name, *_npz(read(), part))
        if IDX_IMAGES.search(name.name):
            return _arrays(name, _idx(read()), _idx_labels(name, beside()))
        if suffix in SUFFIXES or NOT_DATA.search(name.name):
            return ()
        raise BadInput("it is no kind of file that --data reads there.")

    for name, read in files.items():
        try:
            yield name, with_floats_as_digits(list(samples_in(name, read)))
        except BadInput as error:
            skip(f"{name}: {error}")
        except (ValueError, csv.Error, MemoryError, *DAMAGE) as error:
            skip(f"{name}: {why_unreadable(error)}")
    for name, read in files.items():
        if name.suffix.lower() in SUFFIXES and name not in listed:
            writer = WRITER.match(name.name)
            label = ANOTHER_FOLDER.sub("", tidy_label(unquote(name.parent.name)))
            yield name, [Sample(read, label, str(name), writer[1] if writer else None)]


def _idx(content: bytes) -> np.ndarray:
    if len(content) < 4 or content[:3] != b"\0\0\x08":
        raise BadInput("It is not an IDX file of bytes.")
    shape = np.frombuffer(content, ">u4", content[3], offset=4).tolist()
    return np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def _idx_labels(images: PurePosixPath, files: Files) -> np.ndarray:
    wanted = images.with_name(IDX_IMAGES.sub(r"labels\g<1>1\g<2>", images.name))
    for name, read in files.items():
        if str(name).lower() == str(wanted).lower():
            return _idx(read())
    raise BadInput(f"It needs {wanted.name} beside it.")


def _npz(content: bytes, part: Part) -> tuple[np.ndarray, np.ndarray]:
    arrays = np.load(io.BytesIO(content))
    if isinstance(arrays, np.ndarray):
        raise BadInput("It holds one array, and needs two: images and labels.")
    check_expansion(len(content), sum(member.file_size for member in arrays.zip.infolist()))
    names = {name.lower(): name for name in arrays}
    for images, labels in (("images", "labels"), ("x", "y"), (f"x_{part}", f"y_{part}")):
        if images in names and labels in names:
            return arrays[names[images]], arrays[names[labels]]
    raise BadInput(f"It needs arrays named images and labels, and has {', '.join(arrays)}.")


def _arrays(name: PurePosixPath, images: np.ndarray, labels: np.ndarray) -> Iterator[Sample]:
    if not images.ndim or labels.size != len(images):
        raise BadInput(f"Its images are {images.shape} and its labels {labels.shape}.")
    for row, (image, label) in enumerate(zip(images, labels.ravel().tolist(), strict=True), 1):
        yield Sample(image, tidy_label(label), f"{name}, image {row}")
