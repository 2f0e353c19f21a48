"""What a detector takes and what it gives, for training and reading alike.

It marks the core of each number or word, a band along its middle (after Liao et al. 2020), and
regresses the rest of the box from each cell of that core.
"""

from enum import IntEnum

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey

STRIDE = 4  # A cell of the maps spans this many pixels.
NEUTRAL = 128  # This is the input's value on plain paper, and beyond the page.
PADDING = 8  # So many neutral pixels come before a picture.
# A core fades in between the first two heights, in pixels, and out between the last two.
HEIGHTS = (7, 11, 30, 44)
REACH = 1.5  # A cell knows how far an end is if it is within this many heights.

_CONTRAST = (NEUTRAL + 32 * np.arcsinh(np.arange(-255, 256) / 10)).clip(0, 255).astype(np.uint8)


class Channel(IntEnum):
    """The maps. The first eight are logits, and the rest lie between 0 and 1."""

    CORE = 0
    SMALL = 1  # This is the core of writing that needs a finer level of the pyramid.
    SIDEWAYS = 2  # This is the core of writing that runs up or down.
    ROWS = 3  # These two are the level and the upright rulings of tables and boxes.
    COLUMNS = 4
    NUMERALS = 5  # From here on, the maps have a meaning only within a core.
    PRINTED = 6
    LIGHT = 7
    HEIGHT = 8
    OFFSET = 9  # This is how far the cell lies below the middle, in heights, plus a half.
    ANGLE = 10  # It is in radians, plus a half.
    LEFT = 11  # These two are the distances to the ends, as shares of REACH.
    RIGHT = 12


def local_contrast(grey: Grey) -> Grey:
    """Return how much each pixel differs from those around it, compressed so that pencil shows."""
    around = cv2.blur(grey, (25, 25))
    lighter, darker = cv2.subtract(grey, around), cv2.subtract(around, grey)
    # One of the two is zero. OpenCV's tables hold only bytes, but are far quicker than NumPy's.
    return cv2.LUT(lighter, _CONTRAST[255:]) + cv2.LUT(darker, _CONTRAST[255::-1] - NEUTRAL)


def encode_height(pixels: float) -> float:
    return float(np.log2(pixels / 18) / 3 + 0.5)


def decode_height(values: np.ndarray) -> np.ndarray:
    return 18 * 2 ** (3 * (values.clip(0, 1) - 0.5))
