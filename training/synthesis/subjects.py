"""What a snapshot shows: a digit, or something that a classifier must see whole to refuse it."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import CLASS_NAMES, SEVERAL_DIGITS
from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import draw
from inkwise.model.reading.alphabet import LETTERS
from inkwise.training.synthesis import samples, texts
from inkwise.training.synthesis.hands import Hands, Shape, from_any_set, geometric_writer
from inkwise.training.synthesis.writing import Writing, ink_box

HEIGHT = 96
GEOMETRIC_SHARE, BARE_SHARE = 0.12, 0.3
SIGN_SHARE, MINUS_SHARE = 0.3, 0.25  # The second is a share of the signs, and the rest are points.
BARE_ONE = [np.array([(0, 0), (0, 1)])]  # Of all digits, it is most like a ruling or an edge.


def any_subject(hands: Hands, fonts: Path | None, rng: Generator) -> Writing:
    kinds = {"synthetic": 30, "digit": 52, "pair": 13, "list": 6}
    kinds["doodle"] = 5 * bool(hands.others)
    pen = float(np.exp(rng.uniform(np.log(0.012), np.log(0.13))))
    match texts.one_of(kinds, rng):
        case "synthetic":
            ink, label = samples.any_writing(rng, True, fonts)
            return Writing.whole(ink, CLASS_NAMES[label])
        case "doodle":
            return Writing.whole(_inked(from_any_set(hands.others, rng), pen), LETTERS)
        case "list":  # Any one of its digits would pass for the answer.
            page = samples.listed(lambda digit: _glyphs(digit, hands, max(pen, 0.05), rng)[0], rng)
            return Writing.whole(page, CLASS_NAMES[SEVERAL_DIGITS])
        case "pair":  # The thinner of two digits must not be lost.
            pair = rng.permutation([texts.digit(rng), rng.choice(["1", texts.digit(rng)])])
            return _written("".join(pair), hands, pen, rng)
    return _written(texts.digit(rng), hands, pen, rng)


def _written(text: str, hands: Hands, pen: float, rng: Generator) -> Writing:
    glyphs, widest_gap = _glyphs(text, hands, pen, rng), 1.3
    if has_sign := len(text) == 1 and rng.random() < SIGN_SHARE:
        sign, widest_gap = (_minus, 1.1) if rng.random() < MINUS_SHARE else (_point, 0.45)
        glyphs = [sign(pen, rng), *glyphs]
    gap = round(HEIGHT * rng.uniform(0.05, widest_gap))
    ink = np.hstack([np.pad(glyph, ((0, 0), (0, gap))) for glyph in glyphs])
    writing = Writing.whole(ink, text)
    if has_sign and rng.random() < 0.6:  # From afar a sign is missed, and the digit alone framed.
        box = ink_box(glyphs[1])
        return replace(writing, box=replace(box, x=box.x + glyphs[0].shape[1] + gap))
    return writing


def _glyphs(text: str, hands: Hands, pen: float, rng: Generator) -> list[Grey]:
    is_geometric, is_bare = rng.random(2) < (GEOMETRIC_SHARE * len(text), BARE_SHARE)
    writer = geometric_writer if is_geometric else hands.any_writer(rng)
    return [_inked(BARE_ONE if d == "1" and is_bare else writer(int(d), rng), pen) for d in text]


def _point(pen: float, rng: Generator) -> Grey:
    """Return a decimal point at the foot of a strip that is HEIGHT pixels high."""
    width = max(pen, 0.04) * rng.uniform(1, 2)
    dot = _stroke(rng.random((3, 2)), rng.uniform(0.01, 0.05), width)
    return _lifted(dot, rng.uniform(0, 0.16))


def _minus(pen: float, rng: Generator) -> Grey:
    dash = _stroke(np.array([(0, 0), (1, rng.normal(0, 0.07))]), rng.uniform(0.25, 0.6), pen)
    return _lifted(dash, rng.uniform(0.3, 0.6))


def _stroke(points: np.ndarray, length: float, pen: float) -> Grey:
    """Return a short stroke. Its length and its pen are shares of HEIGHT."""
    size = max(1, round(length * HEIGHT))
    return 255 - draw([points], size, pen * HEIGHT / size, 1 / size)


def _lifted(mark: Grey, share: float) -> Grey:
    lift = min(round(share * HEIGHT), HEIGHT - len(mark))
    return np.pad(mark, ((HEIGHT - len(mark) - lift, lift), (0, 0)))


def _inked(shape: Shape, pen: float) -> Grey:
    """Return a glyph as light on black, HEIGHT pixels high."""
    ink = 255 - draw(shape, HEIGHT, pen, 0.02) if isinstance(shape, list) else shape
    width = np.clip(round(HEIGHT * ink.shape[1] / len(ink)), 1, 4 * HEIGHT)
    return cv2.resize(ink, (int(width), HEIGHT), interpolation=cv2.INTER_CUBIC)
