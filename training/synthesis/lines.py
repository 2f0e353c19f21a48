"""A text written in one hand, spaced, joined and slanted as people do it, or set in type."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey, square
from inkwise.model.reading.alphabet import LETTERS, is_numeral
from inkwise.model.reading.geometry import Box
from inkwise.training.synthesis import media, pen_marks, printing
from inkwise.training.synthesis.hands import any_of
from inkwise.training.synthesis.lettering import HEIGHT, Handwriting
from inkwise.training.synthesis.pen_marks import Placed
from inkwise.training.synthesis.texts import RAISED
from inkwise.training.synthesis.writing import Writing, ink_box

MARGIN = 44  # The strip has this many pixels around the digits.
# A broad or a springy nib makes strokes thick one way and thin the other.
NIBS = (square(2), square(3), np.eye(3, dtype=np.uint8), np.ones((1, 4), np.uint8))


@dataclass(frozen=True)
class Habits:
    """How one line is set out. Lengths are shares of a digit's height."""

    spacing: float
    unevenness: float = 0
    slant: float = 0
    drift: float = 0  # The baseline sinks by this much for each height along it.
    shrinking: float = 0  # Each symbol is this much smaller than the last.
    airiness: float = 0  # This much more room is left around marks.
    sizes: tuple[float, ...] = (1,) * 10
    drops: tuple[float, ...] = (0,) * 10  # Each digit hangs this far below the others.
    pitch: float | None = None  # It is that of a comb's boxes.

    @classmethod
    def random(cls, rng: Generator) -> Self:
        spacings = rng.uniform((-0.12, 0.03, 0.3), (0.05, 0.33, 0.85))
        quirk = rng.uniform(0.05, 0.2) * (rng.random() < 0.4)
        sizes = np.exp(quirk * rng.normal([0, 0, 0, 0, 0.5, 0.5, 0.3, 0.5, 0.3, 0.5]))
        sizes[0] *= rng.uniform(0.45, 0.95) if rng.random() < 0.4 else 1
        sizes[1] *= rng.uniform(1, 1.45) if rng.random() < 0.28 else 1
        drops = 0.6 * quirk * rng.normal([0, 0, 0, 0.3, 0.3, 0.3, -1, 1, -0.3, 1], 0.7)
        return cls(
            spacing=rng.choice(spacings, p=(0.22, 0.62, 0.16)),
            unevenness=rng.uniform(0.02, 0.14),
            slant=rng.normal(0.06, 0.16) if rng.random() < 0.86 else rng.uniform(0.25, 0.6),
            drift=rng.normal(-0.005, 0.025 if rng.random() < 0.9 else 0.08),
            shrinking=rng.uniform(-0.02, 0.08) * (rng.random() < 0.3),
            airiness=rng.uniform(0.1, 0.85) * (rng.random() < 0.35),
            sizes=tuple(sizes),
            drops=tuple(drops),
        )


def write_line(text: str, hand: Handwriting, rng: Generator, in_comb: bool = False) -> Writing:
    habits = Habits.random(rng)
    if hand.is_rigid:
        text = "".join("1" if s.isdigit() and rng.random() < 0.25 else s for s in text)
        habits = replace(habits, slant=habits.slant * (rng.random() < 0.5))
    if rng.random() < 0.08:  # Only its shapes then tell a careful hand from print.
        habits = Habits(rng.uniform(0.1, 0.9), slant=rng.normal(0, 0.05))
    if in_comb:
        habits = Habits(0, habits.unevenness / 2, habits.slant / 2, pitch=rng.uniform(0.95, 1.9))
    strip = np.zeros((2 * MARGIN + HEIGHT, (3 * len(text) + 6) * HEIGHT), np.uint8)
    placed = _set_out(strip, text, hand, habits, rng)
    strip = strip[:, : max(own.x + own.glyph.shape[1] for own in placed) + 2 * MARGIN].copy()
    box = _box(placed, strip, habits.slant)
    pen_marks.add_pen_marks(strip, placed, hand.pen, rng)
    shear = np.array([[1, -habits.slant, habits.slant * len(strip) / 2], [0, 1, 0]])
    strip = cv2.warpAffine(strip, shear, strip.shape[::-1])
    middles = np.array([(x + g.shape[1] / 2, y + len(g) / 2, 1) for _, g, x, y in placed])
    writing = Writing.of(strip, box, text, (middles @ shear[0]).tolist())
    if habits.pitch:
        before, after = rng.choice([0, 0, 0, 0, 1, 2, 4, 8], 2)
        places = np.arange(-before, len(text) + after + 1)
        return replace(writing, comb=2 * MARGIN + habits.pitch * HEIGHT * places, spacing=1)
    if len(text) < 5 and rng.random() < 0.05:
        pen_marks.encircle(strip, box, hand.pen, rng)
    elif rng.random() < 0.02:
        pen_marks.strike_out(strip, box, hand.pen, rng)
        writing = replace(writing, symbols=LETTERS, centres=np.array([np.nan]))
    if hand.pen < 0.1 and rng.random() < 0.25:  # A broad pen closes small loops and narrow gaps.
        strip = cv2.dilate(strip, any_of(NIBS, rng))
    return replace(writing, ink=strip, spacing=habits.spacing)


