"""What is printed on paper before anyone writes on it. `height` is that of the writing."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.training.synthesis.media import mottle
from inkwise.training.synthesis.scenes.canvas import Canvas, Point, Ruling
from inkwise.training.synthesis.texts import one_of


def rule(canvas: Canvas, height: float, pitch: float, baseline: float, rng: Generator) -> None:
    """Leave the paper plain, or make it lined, squared or dotted."""
    style = one_of({"plain": 42, "lined": 24, "squared": 22, "dotted": 13}, rng)
    if style == "plain":
        return
    if style != "lined" or rng.random() < 0.25:
        pitch = max(4, height * np.exp(rng.uniform(np.log(0.3), np.log(1.6))))
    shade = canvas.ink * rng.uniform(0.1, 0.75 if pitch > height / 2 else 0.45)
    ruling = Ruling(shade, height * rng.uniform(0.02, 0.07), is_grid=False)
    spare = 0.2 * max(canvas.width, canvas.height)
    rows = np.arange(baseline - pitch * ((baseline + spare) // pitch), canvas.height + spare, pitch)
    columns = np.arange(-spare - rng.uniform(0, pitch), canvas.width + spare, pitch)
    if style == "dotted":
        dots = canvas.to_picture(np.dstack(np.meshgrid(columns, rows)).reshape(-1, 1, 2))
        lines = list((np.repeat(dots, 2, axis=1) * 8).astype(np.int32))
        size = max(1, round(height * rng.uniform(0.04, 0.12)))
        cv2.polylines(canvas.print, lines, False, min(255, 400 * shade), size, cv2.LINE_AA, 3)
        return
    for y in rows:
        canvas.rule((-spare, y), (canvas.width + spare, y), ruling)
    for x in columns if style == "squared" else rng.choice(columns, rng.choice([0, 0, 1, 2])):
        canvas.rule((x, -spare), (x, canvas.height + spare), ruling)


def exercise_book(canvas: Canvas, height: float, rng: Generator) -> None:
    """Print lines or squares as they look from close by: bent, and every few of them heavier."""
    width = height * np.exp(rng.uniform(np.log(0.012), np.log(0.08)))
    # A fine pen may leave less on the paper than the printer did.
    shade = float(canvas.pen.max() or 200 * canvas.ink) / 255 * rng.uniform(0.15, 1.1)
    wobble = height * rng.uniform(0, 0.03) * (rng.random() < 0.5)
    heavy = Ruling(min(1, shade), width, wobble=wobble, is_grid=False)
    light = replace(heavy, shade=heavy.shade * rng.uniform(0.3, 0.8), width=0.7 * width)
    pitch = max(4, 3 * width, height * np.exp(rng.uniform(np.log(0.12), np.log(1.7))))
    period, spare = rng.choice([1, 4, 5]), 0.2 * max(canvas.width, canvas.height)
    has_columns, has_all_columns = rng.random(2) < (0.6, 0.6)
    for axis, side in enumerate((canvas.height, canvas.width)[: 1 + int(has_columns)]):
        places = np.arange(-spare - rng.uniform(0, period * pitch), side + spare, pitch)
        for count, place in enumerate(places):
            ends = np.array([(-spare, place), (max(canvas.width, canvas.height) + spare, place)])
            if not (axis and count % period) or has_all_columns:
                start, end = map(tuple, ends[:, ::-1] if axis else ends)
                canvas.rule(start, end, light if count % period else heavy)


def leader(
    canvas: Canvas, left: float, right: float, y: float, height: float, rng: Generator
) -> None:
    """Print the line on which an answer is written."""
    dash = max(3, height * rng.uniform(0.15, 0.4)) * (rng.random() < 0.6)
    ruling = Ruling(
        canvas.print_ink, height * rng.uniform(0.03, 0.13 if dash else 0.09), dash, is_grid=False
    )
    y += height * rng.uniform(0.35, 0.7)
    canvas.rule((left, y), (right, y), ruling)


def comb(canvas: Canvas, columns: np.ndarray, y: float, height: float, rng: Generator) -> None:
    """Print a row of boxes, or of teeth, that takes one digit each."""
    ruling = Ruling.of_table(height, rng)
    top, bottom = y + height * rng.uniform(0.6, 1.2) * rng.uniform((-1.1, 0.9), (-0.9, 1.1))
    style = one_of({"joined": 3, "apart": 1, "teeth": 1}, rng)
    inset = height * rng.uniform(0.06, 0.14) * (style == "apart")
    for left, right in pairwise(columns):
        left, right = left + inset, right - inset
        for x in (left, right):
            canvas.rule((x, y + height / 5 if style == "teeth" else top), (x, bottom), ruling)
        for row in [bottom] if style == "teeth" else [top, bottom]:
            canvas.rule((left, row), (right, row), ruling)


def cell(canvas: Canvas, start: Point, end: Point, rng: Generator) -> None:
    """Print some sides of a field around the writing that runs from `start` to `end`."""
    height = end[1] - start[1]
    ruling, reach = Ruling.of_table(height, rng), 2 * height
    level = replace(ruling, dash=max(3, height * rng.uniform(0.12, 0.35)) * (rng.random() < 0.3))
    below = end[1] + height * one_of({rng.normal(-0.03, 0.07): 2, rng.uniform(-0.2, 0.7): 3}, rng)
    above = start[1] - height * rng.uniform(-0.05, 0.7)
    for y, chance in ((below, 0.75), (above, 0.45)):
        if rng.random() < chance:
            canvas.rule((-reach, y), (canvas.width + reach, y), level)
    before = rng.uniform(0, max(0.5, start[0] - 0.05 * height))
    after = rng.uniform(min(canvas.width - 0.5, end[0]), canvas.width)
    upright = replace(ruling, width=ruling.width * rng.uniform(1, 1.8), wobble=0)
    for x in (before, after):
        # Only its length tells a ruling from a 1, so it must show well beyond the writing.
        if rng.random() < 0.45 and canvas.height > 1.4 * height:
            canvas.rule((x, -reach), (x, canvas.height + reach), upright)


def pattern(shape: tuple[int, ...], height: float, rng: Generator) -> np.ndarray:
    """Return a cheque's fine waves, hatching or speckle, from 0 to 1."""
    y, x = (
        np.float32(40 / height) * axis.astype(np.float32)
        for axis in np.ogrid[: shape[0], : shape[1]]
    )
    if rng.random() < 0.25:
        return mottle(shape, int(rng.integers(8, 70)), rng).clip(0, 2) / 2
    if rng.random() < 0.25:
        grain = rng.standard_normal(shape, np.float32)
        grain = cv2.GaussianBlur(grain, (0, 0), rng.uniform(0.6, 1.4))
        return (grain / grain.std() - rng.uniform(0, 1.8)).clip(0, 1.3)
    waves = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 3)):
        angle, period = rng.uniform(0, np.pi), rng.uniform(3.5, 16)
        ripple = rng.uniform(0, 8) * np.sin(x / rng.uniform(4, 25))
        phase = (x * np.cos(angle) + ripple + y * np.sin(angle)) * (2 * np.pi / period)
        waves = np.maximum(waves, np.sin(phase, dtype=np.float32).clip(0) ** 2)
    return waves
