"""A page's slope, found and undone."""

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, shrink
from inkwise.model.reading.bands import runs

STEEPEST_SKEW = 15  # degrees


def skew_of(inked: Grey, width: int, height: int) -> float:
    """The angle at which the ink falls into the sharpest rows; 0 unless that is clearly better."""
    has_few_rows = len(runs(inked.any(axis=1))) < 3
    is_lone_line = has_few_rows and width >= 4 * height
    if has_few_rows and height < width < 4 * height and max(inked.shape) < 800:
        return 0  # a few digits say little about their slope, and the network bears it
    small = shrink(inked * np.uint8(255), 1200)
    places = np.flatnonzero(small > 30)
    if not len(places):
        return 0
    most = 500 if is_lone_line else 6_000
    y, x = np.divmod(places[:: 1 + len(places) // most], small.shape[1])
    x, rise = x - x.mean(), small.shape[1] // 3 + 1
    span = len(small) + 2 * rise

    def sharpness(angles: np.ndarray) -> np.ndarray:
        starts = rise + span * np.arange(len(angles))[:, None]  # a range of bins for each
        rows = y + (starts + 0.5 - np.tan(np.radians(angles))[:, None] * x)
        counts = np.bincount(rows.astype(int).ravel(), minlength=span * len(angles))
        return np.square(counts).reshape(len(angles), span).sum(axis=1)

    angles = np.arange(-STEEPEST_SKEW, STEEPEST_SKEW + 1, 3 if is_lone_line else 1.0)
    if (coarse := angles[sharpness(angles).argmax()]) == 0 and is_lone_line:
        return 0
    angles = np.append(0, coarse + np.arange(-3, 4) * 0.2 * (angles[1] - angles[0]))
    found = sharpness(angles)
    best = float(angles[found.argmax()])
    least_gain = 1.04 + (best / 30) ** 2  # a few digits line up at some steep angle by chance
    return best if abs(best) > 0.3 and found.max() > least_gain * found[0] else 0


def turned(darkness: Grey, angle: float) -> tuple[Grey, np.ndarray]:
    height, width = darkness.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    size = np.ptp(corners, axis=0).astype(int).tolist()
    return cv2.warpAffine(darkness, turn, size), cv2.invertAffineTransform(turn)
