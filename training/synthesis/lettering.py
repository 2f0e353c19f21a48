"""One symbol of a line at a time, in the line's own hand and pen, or in print."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes, draw
from inkwise.model.reading.symbols import LETTER, SIGN
from inkwise.training.synthesis import media, printing, scribbles
from inkwise.training.synthesis.glyphs import Hand, hurried, parse, pick, smooth, templates
from inkwise.training.synthesis.texts import LOOKALIKES, SLASH

HEIGHT = 40  # of a digit, in pixels
TRACED_HEIGHT = 64

Shape = Grey | Strokes
Writer = Callable[[int, Generator], Shape]  # gives one person's way of writing a digit

# Shapes, with the rows between which their tops lie; a digit runs from 0 to 1.
PUNCTUATION = {
    ".": (["0,0 4,3", "0,0 5,5", "4,0 0,5 5,8 8,3 3,0", "0,0 1,2", "0,4 8,0"], (0.72, 1.0)),
    ",": (
        ["8,0 7,14 0,30", "10,0 0,28", "4,0 9,6 6,20 -4,32", "3,0 1,22", "14,0 0,42"],
        (0.75, 0.95),
    ),
    "-": (["0,0 20,-1 40,0", "0,3 30,0 62,-3", "0,0 14,0 28,0"], (0.38, 0.68)),
}
AFTER_AMOUNTS = [
    *("0,0 60,0 130,-4", "0,4 16,-6 32,6 50,-4 70,2", "0,10 40,0 90,-16", "0,0 45,0"),
    *("0,8 8,0 20,6 70,4 140,-8", "0,0 30,6 80,2", "0,22 36,8 66,-8"),
    *("0,14 14,0 20,14 34,2 40,14 56,4 100,6", "0,0 80,4 170,0", "0,-12 30,0 70,16"),
]
SIGNS = ["dollar", "dollar", "euro", "hash", "hash", "percent", "asterisk", "plus"]
FLOURISHES = [  # what opens or closes an amount, so that no digit can be added
    "58,14 42,0 24,16 24,60 2,100; 32,96 66,98 | 4,54 44,52",
    *("0,28 3,31 | 0,78 3,81", "0,0 50,-2 | 0,22 54,20", "0,4 70,-6 | 4,24 76,12"),
    *("0,0 40,0 | 2,18 34,18", "26,-16 0,22 0,80 26,120", "0,-16 26,22 26,80 0,120"),
    *("0,0 52,-2; 6,22; 64,18", "0,0 44,40 | 44,0 0,40", "0,34 30,0 | 18,38 48,4"),
    *("0,0 30,36 | 30,0 0,36 | 38,0 68,36 | 68,0 38,36", "0,0 110,-4 | 0,20 116,14"),
    *("0,50 90,44 | 56,14 30,84", "0,50 110,44 | 50,14 26,84 | 74,14 50,84"),
]
SLASHES = [
    *("66,-20 0,122", "44,-16 0,116", "80,-4 0,104", "56,-8 0,108"),
    *("56,-18 0,118 | 76,-18 20,118", "66,-20 0,122 | 90,-20 24,122"),
]


def synthetic_writer(rng: Generator) -> Writer:
    hand = Hand.random(rng)
    habits = [pick(rng, "digits", str(digit)) for digit in range(10)]
    return lambda digit, rng: hand.write(habits[digit], rng)


def font_writer(fonts: Path | None, rng: Generator) -> Writer:
    """Many fonts were traced from a real hand, and have shapes that no data set here has."""
    available = printing.fonts_in(fonts)
    font = available[rng.integers(len(available))]
    return lambda digit, rng: media.cropped(printing.in_font(str(digit), font), TRACED_HEIGHT)


@dataclass(frozen=True)
class Handwriting:
    writer: Writer
    pen: float  # its width, as a share of a digit's height
    narrowing: float
    sloppiness: float  # how far parts of a digit stray, as a share of its height
    haste: float
    retraces: bool  # whether pictures of digits are drawn anew with this pen
    is_rigid: bool  # a mouse makes a 1 as straight as a box's side, and only its height differs
    bare_one: float | None  # the lean of a 1 that is one stroke; it can be steep as a slash's

    @classmethod
    def random(cls, writer: Writer, pen: float, rng: Generator) -> Self:
        return cls(
            writer,
            pen,
            narrowing=float(np.exp(rng.normal(-0.04, 0.23))),
            sloppiness=rng.uniform(0, 0.042),
            haste=rng.uniform(0.02, 0.09) * (rng.random() < 0.5),
            retraces=rng.random() < 0.75,
            is_rigid=rng.random() < 0.1,
            bare_one=rng.uniform(-0.05, 0.45) if rng.random() < 0.25 else None,
        )

    def write(self, symbol: str, size: float, is_last: bool, rng: Generator) -> tuple[Grey, float]:
        """A glyph, and the row of its top. `is_last` says that no digit follows."""
        hand = Hand.random(rng)
        if symbol in PUNCTUATION:
            return self._punctuation(symbol, is_last, hand.slant, rng)
        if symbol.isdigit():
            glyph = self._digit(int(symbol), rng)
        elif symbol in LOOKALIKES:
            glyph = self._digit(LOOKALIKES[symbol], rng)
            size *= rng.uniform(0.5, 0.8) if symbol == "o" else 1
        elif symbol == LETTER:
            is_letter = rng.random() < 0.85
            glyph = hand.write(pick(rng, "letters"), rng) if is_letter else scribbles.non_digit(rng)
            size *= rng.uniform(0.6, 1)
        elif symbol == SLASH or rng.random() < 0.55:
            shapes = SLASHES if symbol == SLASH else FLOURISHES
            glyph = hand.write(parse(shapes[rng.integers(len(shapes))]), rng)
            size *= _height(glyph) * rng.uniform(0.95, 1.15)
        else:
            glyph = hand.write(templates("signs")[SIGNS[rng.integers(len(SIGNS))]], rng)
            size *= _height(glyph) * rng.uniform(0.6, 1.1)
        narrowing = self.narrowing * np.exp(rng.normal(0, 0.07))
        return _inked(glyph, size, narrowing, self.pen), (1 - size) * rng.uniform(0, 1)

    def _digit(self, digit: int, rng: Generator) -> Shape:
        if digit == 1 and self.is_rigid:
            return [np.array([[rng.normal(0, 0.03) * (rng.random() < 0.5), 0], [0, 1]])]
        if digit == 1 and self.bare_one is not None:
            lean = rng.normal(self.bare_one, 0.07)
            return [smooth(np.array([[lean, 0], [rng.normal(lean / 2, 0.03), 0.5], [0, 1]]))]
        glyph = self.writer(digit, rng)
        if isinstance(glyph, list):
            height = np.ptp(np.concatenate(glyph), axis=0).max() or 1
            hand = Hand(slant=rng.normal(0, 0.09), sloppiness=self.sloppiness)
            bent = hand.bend([stroke / height for stroke in glyph], rng)
            return hurried(bent, self.haste, rng) if self.haste else bent
        glyph = _bent(glyph, self.sloppiness, rng)
        if self.retraces:
            glyph = _retraced(glyph, self.pen)
        return media.cropped(glyph, TRACED_HEIGHT)

    def _punctuation(
        self, symbol: str, is_last: bool, slant: float, rng: Generator
    ) -> tuple[Grey, float]:
        shapes, rows = PUNCTUATION[symbol]
        if symbol == "-" and is_last:
            shapes, rows = AFTER_AMOUNTS, (0.3, 0.95)
        shape = parse(shapes[rng.integers(len(shapes))])
        strokes = Hand(slant=slant, sloppiness=0.006).write(shape, rng)
        pen = max(self.pen * (rng.uniform(1, 1.5) if symbol == "." else 1), 0.06)
        return _inked(strokes, _height(strokes) * rng.uniform(0.8, 1.3), 1, pen), rng.uniform(*rows)


@dataclass(frozen=True)
class Print:
    fonts: Path | None
    seed: int

    def write(self, symbol: str, size: float, is_last: bool, rng: Generator) -> tuple[Grey, float]:
        letters = "".join(filter(str.isalpha, printing.LETTERS)) + "aaeeeiinnrssttgbzBDGS"
        choices = {LETTER: letters, SIGN: "$$€£#=*:%+()"}.get(symbol, symbol)
        character = choices[rng.integers(len(choices))]
        character = character.lower() if self.seed % 3 else character.upper()
        available = printing.fonts_in(self.fonts)
        font = available[self.seed % len(available)]
        (_, top, _, bottom), own_top = font.getbbox("8"), font.getbbox(character)[1]
        glyph = printing.in_font(character, font)
        _, _, width, height = cv2.boundingRect((glyph > 40).view(np.uint8))
        longest = np.clip(max(width, height) * HEIGHT / (bottom - top), 2, 1.5 * HEIGHT)
        return media.cropped(glyph, int(longest)), (own_top - top) / (bottom - top)


def _height(strokes: Strokes) -> float:
    return float(np.ptp(np.concatenate(strokes)[:, 1]))


def _bent(glyph: Grey, sloppiness: float, rng: Generator) -> Grey:
    """Turned and warped a little; with a margin, and TRACED_HEIGHT pixels long."""
    side, zoom = TRACED_HEIGHT + 32, TRACED_HEIGHT / max(glyph.shape)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 5), 1 / zoom)[:, :2]
    places = cv2.transform(_grid(side), np.column_stack([turn, np.divide(glyph.shape[::-1], 2)]))
    strays = rng.standard_normal((4, 4, 2), np.float32) * (sloppiness * TRACED_HEIGHT / zoom)
    places += cv2.resize(strays, (side, side), interpolation=cv2.INTER_CUBIC)
    return cv2.remap(glyph, places, np.empty(0), cv2.INTER_CUBIC)


@cache
def _grid(side: int) -> np.ndarray:
    """Each pixel's x and y, from the middle."""
    return np.dstack(np.meshgrid(*[np.arange(side, dtype=np.float32) - side / 2] * 2))


