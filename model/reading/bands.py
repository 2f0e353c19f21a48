"""Ink cut into lines at empty rows, and into numbers at wide gaps. Masks hold 0 and 1."""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, square

SMALLEST_TEXT = 7  # pixels high
LEGIBLE = 14  # writing this high is read even beside much larger writing

Span = tuple[int, int]


def runs(flags: Any) -> list[Span]:
    """The start and end of each stretch that is true."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def without_specks(inked: Grey) -> Grey:
    neighbours = cv2.boxFilter(inked, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    if not cv2.countNonZero(inked & (neighbours < 3)):  # far quicker than finding the marks
        return inked
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(inked)
    is_speck = boxes[:, cv2.CC_STAT_AREA] < 3
    return inked * ~is_speck[labels] if is_speck.any() else inked


def _rows_of_ink(inked: Grey) -> tuple[list[Span], np.ndarray]:
    """Stretches of rows with ink, cut where one line's tails barely reach the next."""
    profile = cv2.reduce(inked, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    spans: list[Span] = []
    for top, bottom in runs(profile > 0):
        part = profile[top:bottom]
        cores = [
            s for s in runs(part > 0.12 * np.sort(part)[len(part) * 4 // 5]) if s[1] - s[0] > 2
        ]
        cuts = [(a[1] + b[0]) // 2 for a, b in pairwise(cores)]
        if cuts:
            cuts = _between_marks(cuts, inked[top:bottom])
        edges = [top, *(top + cut for cut in cuts), bottom]
        spans += pairwise(edges)
    return spans, profile


def _between_marks(cuts: list[int], inked: Grey) -> list[int]:
    """Not those that go through many marks: between the bars of a 7 there is little ink too."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(inked)
    _, tops, _, heights, areas = boxes[1:].T
    places = (np.array(cuts)[:, None] - tops) / heights
    halved = (np.abs(places - 0.5) < 0.35) @ areas
    return [
        cut for cut, ink in zip(cuts, halved, strict=True) if ink < areas.sum() / (len(cuts) + 3)
    ]


def _usual_height(spans: list[Span], profile: np.ndarray) -> int:
    """The median, by ink."""
    if not spans:
        return 0
    ranked = sorted((b - a, int(profile[a:b].sum()) * (b - a) ** 0.5) for a, b in spans)
    below = list(accumulate(weight for _, weight in ranked))
    return ranked[bisect_left(below, below[-1] / 2)][0]


def bands(inked: Grey) -> tuple[list[Span], int]:
    """The rows of each line, and the text's usual height. Low stretches join a line beside them."""
    spans, profile = _rows_of_ink(inked)
    text = _usual_height(spans, profile)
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
    ], text


def groups(band: Grey, rules: list[int], is_tabled: bool) -> list[Span]:
    """Columns parted by a table's rules, or by a gap that is wide for the line's text."""
    spans, height = runs(band.any(axis=0)), len(band)
    heights = np.array([band[:, a:b].any(axis=1).sum() for a, b in spans])
    is_low = heights < 0.4 * height
    beside_low = np.append(is_low[1:], False) | np.append(False, is_low[:-1])
    is_small_writing = (heights >= LEGIBLE) & (beside_low | (heights > max(20, 0.28 * height)))
    is_point = is_low & ~is_small_writing
    gaps = np.array(gaps_between(spans, height))
    widest = (2.2 if rules else 1.4) * height  # a comb's cells can be roomy
    wide = min(max(2.4 * usual_gap(gaps.tolist(), 0.35 * height), 0.75 * height), widest)
    is_cut = gaps > np.maximum(wide, 1.5 * height * (is_point[:-1] | is_point[1:]))
    if is_tabled:
        cells = np.searchsorted(rules, np.mean(spans, axis=1))
        is_cut |= (np.diff(cells) > 0) & ~is_point[:-1]
    starts = [0, *(np.flatnonzero(is_cut) + 1), len(spans)]
    return [(spans[a][0], spans[b - 1][1]) for a, b in pairwise(starts) if not is_point[a:b].all()]


def gaps_between(spans: list[Span], height: int) -> list[float]:
    """Less the room that people leave around a narrow glyph, such as a bare 1."""
    room = [max(0, 0.4 * height - (right - left)) / 2 for left, right in spans]
    bare = (b[0] - a[1] for a, b in pairwise(spans))
    return [max(gap / 2, gap - sum(own)) for gap, own in zip(bare, pairwise(room), strict=True)]


def usual_gap(gaps: list[float], otherwise: float) -> float:
    return sorted(gaps)[round(0.4 * (len(gaps) - 1))] if len(gaps) > 1 else otherwise


def writing_rows(inked: Grey) -> Span:
    """The rows of the tall marks, with room for a comma; dust above or below does not count."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(inked, square(3)))
    _, top, _, height, area = boxes[1:].T
    counts = (height > 0.3 * height.max()) | (area > 0.25 * area.max())
    upper, lower = top[counts].min(), (top + height)[counts].max()
    is_point = (top > lower - 0.3 * (lower - upper)) & (top < lower + 0.15 * (lower - upper))
    return int(upper), int((top + height)[counts | is_point].max())
