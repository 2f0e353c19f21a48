"""Single digits cut out of real numbers, so that their shapes can be used in any other line."""

from collections.abc import Iterable

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, square
from inkwise.training.data.sample import Sample
from inkwise.training.synthesis.writing import Writing

FAINTEST = 35  # Hairlines are this dark, and hold a digit together.
LOWEST_DIGIT, WIDEST_DIGIT = 0.45, 1.35  # These are shares of the line's height.
BLOT = 0.16  # Ink this deep, in heights, is a blot or out of focus.
SPECK_AREA = 8
HAND_SIZE = 100  # So many digits in a row count as one writer's.
STRAIGHTENING = 0.5  # This share of a line's slant is undone, since composing adds its own.
MARGIN = 20


def cut_digits(lines: Iterable[Writing]) -> list[Sample]:
    """Return the digits of those lines in which each digit is one piece of ink."""
    digits = (pair for line in lines for pair in _digits_of(line))
    return [
        Sample(glyph, label, "a digit of a number", writer=str(place // HAND_SIZE))
        for place, (label, glyph) in enumerate(digits)
    ]


def _digits_of(line: Writing) -> list[tuple[str, Grey]]:
    labels, box = line.symbols.replace(".", "").replace(",", ""), line.box
    _, pieces, facts, centres = cv2.connectedComponentsWithStats(np.uint8(line.ink > FAINTEST))
    _, top, width, height, area = facts[1:].T
    is_digit = (height > LOWEST_DIGIT * box.height) & (top < box.y)
    # Anything else that is higher than a point may be a loose part of a digit, as a 5's bar is.
    is_loose = ~is_digit & (area > SPECK_AREA) & (top < box.y + box.height / 8)
    is_odd = is_digit & ((width > WIDEST_DIGIT * box.height) | (height == len(line.ink)))
    if not labels.isdigit() or is_digit.sum() != len(labels) or (is_loose | is_odd).any():
        return []
    if cv2.distanceTransform(np.uint8(line.ink > 100), cv2.DIST_L2, 3).max() > BLOT * box.height:
        return []
    order = sorted(1 + np.flatnonzero(is_digit), key=lambda piece: centres[piece, 0])
    glyphs = [line.ink * cv2.dilate(np.uint8(pieces == piece), square(3)) for piece in order]
    slant = np.mean([m["mu11"] / m["mu02"] for m in map(cv2.moments, glyphs)])
    return [
        (label, _sheared(glyph, -STRAIGHTENING * float(slant)))
        for label, glyph in zip(labels, glyphs, strict=True)
    ]


def _sheared(glyph: Grey, shear: float) -> Grey:
    """Return a glyph sheared about its middle, with a margin around it."""
    x, y, width, height = cv2.boundingRect(glyph)
    padded = np.pad(glyph[y : y + height, x : x + width], MARGIN)
    matrix = np.array([[1, shear, -shear * len(padded) / 2], [0, 1, 0]])
    return cv2.warpAffine(padded, matrix, padded.shape[::-1])
