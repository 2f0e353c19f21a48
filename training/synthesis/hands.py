"""Whose shapes a line is written in: people from data sets, stroke templates and fonts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes
from inkwise.training.synthesis import media, printing
from inkwise.training.synthesis.glyphs import Hand, pick, smooth
from inkwise.training.synthesis.writing import Writing

Shape = Grey | Strokes
Writer = Callable[[int, Generator], Shape]  # It gives one person's way of writing a digit.

TRACED_HEIGHT = 64
FONT_SHARE = 0.08


@dataclass
class Hands:
    """All that lines are composed from. A list of lists has one list for each data set."""

    synthetic_share: float = 1
    fonts: list[printing.Font] = field(default_factory=lambda: printing.fonts_in(None))
    handwriting_fonts: list[printing.Font] = field(default_factory=list)
    writers: list[list[Writer]] = field(default_factory=list)
    marks: dict[str, list[Strokes]] = field(default_factory=dict)
    letters: dict[str, list[Strokes]] = field(default_factory=dict)
    others: list[list[Strokes]] = field(default_factory=list)  # They are words and doodles.
    lines: list[Writing] = field(default_factory=list)  # They are real numbers.

    def any_writer(self, rng: Generator) -> Writer:
        if self.handwriting_fonts and rng.random() < FONT_SHARE:
            font = any_of(self.handwriting_fonts, rng)
            return lambda digit, rng: _traced(digit, font)
        if not self.writers or rng.random() < self.synthetic_share:
            return synthetic_writer(rng)
        return from_any_set(self.writers, rng)


def synthetic_writer(rng: Generator) -> Writer:
    hand, cursive = Hand.random(rng), rng.uniform(0, 0.7)
    habits = [pick(rng, "cursive" if rng.random() < cursive else "digits", d) for d in "0123456789"]
    return lambda digit, rng: hand.write(habits[digit], rng)


def geometric_writer(digit: int, rng: Generator) -> Shape:
    """Return a digit as a program draws it, whose straight strokes are as true as rulings."""
    return [smooth(run) for stroke in pick(rng, "digits", str(digit)) for run in stroke]


def any_of[T](choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def from_any_set[T](sets: Sequence[Sequence[T]], rng: Generator) -> T:
    """Return a member. A large set is picked more often than a small one, but not in proportion."""
    weights = np.sqrt([len(members) for members in sets]).cumsum()
    return any_of(sets[int(np.searchsorted(weights, rng.random() * weights[-1]))], rng)


@cache
def _traced(digit: int, font: printing.Font) -> Grey:
    return media.cropped(printing.in_font(str(digit), font), TRACED_HEIGHT)
