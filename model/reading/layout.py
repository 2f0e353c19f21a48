"""Where a page's numbers are: its skew, its lines, and the gaps between numbers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, shrink, square
from inkwise.model.normalise.framing import INK_LEVEL, isolate
from inkwise.model.normalise.paper import lift_ink
from inkwise.model.normalise.rulings import erase_rulings

STEEPEST_SKEW = 8  # degrees
SMALLEST_TEXT = 7  # pixels high

Span = tuple[int, int]


@dataclass(frozen=True)
class Region:
    """One number or word."""

    darkness: Grey
    to_page: np.ndarray  # (2, 3): from this crop's pixels to the page's


def find_lines(grey: Grey, split: bool = True) -> list[list[Region]]:
    """The regions of each line, in reading order. Without `split`, a line is one region."""
    darkness, faintest = lift_ink(grey)
    darkness = erase_rulings(darkness, faintest)
    inked = _inked(darkness, faintest)
    _, _, width, height = cv2.boundingRect(inked)
    if height < SMALLEST_TEXT and width < SMALLEST_TEXT:
        return []
    to_page = np.eye(2, 3)
    if _is_one_glyph(inked, width, height):
        found = isolate(darkness, faintest)
        if not found:
            return []
        if not _has_leading_point(inked, *found):
            return [[Region(found[0], _moved(to_page, *found[1]))]]
        return _lines_of(darkness, inked, to_page, split)
    if angle := _skew(inked, width, height):
        darkness, to_page = _turned(darkness, angle)
    darkness = _without_rulings(darkness, _inked(darkness, faintest))
    return _lines_of(darkness, _without_specks(_inked(darkness, faintest)), to_page, split)


def _lines_of(darkness: Grey, inked: Grey, to_page: np.ndarray, split: bool) -> list[list[Region]]:
    lines = []
    for top, bottom in _bands(inked):
        band = inked[top:bottom]
        line = []
        for left, right in _groups(band, split):
            upper, lower = _writing_rows(band[:, left:right])
            crop = darkness[top + upper : top + lower, left:right]
            line.append(Region(crop, _moved(to_page, left, top + upper)))
        lines.append(line)
    return [line for line in lines if line]


def runs(flags: Any) -> list[Span]:
    """The start and end of each stretch that is true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _moved(to_page: np.ndarray, x: int, y: int) -> np.ndarray:
    return np.column_stack([to_page[:, :2], to_page @ (x, y, 1)])


def _inked(darkness: Grey, faintest: float) -> Grey:
    level = max(0.75 * faintest, 1.2 * INK_LEVEL * int(darkness.max()))
    return cv2.threshold(darkness, level, 1, cv2.THRESH_BINARY)[1]


def _is_one_glyph(inked: Grey, width: int, height: int) -> bool:
    """Then the digit normaliser, which knows a 1 from a ruling, has done all there is to do."""
    if width > 1.3 * height:
        return False
    outlines, _ = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    sizes = np.array([max(cv2.boundingRect(outline)[2:]) for outline in outlines])
    return bool(sizes.max() > 0.55 * height and (sizes > 0.02 * height + 4).sum() < 9)


