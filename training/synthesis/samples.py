"""Synthetic labelled samples."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from inkwise.model.answers import NOT_A_DIGIT, SEVERAL_DIGITS
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes
from inkwise.training.synthesis import media, printing, scribbles
from inkwise.training.synthesis.glyphs import Hand, parse, pick

PRINTED_SHARE = 0.12
LIST_SHARE = 0.22  # So many of the examples of several digits have several lines.
LISTED_SIZE = 40
MARKS = {"-": parse("0,52 22,51 45,50"), ".": parse("0,94 3,96")}


def synthesise(rng: Generator, refusals: bool, fonts: Path | None = None) -> tuple[Ink, int]:
    """Return what `any_writing` does, drawn, scanned or photographed."""
    writing, label = any_writing(rng, refusals, fonts)
    return media.in_any_medium(writing, rng), label


def any_writing(rng: Generator, refusals: bool, fonts: Path | None) -> tuple[Grey, int]:
    """Return a digit or, with `refusals`, sometimes a non-digit or a number; and its class."""
    kind = rng.random() if refusals else 0
    is_printed = rng.random() < PRINTED_SHARE
    if kind < 0.56:
        label = int(rng.integers(10))
        writing = _write(str(label), is_printed, fonts, rng)
    elif kind < 0.85:
        label = NOT_A_DIGIT
        if is_printed:
            writing = printing.printed(rng.choice(list(printing.LETTERS)), fonts, rng)
        else:
            writing = media.with_any_pen(scribbles.non_digit(rng), rng)
    else:
        label = SEVERAL_DIGITS
        is_list = rng.random() < LIST_SHARE
        writing = (
            listed(lambda text: _write(text, is_printed, fonts, rng), rng)
            if is_list
            else _write(_number(rng), is_printed, fonts, rng)
        )
    return writing, label


def listed(write: Callable[[str], Grey], rng: Generator) -> Grey:
    """Return digits one under another: two, a column, or a page of them."""
    rows, columns = rng.choice([2, 2, 2, 3, 3, 4, 5, 7]), rng.choice([1, 1, 1, 1, 2, 3, 5])
    glyphs = [media.cropped(write(str(d)), LISTED_SIZE) for d in rng.integers(10, size=rows + 1)]
    pitch = LISTED_SIZE * rng.uniform((1.1, 0.8), (2.2, 2.2))
    page = np.zeros((pitch * (rows, columns) + 2 * LISTED_SIZE).astype(int), np.uint8)
    for place in np.ndindex(rows, columns):
        glyph = glyphs[rng.integers(len(glyphs)) if place[1] else place[0]]
        middle = pitch * place + LISTED_SIZE * (1 + rng.uniform(-1, 1, 2) * (0.05, 0.2))
        top, left = (middle - np.divide(glyph.shape, 2)).astype(int)
        media.stamp(page, glyph, left, top)
    return page


def side_by_side(left: Grey, right: Grey, rng: Generator) -> Grey:
    """Two real digits as a number, apart or touching."""
    glyphs = [media.cropped(writing, int(rng.integers(44, 57))) for writing in (left, right)]
    narrowest = min(glyph.shape[1] for glyph in glyphs)
    start = glyphs[0].shape[1] + int(rng.integers(-3 if narrowest > 20 else 6, 26))
    number = np.zeros((80, start + glyphs[1].shape[1] + 16), np.uint8)
    for glyph, x in zip(glyphs, (8, start + 8), strict=True):
        media.stamp(number, glyph, x, int(rng.integers(8, 17)))
    return number


def _number(rng: Generator) -> str:
    digits = "".join(map(str, rng.integers(10, size=rng.choice([2, 2, 2, 2, 3, 3, 4, 6]))))
    return rng.choice(list(MARKS)) + digits[0] if rng.random() < 0.4 else digits


def _write(text: str, is_printed: bool, fonts: Path | None, rng: Generator) -> Grey:
    if is_printed:
        return printing.printed(text, fonts, rng)
    hand, end = Hand.random(rng), 0.0
    strokes: Strokes = []
    for character in text:
        glyph = hand.write(MARKS.get(character) or pick(rng, "digits", character), rng)
        across = np.concatenate(glyph)[:, 0]
        is_thin = character in "1-" or text[0] in "1-."
        shift = end - across.min() + rng.uniform(0.16 if is_thin else -0.02, 0.5)
        offset = np.array([shift, rng.normal(0, 0.06)])
        strokes += [stroke + offset for stroke in glyph]
        end = across.max() + shift
    return media.with_any_pen(strokes, rng)
