"""Ink cut into lines at empty rows, and into numbers at wide gaps. Masks hold 0 and 1."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, square

SMALLEST_TEXT = 7  # pixels high
LEGIBLE = 14  # writing this high is read even beside much larger writing

Span = tuple[int, int]


def runs(flags: Any) -> list[Span]:
    """The start and end of each stretch that is true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def without_specks(inked: Grey) -> Grey:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(inked)
    is_speck = boxes[:, cv2.CC_STAT_AREA] < 3
    return inked * ~is_speck[labels] if is_speck.any() else inked


def _rows_of_ink(inked: Grey) -> tuple[list[Span], np.ndarray]:
    """Stretches of rows with ink, cut where one line's tails barely reach the next."""
    profile = cv2.reduce(inked, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    spans: list[Span] = []
    for top, bottom in runs(profile > 0):
        part = profile[top:bottom]
        cores = [s for s in runs(part > 0.12 * np.percentile(part, 80)) if s[1] - s[0] > 2]
        cuts = [(a[1] + b[0]) // 2 for a, b in pairwise(cores)]
        if cuts and _is_one_line(inked[top:bottom]):
            cuts = []
        edges = [top, *(top + cut for cut in cuts), bottom]
        spans += pairwise(edges)
    return spans, profile


def _is_one_line(inked: Grey) -> bool:
    """Whether most marks span these rows: between the bars of a 7 there is little ink too."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(inked)
    *_, heights, areas = boxes[1:].T
    return bool(areas[heights > 0.6 * len(inked)].sum() > 0.5 * areas.sum())


def text_height(inked: Grey) -> int:
    spans, profile = _rows_of_ink(inked)
    if not spans:
        return 0
    heights = np.array([bottom - top for top, bottom in spans])
    weights = np.array([profile[top:bottom].sum() for top, bottom in spans]) * np.sqrt(heights)
    return int(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))


def bands(inked: Grey) -> list[Span]:
    """The rows of each line. Low stretches join a line that they are next to."""
    text, (spans, _) = text_height(inked), _rows_of_ink(inked)
    found: list[Span] = []
    for top, bottom in spans:
        if found:
            above, below = found[-1]
            is_part = min(bottom - top, below - above) < 0.45 * text
            if is_part and top - below < 0.15 * text and bottom - above < 1.7 * text:
                found[-1] = (above, bottom)
                continue
        found.append((top, bottom))
    return [
        (top, bottom)
        for top, bottom in found
        if bottom - top >= max(SMALLEST_TEXT, 0.4 * text)
        or (bottom - top >= LEGIBLE and top > 0 and bottom < len(inked))  # not a cut-off neighbour
    ]


def groups(band: Grey, rules: list[int] | None) -> list[Span]:
    """Columns parted by a table's rules, or by a gap that is wide for the line's text.

    Given None for `rules`, the line is kept whole.
    """
    spans, height = runs(band.any(axis=0)), len(band)
    heights = np.array([band[:, a:b].any(axis=1).sum() for a, b in spans])
    is_low = heights < 0.4 * height
    beside_low = np.append(is_low[1:], False) | np.append(False, is_low[:-1])
    is_point = is_low & ~(beside_low & (heights >= LEGIBLE))  # several in a row are small writing
    gaps = np.array([b[0] - a[1] for a, b in pairwise(spans)])
    usual = np.percentile(gaps, 40) if len(gaps) > 1 else 0.35 * height
    wide = np.clip(2.4 * usual, 0.75 * height, 2 * height) if rules is not None else np.inf
    is_cut = gaps > np.maximum(wide, 1.3 * height * (is_point[:-1] | is_point[1:]))
    cells = np.searchsorted(rules or [], np.mean(spans, axis=1))
    if rules and _is_table(spans, cells, height):
        is_cut |= np.diff(cells) > 0
    starts = [0, *(np.flatnonzero(is_cut) + 1), len(spans)]
    return [(spans[a][0], spans[b - 1][1]) for a, b in pairwise(starts) if not is_point[a:b].all()]


def _is_table(spans: list[Span], cells: Any, height: int) -> bool:
    """A comb has one digit to a cell, and its rules do not part numbers."""
    widths = [np.ptp(np.array(spans)[cells == cell]) for cell in np.unique(cells)]
    return bool(np.mean(np.array(widths) > 1.1 * height) > 0.3)


def writing_rows(inked: Grey) -> Span:
    """The rows of the tall marks, with room for a comma; dust above or below does not count."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(inked, square(3)))
    _, top, _, height, area = boxes[1:].T
    counts = (height > 0.3 * height.max()) | (area > 0.25 * area.max())
    upper, lower = top[counts].min(), (top + height)[counts].max()
    is_point = (top > lower - 0.3 * (lower - upper)) & (top < lower + 0.15 * (lower - upper))
    return int(upper), int((top + height)[counts | is_point].max())
