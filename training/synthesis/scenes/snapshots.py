"""Pictures that people take of one digit: in a notebook, in a form's box, on a sheet on a desk."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.training.synthesis import pen_marks
from inkwise.training.synthesis.scenes import clutter, paper
from inkwise.training.synthesis.scenes.camera import capture
from inkwise.training.synthesis.scenes.canvas import Canvas, Point, Ruling
from inkwise.training.synthesis.texts import one_of
from inkwise.training.synthesis.writing import Writing

BLANK_SHARE, RING_SHARE, RIM_SHARE, DESK_SHARE = 0.19, 0.06, 0.08, 0.2
LONE_RULING_SHARE = 0.4  # This is a share of the blank pictures.
MARGIN_SHARES = (0.5, 0.12)  # So often the rulings end, on blank paper and on written paper.


def snapshot(
    writing: Writing,
    size: float,
    shape: tuple[int, int],
    centre: Point,
    is_close: bool,
    rng: Generator,
) -> tuple[Grey, Grey]:
    """Return a picture of some writing that is `size` pixels long, and the writing's ink alone."""
    height = size / max(1, writing.aspect)
    is_tight = shape[0] < 1.12 * height and shape[1] < height * (writing.aspect + 0.12)
    is_on_screen = rng.random() < (0.6 if is_tight else 0.15)
    tilt = 0 if is_on_screen else rng.choice([0.03, 0.12], p=(0.8, 0.2))
    canvas = Canvas(shape, rng.normal(0, tilt), rng)
    canvas.put(writing, centre, height)
    ink, half = canvas.pen.copy(), np.array([writing.aspect, 1]) * height / 2
    if is_tight:  # What runs along the edges of such a crop is a stroke.
        return capture(canvas, size, is_on_screen, rng).picture, ink
    if rng.random() < BLANK_SHARE:
        if not is_on_screen and rng.random() < 0.4:  # It was rubbed out, or shows through.
            trace = cv2.GaussianBlur(ink, (0, 0), 0.5 + size * rng.uniform(0.01, 0.03))
            canvas.print = cv2.convertScaleAbs(
                trace, alpha=rng.uniform(3, 14) / max(1, int(trace.max()))
            )
        canvas.pen[:] = ink[:] = 0
        if rng.random() < LONE_RULING_SHARE:
            _lone_ruling(canvas, centre, size, rng)
    start, end = centre - half, centre + half
    styles = {"plain": 30, "exercise book": 34, "ruled": 8, "box": 22, "line": 6}
    style = one_of(styles | {"along the strokes": 16 * int(ink.any())}, rng)
    match style:
        case "exercise book":
            paper.exercise_book(canvas, size, rng)
        case "ruled":
            paper.rule(canvas, size, size * rng.uniform(1, 2.2), end[1], rng)
        case "along the strokes":
            _along_strokes(canvas, centre, size, rng)
        case "box":
            _box(canvas, centre, size, rng)
        case "line":
            before, after = size * rng.uniform(0.4, 2.5, 2)
            paper.leader(canvas, start[0] - before, end[0] + after, centre[1], height, rng)
    # In a whole picture, a lone line that ends is a 1 that runs over the edge.
    may_end = style in ("exercise book", "ruled") or (style == "plain" and is_close)
    if may_end and rng.random() < MARGIN_SHARES[int(ink.any())]:
        _margin(canvas, centre, size, rng)
    if rng.random() < RING_SHARE and ink.any() and writing.symbols.isdigit():
        _ring(canvas, size, rng)
    if rng.random() < RIM_SHARE:
        _rim(canvas, writing, height, tuple(start), tuple(end), rng)
    if not is_on_screen and rng.random() < DESK_SHARE:
        margins = size * np.exp(rng.uniform(np.log(0.15), np.log(4), (2, 2)))
        canvas.desk[:] = 255
        canvas.fill(canvas.desk, tuple(start - margins[0]), tuple(end + margins[1]), 0)
    while rng.random() < (0.1 if is_on_screen else 0.3):
        clutter.soil(canvas, size, rng)
    return capture(canvas, size, is_on_screen, rng).picture, ink


