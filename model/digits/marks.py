"""The marks that make up the writing, picked out from stray ones."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey, square

FAINTEST_INK = 12  # Of 255; anything fainter is paper.
INK_LEVEL = 0.25  # This share of the darkest ink is the edge of a stroke.
DUST_PIXELS, DUST_SHARE = 10, 1 / 8  # Writing that is smaller than both is dust.
# A mark belongs if it has this share of the main one's length and of its ink, and lies within
# this many lengths of the writing: a loose stroke, a second digit, a crumb and a crumb's crumb.
KINSHIPS = np.array([(0.22, 0.06, 0.6), (0.5, 0.15, 5), (0.12, 0, 0.12), (0, 0, 0.02)])
POINT_INK, POINT_REACH = 0.008, 0.7  # These are the same for a decimal point before a digit.
MINUS_REACH = 1.2  # A minus is as large as a loose stroke, but may stand further off.
MOST_PIECES = 4  # A broken stroke joins the writing piece by piece.
STRAY_INK = 0.04  # More than this share of the ink may be a second, faint digit.
NEIGHBOUR = 0.15  # A neighbour widens the writing by over this share of its length.


@dataclass(frozen=True)
class Marks:
    ink: Grey  # It is light on black, and cut to the marks.
    corner: tuple[int, int]
    pixel: float = 1  # One of its pixels spans this many of the picture's.

    def are_dust_in(self, picture: Grey) -> bool:
        length = self.pixel * max(self.ink.shape)
        return length < DUST_PIXELS and length <= DUST_SHARE * max(picture.shape)

    def are_alone_in(self, darkness: Grey) -> bool:
        """Tell whether the picture that they were cut from has next to no ink away from them."""
        (left, top), (height, width) = self.corner, self.ink.shape
        halo = max(height, width) // 6 + 2
        near = darkness[max(0, top - halo) : top + height + halo]
        near = near[:, max(0, left - halo) : left + width + halo]
        return cv2.sumElems(darkness)[0] < (1 + STRAY_INK) * cv2.sumElems(near)[0]

    def have_more_than(self, others: Self) -> bool:
        """Tell whether these are wider and in more pieces, as with a sign or a second digit."""
        growth = self.pixel * self.ink.shape[1] / others.pixel - others.ink.shape[1]
        return growth > NEIGHBOUR * max(others.ink.shape) and self._pieces() > others._pieces()

    def _pieces(self) -> int:
        inked = self.ink > INK_LEVEL * int(self.ink.max())
        return cv2.connectedComponents(inked.view(np.uint8))[0] - 1


def isolate(darkness: Grey, faintest: int = FAINTEST_INK) -> Marks | None:
    """Return the marks that belong together, or None if nothing is darker than `faintest`."""
    darkest = int(darkness.max())
    if darkest <= faintest:
        return None
    _, inked = cv2.threshold(darkness, INK_LEVEL * darkest, 255, cv2.THRESH_BINARY)
    x, y, width, height = cv2.boundingRect(inked)
    darkness, inked = (layer[y : y + height, x : x + width] for layer in (darkness, inked))
    outlines, _ = cv2.findContours(inked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) == 1:
        return Marks(darkness, (x, y))
    kept = _belonging(inked, darkness)
    left, top, width, height = cv2.boundingRect(kept)
    darkness = cv2.bitwise_and(darkness, cv2.dilate(kept, square(3)))
    return Marks(darkness[top : top + height, left : left + width], (x + left, y + top))


def _belonging(inked: Grey, darkness: Grey) -> Grey:
    """Return a mask of the heaviest mark, and of those that are akin to it."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(inked)
    left, top, width, height, _ = boxes[1:].T
    places = np.flatnonzero(inked)
    mass = np.bincount(labels.ravel()[places], darkness.ravel()[places], count)[1:]
    right, bottom, length = left + width, top + height, np.maximum(width, height)
    main = np.argmax(mass * length)
    least_length, least_mass, reach = KINSHIPS.T[..., None]
    is_akin = (length > least_length * length[main]) & (mass > least_mass * mass[main])
    # Without its point or its minus, .7 or -7 would be taken for 7.
    middle, is_before = (top + bottom) / 2, right < left[main] + width[main] / 3
    is_low = np.abs(middle - bottom[main]) < height[main] / 3
    is_point = is_before & is_low & (mass > POINT_INK * mass[main])
    is_minus = is_before & is_akin[0] & (np.abs(middle - middle[main]) < height[main] / 3)
    sign_reach = np.select([is_minus, is_point], [MINUS_REACH, POINT_REACH], -np.inf)
    kept = np.arange(len(mass)) == main
    for _ in range(MOST_PIECES):
        x0, y0, x1, y1 = left[kept].min(), top[kept].min(), right[kept].max(), bottom[kept].max()
        gap = np.maximum.reduce([x0 - right, left - x1, y0 - bottom, top - y1])
        gap = gap / max(x1 - x0, y1 - y0)
        kept |= (is_akin & (gap < reach)).any(axis=0) | (gap < sign_reach)
    return np.append(0, kept * 255).astype(np.uint8)[labels]
