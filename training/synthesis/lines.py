"""Made-up lines of writing: numbers in one hand, spaced, joined and slanted as people do it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey, square
from inkwise.model.ink.strokes import Strokes
from inkwise.model.reading.symbols import LETTER
from inkwise.training.synthesis import forms, media
from inkwise.training.synthesis.glyphs import Hand
from inkwise.training.synthesis.lettering import HEIGHT, Handwriting, Print, Writer
from inkwise.training.synthesis.pen_marks import Placed, add_pen_marks
from inkwise.training.synthesis.texts import LOOKALIKES, RAISED, any_text, as_read

MARGIN = 44  # of the strip, around the digits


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
    sizes: tuple[float, ...] = (1,) * 10  # of each digit
    drops: tuple[float, ...] = (0,) * 10  # how far each digit hangs below the others
    pitch: float | None = None  # of a comb's boxes

    @classmethod
    def random(cls, rng: Generator) -> Self:
        spacings = rng.uniform((-0.12, 0.03, 0.3), (0.05, 0.33, 0.9))
        quirk = rng.uniform(0.05, 0.2) * (rng.random() < 0.35)
        sizes = np.exp(quirk * rng.normal([0, 0, 0, 0, 0.5, 0.5, 0.3, 0.5, 0.3, 0.5]))
        sizes[0] *= rng.uniform(0.5, 0.95) if rng.random() < 0.4 else 1
        drops = 0.6 * quirk * rng.normal([0, 0, 0, 0.3, 0.3, 0.3, -1, 1, -0.3, 1], 0.7)
        return cls(
            spacing=rng.choice(spacings, p=(0.26, 0.61, 0.13)),
            unevenness=rng.uniform(0.02, 0.14),
            slant=rng.normal(0.06, 0.16) if rng.random() < 0.88 else rng.uniform(0.3, 0.7),
            drift=rng.normal(-0.01, 0.04 if rng.random() < 0.88 else 0.13),
            shrinking=rng.uniform(-0.02, 0.08) * (rng.random() < 0.3),
            sizes=tuple(sizes),
            drops=tuple(drops),
        )


def write_line(
    writer: Writer | None, fonts: Path | None, longest: float, rng: Generator
) -> WrittenLine:
    """In a writer's hand or, given none, in print; at most `longest` heights long."""
    symbols, habits = any_text(rng, 0.05 if writer else 0.33), Habits.random(rng)
    pen = float(np.exp(rng.uniform(np.log(0.04), np.log(0.16))))
    lettering: Handwriting | Print
    if writer is None:
        symbols = symbols.replace(RAISED, ".")
        lettering = Print(fonts, int(rng.integers(2**31)))
        habits = Habits(spacing=rng.uniform(-0.03, 0.2) if habits.spacing < 0.3 else habits.spacing)
    else:
        lettering = Handwriting.random(writer, pen, rng)
        if lettering.is_rigid:
            symbols = "".join("1" if s.isdigit() and rng.random() < 0.2 else s for s in symbols)
            symbols = "1" * rng.integers(1, 5) if rng.random() < 0.12 else symbols
            habits = replace(habits, slant=habits.slant * (rng.random() < 0.5))
    if symbols.isdigit() and rng.random() < 0.06:
        habits = Habits(0, habits.unevenness / 2, pitch=rng.uniform(0.95, 1.35))
    strip = np.zeros((2 * MARGIN + HEIGHT, int((longest + 5) * HEIGHT)), np.uint8)
    placed = _set_out(strip, symbols, lettering, habits, longest, rng)
    if writer:
        add_pen_marks(strip, placed, pen, rng)
    if rng.random() < 0.15:  # a broad pen, which closes small loops and narrow gaps
        strip = cv2.dilate(strip, square(int(rng.integers(2, 4))))
    symbols = as_read(symbols[: len(placed)].removesuffix(RAISED))
    end, boxes = max(x + glyph.shape[1] for _, glyph, x, _ in placed), None
    if habits.pitch:
        count = max(len(placed), min(len(placed) + rng.choice([0, 0, 1, 3]), 5))
        boxes = MARGIN + habits.pitch * HEIGHT * np.arange(count + 1)
        end = max(end, int(boxes[-1]) - HEIGHT // 2)
        if rng.random() < 0.15:  # left empty
            symbols, strip = "", 0 * strip
    shear = np.array([[1, -habits.slant, habits.slant * len(strip) / 2], [0, 1, 0]])
    strip = cv2.warpAffine(strip, shear, (end + MARGIN + HEIGHT, len(strip)))
    picture, move = forms.on_any_form(strip, (MARGIN, MARGIN + HEIGHT), boxes, fonts, rng)
    centres = np.array([[(x + g.shape[1] / 2, y + len(g) / 2) for _, g, x, y in placed]])
    centres = cv2.transform(cv2.transform(centres, shear), move)[0]
    return WrittenLine(picture, symbols, centres[: len(symbols)])


def doodle(strokes: Strokes, rng: Generator) -> WrittenLine:
    """A drawing that is no number, which a reader is to take for one letter."""
    points = np.concatenate(strokes)
    hand = Hand(slant=rng.normal(0, 0.1), width=rng.choice([-1, 1]) * rng.uniform(0.8, 1.25))
    bent = hand.bend([(s - points[0]) / (np.ptp(points, axis=0).max() or 1) for s in strokes], rng)
    picture = media.with_any_pen(bent, rng)
    if rng.random() < 0.3:
        picture = media.photographed(picture, rng)
    return WrittenLine(picture, LETTER, np.array([picture.shape[::-1]]) / 2)


def _set_out(
    strip: Grey, symbols: str, lettering: Handwriting | Print, habits: Habits, longest: float,
    rng: Generator,
) -> list[Placed]:  # fmt: skip
    """Write as many of the symbols as fit."""
    placed: list[Placed] = []
    end, drift = MARGIN, habits.drift * min(1, 5 / len(symbols))
    for place, symbol in enumerate(symbols):
        scale = np.exp(-habits.shrinking * min(place, 5))
        size = np.exp(rng.normal(0, habits.unevenness))
        size *= habits.sizes[int(symbol)] if symbol.isdigit() and place else 1
        is_last = not any(map(str.isdigit, symbols[place:]))
        if symbol == RAISED:
            glyph, row = np.zeros((HEIGHT // 2, 1), np.uint8), 0.0
        elif RAISED in symbols[:place]:
            glyph, row = lettering.write(symbol, rng.uniform(0.42, 0.56), is_last, rng)[0], -0.12
        else:
            glyph, row = lettering.write(symbol, max(0.48, size * scale), is_last, rng)
        row += rng.normal(0, habits.unevenness / 2) * (symbol.isdigit() or 0.4)
        row += drift * ((end - MARGIN) / HEIGHT - 2)
        row += habits.drops[int(symbol)] if symbol.isdigit() else 0
        y = int(np.clip(MARGIN + HEIGHT * row, 0, len(strip) - len(glyph)))
        pair, gap = symbols[max(0, place - 1) : place + 1], habits.spacing
        gap += rng.normal(0, 0.02 + habits.unevenness / 2) * bool(habits.unevenness)
        if symbol == RAISED:
            gap = 0
        elif not pair.isdigit() and set(pair) - {LETTER, *LOOKALIKES}:
            gap = max(gap, rng.uniform(0.02 if is_last else 0.06, 0.2))
        elif "1" in pair:
            gap = max(gap, rng.uniform(-0.03, 0.16))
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
