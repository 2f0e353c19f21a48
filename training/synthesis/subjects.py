"""What a snapshot shows: a digit, or something that a classifier must see whole to refuse it."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import CLASS_NAMES
from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import draw
from inkwise.model.reading.alphabet import LETTERS
from inkwise.training.synthesis import samples, texts
from inkwise.training.synthesis.hands import Hands, Shape, from_any_set, geometric_writer
from inkwise.training.synthesis.lettering import drawn
from inkwise.training.synthesis.writing import Writing

HEIGHT = 96
GEOMETRIC_SHARE, BARE_SHARE, POINT_SHARE = 0.12, 0.3, 0.14
BARE_ONE = [np.array([(0, 0), (0, 1)])]  # Of all digits, it is most like a ruling or an edge.


def any_subject(hands: Hands, fonts: Path | None, rng: Generator) -> Writing:
    kinds = {"synthetic": 30, "digit": 52, "pair": 13, "doodle": 5 * bool(hands.others)}
    pen = float(np.exp(rng.uniform(np.log(0.012), np.log(0.13))))
    match texts.one_of(kinds, rng):
        case "synthetic":
            ink, label = samples.any_writing(rng, True, fonts)
            return Writing.whole(ink, CLASS_NAMES[label])
        case "doodle":
            return Writing.whole(_inked(from_any_set(hands.others, rng), pen), LETTERS)
        case "pair":  # The thinner of two digits must not be lost.
            pair = rng.permutation([texts.digit(rng), rng.choice(["1", texts.digit(rng)])])
            return _written("".join(pair), hands, pen, rng)
    return _written(texts.digit(rng), hands, pen, rng)


def _written(text: str, hands: Hands, pen: float, rng: Generator) -> Writing:
    is_geometric, is_bare = rng.random(2) < (GEOMETRIC_SHARE * len(text), BARE_SHARE)
    writer = geometric_writer if is_geometric else hands.any_writer(rng)
    glyphs = [_inked(BARE_ONE if d == "1" and is_bare else writer(int(d), rng), pen) for d in text]
    widest_gap = 1.3
    if len(text) == 1 and rng.random() < POINT_SHARE:
        glyphs, widest_gap = [_point(pen, rng), *glyphs], 0.5
    gap = round(HEIGHT * rng.uniform(0.05, widest_gap))
    return Writing.whole(np.hstack([np.pad(glyph, ((0, 0), (0, gap))) for glyph in glyphs]), text)


def _point(pen: float, rng: Generator) -> Grey:
    """Return a decimal point at the foot of a strip that is HEIGHT pixels high."""
    dot = drawn([rng.random((3, 2))], HEIGHT * rng.uniform(0.01, 0.06), max(0.1, 2.5 * pen))
    lift = int(rng.integers(HEIGHT // 6))
    return np.pad(dot, ((HEIGHT - len(dot) - lift, lift), (0, 0)))


def _inked(shape: Shape, pen: float) -> Grey:
    """Return a glyph as light on black, HEIGHT pixels high."""
    ink = 255 - draw(shape, HEIGHT, pen, 0.02) if isinstance(shape, list) else shape
    width = np.clip(round(HEIGHT * ink.shape[1] / len(ink)), 1, 4 * HEIGHT)
    return cv2.resize(ink, (int(width), HEIGHT), interpolation=cv2.INTER_CUBIC)
