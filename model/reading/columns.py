"""Lines of a page whose columns are out of step, so that no empty row runs right across it."""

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
    heights = sorted(cv2.boundingRect(outline)[3] for outline in outlines)
    text = heights[-min(2, len(heights))] if heights else 0
    if text < LEGIBLE or len(band) < 1.8 * text:
        return []
    columns = runs(cv2.dilate(band.max(axis=0)[None], np.ones((1, text | 1), np.uint8))[0])
    pieces = [
        Piece(slice(rows.start + top, rows.start + bottom), slice(left, right))
        for left, right in columns
        for top, bottom in bands(band[:, left:right])[0]
    ]
    tall = [piece.columns.start for piece in pieces if _height(piece) > 0.6 * text]
    return pieces if len(tall) > len(set(tall)) else []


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
