"""What a pen leaves besides the glyphs: joins, tails, skips, rings and strike-outs."""

from itertools import pairwise, zip_longest
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.geometry import Box
from inkwise.training.synthesis.glyphs import smooth
from inkwise.training.synthesis.lettering import HEIGHT

Point = tuple[float, float]


class Placed(NamedTuple):
    symbol: str
    glyph: Grey
    x: int
    y: int

    def ink_near(self, place: Point) -> np.ndarray:
        """`place` is in shares of the glyph's width and height."""
        points = np.argwhere(self.glyph >= self.glyph.max() / 2)[:, ::-1]
        target = np.multiply(self.glyph.shape[::-1], place)
        return points[np.square(points - target).sum(axis=1).argmin()] + (self.x, self.y)


class Course(NamedTuple):
    """Where a pen enters a digit and leaves it, where it heads, and how readily it stays down."""

    entry: Point
    exit: Point
    heading: Point
    eagerness: float


COURSES = {
    "0": Course((0.4, 0), (0.8, 0), (0.4, -0.05), 0.9),
    "1": Course((0.7, 0), (0.5, 1), (0.14, -0.1), 0.15),
    "2": Course((0.1, 0.1), (1, 1), (0.5, 0), 0.7),
    "3": Course((0.1, 0.1), (0, 0.9), (-0.15, -0.05), 0.2),
    "4": Course((0.4, 0), (1, 0.6), (0.4, -0.05), 0.45),
    "5": Course((0.3, 0), (1, 0), (0.75, -0.12), 0.9),
    "6": Course((0.7, 0), (1, 0.7), (0.25, -0.02), 0.5),
    "7": Course((0, 0), (1, 0.55), (0.3, -0.05), 0.6),
    "8": Course((0.7, 0), (1, 0), (0.3, -0.2), 0.7),
    "9": Course((0.8, 0), (0.6, 1), (0.12, -0.06), 0.25),
}


def add_pen_marks(strip: Grey, placed: list[Placed], pen: float, rng: Generator) -> None:
    """`pen` is its width, as a share of a digit's height."""
    joining = rng.uniform(0.4, 1.1) * (rng.random() < 0.4)
    dragging = rng.uniform(0.2, 0.7) * (rng.random() < 0.05)
    haste = rng.uniform(0.2, 0.8) * (rng.random() < 0.35)
    curves = []
    for left, right in pairwise(placed):
        if (left.symbol + right.symbol).isdigit():
            eagerness = COURSES[left.symbol].eagerness * (1.6 if right.symbol == "0" else 0.8)
            if rng.random() < max(dragging, joining * eagerness):
                curves.append(_join(left, right, rng))
    for own, following in zip_longest(placed, placed[1:]):
        would_hide_a_point = following and following.symbol in ".,"
        if own.symbol.isdigit() and not would_hide_a_point and rng.random() < haste:
            curves.append(_tail(own, not following, rng))
        if own.symbol.isdigit() and rng.random() < haste / 2:
            start = own.ink_near(COURSES[own.symbol].entry)
            curves.append([start, start + HEIGHT * rng.normal((-0.05, 0.04), 0.05)])
    first, last = placed[0].x, placed[-1].x + placed[-1].glyph.shape[1]
    top, bottom = min(own.y for own in placed), max(own.y + len(own.glyph) for own in placed)
    if rng.random() < 0.04 and len(placed) > 1:
        across = np.linspace(first, last, 3) + rng.normal(0, 8, 3)
        curves.append(list(np.column_stack([across, bottom + rng.normal(4, 3, 3)])))
    if rng.random() < 0.06:  # too high to be a point
        dot = np.array([rng.uniform(first - 8, last + 8), top + rng.uniform(-14, 8)])
        curves.append([dot, dot + rng.normal(0, 2, 2)])
    _draw(strip, curves, pen, rng)
    for _ in range(rng.integers(1, 2 * len(placed) + 1) * (rng.random() < 0.1)):
        skip = placed[rng.integers(len(placed))]
        if len(skip.glyph) > HEIGHT / 2:
            cv2.circle(strip, skip.ink_near((rng.random(), rng.random())).tolist(), 2, 0, -1)


