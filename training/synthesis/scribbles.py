"""Things that people draw which are no digit."""

import numpy as np
from numpy.random import Generator

from inkwise.model.ink.strokes import Strokes
from inkwise.training.synthesis.glyphs import Hand, pick, smooth


def non_digit(rng: Generator) -> Strokes:
    kinds = (_letter, _sign, _shape, _tangle, _zigzag, _spiral, _sketch, _word)
    return kinds[rng.choice(8, p=(0.42, 0.08, 0.08, 0.1, 0.05, 0.03, 0.2, 0.04))](rng)


def _letter(rng: Generator) -> Strokes:
    return Hand.random(rng).write(pick(rng, "letters"), rng)


def _word(rng: Generator) -> Strokes:
    return [stroke + np.array([place, 0]) for place in range(rng.integers(2, 5))
            for stroke in _letter(rng)]  # fmt: skip


def _sign(rng: Generator) -> Strokes:
    return Hand.random(rng).write(pick(rng, "signs"), rng)


def _shape(rng: Generator) -> Strokes:
    shape = Hand.random(rng).write(pick(rng, "shapes"), rng)
    return _turned(shape, rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5))


def _tangle(rng: Generator) -> Strokes:
    return [smooth(rng.random((rng.integers(8, 22), 2)))]


def _zigzag(rng: Generator) -> Strokes:
    turns = rng.integers(6, 18)
    along = np.linspace(0, rng.uniform(0.6, 3), turns)
    points = np.column_stack([along, np.arange(turns) % 2]) + rng.normal(0, 0.08, (turns, 2))
    return _turned([smooth(points) if rng.random() < 0.5 else points], rng.uniform(0, np.pi))


def _spiral(rng: Generator) -> Strokes:
    angle = np.linspace(0, rng.uniform(2.3, 5) * 2 * np.pi, 120)
    spiral = np.column_stack([np.cos(angle), rng.choice([-1, 1]) * np.sin(angle)]) * angle[:, None]
    return _turned([spiral], rng.uniform(0, 2 * np.pi))


def _sketch(rng: Generator) -> Strokes:
    """An outline with smaller parts in and around it, as in a drawing of a thing."""
    hand, strokes = Hand.random(rng), []
    for part in range(rng.integers(3, 8)):
        group = (("shapes",), ("digits", "0"), ("digits", "1"), ("letters",))[rng.integers(4)]
        shape = _turned(hand.write(pick(rng, *group), rng), rng.integers(4) * np.pi / 2)
        size = rng.uniform(0.15, 0.7, 2) if part else rng.uniform(0.5, 1.2, 2)
        place = rng.uniform(-0.4, 0.4, 2) * bool(part)
        centre = np.concatenate(shape).mean(axis=0)
        strokes += [(stroke - centre) * size + place for stroke in shape]
    return strokes


def _turned(strokes: Strokes, angle: float) -> Strokes:
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [stroke @ turn for stroke in strokes]
