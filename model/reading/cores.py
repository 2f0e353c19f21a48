"""From one level's maps to boxes of writing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from inkwise.model.reading.geometry import Box
from inkwise.model.reading.maps import REACH, Channel, decode_height
from inkwise.model.reading.pyramid import Level

CORE_THRESHOLD = 0.35
FAINT_THRESHOLD = 0.15  # A core that never passes the first is still read, in case it is a digit.
CLEAR_CORE = 0.75  # The score of clear writing is at least this.
PLAINLY_WORDS = 0.02  # Print that is less likely than this to hold digits is not read.
LIKE_HEIGHT = 1.7  # Boxes of one line differ in height by less than this factor.


@dataclass(frozen=True)
class Detection:
    box: Box
    score: float  # This and the next two are probabilities.
    numerals: float
    printed: float
    is_light: bool

    @property
    def is_printed_word(self) -> bool:
        return self.printed >= 0.5 and self.numerals <= PLAINLY_WORDS


def _cores(scores: np.ndarray) -> np.ndarray:
    """Return where the cores are. At the lower threshold alone, close ones would merge."""
    is_core, is_faint = scores > CORE_THRESHOLD, scores > FAINT_THRESHOLD
    count, patches = cv2.connectedComponents(is_faint.view(np.uint8), connectivity=4)
    has_core = np.bincount(patches[is_core], minlength=count) > 0
    is_core[is_faint] |= ~has_core[patches[is_faint]]
    return is_core


def boxes_in(level: Level) -> Iterator[Detection]:
    """Yield a box for each core, as the mean of what its cells say."""
    if (scores := level.maps[..., Channel.CORE]).max() <= FAINT_THRESHOLD:
        return
    is_core = _cores(scores)
    count, labels = cv2.connectedComponents(is_core.view(np.uint8), connectivity=4)
    rows, columns = np.nonzero(is_core)
    order = labels[rows, columns].argsort(kind="stable")  # Each core's cells then lie together.
    rows, columns = rows[order], columns[order]
    core, cells = labels[rows, columns] - 1, level.maps[rows, columns].T.astype(np.float64)
    starts, sureness = core.searchsorted(np.arange(count - 1)), cells[Channel.CORE]

    def mean(values: Any, weights: np.ndarray = sureness**2) -> np.ndarray:
        """Return for each row of values its weighted mean in each core."""
        return np.add.reduceat(weights * values, starts, -1) / np.add.reduceat(weights, starts, -1)

    means = mean(cells)
    height, angle = level.scale * decode_height(means[Channel.HEIGHT]), means[Channel.ANGLE] - 0.5
    below = (cells[Channel.OFFSET] - 0.5) * height[core]
    x = (columns + 0.5) * level.cell + below * np.sin(angle)[core]
    y = (rows + 0.5) * level.cell - below * np.cos(angle)[core]
    middle_x, middle_y = mean((x, y))
    x, y = x - middle_x[core], y - middle_y[core]
    # A long core shows its own slope, and a short one leans on the regressed angle.
    covariance, variance = mean((x * y, x * x))
    angle = np.arctan((covariance + height**2 * np.tan(angle)) / (variance + height**2))
    cos, sin = np.cos(angle), np.sin(angle)
    shares = cells[Channel.LEFT : Channel.RIGHT + 1].clip(0, 1)
    ends = x * cos[core] + y * sin[core] + shares * height[core] * ((-REACH,), (REACH,))
    left, right = mean(ends, sureness * np.exp(-12 * shares))
    shift, width = (left + right) / 2, np.maximum(right - left, height / 10)
    boxes = middle_x + shift * cos, middle_y + shift * sin, width, height, angle
    kinds = means[Channel.NUMERALS], means[Channel.PRINTED], means[Channel.LIGHT]
    peaks = np.maximum.reduceat(sureness, starts)
    for *box, score, numerals, printed, light in np.array([*boxes, peaks, *kinds]).T.tolist():
        yield Detection(Box(*box), score, numerals, printed, light > 0.5)
