"""Made-up lines of writing: numbers in one hand, spaced, joined and slanted as people do it."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.training.synthesis import forms
from inkwise.training.synthesis.glyphs import smooth
from inkwise.training.synthesis.lettering import HEIGHT, Handwriting, Print, Writer
from inkwise.training.synthesis.texts import RAISED, any_text, as_read

MARGIN = 44  # of the strip, around the digits
# Where a pen leaves each digit, as shares of its width and height, and how readily it stays down.
EXITS = {
    "0": (0.8, 0, 0.9), "1": (1, 1, 0.15), "2": (1, 1, 0.7), "3": (0.5, 1, 0.2), "4": (1, 0.6, 0.4),
    "5": (1, 0, 0.9), "6": (1, 0.6, 0.5), "7": (1, 0.5, 0.6), "8": (1, 0, 0.7), "9": (0.7, 1, 0.25),
}  # fmt: skip


@dataclass(frozen=True)
class WrittenLine:
    picture: Grey
    symbols: str
    centres: np.ndarray  # of each symbol, in the picture


@dataclass(frozen=True)
class Habits:
    """How one line is set out. Lengths are shares of a digit's height."""

    spacing: float
    unevenness: float = 0
    slant: float = 0
    drift: float = 0  # of the baseline, for each height along it
    shrinking: float = 0  # from one symbol to the next
    zeros: float = 1  # their size
    joining: float = 0
    pitch: float | None = None  # of a comb's boxes

    @classmethod
    def random(cls, rng: Generator) -> Self:
        spacings = rng.uniform((-0.11, 0.03, 0.3), (0.05, 0.33, 1))
        return cls(
            spacing=rng.choice(spacings, p=(0.24, 0.61, 0.15)),
            unevenness=rng.uniform(0.02, 0.14),
            slant=rng.normal(0.07, 0.16),
            drift=rng.normal(-0.01, 0.045),
            shrinking=rng.uniform(-0.02, 0.08) * (rng.random() < 0.35),
            zeros=rng.uniform(0.5, 0.95) if rng.random() < 0.4 else 1,
            joining=rng.uniform(0.4, 1) * (rng.random() < 0.3),
        )


class Placed(NamedTuple):
    symbol: str
    glyph: Grey
    x: int
    y: int


