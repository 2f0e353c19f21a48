"""A page's lines, even if they touch or its columns are out of step."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.bands import LEGIBLE, bands, runs


class Piece(NamedTuple):
    """The part of a line that lies in one column."""

    rows: slice
    columns: slice

    @property
    def middle(self) -> float:
        return float(self.rows.start + self.rows.stop) / 2


def lines_in(inked: Grey) -> list[list[Piece]]:
    """From the top, each with its pieces from the left."""
    lines: list[list[Piece]] = []
    for top, bottom in bands(inked)[0]:
        whole = Piece(slice(top, bottom), slice(0, inked.shape[1]))
        lines += _in_rows(pieces) if (pieces := _by_column(inked, whole.rows)) else [[whole]]
    return lines


def _by_column(inked: Grey, rows: slice) -> list[Piece]:
    """Nothing unless some column of these rows holds more than one line."""
    band = inked[rows]
    outlines, _ = cv2.findContours(band, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    marks = np.array([cv2.boundingRect(outline) for outline in outlines]).reshape(-1, 4)
    heights = np.sort(marks[:, 3])
    below = heights.cumsum()
    text = int(heights[below.searchsorted(0.4 * below[-1])]) if len(marks) else 0
    if text < LEGIBLE or len(band) < 1.8 * text:
        return []
    depth = _depth(marks[np.abs(marks[:, 3] / text - 1) < 0.35], band.shape[1])
    is_near_ink = cv2.dilate(band.max(axis=0)[None], np.ones((1, text | 1), np.uint8))[0]
    pieces = []
    for left, right in runs(is_near_ink):
        is_stacked = len(runs(depth[left:right] > 1)) > 1 or depth[left:right].max() > 2
        for top, bottom in bands(band[:, left:right])[0]:
            cuts = _cuts(band[top:bottom, left:right], text) if is_stacked else [0, bottom - top]
            edges = pairwise(rows.start + top + cut for cut in cuts)
            pieces += [Piece(slice(*own), slice(left, right)) for own in edges]
    tall = [piece.columns.start for piece in pieces if _height(piece) > 0.6 * text]
    return pieces if len(tall) > len(set(tall)) else []


def _depth(glyphs: np.ndarray, width: int) -> np.ndarray:
    """For each column, how many of these boxes have their middle third there."""
    x, w = glyphs[:, 0], glyphs[:, 2]
    starts, ends = (np.bincount(at, minlength=width + 1) for at in (x + w // 3, x + w - w // 3))
    return (starts - ends).cumsum()


def _cuts(lines: Grey, text: int) -> list[int]:
    """From the top to the bottom: the emptiest row, about every `text` rows."""
    profile, cuts = lines.sum(axis=1), [0]
    while len(lines) - cuts[-1] > 1.8 * text:
        first = cuts[-1] + int(0.85 * text)
        last = min(cuts[-1] + int(1.6 * text), len(lines) - int(0.8 * text))
        cuts.append(first + int(profile[first:last].argmin()))
    return [*cuts, len(lines)]


def _in_rows(pieces: list[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        is_beside = lines and all(
            other.columns != piece.columns and piece.middle < other.rows.stop + _height(other) / 5
            for other in lines[-1]
        )
        if not is_beside:
            lines.append([])
        lines[-1].append(piece)
    return [sorted(line, key=lambda piece: piece.columns.start) for line in lines]


def _height(piece: Piece) -> int:
    return int(piece.rows.stop - piece.rows.start)
