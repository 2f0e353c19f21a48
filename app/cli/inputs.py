"""The pictures that a command is given: files, folders and standard input."""

import re
import sys
from pathlib import Path

import typer

from inkwise.app.cli.options import STANDARD_STREAM
from inkwise.model.errors import InkwiseError
from inkwise.model.folders import files_under
from inkwise.model.ink.decode import SUFFIXES
from inkwise.model.limits import Limits


def pictures(paths: list[Path], limits: Limits, *more_suffixes: str) -> list[Path | bytes]:
    """Return each named file, the pictures at any depth of each folder, and the bytes of `-`."""
    if paths.count(STANDARD_STREAM) > 1:
        raise InkwiseError("Standard input holds one file, so give `-` only once.")
    found: list[Path | bytes] = []
    for path in paths:
        if path == STANDARD_STREAM:
            found.append(sys.stdin.buffer.read(limits.max_bytes + 1))
        else:
            found += _in_folder(path, more_suffixes) if path.is_dir() else [path]
    return found


def name_of(picture: Path | bytes) -> str:
    return typer.format_filename(picture if isinstance(picture, Path) else STANDARD_STREAM)


def _in_folder(folder: Path, more_suffixes: tuple[str, ...]) -> list[Path]:
    suffixes, files = SUFFIXES.union(more_suffixes), files_under(folder)
    skipped = [file.suffix.lower() for file in files if file.suffix.lower() not in suffixes]
    if skipped:
        kinds = ", ".join(sorted({suffix or "no suffix" for suffix in skipped})[:10])
        counts = f"{len(skipped):,} of {len(files):,} files"
        typer.echo(f"Skipped {counts} in {name_of(folder)} by their type: {kinds}", err=True)
    if len(skipped) == len(files):
        raise InkwiseError(f"There are no pictures in {folder}.")
    return sorted((file for file in files if file.suffix.lower() in suffixes), key=_natural_key)


def _natural_key(file: Path) -> str:
    """Return a key under which sheet-2 comes before sheet-10, as in a file manager."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), str(file))