def _lone_ruling(canvas: Canvas, centre: Point, size: float, rng: Generator) -> None:
    """Print an upright line as it looks from very near. Unlike a 1, it leaves the picture."""
    width = size * np.exp(rng.uniform(np.log(0.02), np.log(0.25)))
    ruling = Ruling(rng.uniform(0.15, 0.8), width, is_grid=False)
    canvas.rule((centre[0], -size), (centre[0], canvas.height + size), ruling)


def _along_strokes(canvas: Canvas, centre: Point, size: float, rng: Generator) -> None:
    """Print dark rulings that hide a straight stroke, such as the foot of a 2 on its line."""
    box, reach = canvas.entries[0].box, 2 * max(canvas.width, canvas.height)
    shade = min(1, canvas.pen.max() / 255 * rng.uniform(0.6, 1.3))
    ruling = Ruling(shade, size * np.exp(rng.uniform(np.log(0.012), np.log(0.05))), is_grid=False)
    pitch = size * rng.uniform(0.4, 1.6)
    for axis in (1, 0)[: rng.choice([1, 1, 2])]:
        amounts = canvas.pen.sum(axis=axis)
        place = rng.choice([amounts.argmax(), *np.flatnonzero(amounts)[[0, -1]]], p=(0.8, 0.1, 0.1))
        place += 0.5 + centre[axis] - (box.x, box.y)[axis] + size * rng.normal(0, 0.008)
        for own in np.arange(place % pitch - pitch, reach / 2 + pitch, pitch):
            start, end = ((side, own) if axis else (own, side) for side in (-reach, reach))
            canvas.rule(start, end, ruling)


def _margin(canvas: Canvas, centre: Point, size: float, rng: Generator) -> None:
    """Leave the paper unprinted on one side, where the end of each ruling is much like a 1."""
    axis, side = rng.choice(2, p=(0.25, 0.75)), rng.choice([-1, 1])
    reach = 2 * max(canvas.width, canvas.height)
    start, end = np.subtract(centre, reach), np.add(centre, reach)
    start[axis] = centre[axis] + side * size * rng.uniform(0.1, 0.9)
    end[axis] = centre[axis] + side * reach
    canvas.fill(canvas.print, tuple(start), tuple(end), 0)


def _box(canvas: Canvas, centre: Point, size: float, rng: Generator) -> None:
    """Print a closed box, or a cell of a grid, which may lie along the picture's edges."""
    ruling = Ruling.of_table(size, rng)
    ruling = replace(ruling, width=ruling.width * rng.uniform(0.5, 1), is_grid=False)
    half = size * rng.uniform(0.55, 1.2) * rng.uniform(0.85, 1.15, 2)
    middle = centre + rng.normal(0, 0.4, 2) * (half - 0.45 * size)
    (left, top), (right, bottom) = middle - half, middle + half
    overshoot = rng.choice([0, 8 * size])
    if rng.random() < 0.35 and max(canvas.width, canvas.height) < 3 * size:
        left, top, right, bottom = rng.normal((0, 0, canvas.width, canvas.height), size / 16)
        ruling = replace(ruling, width=ruling.width * rng.uniform(1, 2.5))
    for y in (top, bottom):
        canvas.rule((left - overshoot, y), (right + overshoot, y), ruling)
    for x in (left, right):
        canvas.rule((x, top - overshoot), (x, bottom + overshoot), ruling)


def _ring(canvas: Canvas, size: float, rng: Generator) -> None:
    ring = pen_marks.ring(canvas.entries[0].box, size, rng)
    width = max(1, round(size * rng.uniform(0.01, 0.07)))
    line = [(8 * ring).astype(np.int32)]
    cv2.polylines(canvas.pen, line, False, int(canvas.pen.max()), width, cv2.LINE_AA, 3)


def _rim(
    canvas: Canvas, writing: Writing, height: float, start: Point, end: Point, rng: Generator
) -> None:
    """Let a neighbour reach a little into the picture, if there is room for it."""
    axis, is_far = rng.integers(2, size=2)
    sides = canvas.width, canvas.height
    shown = rng.uniform(0.03, 0.14) * height
    if (sides[axis] - end[axis] if is_far else start[axis]) > shown + 0.1 * height:
        beyond = (end[axis] - start[axis]) / 2 - shown
        place = rng.random(2) * sides
        place[axis] = sides[axis] + beyond if is_far else -beyond
        canvas.put(writing, tuple(place), height)