def _has_leading_point(inked: Grey, glyph: Grey, corner: tuple[int, int]) -> bool:
    """The digit normaliser would take the point of ".5" for a stray dot."""
    (x, y), height = corner, len(glyph)
    rows = np.s_[y + 2 * height // 3 : y + 5 * height // 4]
    return x > height // 4 and inked[rows, max(x - height // 2, inked.shape[1] // 8) : x].sum() > 3


def _skew(inked: Grey, width: int, height: int) -> float:
    """The angle at which the ink falls into the sharpest rows; 0 unless that is clearly better."""
    y, x = np.nonzero(shrink(inked * np.uint8(255), 1200) > 30)
    if not len(x):
        return 0
    step = 1 + len(x) // 6_000
    y, x = y[::step], x[::step] - x.mean()

    def sharpness(angle: float) -> float:
        rows = y - x * np.tan(np.radians(angle))
        return float(np.square(np.bincount((rows - rows.min() + 0.5).astype(int))).sum())

    is_lone_line = len(runs(inked.any(axis=1))) < 3
    if is_lone_line and height < width < 4 * height and max(inked.shape) < 800:
        return 0  # a few digits say little about their slope, and the network bears it
    coarse = max(np.arange(-STEEPEST_SKEW, STEEPEST_SKEW + 1.0), key=sharpness)
    best = max(coarse + np.linspace(-0.6, 0.6, 7), key=sharpness)
    return float(best) if abs(best) > 0.3 and sharpness(best) > 1.04 * sharpness(0) else 0


def _turned(darkness: Grey, angle: float) -> tuple[Grey, np.ndarray]:
    height, width = darkness.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    size = np.ptp(corners, axis=0).astype(int).tolist()
    return cv2.warpAffine(darkness, turn, size), cv2.invertAffineTransform(turn)


def _straight(inked: Grey, length: float, upright: bool) -> Grey:
    """The ink that lies in level, or upright, runs of at least `length`."""
    along = (int(length) | 1, 1) if upright else (1, int(length) | 1)
    tolerant = cv2.dilate(inked, np.ones((1, 3) if upright else (3, 1), np.uint8))
    # A box filter takes the same time for any length, which an opening does not.
    window = along[::-1]
    cores = cv2.blur(tolerant * np.uint8(255), window, borderType=cv2.BORDER_CONSTANT) > 250
    if not cores.any():
        return 0 * inked
    reached = cv2.boxFilter(cores.view(np.uint8), -1, window, normalize=False)
    return cv2.min(reached, tolerant)


def _without_rulings(darkness: Grey, inked: Grey) -> Grey:
    """Lines that are too long to be strokes, given the height of the text between them."""
    _, _, width, height = cv2.boundingRect(inked)
    longest = max(width, height)
    frame = _straight(inked, max(longest / 3, min(width, 1.5 * height)), upright=False)
    if 2 * height > width and frame.any():  # without level lines, upright ones are 1s
        frame |= _straight(inked, max(longest / 3, 0.5 * height), upright=True)
    text = _text_height(_without_specks(inked & ~frame))
    level = _straight(inked, 2.6 * (text or height / 8 + 1), upright=False)
    upright = _straight(inked, 1.9 * (text or height / (1 + frame.any())), upright=True)
    if not (level.any() or upright.any()):
        return darkness
    rest = darkness * (
        1 - cv2.dilate(level | upright, square(3)) * (1 - (inked & ~level & ~upright))
    )
    for lines, shape in ((level, (-1, 1)), (upright, (1, -1))):  # mend the strokes that crossed
        if lines.any():
            thickness = int(
                2 * cv2.distanceTransform(lines, cv2.DIST_L1, 3, dstType=cv2.CV_8U).max()
            )
            reach = np.ones(min(thickness, text // 4 + 1) + 3 | 1, np.uint8).reshape(shape)
            widened = cv2.dilate(rest, square(3))
            rest = cv2.max(
                rest, cv2.min(darkness, cv2.morphologyEx(widened, cv2.MORPH_CLOSE, reach))
            )
    return rest


def _without_specks(inked: Grey) -> Grey:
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


def _text_height(inked: Grey) -> int:
    spans, profile = _rows_of_ink(inked)
    if not spans:
        return 0
    heights = np.array([bottom - top for top, bottom in spans])
    weights = np.array([profile[top:bottom].sum() for top, bottom in spans]) * np.sqrt(heights)
    return int(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))


def _bands(inked: Grey) -> list[Span]:
    """The rows of each line. Low stretches join a line that they are next to, or are dropped."""
    text, (spans, _) = _text_height(inked), _rows_of_ink(inked)
    bands: list[Span] = []
    for top, bottom in spans:
        if bands:
            above, below = bands[-1]
            is_part = min(bottom - top, below - above) < 0.45 * text
            if is_part and top - below < 0.15 * text and bottom - above < 1.7 * text:
                bands[-1] = (above, bottom)
                continue
        bands.append((top, bottom))
    return [(a, b) for a, b in bands if b - a >= max(SMALLEST_TEXT, 0.4 * text)]


def _groups(band: Grey, split: bool) -> list[Span]:
    """Columns parted by a gap that is wide for the text, and wider than the line's usual one."""
    spans, height = runs(band.any(axis=0)), len(band)
    gaps = np.array([b[0] - a[1] for a, b in pairwise(spans)])
    usual = np.percentile(gaps, 40) if len(gaps) > 1 else 0.35 * height
    wide = np.clip(2.4 * usual, 0.75 * height, 2 * height) if split else np.inf
    is_low = np.array([band[:, a:b].any(axis=1).sum() < 0.4 * height for a, b in spans])
    wide = np.maximum(wide, 1.3 * height * (is_low[:-1] | is_low[1:]))  # points stand further off
    starts = [0, *(np.flatnonzero(gaps > wide) + 1), len(spans)]
    groups = [(spans[a][0], spans[b - 1][1]) for a, b in pairwise(starts)]
    return [(a, b) for a, b in groups if band[:, a:b].any(axis=1).sum() > 0.35 * height]


def _writing_rows(inked: Grey) -> Span:
    """The rows of the tall marks, with room for a comma; dust above or below does not count."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(inked, square(3)))
    _, top, _, height, area = boxes[1:].T
    counts = (height > 0.3 * height.max()) | (area > 0.25 * area.max())
    upper, lower = top[counts].min(), (top + height)[counts].max()
    is_point = (top > lower - 0.3 * (lower - upper)) & (top < lower + 0.15 * (lower - upper))
    return int(upper), int((top + height)[counts | is_point].max())
