"""One way in: files, strokes and pixels all become `Ink`."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from inkwise.model.errors import BadInput
from inkwise.model.ink import decode, pixels, strokes
from inkwise.model.ink.grey import Grey, flatten, shrink
from inkwise.model.limits import DEFAULT_LIMITS, Limits


@dataclass(frozen=True)
class Ink:
    """An upright grey picture of some writing, dark on light or light on dark."""

    grey: Grey
    drawing: strokes.Strokes | None = None  # kept so that `read` can draw a long number larger

    @classmethod
    def from_bytes(cls, content: bytes, limits: Limits = DEFAULT_LIMITS) -> Self:
        return cls(decode.decode(content, limits))

    @classmethod
    def from_file(cls, path: Path, limits: Limits = DEFAULT_LIMITS) -> Self:
        return cls.from_bytes(decode.read_file(path, limits), limits)

    @classmethod
    def from_strokes(cls, drawing: Any, limits: Limits = DEFAULT_LIMITS) -> Self:
        """From `[[[x, y], ...], ...]`, y down, at any scale."""
        checked = strokes.check(drawing, limits)
        return cls(strokes.draw(checked), checked)

    @classmethod
    def from_pixels(cls, rows: Any, limits: Limits = DEFAULT_LIMITS) -> Self:
        """From rows of numbers, or 784 flat ones, in 0-1 or 0-255."""
        return cls(flatten(shrink(pixels.to_array(rows, limits), decode.LONGEST_SIDE)))


Source = Ink | bytes | str | os.PathLike[str] | Image.Image | np.ndarray | list[Any]


def to_ink(source: Source, limits: Limits = DEFAULT_LIMITS) -> Ink:
    match source:
        case Ink():
            return source
        case bytes():
            return Ink.from_bytes(source, limits)
        case str() | os.PathLike():
            return Ink.from_file(Path(source), limits)
        case Image.Image():
            return Ink(decode.to_grey(source))
        case _:
            return Ink.from_pixels(source, limits)


def load_each(loaders: Iterable[Callable[[], Ink]]) -> Iterator[Ink | BadInput]:
    """A picture that cannot be loaded gives its error, and stops nothing."""
    for load in loaders:
        try:
            yield load()
        except BadInput as error:
            yield type(error)(str(error))  # without the frames that hold the picture
