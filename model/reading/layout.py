"""Where a page's numbers are."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.normalise.framing import INK_LEVEL, isolate
from inkwise.model.normalise.paper import FAINTEST_INK, lift_ink
from inkwise.model.normalise.rulings import erase_rulings
from inkwise.model.reading import bands
from inkwise.model.reading.grid import without_borders, without_grid
from inkwise.model.reading.skew import skew_of, turned


@dataclass(frozen=True)
class Region:
    """One number or word."""

    darkness: Grey
    to_page: np.ndarray  # (2, 3): from this crop's pixels to the page's


def find_lines(grey: Grey, split: bool = True) -> list[list[Region]]:
    """The regions of each line, in reading order. Without `split`, a line is one region."""
    lifted, faintest = lift_ink(grey)
    darkness = erase_rulings(lifted, faintest)
    inked, to_page = _inked(darkness, faintest), np.eye(2, 3)
    _, _, width, height = cv2.boundingRect(inked)
    if max(width, height) < bands.SMALLEST_TEXT:
        return []
    if _is_one_glyph(inked, width, height):
        found = isolate(darkness, faintest)
        if not found:
            return []
        if not _has_leading_point(inked, *found):
            return [[Region(found[0], _moved(to_page, *found[1]))]]
    else:
        if angle := skew_of(inked, width, height):
            (darkness, to_page), (lifted, _) = turned(darkness, angle), turned(lifted, angle)
        darkness = _evened(without_grid(darkness, _inked(darkness, faintest)), faintest)
        darkness = without_borders(darkness, _inked(darkness, faintest))
        inked = bands.without_specks(_inked(darkness, faintest))
    erased = cv2.subtract(lifted, darkness) > faintest
    lines = []
    for top, bottom in bands.bands(inked)[0]:
        band, line = inked[top:bottom], []
        rules = [left for left, _ in bands.runs(erased[top:bottom].mean(axis=0) > 0.7)]
        for left, right in bands.groups(band, rules if split else None):
            upper, lower = bands.writing_rows(band[:, left:right])
            crop = darkness[top + upper : top + lower, left:right]
            line.append(Region(crop, _moved(to_page, left, top + upper)))
        lines.append(line)
    return [line for line in lines if line]


def _evened(darkness: Grey, faintest: float) -> Grey:
    """Lines in pencil made as dark as those in pen, so that one threshold finds them all."""
    by_row, evened = darkness.max(axis=1), darkness.copy()
    for top, bottom in bands.runs(by_row > 0.75 * max(faintest, FAINTEST_INK)):
        own = int(by_row[top:bottom].max())
        if bottom - top >= bands.LEGIBLE and 1.5 * FAINTEST_INK < own < 0.7 * by_row.max():
            evened[top:bottom] = cv2.convertScaleAbs(darkness[top:bottom], alpha=by_row.max() / own)
    return evened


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
