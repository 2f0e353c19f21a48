"""What a segmenter takes and what it gives, for training and predicting alike."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, shrink

SIDE = 64  # A window is shown to the network with this many pixels each way.
NEUTRAL = 128  # This is the input's value on plain paper.
BEYOND = 176  # It has another beyond the picture, or a ruling would end there as a stroke does.
ROOM = 1.5  # A close window is this many times as large as the writing in it.
MOST_SHIFT, MOST_ZOOM = 0.08, 1.2
BLOCK = 2  # Each cell of the network's maps has a channel for each of BLOCK x BLOCK pixels.


@dataclass(frozen=True)
class Window:
    """A square of a picture, which may reach beyond it."""

    x: float  # This and the next are its centre.
    y: float
    side: float

    @classmethod
    def whole(cls, picture: Grey) -> Self:
        return cls(picture.shape[1] / 2, len(picture) / 2, max(picture.shape))

    @classmethod
    def around(cls, left: float, top: float, width: float, height: float) -> Self:
        return cls(left + width / 2, top + height / 2, ROOM * max(width, height))

    def frames_like(self, other: Self) -> bool:
        """Tell whether two windows differ by less than those that the network learnt from."""
        shift = max(abs(self.x - other.x), abs(self.y - other.y)) / other.side
        return shift < MOST_SHIFT and 1 / MOST_ZOOM < self.side / other.side < MOST_ZOOM

    def cut(self, picture: Grey, size: int = SIDE) -> Grey:
        """Return the picture's part in the window at that size, with 0 beyond the picture."""
        return _padded(*self.patch(picture, size), size, 0)

    def contrast(self, picture: Grey, size: int = SIDE) -> Grey:
        """Return how much each pixel differs from those around it, whatever the pen and light."""
        patch, corner = self.patch(picture, size)
        levels = patch.astype(np.float32)
        detail = levels - cv2.blur(levels, (25, 25))
        # Ink is the rare extreme. It is made dark, since a light stroke would merge with BEYOND.
        detail *= -1 if np.vdot(detail * detail, detail) > 0 else 1
        compressed = NEUTRAL + 40 * np.arcsinh(detail / (1.5 + 0.7 * detail.std()))
        return _padded(compressed.clip(0, 255).astype(np.uint8), corner, size, BEYOND)

    def patch(self, picture: Grey, size: int) -> tuple[Grey, tuple[int, int]]:
        """Return the scaled part of the picture that the window shows, and its row and column."""
        origin, zoom = np.array([self.y, self.x]) - self.side / 2, size / self.side
        start = origin.round().clip(0, np.subtract(picture.shape, 1)).astype(int)
        end = (origin + self.side).round().clip(start + 1, picture.shape).astype(int)
        corner = ((start - origin) * zoom).round().clip(0, size - 1).astype(int)
        rows, columns = ((end - start) * zoom).round().clip(1, size - corner).astype(int).tolist()
        part = shrink(picture[start[0] : end[0], start[1] : end[1]], 4 * size)
        how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        return cv2.resize(part, (columns, rows), interpolation=how), tuple(corner)


def _padded(patch: Grey, corner: tuple[int, int], size: int, level: int) -> Grey:
    square = np.full((size, size), level, np.uint8)
    square[corner[0] :, corner[1] :][: len(patch), : patch.shape[1]] = patch
    return square


def space_to_depth(pixels: np.ndarray) -> np.ndarray:
    """Return a square picture as maps with a channel for each pixel of a block."""
    cells = len(pixels) // BLOCK
    return pixels.reshape(cells, BLOCK, cells, BLOCK).swapaxes(1, 2).reshape(cells, cells, -1)


def depth_to_space(maps: np.ndarray) -> np.ndarray:
    """Return the picture that `space_to_depth` made these maps of (Shi et al. 2016)."""
    cells = len(maps)
    return maps.reshape(cells, cells, BLOCK, BLOCK).swapaxes(1, 2).reshape(BLOCK * cells, -1)
