"""One way in: files, strokes and pixels all become `Ink`."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from inkwise.model.errors import BadInput
from inkwise.model.ink import decode, document, images, pixels, strokes
from inkwise.model.ink.checks import check_bytes
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey, flatten, shrink
from inkwise.model.limits import DEFAULT_LIMITS, Limits


class Ink:
    """Handwriting, as one `grey` picture for a digit classifier or as `pages` for a reader.

    Each view is decoded when it is asked for, and raises `BadInput` then if the file is damaged.
    """

    def __init__(self, source: Any, limits: Limits = DEFAULT_LIMITS) -> None:
        self._source = source  # here, an array of grey, RGB or RGBA bytes
        self._limits = limits

    @staticmethod
    def from_bytes(content: bytes, limits: Limits = DEFAULT_LIMITS) -> Ink:
        """Return the ink in the content of an image file or a PDF."""
        check_bytes(len(content), limits)
        return _File(content, limits)

    @staticmethod
    def from_file(path: Path, limits: Limits = DEFAULT_LIMITS) -> Ink:
        """Return the ink in an image file or a PDF."""
        return _File(decode.read_file(path, limits), limits)

    @staticmethod
    def from_strokes(drawing: Any, limits: Limits = DEFAULT_LIMITS) -> Ink:
        """Return the ink of `[[[x, y], ...], ...]`, with y downwards and at any scale."""
        return _Drawing(strokes.check(drawing, limits))

    @staticmethod
    def from_pixels(rows: Any, limits: Limits = DEFAULT_LIMITS) -> Ink:
        """Return the ink in rows of numbers, or in 784 flat ones, in 0-1 or 0-255."""
        return Ink(pixels.to_array(rows, limits))

    @cached_property
    def grey(self) -> Grey:
        """An upright picture of bounded size, dark on light or light on dark."""
        return flatten(shrink(self._source, decode.LONGEST_SIDE))

    def pages(self) -> Iterator[Page]:
        """Yield each page with all the detail that a reader needs, decoding one at a time."""
        yield document.array_page(self._source)

    def page(self, number: int) -> Page | None:
        """Return one of `pages`, counting from 1, without decoding those before it."""
        return next(self.pages()) if number == 1 else None

    def load(self) -> Self:
        """Return this ink with `grey` decoded, so that the caller chooses where that happens."""
        _ = self.grey
        return self


class _File(Ink):
    @cached_property
    def grey(self) -> Grey:
        return decode.decode(self._source, self._limits)

    def pages(self) -> Iterator[Page]:
        return document.file_pages(self._source, self._limits)

    def page(self, number: int) -> Page | None:
        return next(document.file_pages(self._source, self._limits, number), None)


class _PillowImage(Ink):
    @cached_property
    def grey(self) -> Grey:
        return images.to_grey(self._source, decode.LONGEST_SIDE)

    def pages(self) -> Iterator[Page]:
        yield document.image_page(self._source)


class _Drawing(Ink):
    @cached_property
    def grey(self) -> Grey:
        return strokes.draw(self._source)

    def pages(self) -> Iterator[Page]:
        yield document.drawing_page(self._source)


Source = Ink | bytes | str | os.PathLike[str] | Image.Image | np.ndarray | list[Any]


def to_ink(source: Source, limits: Limits = DEFAULT_LIMITS) -> Ink:
    """Return the ink of a path, a file's bytes, a Pillow image or an array of pixels."""
    match source:
        case Ink():
            return source
        case bytes():
            return Ink.from_bytes(source, limits)
        case str() | os.PathLike():
            return Ink.from_file(Path(source), limits)
        case Image.Image():
            return _PillowImage(source)
        case _:
            return Ink.from_pixels(source, limits)


def load_each(loaders: Iterable[Callable[[], Ink]]) -> Iterator[Ink | BadInput]:
    """Yield each ink decoded, or its error, so that one bad picture stops no other."""
    for loader in loaders:
        try:
            yield loader().load()
        except BadInput as error:
            yield type(error)(str(error))  # without the stack frames that hold the picture
