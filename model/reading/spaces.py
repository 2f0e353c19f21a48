"""Gaps within one region, too narrow for the layout to cut at."""

from itertools import pairwise
from typing import NamedTuple

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.bands import gaps_between, runs, usual_gap


class Space(NamedTuple):
    """Bare paper within a region, wider than that between most of its glyphs."""

    step: float
    is_clear: bool  # as between printed words
    is_wide: bool  # and far wider than the other gaps


def spaces_in(image: Grey, stride: float, stretch: float) -> list[Space]:
    """Of the network's input, which has `stride` pixels to a step and is `stretch` too wide."""
    marks, height = runs(image.max(axis=0) > 80), round(len(image) * stretch)
    gaps = gaps_between(marks, height)
    usual, clear = usual_gap(gaps, height / 4), 0.3 * height
    return [
        Space((end + start) / 2 / stride, start - end >= clear, gap >= max(clear, 3 * usual))
        for gap, ((_, end), (start, _)) in zip(gaps, pairwise(marks), strict=True)
        if gap >= max(0.15 * height, 1.5 * usual)
    ]
