"""One symbol of a line at a time, in the line's own hand and pen."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes, draw
from inkwise.training.synthesis import media
from inkwise.training.synthesis.glyphs import Hand, hurried, parse, pick, smooth
from inkwise.training.synthesis.hands import TRACED_HEIGHT, Hands, Shape, Writer, any_of
from inkwise.training.synthesis.punctuation import CLOSING_DASH, MARKS, RAISED_POINT, Mark

HEIGHT = 40  # A digit is written this many pixels high.
LOOKALIKES = {"o": 0, "l": 1}  # Only the word around these letters tells them from digits.

_parsed = cache(parse)


@dataclass(frozen=True)
class Handwriting:
    hands: Hands
    writer: Writer
    pen: float  # its width, as a share of a digit's height
    narrowing: float
    sloppiness: float  # how far parts of a digit stray, as a share of its height
    haste: float
    retraces: bool  # whether pictures of digits are drawn anew with this pen
    is_rigid: bool  # a mouse makes a 1 as straight as a box's side, and only its height differs
    bare_one: float | None  # the lean of a 1 that is one stroke; it can be steep as a slash's

    @classmethod
    def random(cls, hands: Hands, rng: Generator) -> Self:
        return cls(
            hands,
            hands.any_writer(rng),
            pen=float(np.exp(rng.uniform(np.log(0.024), np.log(0.14)))),
            narrowing=float(np.exp(rng.normal(0, 0.21)).clip(0.62, 1.6)),
            sloppiness=rng.uniform(0, 0.042),
            haste=rng.uniform(0.015, 0.075) * (rng.random() < 0.4),
            retraces=rng.random() < 0.7,
            is_rigid=rng.random() < 0.06,
            bare_one=rng.normal(0.06, 0.14) if rng.random() < 0.3 else None,
        )

    def write(self, symbol: str, size: float, is_last: bool, rng: Generator) -> tuple[Grey, float]:
        """Return a glyph and the row of its top. `is_last` says that no digit follows."""
        if symbol in MARKS:
            mark = CLOSING_DASH if symbol == "-" and is_last else MARKS[symbol]
            mark = RAISED_POINT if symbol == "." and rng.random() < 0.15 else mark
            glyph = self._mark(symbol, mark, rng)
            return glyph, rng.uniform(*mark.middle) - len(glyph) / HEIGHT / 2
        if symbol == "½":
            glyph = self.fraction(1, 2, rng.uniform(0.4, 0.68), rng.random() < 0.3, rng)
            return glyph, rng.uniform(0.4, 0.65) - len(glyph) / HEIGHT / 2
        shape: Shape
        if symbol.isdigit() or symbol in LOOKALIKES:
            shape = self._digit(int(LOOKALIKES.get(symbol, symbol)), rng)
        elif symbol in self.hands.letters:
            shape = any_of(self.hands.letters[symbol], rng)
        else:
            shape = Hand.random(rng).write(pick(rng, "letters"), rng)
        narrowing = self.narrowing * np.exp(rng.normal(0, 0.07))
        if symbol.islower() and symbol not in "bdfhklt":
            size *= rng.uniform(0.5, 0.8)
            return _inked(shape, size, narrowing, self.pen), 1 - size
        return _inked(shape, size, narrowing, self.pen), (1 - size) * rng.uniform(0, 1)

    def fraction(self, over: int, under: int, size: float, stacked: bool, rng: Generator) -> Grey:
        """Return two digits of this size as one glyph, around a bar or a slash."""
        upper, lower = (_inked(self._digit(n, rng), size, 1, self.pen) for n in (over, under))
        canvas, middle = np.zeros((5 * HEIGHT, 5 * HEIGHT), np.uint8), 2.5 * HEIGHT
        if stacked:
            reach = np.array([rng.uniform(0.35, 0.85), rng.normal(0, 0.04)]) * size * HEIGHT
            offset = np.array([rng.normal(0, 0.05), rng.uniform(0.62, 0.8)]) * size * HEIGHT
        else:
            reach = np.array([rng.uniform(0.25, 0.6), -rng.uniform(0.65, 1.05)]) * size * HEIGHT
            offset = rng.uniform((0.35, 0.3), (0.7, 0.6)) * size * HEIGHT
        ends = (middle + np.array([-reach, reach])).astype(int).tolist()
        cv2.line(canvas, *ends, 255, max(1, round(self.pen * HEIGHT) - 1), cv2.LINE_AA)
        for glyph, centre in ((upper, middle - offset), (lower, middle + offset)):
            x, y = (centre - np.divide(glyph.shape[::-1], 2)).astype(int)
            media.stamp(canvas, glyph, x, y)
        x, y, width, height = cv2.boundingRect(canvas)
        return canvas[y : y + height, x : x + width]

    def _digit(self, digit: int, rng: Generator) -> Shape:
        if digit == 1 and self.is_rigid:
            return [np.array([[rng.normal(0, 0.03) * (rng.random() < 0.5), 0], [0, 1]])]
        if digit == 1 and self.bare_one is not None:
            lean, bow = rng.normal((self.bare_one, 0), (0.07, 0.045))
            points = np.array([[lean, 0], [lean / 2 + bow, 0.45], [0, 1]])
            if rng.random() < 0.25:  # The pen lands a little beside the stroke.
                points = np.vstack([points[0] + rng.normal((-0.04, 0), 0.03), points])
            return [smooth(points)]
        glyph = self.writer(digit, rng)
        if isinstance(glyph, list):
            hand = Hand(slant=rng.normal(0, 0.09), sloppiness=self.sloppiness)
            bent = hand.rewrite(glyph, rng)
            return hurried(bent, self.haste, rng) if self.haste else bent
        glyph = _bent(glyph, self.sloppiness, rng)
        if self.retraces:
            glyph = _retraced(glyph, self.pen)
        return media.cropped(glyph, TRACED_HEIGHT)

    def _mark(self, symbol: str, mark: Mark, rng: Generator) -> Grey:
        strokes: Strokes
        if symbol in self.hands.marks and rng.random() < 0.6:
            strokes = any_of(self.hands.marks[symbol], rng)
        else:
            hand = Hand(slant=rng.normal(0.05, 0.12), sloppiness=0.006 if symbol in ".,:" else 0.02)
            strokes = hand.write(_parsed(any_of(mark.shapes, rng)), rng)
        pen = max(self.pen * rng.uniform(1, 1.6), 0.075) if symbol in ".:" else self.pen
        return drawn(strokes, rng.uniform(*mark.size) * HEIGHT, pen)


def drawn(strokes: Strokes, longest: float, pen: float) -> Grey:
    """Return strokes as light on black, cut to their ink, `longest` pixels long or high."""
    longest = max(1, longest)
    # They are drawn at twice the size, because OpenCV's pens come in whole pixels.
    large = 255 - draw(strokes, round(2 * longest), pen * HEIGHT / longest, 2 / longest)
    return media.cropped(large, max(2, round(longest + pen * HEIGHT)))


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
        return drawn(strokes, min(HEIGHT * height * max(1, wide / high), 1.8 * HEIGHT), pen)
    zoom = min(HEIGHT * height / len(glyph), 1.5 * HEIGHT / max(glyph.shape))
    size = (max(2, round(glyph.shape[1] * zoom * narrowing)), max(2, round(len(glyph) * zoom)))
    return cv2.resize(glyph, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
