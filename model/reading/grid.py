"""A page's rulings, tables and boxes: lines too long to be strokes of the text between them."""

from statistics import median, median_low

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, square
from inkwise.model.reading.bands import SMALLEST_TEXT, bands, runs, without_specks

OVERSHOOT = 0.11


def without_grid(darkness: Grey, inked: Grey) -> Grey:
    if _is_all_writing(inked):
        return darkness
    text, tallest = _text_between_lines(inked)
    level = _straight(inked, max(2.6 * text, 1.3 * tallest), upright=False)
    upright = _straight(inked, max(1.9 * text, 1.1 * tallest), upright=True)
    grid = level | upright
    if not grid.any():
        return darkness
    blurred_edges = cv2.dilate(grid, square(3)) & ~inked
    rest = darkness * (1 - (grid | blurred_edges))
    for lines, shape in ((level, (-1, 1)), (upright, (1, -1))):  # mend the strokes that crossed
        if lines.any():
            half = int(cv2.distanceTransform(lines, cv2.DIST_L1, 3, dstType=cv2.CV_8U).max())
            reach = np.ones(min(2 * half, text // 4 + 1) + 3 | 1, np.uint8).reshape(shape)
            bridged = cv2.morphologyEx(cv2.dilate(rest, square(3)), cv2.MORPH_CLOSE, reach)
            rest = cv2.max(rest, cv2.min(darkness, bridged))
    return rest


def without_borders(darkness: Grey, inked: Grey) -> Grey:
    """Without the sides of boxes: dead straight, and past the writing both above and below.

    A bare 1 is as straight, but no taller than its neighbours.
    """
    rest = darkness.copy()
    for top, bottom in bands(inked)[0]:
        band, height = inked[top:bottom], bottom - top
        upright = _straight(band, 0.85 * height, upright=True)
        if not upright.any():
            continue
        _, _, boxes, _ = cv2.connectedComponentsWithStats(_marks_without(band, upright))
        _, starts, _, heights, _ = boxes[1:][boxes[1:, cv2.CC_STAT_HEIGHT] > 0.4 * height].T
        if not len(starts):
            continue
        above, below = starts / height, 1 - (starts + heights) / height
        is_past_most = min(median(above), median(below)) > OVERSHOOT
        is_one_of_many = len(runs(upright.any(axis=0))) > len(starts)  # as a comb's are
        if is_past_most and (is_one_of_many or min(above.min(), below.min()) > OVERSHOOT):
            near = cv2.dilate(upright, np.ones((1, 3), np.uint8))
            rest[top:bottom] *= 1 - (near & ~_is_part_of_a_digit(band, upright))
    return rest


def is_remnant(
    inked: Grey, lifted: Grey, erased: np.ndarray, faint: float, rows: slice, columns: slice
) -> bool:
    """Whether a crop holds only bars that are left of erased lines, such as an empty comb's."""
    for left, right in runs(inked[rows, columns].any(axis=0)):
        if right - left > 0.15 * (rows.stop - rows.start) + 2:
            return False
        bar = np.s_[max(0, columns.start + left - 2) : columns.start + right + 2]
        top, bottom = rows.start + np.flatnonzero(inked[rows, bar].any(axis=1))[[0, -1]]
        along = erased[:, bar].max(axis=1)
        is_between = along[max(0, top - 4) : top + 4].any() and along[bottom - 3 : bottom + 5].any()
        is_in_line = along.mean() > 0.25
        is_as_faint = lifted[rows, bar].max() < faint
        if not (is_between or is_in_line or is_as_faint):
            return False
    return True


def _is_all_writing(inked: Grey) -> bool:
    """A quick test that no mark is much larger than most."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(inked)
    _, _, widths, heights, _ = boxes[1:].T.tolist()
    usual = median_low(heights) if len(heights) > 1 else 0
    return bool(usual) and max(widths) < 2 * usual and max(heights) < 1.5 * usual


def _marks_without(inked: Grey, lines: Grey) -> Grey:
    """The marks that hold none of the lines: a digit less its stem would seem too small."""
    count, labels = cv2.connectedComponents(inked)
    is_kept = np.bincount(labels[lines > 0], minlength=count) == 0
    return inked * is_kept[labels]


def _is_part_of_a_digit(band: Grey, upright: Grey) -> Grey:
    """A stem has a flag or a bowl, where a border has nothing."""
    count, labels = cv2.connectedComponents(band)
    share = np.bincount(labels[upright > 0], minlength=count) / np.bincount(labels.ravel())
    is_digit = share < 0.75
    is_digit[0] = False
    return is_digit[labels].view(np.uint8)


def _text_between_lines(inked: Grey) -> tuple[int, int]:
    """The usual and the greatest height of a line of text, judged without the longest lines."""
    _, _, width, height = cv2.boundingRect(inked)
    level = _straight(inked, max(max(width, height) / 3, min(width, 1.5 * height)), upright=False)
    upright = _straight(inked, min(0.9 * height, max(width / 3, height / 2)), upright=True)
    rest = without_specks(_marks_without(inked & ~level, upright))
    _, _, boxes, _ = cv2.connectedComponentsWithStats(rest)
    _, _, widths, heights, _ = boxes[1:].T
    if ((heights > SMALLEST_TEXT) & (heights > 0.7 * widths)).sum() < 3:
        rest = without_specks(inked & ~level)  # with so little else, the upright ones are 1s
    found, text = bands(rest)
    if not found:
        return height // 8 + 1, 0
    return text, max(bottom - top for top, bottom in found)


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
