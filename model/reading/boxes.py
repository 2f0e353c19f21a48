"""Where on the page each glyph of a number lies."""

from itertools import pairwise

import cv2
import numpy as np

from inkwise.model.ink.document import Page
from inkwise.model.normalise.framing import INK_LEVEL, LINE_MARGIN
from inkwise.model.reading.layout import Region


def glyph_boxes(region: Region, page: Page, centres: list[float], width: int) -> list[list[float]]:
    """From their centres in the network's input, which is `width` wide.

    Neighbours are parted at the emptiest column between them, and each box is fitted to its ink.
    """
    inked = (region.darkness > INK_LEVEL * int(region.darkness.max())).view(np.uint8)
    height, columns = inked.shape
    zoom = columns / max(1, width - 2 * LINE_MARGIN)
    places = np.clip((np.array(centres) - LINE_MARGIN) * zoom, 0, columns - 1).astype(int).tolist()
    ink = inked.sum(axis=0)
    cuts = [
        a + int(np.argmin(ink[a : b + 1] + np.abs(np.linspace(-1, 1, b + 1 - a)) ** 2 * height / 8))
        for a, b in pairwise(places)
    ]
    boxes = []
    for left, right in pairwise([0, *cuts, columns]):
        x, y, w, h = cv2.boundingRect(inked[:, left : max(right, left + 1)])
        corners = np.array([[left + x + dx, y + dy, 1] for dx in (0, w) for dy in (0, h or height)])
        on_page = np.clip(corners @ region.to_page.T, 0, page.grey.shape[::-1])
        in_source = on_page * page.scale + page.origin
        box = np.concatenate([in_source.min(axis=0), in_source.max(axis=0)]).tolist()
        boxes.append([float(f"{edge:.9g}") if page.is_drawing else round(edge) for edge in box])
    return boxes
