"""A page's slope, found and undone."""

import math

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, shrink
from inkwise.model.reading.bands import runs

STEEPEST_SKEW = 8  # degrees


def skew_of(inked: Grey, width: int, height: int) -> float:
    """The angle at which the ink falls into the sharpest rows; 0 unless that is clearly better."""
    is_lone_line = len(runs(inked.any(axis=1))) < 3
    if is_lone_line and height < width < 4 * height and max(inked.shape) < 800:
        return 0  # a few digits say little about their slope, and the network bears it
    small = shrink(inked * np.uint8(255), 1200)
    places = np.flatnonzero(small > 30)
    if not len(places):
        return 0
    y, x = np.divmod(
        places[:: 1 + len(places) // (1_500 if is_lone_line else 6_000)], small.shape[1]
    )
    x = x - x.mean()

    def sharpness(angle: float) -> float:
        rows = y + (small.shape[1] + 0.5 - x * math.tan(math.radians(angle)))
        counts = np.bincount(rows.astype(int))
        return float(counts @ counts)

    coarse = max(range(-STEEPEST_SKEW, STEEPEST_SKEW + 1), key=sharpness)
    best = max((coarse + fifths / 5 for fifths in range(-3, 4)), key=sharpness)
    return float(best) if abs(best) > 0.3 and sharpness(best) > 1.04 * sharpness(0) else 0


def turned(darkness: Grey, angle: float) -> tuple[Grey, np.ndarray]:
    height, width = darkness.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    size = np.ptp(corners, axis=0).astype(int).tolist()
    return cv2.warpAffine(darkness, turn, size), cv2.invertAffineTransform(turn)
