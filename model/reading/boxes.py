"""Where on the page each glyph of a number lies."""

from itertools import pairwise

import cv2
import numpy as np

from inkwise.model.ink.document import Page
from inkwise.model.reading.region import Region


def glyph_boxes(region: Region, page: Page, places: list[float]) -> list[list[float]]:
    """From their centres, as shares of the region's width.

    Neighbours are parted at the emptiest column between them, and each box is fitted to its ink.
    """
    height, width = region.inked.shape
    ink, columns = region.inked.sum(axis=0), np.arange(width)
    centres = [min(max(0, int(place * width)), width - 1) for place in places]
    midway = np.interp(columns, centres, range(len(centres))) % 1 - 0.5
    cost = ink + midway**2 * (height / 2)
    cuts = [a + int(cost[a : b + 1].argmin()) for a, b in pairwise(centres)]
    corners = []
    for left, right in pairwise([0, *cuts, width]):
        x, y, w, h = cv2.boundingRect(region.inked[:, left : max(right, left + 1)])
        corners.append([(left + x + dx, y + dy, 1) for dx in (0, w) for dy in (0, h or height)])
    on_page = np.minimum(np.maximum(corners @ region.to_page.T, 0), page.grey.shape[::-1])
    in_source = on_page * page.scale + page.origin
    boxes = np.hstack([in_source.min(axis=1), in_source.max(axis=1)]).tolist()
    return [[float(f"{e:.9g}") if page.is_drawing else round(e) for e in box] for box in boxes]