def _retraced(glyph: Grey, pen: float) -> Grey:
    """The middle of each stroke, drawn anew. Small scans' strokes are far broader than a biro's."""
    solid = (cv2.GaussianBlur(glyph, (5, 5), 0) > 0.33 * glyph.max()).view(np.uint8)
    depth = cv2.GaussianBlur(cv2.distanceTransform(solid, cv2.DIST_L2, 5), (5, 5), 0)
    deepest = cv2.dilate(depth, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
    if np.median(deepest[solid > 0]) < 2.3:  # fine already, and perhaps too faint to bear it
        return glyph
    # A blot may be a loop that has filled up, so it stays.
    margin = np.minimum(deepest - max(1, 0.4 * pen * TRACED_HEIGHT), 3)
    return (255 * (1.5 * (depth - margin.clip(0))).clip(0, 1) * (depth > 0.3)).astype(np.uint8)


def _inked(glyph: Shape, height: float, narrowing: float, pen: float) -> Grey:
    """Light on black and cut to its ink; `height` is a share of a digit's."""
    if isinstance(glyph, list):
        strokes = [stroke * (narrowing, 1) for stroke in glyph]
        wide, high = np.ptp(np.concatenate(strokes), axis=0) + 1e-6
        longest = np.clip(HEIGHT * height * max(1, wide / high), 1, 2.4 * HEIGHT)
        # Drawn at twice the size, because OpenCV's pens come in whole pixels.
        large = 255 - draw(strokes, round(2 * longest), pen * HEIGHT / longest, 2 / longest)
        return media.cropped(large, max(2, round(longest + pen * HEIGHT)))
    zoom = min(HEIGHT * height / len(glyph), 1.5 * HEIGHT / max(glyph.shape))
    size = (max(2, round(glyph.shape[1] * zoom * narrowing)), max(2, round(len(glyph) * zoom)))
    return cv2.resize(glyph, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