def typeset(text: str, font: printing.Font) -> Writing:
    text = text.replace(RAISED, ".")
    ink = printing.in_font(text, font)
    box, (_, top, _, bottom) = ink_box(ink), font.getbbox("8")
    if any(map(str.isalpha, text)):  # Small letters have the frame of the digits beside them.
        y = (top + bottom) / 2 - font.getbbox(text)[1] + printing.MARGIN
        box = replace(box, y=y, height=max(bottom - top, 10))
    widths = np.array([font.getlength(character) for character in text]) + 1e-3
    shares = (widths.cumsum() - widths / 2) / widths.sum()
    centres = box.x + (shares - 0.5) * (box.width + 0.1 * box.height)
    return replace(Writing.of(ink, box, text, centres.tolist()), is_printed=True)


def _box(placed: list[Placed], strip: Grey, slant: float) -> Box:
    """Return a box that spans all the glyphs, once they lean, and is as high as the digits."""
    tall = [own for own in placed if is_numeral(own.symbol) or own.symbol.isalpha()] or placed
    top, bottom = min(own.y for own in tall), max(own.y + len(own.glyph) for own in tall)
    rows = np.flatnonzero(strip.any(axis=1))
    inked, lean = strip[rows] > 0, slant * (len(strip) / 2 - rows)
    left = (inked.argmax(axis=1) + lean).min()
    right = (strip.shape[1] - inked[:, ::-1].argmax(axis=1) + lean).max()
    return Box(
        (left + right) / 2, (top + bottom) / 2, right - left, max(bottom - top, 0.7 * HEIGHT)
    )


def _set_out(
    strip: Grey, text: str, hand: Handwriting, habits: Habits, rng: Generator
) -> list[Placed]:
    placed: list[Placed] = []
    end, drift = 2 * MARGIN, habits.drift * min(1, 5 / len(text))
    pause = rng.integers(len(text)) if rng.random() < 0.12 else None
    for place, symbol in enumerate(text):
        size = np.exp(rng.normal(0, habits.unevenness) - habits.shrinking * min(place, 5))
        size *= habits.sizes[int(symbol)] if symbol.isdigit() and len(text) > 1 else 1
        size *= rng.uniform(1.1, 1.4) if place == 0 and text[1:] and rng.random() < 0.12 else 1
        is_last = not any(map(is_numeral, text[place:]))
        if symbol == RAISED:
            glyph, row = np.zeros((HEIGHT // 2, 1), np.uint8), 0.0
        elif RAISED in text[:place]:
            glyph, row = hand.write(symbol, rng.uniform(0.42, 0.56), is_last, rng)[0], -0.12
        else:
            glyph, row = hand.write(symbol, max(0.48, size), is_last, rng)
        row += rng.normal(0, habits.unevenness / 2) * (symbol.isdigit() or 0.4)
        row += drift * ((end - 2 * MARGIN) / HEIGHT - 2)
        row += habits.drops[int(symbol)] if symbol.isdigit() else 0
        y = int(np.clip(MARGIN + HEIGHT * row, 0, len(strip) - len(glyph)))
        gap = _gap(text[max(0, place - 1) : place + 1], habits, rng)
        gap = max(gap, rng.uniform(0.3, 0.62)) if place == pause else gap
        x = _slide(strip, glyph, y, end) + int(gap * HEIGHT)
        if placed:  # A narrow glyph would vanish in its neighbour.
            x = max(x, end - int(0.3 * min(glyph.shape[1], placed[-1].glyph.shape[1])))
        if habits.pitch:
            middle = habits.pitch * HEIGHT * (place + 0.5 + rng.normal(0, 0.07))
            x = int(2 * MARGIN + middle - glyph.shape[1] / 2)
        media.stamp(strip, glyph, x, y)
        placed.append(Placed(symbol, glyph, x, y))
        end = x + glyph.shape[1]
    return placed


def _gap(pair: str, habits: Habits, rng: Generator) -> float:
    gap = min(habits.spacing + rng.normal(0, 0.02 + habits.unevenness / 2), 0.9)
    if RAISED in pair:
        return 0.03
    if pair[0] == ")" and rng.random() < 0.6:  # It follows an area code.
        return rng.uniform(0.3, 1.2)
    if set(pair) & set("-/$") and not habits.airiness and rng.random() < 0.15:
        return rng.uniform(-0.06, 0.03)  # A quick hand runs these into the digits.
    if not all(symbol.isdigit() or symbol.isalpha() for symbol in pair):
        room = habits.airiness * rng.uniform(0.3, 1.1) * (0.6 if pair[-1] in ".," else 1)
        return max(min(gap, 0.5), rng.uniform(0.03, 0.2), room)
    return max(gap, rng.uniform(-0.03, 0.16 if rng.random() < 0.7 else 0.6)) if "1" in pair else gap


def _slide(strip: Grey, glyph: Grey, y: int, end: int) -> int:
    """Return the column at which the glyph, moved leftwards, would touch the writing so far."""
    start = max(0, end - HEIGHT // 3)
    behind, ahead = strip[y : y + len(glyph), start:end] > 100, glyph > 100
    rows = behind.any(axis=1) & ahead.any(axis=1)
    room = (behind[:, ::-1].argmax(axis=1) + ahead.argmax(axis=1))[rows].min(initial=HEIGHT // 4)
    return end - min(int(room), glyph.shape[1] // 3)
