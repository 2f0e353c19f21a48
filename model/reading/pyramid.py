"""A detector's maps of a whole page, at every scale."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from inkwise.model.catalogue import DETECTOR, SUFFIX, locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import BadCheckpoint, InkwiseError
from inkwise.model.ink.grey import Grey, shrink_by
from inkwise.model.networks.engine import Runner
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.reading.maps import HEIGHTS, NEUTRAL, PADDING, STRIDE, Channel, local_contrast

TILE = 512  # The detector is shown at most this many rows and columns at once.
GRAIN = 16  # A tile's sides are multiples of this, so that the detector can halve them evenly.
TRAIL = 32  # At least so many neutral pixels follow a picture, since some do in training.
OVERLAP = 32  # A tile's maps are not used this near to a side that has a neighbour.
SMALL_PAGE = 500_000  # Up to this many pixels, a page is enlarged if its writing is small.
HINT = 0.15  # A finer level is looked at where small writing is this likely.


@dataclass(frozen=True)
class Level:
    scale: float  # One of its pixels spans this many of the page's.
    maps: np.ndarray  # Its shape is (rows, columns, Channel), and the padding is cut off.

    @property
    def cell(self) -> float:
        return STRIDE * self.scale


def load_detector(reader: Path | None = None) -> Checkpoint:
    """Return the detector that lies beside a reader's file, or else the shipped one."""
    own = reader and reader.with_name(DETECTOR + SUFFIX)
    file = own if own and own.is_file() else locate(DETECTOR)
    checkpoint = Checkpoint.load(file)
    if checkpoint.header.task != "detection":
        raise BadCheckpoint(f"{file} is not a detector. Give it another name.")
    check_detector(checkpoint.header.members[0].spec)
    return checkpoint


def check_detector(spec: NetworkSpec) -> None:
    """Refuse a network that does not give the maps that reading needs, for every shape of tile."""
    for shape in (spec.input_shape, (GRAIN, 3 * GRAIN), (TILE, TILE)):
        with suppress(ValueError):
            maps = NetworkSpec(input_shape=shape, layers=spec.layers).plan[-1].output_shape
            if maps == (shape[0] / STRIDE, shape[1] / STRIDE, len(Channel)):
                continue
        raise InkwiseError(
            f"A detector must give {len(Channel)} maps, {STRIDE} times as small as its input, and "
            f"this one cannot for {shape[0]} x {shape[1]} pixels. See the recipe `detector`."
        )


class Pyramid:
    def __init__(self, detector: Runner) -> None:
        self._detector = detector

    def __call__(self, grey: Grey, is_drawing: bool = False) -> list[Level]:
        """Return the levels from coarse to fine. Each is half as large as the next."""
        pictures = [grey]
        while min(pictures[-1].shape) > HEIGHTS[2] or max(pictures[-1].shape) > 4_096:
            pictures.append(shrink_by(pictures[-1], 2))
        levels = [self._level(pictures[n], 2**n) for n in range(len(pictures) - 1, 0, -1)]
        if levels and (is_drawing or grey.size > SMALL_PAGE):  # Most pixels are in the last level.
            return [*levels, self._level(grey, 1, levels[-1])]
        levels.append(self._level(grey, 1))
        if levels[-1].maps[..., Channel.SMALL].max() > 0.5:
            enlarged = cv2.resize(grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
            levels.append(self._level(enlarged, 0.5, levels[-1]))
        return levels

    def _level(self, grey: Grey, scale: float, coarser: Level | None = None) -> Level:
        """Return a picture's maps; given a coarser level, only where that saw small writing."""
        rows, columns = (-(-side // STRIDE) for side in grey.shape)
        maps = np.zeros((rows, columns, len(Channel)), np.float16)
        hints = None if coarser is None else coarser.maps[..., Channel.SMALL] > HINT
        if hints is not None and not hints.any():
            return Level(scale, maps)
        height, width = map(_tile_side, grey.shape)
        padded = cv2.copyMakeBorder(
            local_contrast(grey),
            PADDING,
            height,
            PADDING,
            width,
            cv2.BORDER_CONSTANT,
            value=NEUTRAL,
        )
        for (y, top, bottom), (x, left, right) in product(
            _spans(grey.shape[0], height), _spans(grey.shape[1], width)
        ):
            near = np.s_[
                max(0, top // 2 - 4) : bottom // 2 + 4, max(0, left // 2 - 4) : right // 2 + 4
            ]
            if hints is None or hints[near].any():
                tile = self._run(padded[y : y + height, x : x + width])
                row, column = top + (PADDING - y) // STRIDE, left + (PADDING - x) // STRIDE
                maps[top:bottom, left:right] = tile[row:, column:][: bottom - top, : right - left]
        return Level(scale, maps)

    def _run(self, tile: Grey) -> np.ndarray:
        (maps,) = self._detector(tile[None])
        logits = maps[..., : Channel.HEIGHT]
        return np.dstack([(np.tanh(logits / 2) + 1) / 2, maps[..., Channel.HEIGHT :]])


def _count(side: int, tile: int) -> int:
    excess = PADDING + side + TRAIL - tile
    return 1 + math.ceil(excess / (tile - 2 * OVERLAP)) if excess > 0 else 1


def _tile_side(side: int) -> int:
    """Return the least side with which as few tiles as possible cover a picture's side."""
    inner = (PADDING + side + TRAIL - 2 * OVERLAP) / _count(side, TILE)
    return GRAIN * math.ceil((inner + 2 * OVERLAP) / GRAIN)


def _spans(side: int, tile: int) -> Iterator[tuple[int, int, int]]:
    """Yield where each tile starts in the padded picture, and the cells that it answers for."""
    count, step = _count(side, tile), tile - 2 * OVERLAP
    for place in range(count):
        start = place * step
        first = (start + OVERLAP - PADDING) // STRIDE if place else 0
        last = (start + tile - OVERLAP - PADDING) // STRIDE
        yield start, first, last if place < count - 1 else -(-side // STRIDE)
