"""The writing, set in the network's square."""

import cv2
import numpy as np

from inkwise.model.digits.marks import INK_LEVEL
from inkwise.model.ink.grey import Grey, shrink_by, square
from inkwise.model.normaliser import Normaliser

DETAIL_SIDE = 128  # The writing is handled at no more than this size.


def closed_up(writing: Grey) -> Grey:
    """Return the writing without wide gaps, which would shrink two digits until neither shows."""
    height, width = writing.shape
    if width < 1.5 * height:
        return writing
    has_ink = (writing.max(axis=0) > INK_LEVEL * int(writing.max())).view(np.uint8)
    is_near_ink = cv2.dilate(has_ink[None], np.ones((1, height // 3 + 1), np.uint8))[0]
    return np.ascontiguousarray(writing[:, is_near_ink > 0])


def frame(writing: Grey, settings: Normaliser) -> Grey:
    """Return the ink with hairlines widened, centred in a square and stretched in contrast."""
    size = settings.size
    factor = -(-max(writing.shape) // DETAIL_SIDE)
    if factor > 2 and _stroke_width(writing) < factor:  # shrinking would all but erase it
        writing = cv2.dilate(writing, square(factor + 1))
    writing = shrink_by(writing, factor)
    if (zoom := -(-2 * size // max(writing.shape))) > 1:
        padded = cv2.copyMakeBorder(writing, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
        writing = cv2.resize(padded, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        writing = writing[zoom:-zoom, zoom:-zoom]
    writing = _widened(writing, settings.thinnest * max(writing.shape))
    scale, sides = size * settings.fill / max(writing.shape), writing.shape[::-1]
    # The blur stands in for area averaging, and lets the warp place the ink between pixels.
    window = max(1, round(1 / scale)) | 1
    writing = cv2.copyMakeBorder(writing, window, window, window, window, cv2.BORDER_CONSTANT)
    x, y = ((size - 1 - scale * (sides[a] - 1)) / 2 - scale * window for a in (0, 1))
    placing = np.array([[scale, 0, x], [0, scale, y]])
    framed = cv2.warpAffine(cv2.blur(writing, (window, window)), placing, (size, size))
    darkest = max(1, int(framed.max()))
    return cv2.addWeighted(framed, 300 / darkest, framed, 0, -20)  # the offset clears paper grain


def _stroke_width(writing: Grey) -> float:
    """Return the ink's area over its length, which is half its outline."""
    area = cv2.sumElems(writing)[0]
    outline = cv2.sumElems(cv2.morphologyEx(writing, cv2.MORPH_GRADIENT, square(3)))[0] / 2.4
    return 2 * area / max(outline, 1)


def _widened(writing: Grey, wanted: float) -> Grey:
    growth = round(wanted - _stroke_width(writing))
    if growth < 1:
        return writing
    after, before = (growth + 1) // 2, growth // 2
    padded = cv2.copyMakeBorder(writing, before, after, before, after, cv2.BORDER_CONSTANT, value=0)
    return cv2.dilate(padded, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (growth + 1,) * 2))
