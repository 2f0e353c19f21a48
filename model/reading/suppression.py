"""Which boxes to keep, of all that the levels of the pyramid saw."""

import math
from dataclasses import replace
from itertools import compress
from statistics import median

import numpy as np

from inkwise.model.reading.cores import CLEAR_CORE, LIKE_HEIGHT, Detection
from inkwise.model.reading.geometry import Box
from inkwise.model.reading.pyramid import Level

DIRT_HEIGHT = 0.35  # What is not clear, and is under this share of the usual height, is dirt.
SAME_WRITING = 0.45  # Two boxes that share this much of the smaller one show the same writing.
DASH_REACH = 6  # A dash within this many heights before a number may be its minus.
AS_SURE = 0.06  # Scores that differ by less are as good as equal.
# A part scores as well as its whole, so each doubling of width and of height adds this much.
BIAS = (0.04, 0.08)
LINE_CORE, BLOCK_FILL = 0.55, 1 / 6  # Boxes with this score that fill so much of one are its lines.
CLEAR_LEAD = 0.1  # A box that scores this much higher is believed before the one around it.
# The tail of a glyph has at most this score, and lies and spans within these shares of its line.
TAIL_CORE, TAIL_REACH, TAIL_HEIGHT = 0.5, 0.8, 0.85


def without_parts(found: list[Detection]) -> list[Detection]:
    """Return all but a fine level's pieces of glyphs, and a coarse level's blocks of lines."""
    facts = [(own.box.x, own.box.y, own.box.height, own.box.area, own.score) for own in found]
    x, y, height, area, score = np.array(facts).reshape(-1, 5).T
    centres, is_dropped = np.column_stack([x, y]), np.zeros(len(found), bool)
    for place, box in enumerate(own.box for own in found):
        along, across = np.abs(box.from_page(centres)).T
        is_level = along < (box.width + box.height) / 2
        is_inside = is_level & (across < box.height / 2) & (2 * height < box.height)
        is_held = is_inside & (along < box.width / 2)
        is_line = is_held & (score > LINE_CORE)
        is_filled = is_line.sum() > 1 and area[is_line].sum() > BLOCK_FILL * box.area
        leads = score[is_held & (score >= CLEAR_CORE)] - score[place]
        if is_filled or (leads > CLEAR_LEAD).any() or (leads > 0).sum() > 2:
            is_dropped[place] = True
        elif score[place] >= CLEAR_CORE:
            is_near = is_level & (across < TAIL_REACH * box.height)
            is_tail = is_near & (height < TAIL_HEIGHT * box.height) & (score < TAIL_CORE)
            is_dropped |= is_tail | (is_inside & (score < score[place] + CLEAR_LEAD))
    return list(compress(found, ~is_dropped))


def suppressed(found: list[Detection]) -> list[Detection]:
    """Return what non-maximum suppression keeps. A whole is preferred to a part of it."""
    found = sorted(found, key=_priority, reverse=True)
    bounds = np.array([own.box.bounds for own in found]).reshape(-1, 4)
    lefts, tops, rights, bottoms = bounds.T
    is_kept = np.zeros(len(found), bool)
    for place, (own, (left, top, right, bottom)) in enumerate(zip(found, bounds, strict=True)):
        touches = (lefts < right) & (tops < bottom) & (rights > left) & (bottoms > top)
        near = np.flatnonzero(touches & is_kept)
        rivals = [other for other in near if _is_same(own.box, found[other].box)]
        is_kept[place] = not rivals
        if len(near) == len(rivals) == 1 and own.score > found[rivals[0]].score - AS_SURE:
            found[rivals[0]] = _seconded(found[rivals[0]], own)
            bounds[rivals[0]] = found[rivals[0]].box.bounds
    return [found[place] for place in np.flatnonzero(is_kept)]


def _priority(found: Detection) -> tuple[bool, float]:
    """Return a key by which clear writing comes first, whatever its size."""
    size = BIAS[0] * math.log2(found.box.width) + BIAS[1] * math.log2(found.box.height)
    return found.score >= CLEAR_CORE, found.score + size


def _is_same(first: Box, second: Box) -> bool:
    return first.intersection(second) > SAME_WRITING * min(first.area, second.area)


def _seconded(kept: Detection, second: Detection) -> Detection:
    """Return a box that reaches as far as another level saw the same line go."""
    box, other = kept.box, second.box
    if max(box.height, other.height) > LIKE_HEIGHT * min(box.height, other.height):
        return kept
    along = box.from_page(other.ends)[:, 0]
    left, right = min(-box.width / 2, along[0]), max(box.width / 2, along[1])
    # From afar a neat hand looks printed, and so the level that doubts it is believed.
    printed = min(kept.printed, second.printed)
    return replace(kept, box=box.span(left, right), printed=printed)


def without_dirt(found: list[Detection], page: Level) -> list[Detection]:
    """Return all but the specks, fibres and edges, which the page's clear writing shows up."""
    clear = [own.box for own in found if own.score >= CLEAR_CORE]
    least = DIRT_HEIGHT * median([box.height for box in clear] or [0])
    size = np.multiply(page.maps.shape[1::-1], page.cell)

    def is_writing(own: Detection) -> bool:
        if own.score >= CLEAR_CORE:
            return max(own.box.width, own.box.height) > least / 2 or _may_be_minus(own, clear)
        is_cut_off = bool(clear) and ((own.box.corners < 0) | (own.box.corners > size)).any()
        return not is_cut_off and (own.box.height > least or _may_be_minus(own, clear))

    return list(filter(is_writing, found))


def _may_be_minus(mark: Detection, lines: list[Box]) -> bool:
    """Tell whether a small mark without digits stands before some line, and level with it."""
    for line in lines if mark.numerals < 0.5 else ():
        along, across = line.from_page((mark.box.x, mark.box.y))
        if abs(across) < line.height / 3 and 0 < -along < line.width / 2 + DASH_REACH * line.height:
            return True
    return False
