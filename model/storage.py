"""Where Inkwise keeps its files, and how it writes them."""

import errno
import hashlib
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from inkwise.model.errors import CannotWrite

ABANDONED_AFTER_SECONDS = 600

_must_be_new: set[Path] = set()


def cache_folder(name: str) -> Path:
    """Return a folder for what can be made again. It is private, since code is run from it."""
    folder = Path(os.environ.get("INKWISE_CACHE") or user_cache_path("inkwise")) / name
    with suppress(OSError):  # work goes on without it, only slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to change `path` into a message with a cure."""
    try:
        yield
    except CannotWrite:
        raise
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "Free some space" if is_full else "Make its folder writable"
        raise CannotWrite(f"Cannot write {path}: {error.strerror}. {cure}.") from error


@contextmanager
def never_replacing(path: Path) -> Iterator[None]:
    """Have `write_atomically` spare any file that another program puts at `path` meanwhile."""
    target = Path(os.path.realpath(path))
    _must_be_new.add(target)
    try:
        yield
    finally:
        _must_be_new.discard(target)


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file so that a reader, or a crash, finds the old one or the new one, never a part.

    A link is written through. A file that is replaced keeps its permissions, within `mode`.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(target.parent)
        with suppress(FileNotFoundError):
            mode &= target.stat().st_mode
        try:
            if not _create_whole(partial, content, mode):
                with open(
                    partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)
                ) as file:
                    _fill(file, content)
            (_rename_to_new if target in _must_be_new else os.replace)(partial, target)
        finally:
            with suppress(OSError):
                partial.unlink()


def _rename_to_new(partial: Path, target: Path) -> None:
    """Give the file its name or, if that is taken, keep it under another one and raise."""
    with suppress(OSError):  # Unlike a rename, a link never replaces; but not every disk has them.
        return os.link(partial, target)
    if target.exists():
        spare = partial.replace(target.with_stem(f"{target.stem[:50]}-{secrets.token_hex(4)}"))
        raise CannotWrite(f"Another program has created {target}, so the result is in {spare}.")
    partial.replace(target)


def _create_whole(path: Path, content: bytes, mode: int) -> bool:
    """Tell whether Linux made the file, naming it only once whole, so that a kill leaves none."""
    try:
        with os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode), "wb") as file:
            _fill(file, content)
            # Given a descriptor, Python calls linkat, which alone follows a link in /proc.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except AttributeError, OSError:
        return False
    return True


def _fill(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _remove_abandoned(folder: Path) -> None:
    """Remove what killed writers left, on systems where they can leave anything."""
    for partial in folder.glob(f".*.{'[0-9a-f]' * 8}.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                partial.unlink()


@cache
def source_hash(*packages: str) -> str:
    """Return a hash of these packages' code, so that a change retires what they have cached."""
    digest = hashlib.sha256()
    for package in packages:
        folder = Path(import_module(f"inkwise.{package}").__path__[0])
        for file in sorted(file for file in folder.iterdir() if file.is_file()):
            digest.update(file.read_bytes())
    return digest.hexdigest()
