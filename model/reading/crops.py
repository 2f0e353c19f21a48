"""A line reader's input: one box of a page, levelled, scaled and stretched in contrast."""

import math

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser
from inkwise.model.reading.geometry import Box, warp

MARGIN = 0.45  # This share of the box's height is shown before and after it.
WIDENING = 1.15  # Crowded digits then get more of the network's steps.
PAPER_QUANTILE, INK_QUANTILE = 0.35, 0.99
FAINTEST = 10  # Less contrast than this many grey levels is grain, and is not stretched further.


def field_of_view(box: Box, settings: Normaliser) -> Box:
    """Return the part of the page that a box's crop shows."""
    width = box.width + 2 * MARGIN * box.height
    return Box(box.x, box.y, width, box.height / settings.fill, box.angle)


def crop(grey: Grey, box: Box, is_light: bool, settings: Normaliser, widest: int) -> Grey:
    """Return the writing as light on dark, and as 0 whatever lies beyond the page.

    Rulings and neighbours stay in. A line that would be over `widest` pixels long is squeezed.
    """
    view = field_of_view(box, settings)
    zoom = settings.size / view.height
    width = min(max(1, round(view.width * zoom * WIDENING)), widest)
    left, top, right, bottom = view.bounds
    left, right = _extent(left, right, grey.shape[1])
    top, bottom = _extent(top, bottom, grey.shape[0])
    patch = grey[top:bottom, left:right].astype(np.float32)
    if zoom < 0.8:  # A warp alone would skip thin strokes.
        shrunk = [max(1, round(side * zoom * WIDENING)) for side in patch.shape[::-1]]
        patch = cv2.resize(patch, shrunk, interpolation=cv2.INTER_AREA)
    ink = patch if is_light else 255 - patch
    ink -= _quantile(ink, PAPER_QUANTILE)

    # The patch is scaled to the page's pixels, turned about the box's centre, and scaled again.
    x, y = (right - left) / patch.shape[1], (bottom - top) / patch.shape[0]
    on_page = np.array([(x, 0, left - box.x), (0, y, top - box.y)])
    stretch, cos, sin = width / view.width, math.cos(box.angle), math.sin(box.angle)
    matrix = [(stretch * cos, stretch * sin), (-zoom * sin, zoom * cos)] @ on_page
    matrix[:, 2] += width / 2, settings.size / 2
    both = cv2.merge([ink, np.ones_like(ink)])
    line, is_page = cv2.split(warp(both, matrix, width, settings.size))

    margin = min(round(MARGIN * box.height * stretch), (width - 1) // 2)
    rim = round(settings.size * (1 - settings.fill) / 2)
    inside = line[rim : settings.size - rim, margin : width - margin]
    gain = (255 - settings.paper) / max(_quantile(inside, INK_QUANTILE), FAINTEST)
    # OpenCV rounds to the nearest level, and taking off almost a half makes it round down.
    return cv2.addWeighted(line, gain, is_page, settings.paper, -0.4999, dtype=cv2.CV_8U)


def _extent(start: float, stop: float, side: int) -> tuple[int, int]:
    """Return the pixels around a stretch, within a side of the page. There is at least one."""
    first = int(min(max(start - 1, 0), side - 1))
    return first, int(min(max(stop + 2, first + 1), side))


def _quantile(values: np.ndarray, share: float) -> float:
    """Return the nearest rank, which is several times quicker than `np.quantile`."""
    rank, flat = int(share * values.size), values.flatten()
    flat.partition(rank)
    return float(flat[rank])
