"""A labelled sample, as its file holds it."""

from dataclasses import dataclass

import numpy as np

from inkwise.model.ink import Ink
from inkwise.model.ink.strokes import Strokes


@dataclass(frozen=True)
class Sample:
    content: bytes | np.ndarray | Strokes  # an image file, pixels or strokes
    label: str  # digits, or "none"
    place: str  # the file or row, for messages
    writer: str | None = None

    def ink(self) -> Ink:
        if isinstance(self.content, bytes):
            return Ink.from_bytes(self.content)
        if isinstance(self.content, np.ndarray):
            return Ink.from_pixels(self.content)
        return Ink.from_strokes(self.content)