def ring(box: Box, height: float, rng: Generator) -> np.ndarray:
    """Return the path of a ring drawn by hand around some writing of this height."""
    turns = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.6, 7.4), 12)
    radii = np.array([0.58 * box.width, box.height / 2]) + height * rng.uniform(0.12, 0.85)
    radii[0] = max(radii[0], radii[1] * rng.uniform(0.7, 1.1))
    strays = height * (rng.normal(0, rng.uniform(0, 0.035), (12, 2)) + rng.normal(0, 0.05, 2))
    return smooth(box.to_page(np.column_stack([np.cos(turns), np.sin(turns)]) * radii + strays))


def encircle(strip: Grey, box: Box, pen: float, rng: Generator) -> None:
    _draw(strip, [list(ring(box, HEIGHT, rng))], pen, rng)


def strike_out(strip: Grey, box: Box, pen: float, rng: Generator) -> None:
    """Draw a line or two through a number, a cross over it, or a scribble."""
    half = np.array([box.width / 2 + rng.uniform(4, 16), box.height / 2])
    style = rng.random() * (1 if box.width > box.height else 0.5)  # A 7 may have a bar of its own.
    if style < 0.35:
        count = rng.integers(7, 16)
        zigzag = np.column_stack([np.linspace(-0.9, 0.9, count), np.arange(count) % 2 * 1.8 - 0.9])
        curves = [zigzag[:, :: rng.choice([1, -1])] + rng.normal(0, 0.13, (count, 2))]
    elif style < 0.5:
        curves = [
            np.array([(-1, -s), (0, 0), (1, s)]) + rng.normal(0, 0.1, (3, 2)) for s in (1, -1)
        ]
    else:
        tilt, rows = rng.normal(0, 0.25), rng.normal(0, 0.2, rng.choice([1, 1, 2, 3]))
        curves = [np.array([(-1, y + tilt), (0, y), (1, y - tilt)]) for y in rows]
    _draw(strip, [list(box.to_page(curve * half)) for curve in curves], 1.4 * pen, rng, 255)


def _join(left: Placed, right: Placed, rng: Generator) -> list[np.ndarray]:
    start = left.ink_near(COURSES[left.symbol].exit)
    end = right.ink_near(tuple(rng.normal(COURSES[right.symbol].entry, (0.15, 0.08))))
    points = [start, (start + end) / 2 + (0, rng.normal(1.5, 3)), end]
    if left.symbol == "0" and rng.random() < 0.5:  # the pen cuts across the zero's top
        points.insert(0, left.ink_near((0.15, rng.uniform(0, 0.35))) + 1)
    return points


def _tail(own: Placed, is_last: bool, rng: Generator) -> list[np.ndarray]:
    """The last digit's may run on, to close an amount."""
    course = COURSES[own.symbol]
    start, reach = own.ink_near(course.exit), rng.uniform(0.4, 1.2) * len(own.glyph)
    heading = reach * rng.normal(course.heading, 0.05)
    if is_last and course.eagerness > 0.4 and rng.random() < 0.4:
        heading[0] *= rng.uniform(1.5, 3)
    return [start, start + heading / 2 + rng.normal(0, 1, 2), start + heading]


def _draw(
    strip: Grey, curves: list[list[np.ndarray]], pen: float, rng: Generator, faintest: int = 140
) -> None:
    if not curves:
        return
    layer = np.zeros_like(strip)
    lines = [(smooth(np.array(points, float)) * 8).astype(np.int32) for points in curves]
    thickness = max(1, round(pen * HEIGHT * rng.uniform(0.4, 0.85)))
    shade = min(255, int(rng.integers(faintest, 340)))
    cv2.polylines(layer, lines, False, shade, thickness, cv2.LINE_AA, 3)
    np.maximum(strip, layer, out=strip)
