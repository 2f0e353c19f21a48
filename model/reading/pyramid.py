"""A detector's maps of a whole page, at every scale."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from inkwise.model.answers import sigmoid
from inkwise.model.catalogue import DETECTOR, SUFFIX, locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import BadCheckpoint, InkwiseError
from inkwise.model.ink.grey import Grey, shrink_by
from inkwise.model.networks.engine import Runner
from inkwise.model.networks.runtime import in_parallel
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.reading.maps import (
    HEIGHTS,
    NEUTRAL,
    PADDING,
    STRIDE,
    Channel,
    encode_height,
    local_contrast,
)

Tile = tuple[slice, slice]  # These are rows and columns of the maps.

TILE = 768  # The detector answers for at most this many rows and columns of pixels at once.
OVERLAP = 32  # It is also shown this many pixels around them.
GRAIN = 16  # What it is shown starts and ends at multiples of this, which it can halve evenly.
SMALL_PAGE = 500_000  # Up to this many pixels, a page is enlarged if its writing is small.
HINT = 0.15  # A finer level is looked at where small writing is this likely,
NEAR = 8  # and so many of the coarser level's cells around there.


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
    for shape in (spec.input_shape, (GRAIN, 3 * GRAIN), (32 * GRAIN, 32 * GRAIN)):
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
        if levels and (is_drawing or grey.size > SMALL_PAGE or _has_only_tall_writing(levels[-1])):
            return [*levels, self._level(grey, 1, levels[-1])]  # Most pixels are in the last level.
        levels.append(self._level(grey, 1))
        if levels[-1].maps[..., Channel.SMALL].max() > 0.5:
            enlarged = cv2.resize(grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
            levels.append(self._level(enlarged, 0.5, levels[-1]))
        return levels

    def _level(self, grey: Grey, scale: float, coarser: Level | None = None) -> Level:
        """Return a picture's maps; given a coarser level, only where that saw small writing."""
        rows, columns = (-(-side // STRIDE) for side in grey.shape)
        # Each map lies in one piece, since they are looked at one by one.
        planes = np.zeros((len(Channel), rows, columns), np.float32)
        tiles = list(product(_spans(rows), _spans(columns)))
        if coarser:
            is_hinted = coarser.maps[..., Channel.SMALL] > HINT
            tiles = [own for tile in tiles if (own := _hinted_part(tile, is_hinted))]
        if tiles:
            margins = PADDING, OVERLAP + 2 * GRAIN
            padded = cv2.copyMakeBorder(
                local_contrast(grey), *margins, *margins, cv2.BORDER_CONSTANT, value=NEUTRAL
            )
            in_parallel(partial(self._fill, planes, padded), tiles)
        return Level(scale, planes.transpose(1, 2, 0))

    def _fill(self, planes: np.ndarray, padded: Grey, tile: Tile) -> None:
        """Put the detector's maps of one tile into those of the whole picture."""
        rows, columns = map(_context, tile)
        (maps,) = self._detector(padded[None, rows, columns])
        own = planes[:, *tile]
        top, left = (
            cells.start + (PADDING - pixels.start) // STRIDE
            for cells, pixels in zip(tile, (rows, columns), strict=True)
        )
        own[:] = maps[top:, left:][: own.shape[1], : own.shape[2]].transpose(2, 0, 1)
        own[: Channel.HEIGHT] = sigmoid(own[: Channel.HEIGHT])


def _has_only_tall_writing(level: Level) -> bool:
    """Tell whether a level saw writing, all of which would fade from the next finer one."""
    heights = level.maps[..., Channel.HEIGHT][level.maps[..., Channel.CORE] > 0.5]
    is_tall = heights.size and heights.min() > encode_height(HEIGHTS[2] / 2)
    return bool(is_tall and level.maps[..., Channel.SMALL].max() <= HINT)


def _spans(cells: int) -> list[slice]:
    """Return a side of the maps in as few parts as possible, of about one length."""
    count = math.ceil(cells * STRIDE / TILE)
    return [slice(n * cells // count, (n + 1) * cells // count) for n in range(count)]


def _context(cells: slice) -> slice:
    """Return the rows or columns of the padded picture that the detector needs for some cells."""
    start = PADDING + cells.start * STRIDE - OVERLAP
    stop = PADDING + cells.stop * STRIDE + OVERLAP
    return slice(max(0, start // GRAIN * GRAIN), math.ceil(stop / GRAIN) * GRAIN)


def _hinted_part(tile: Tile, is_hinted: np.ndarray) -> Tile | None:
    """Return the part of a tile that is near the hints of a level half as large, if any is."""
    near = tuple(slice(max(0, own.start // 2 - NEAR), own.stop // 2 + NEAR) for own in tile)
    left, top, width, height = cv2.boundingRect(is_hinted[near].astype(np.uint8))
    if not width:
        return None
    rows, columns = (
        slice(
            max(own.start, 2 * (around.start + first - NEAR) - 1),
            min(own.stop, 2 * (around.start + first + length + NEAR)),
        )
        for own, around, first, length in zip(tile, near, (top, left), (height, width), strict=True)
    )
    return rows, columns
