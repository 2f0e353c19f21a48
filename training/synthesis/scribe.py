"""The supply of writing that scenes are filled with."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from inkwise.model.reading.alphabet import LETTERS
from inkwise.training.synthesis import scribbles, texts
from inkwise.training.synthesis.glyphs import Hand
from inkwise.training.synthesis.hands import Hands, any_of, from_any_set
from inkwise.training.synthesis.lettering import HEIGHT, Handwriting, drawn
from inkwise.training.synthesis.lines import typeset, write_line
from inkwise.training.synthesis.writing import Writing

Kind = Literal["digit", "score", "measurement", "amount", "number", "comb", "word", "mark"]

TEXTS: dict[Kind, Callable[[Generator], str]] = {
    "digit": texts.digit,
    "score": texts.score,
    "measurement": texts.measurement,
    "amount": texts.amount,
    "number": texts.any_number,
    "comb": lambda rng: texts.digits(rng.integers(2, 9), rng),
    "word": texts.word,
    "mark": lambda rng: texts.one_of({"-": 7, "(": 2, ")": 2, "+": 2, "*": 2, "=": 1, "#": 1}, rng),
}
REAL_SHARES: dict[Kind, float] = {"measurement": 0.35, "number": 0.08}
FRACTION_SHARE = 0.05
REMEMBERED = 400


class Scribe:
    def __init__(self, hands: Hands, reuse: float, rng: Generator) -> None:
        """Writing is the slow part of a scene, so the share `reuse` of it is used again."""
        self._hands, self._reuse, self._rng = hands, reuse, rng
        self._recent: dict[object, deque[Writing]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def write(self, kind: Kind, printed: bool = False, is_scenery: bool = False) -> Writing:
        """Return some writing. Scenery will be all but cut off, so it need not be new."""
        recent = self._recent[kind, printed]
        if len(recent) > 20 and (is_scenery or self._rng.random() < self._reuse):
            return any_of(recent, self._rng)
        recent.append(self._printed(kind) if printed else self._handwritten(kind))
        return recent[-1]

    def _printed(self, kind: Kind) -> Writing:
        text = TEXTS["word" if kind == "mark" else kind](self._rng)
        return typeset(text.replace("½", "5"), any_of(self._hands.fonts, self._rng))

    def _handwritten(self, kind: Kind) -> Writing:
        hands, rng = self._hands, self._rng
        if hands.lines and rng.random() < REAL_SHARES.get(kind, 0):
            return any_of(hands.lines, rng)
        hand = Handwriting.random(hands, rng)
        if kind == "word" and rng.random() < 0.85:
            return self._word_or_doodle(hand.pen)
        if kind in ("number", "score") and rng.random() < FRACTION_SHARE:
            over, under = rng.integers(1, 10, 2).tolist()
            symbols = "½" if (over, under) == (1, 2) else f"{over}/{under}"
            is_stacked = rng.random() < 0.65
            return Writing.whole(hand.fraction(over, under, 0.8, is_stacked, rng), symbols)
        return write_line(TEXTS[kind](rng), hand, rng, in_comb=kind == "comb")

    def _word_or_doodle(self, pen: float) -> Writing:
        hands, rng = self._hands, self._rng
        if hands.handwriting_fonts and rng.random() < 0.25:
            word = typeset(texts.word(rng), any_of(hands.handwriting_fonts, rng))
            return replace(word, is_printed=False)
        is_real = hands.others and rng.random() < 0.88
        strokes = from_any_set(hands.others, rng) if is_real else scribbles.non_digit(rng)
        strokes = Hand.random(rng).rewrite(strokes, rng)
        wide, high = np.ptp(np.concatenate(strokes), axis=0) + 1e-6
        ink = drawn(strokes, HEIGHT * np.clip(wide / high, 1, 7), rng.uniform(0.6, 1.1) * pen)
        writing = Writing.whole(ink, LETTERS)
        return replace(writing, box=replace(writing.box, height=max(writing.box.height, HEIGHT)))