def write_line(
    writer: Writer | None, fonts: Path | None, longest: float, rng: Generator
) -> WrittenLine:
    """In a writer's hand or, given none, in print; at most `longest` heights long."""
    symbols, habits = any_text(rng, 0.07 if writer else 0.25), Habits.random(rng)
    pen = float(np.exp(rng.uniform(np.log(0.04), np.log(0.15))))
    lettering: Handwriting | Print
    if writer is None:
        symbols = symbols.replace(RAISED, ".")
        lettering = Print(fonts, int(rng.integers(2**31)))
        habits = Habits(spacing=max(habits.spacing, rng.uniform(0.07, 0.2)))
    else:
        is_rigid = rng.random() < 0.18
        narrowing = float(np.exp(rng.normal(-0.03, 0.18)))
        lettering = Handwriting(writer, pen, narrowing, rng.random() < 0.7, is_rigid)
        if is_rigid:
            symbols = "".join("1" if s.isdigit() and rng.random() < 0.2 else s for s in symbols)
            symbols = f"1{symbols}" if symbols[0].isdigit() and rng.random() < 0.2 else symbols
            habits = replace(habits, slant=habits.slant * (rng.random() < 0.5))
    if symbols.isdigit() and rng.random() < 0.07:
        habits = Habits(0, habits.unevenness / 2, pitch=rng.uniform(0.95, 1.35))
    strip = np.zeros((2 * MARGIN + HEIGHT, int((longest + 5) * HEIGHT)), np.uint8)
    placed = _set_out(strip, symbols, lettering, habits, longest, rng)
    for left, right in pairwise(placed):
        if (left.symbol + right.symbol).isdigit():
            eagerness = EXITS[left.symbol][2] * (1.6 if right.symbol == "0" else 0.8)
            if rng.random() < habits.joining * eagerness:
                _join(strip, left, right, pen, rng)
    symbols = as_read(symbols[: len(placed)].removesuffix(RAISED))
    end, boxes = max(x + glyph.shape[1] for _, glyph, x, _ in placed), None
    if habits.pitch:
        count = max(len(placed), min(len(placed) + rng.choice([0, 0, 1, 3]), 5))
        boxes = MARGIN + habits.pitch * HEIGHT * np.arange(count + 1)
        end = max(end, int(boxes[-1]) - HEIGHT // 2)
        if rng.random() < 0.15:  # left empty
            symbols, strip = "", 0 * strip
    shear = np.array([[1, -habits.slant, habits.slant * len(strip) / 2], [0, 1, 0]])
    strip = cv2.warpAffine(strip, shear, (end + MARGIN + HEIGHT // 2, len(strip)))
    picture, move = forms.on_any_form(strip, (MARGIN, MARGIN + HEIGHT), boxes, fonts, rng)
    centres = np.array([[(x + g.shape[1] / 2, y + len(g) / 2) for _, g, x, y in placed]])
    centres = cv2.transform(cv2.transform(centres, shear), move)[0]
    return WrittenLine(picture, symbols, centres[: len(symbols)])


def _set_out(
    strip: Grey, symbols: str, lettering: Handwriting | Print, habits: Habits, longest: float,
    rng: Generator,
) -> list[Placed]:  # fmt: skip
    """Write as many of the symbols as fit."""
    placed: list[Placed] = []
    end = MARGIN
    for place, symbol in enumerate(symbols):
        scale = np.exp(-habits.shrinking * min(place, 5))
        size = np.exp(rng.normal(0, habits.unevenness))
        size *= habits.zeros if symbol == "0" and symbols[:place].strip("0") else 1
        is_last = not any(map(str.isdigit, symbols[place:]))
        if symbol == RAISED:
            glyph, row = np.zeros((HEIGHT // 2, 1), np.uint8), 0.0
        elif RAISED in symbols[:place]:
            glyph, row = lettering.write(symbol, rng.uniform(0.42, 0.56), is_last, rng)[0], -0.12
        else:
            glyph, row = lettering.write(symbol, max(0.48, size * scale), is_last, rng)
        row += rng.normal(0, habits.unevenness / 2) * (symbol.isdigit() or 0.4)
        row += habits.drift * ((end - MARGIN) / HEIGHT - 2)
        y = int(np.clip(MARGIN + HEIGHT * row, 0, len(strip) - len(glyph)))
        pair, gap = symbols[max(0, place - 1) : place + 1], habits.spacing
        gap += rng.normal(0, 0.02 + habits.unevenness / 2) * bool(habits.unevenness)
        if symbol == RAISED:
            gap = 0
        elif not pair.isdigit():
            gap = max(gap, rng.uniform(0.02 if is_last else 0.06, 0.2))
        elif "1" in pair:
            gap = max(gap, rng.uniform(0.02, 0.18))
        x = _slide(strip, glyph, y, end) + int(gap * HEIGHT)
        if placed:  # a narrow glyph would vanish in its neighbour
            x = max(x, end - int(0.3 * min(glyph.shape[1], placed[-1].glyph.shape[1])))
        if habits.pitch:
            middle = habits.pitch * HEIGHT * (place + 0.5 + rng.normal(0, 0.05))
            x = int(MARGIN + middle - glyph.shape[1] / 2)
        if place and x + glyph.shape[1] > MARGIN + longest * HEIGHT:
            break
        area = strip[y : y + len(glyph), x : x + glyph.shape[1]]
        np.maximum(area, glyph, out=area)
        placed.append(Placed(symbol, glyph, x, y))
        end = x + glyph.shape[1]
    return placed


def _slide(strip: Grey, glyph: Grey, y: int, end: int) -> int:
    """The column at which the glyph, moved leftwards, would touch the writing so far."""
    start = max(0, end - HEIGHT // 3)
    behind, ahead = strip[y : y + len(glyph), start:end] > 100, glyph > 100
    rows = behind.any(axis=1) & ahead.any(axis=1)
    room = (behind[:, ::-1].argmax(axis=1) + ahead.argmax(axis=1))[rows].min(initial=HEIGHT // 4)
    return end - min(int(room), glyph.shape[1] // 3)


def _join(strip: Grey, left: Placed, right: Placed, pen: float, rng: Generator) -> None:
    """The line that a pen leaves when it is not lifted between two digits."""

    def nearest_ink(placed: Placed, across: float, down: float) -> np.ndarray:
        points = np.argwhere(placed.glyph >= placed.glyph.max() / 2)[:, ::-1]
        target = np.multiply(placed.glyph.shape[::-1], (across, down))
        return points[np.square(points - target).sum(axis=1).argmin()] + (placed.x, placed.y)

    start = nearest_ink(left, *EXITS[left.symbol][:2])
    end = nearest_ink(right, rng.uniform(0.1, 0.7), rng.uniform(-0.1, 0.15))
    points = [start, (start + end) / 2 + (0, rng.normal(1.5, 2.5)), end]
    if left.symbol == "0" and rng.random() < 0.5:  # the pen cuts across the zero's top
        points.insert(0, nearest_ink(left, 0.15, rng.uniform(0, 0.3)) + 1)
    curve = smooth(np.array(points, float))
    layer, thickness = np.zeros_like(strip), max(1, round(pen * HEIGHT * rng.uniform(0.4, 0.8)))
    shade = int(rng.integers(130, 256))
    cv2.polylines(layer, [(curve * 8).astype(np.int32)], False, shade, thickness, cv2.LINE_AA, 3)
    np.maximum(strip, layer, out=strip)
