"""A file, a folder or a zip as one table of files. Nothing is unpacked onto the disk."""

import gzip
import io
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path, PurePosixPath

from inkwise.model.errors import BadInput, TooLarge
from inkwise.model.folders import HIDDEN, files_under

Files = dict[PurePosixPath, Callable[[], bytes]]

ALWAYS_UNPACKED = 64 * 2**20
MOST_EXPANSION = 200  # beyond that size; a CSV of pixels shrinks about 10 times, a bomb 1,000
DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def files_at(path: Path) -> Files:
    """Return the files by their names without any .gz, leaving out hidden ones and __MACOSX."""
    found: dict[str, Callable[[], bytes]]
    if path.is_dir():
        inside = files_under(path)
        found = {file.relative_to(path).as_posix(): file.read_bytes for file in inside}
    elif _without_gz(path.name).lower().endswith(".zip"):
        found = _files_in_zip(path)
    else:
        return {as_name(path.name): partial(_read, path.read_bytes)}
    files = {as_name(name): partial(_read, found[name]) for name in sorted(found)}
    return {name: read for name, read in files.items() if not any(map(HIDDEN.match, name.parts))}


def as_name(text: str) -> PurePosixPath:
    """Return the same name whether Windows, macOS or Linux wrote it."""
    return PurePosixPath(unicodedata.normalize("NFC", _without_gz(text).replace("\\", "/")))


def why_unreadable(error: Exception) -> str:
    """Return the system's own reason, or what a failure of a decoding library comes down to."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return "It is damaged, locked with a password, or not what its name says. Save it again."


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > _room_for(packed):
        raise TooLarge(f"It unpacks to over {MOST_EXPANSION} times its size. Unpack it yourself.")


def _room_for(packed: int) -> int:
    return max(ALWAYS_UNPACKED, MOST_EXPANSION * packed)


def _without_gz(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name


def _files_in_zip(path: Path) -> dict[str, Callable[[], bytes]]:
    unpacked = _read(path.read_bytes) if path.suffix.lower() == ".gz" else None

    @cache
    def archive(process: int) -> zipfile.ZipFile:
        """Each process opens its own, since forked ones would share one position in the file."""
        return zipfile.ZipFile(path if unpacked is None else io.BytesIO(unpacked))

    def read(member: zipfile.ZipInfo) -> bytes:
        check_expansion(member.compress_size, member.file_size)
        with archive(os.getpid()).open(member) as file:
            return file.read(member.file_size)

    members = archive(os.getpid()).infolist()
    return {member.filename: partial(read, member) for member in members if not member.is_dir()}


def _read(read: Callable[[], bytes]) -> bytes:
    try:
        content = read()
        if not content.startswith(b"\x1f\x8b"):
            return content
        with gzip.open(io.BytesIO(content)) as file:
            unpacked = file.read(_room_for(len(content)) + 1)
    except DAMAGE as error:
        raise BadInput(why_unreadable(error)) from error
    check_expansion(len(content), len(unpacked))
    return unpacked
