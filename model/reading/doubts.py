"""Marks that the network may have passed over. To lose one is the worst error, so they bar `ok`."""

from bisect import bisect

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.bands import runs

FARTHEST_MINUS = 8  # heights from its number, as in a ledger's column of signs


def has_unread_point(inked: Grey, symbols: str, places: list[float]) -> bool:
    """Whether a dot lies by itself on the baseline, where no point was read.

    `places` are those of the symbols, as shares of the width.
    """
    outlines, _ = cv2.findContours(inked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for x, y, width, height in map(cv2.boundingRect, outlines):
        after = bisect(places, (x + width / 2) / inked.shape[1])
        is_in_number = after < len(symbols) and symbols[max(0, after - 1) : after + 1].isdigit()
        if not is_in_number or not 0.07 < max(width, height) / len(inked) < 0.3:
            continue
        reach = len(inked) // 2
        rows = np.flatnonzero(inked[:, max(0, x - reach) : x + width + reach].any(axis=1))
        is_low = y + height / 2 > rows[0] + 0.78 * (rows[-1] - rows[0])
        if is_low and inked[y : y + height, x : x + width].mean() > 0.5 and width < 2 * height:
            return True
    return False


def starts_with_a_dash(inked: Grey) -> bool:
    """One that stands by itself. The network takes a long minus for a sign that it may drop."""
    height = len(inked)
    left, right = next(iter(runs(inked.any(axis=0))), (0, 0))
    rows = np.flatnonzero(inked[:, left:right].any(axis=1))
    is_long = right - left > 0.6 * height
    return bool(is_long and np.ptp(rows) < 0.2 * height and 0.25 < rows.mean() / height < 0.75)


def has_distant_dash(before: Grey) -> bool:
    """Of the rows of a number, and the columns before it, in which the layout found no writing."""
    height = len(before)
    middle = before[height // 4 : -height // 4, -FARTHEST_MINUS * height :]
    return bool(middle.size and middle.max(axis=0).sum() > height / 4)
