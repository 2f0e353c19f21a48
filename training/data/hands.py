"""The people in some data sets, as a line composer needs them."""

from collections import defaultdict
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import DIGITS, NOT_A_DIGIT
from inkwise.model.errors import BadInput
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console
from inkwise.training.synthesis.hands import Hands, Shape, Writer, synthetic_writer
from inkwise.training.synthesis.punctuation import MARKS

FULL_INK = 280  # It lies past white, so that more than the darkest pixel is solid.
HAND_SIZE = 400  # Digits of unknown writers are grouped by their slant into hands of this many.


def add_glyphs(hands: Hands, samples: list[Sample]) -> None:
    """Add one set's digits as writers, and its other drawings as marks, letters and doodles."""
    if writers := _writers([sample for sample in samples if sample.class_id < DIGITS]):
        hands.writers.append(writers)
    others = []
    for sample in samples:
        strokes: Any = sample.stored
        if sample.class_id == NOT_A_DIGIT and isinstance(strokes, list) and strokes:
            kind = sample.kind or ""
            if kind in MARKS:
                hands.marks.setdefault(kind, []).append(strokes)
            elif not any(map(str.isdigit, kind)):
                others.append(strokes)
            if len(kind) == 1 and kind.isalpha():
                hands.letters.setdefault(kind, []).append(strokes)
    hands.others += [others] if others else []


def _writers(samples: list[Sample]) -> list[Writer]:
    by_writer: defaultdict[object, list[Sample]] = defaultdict(list)
    for rank, sample in enumerate(sorted(samples, key=_slant)):
        by_writer[sample.writer or rank // HAND_SIZE].append(sample)
    return list(map(_writer, by_writer.values()))


def _slant(sample: Sample) -> float:
    if not isinstance(sample.stored, np.ndarray) or sample.stored.ndim != 2:
        return 0
    moments = cv2.moments(sample.stored.astype(np.float32))
    return moments["mu11"] / (moments["mu02"] or 1)


def _writer(samples: list[Sample]) -> Writer:
    by_digit = defaultdict(list)
    for sample in samples:
        by_digit[sample.class_id].append(sample)

    @cache
    def glyph(digit: int, place: int) -> Shape | None:
        sample = by_digit[digit][place]
        if isinstance(sample.stored, list):
            return sample.stored or None
        try:
            lifted = sample.writing()
        except BadInput as error:
            console.print(f"Skipped {error}")
            return None
        return (
            None if lifted is None else cv2.convertScaleAbs(lifted, alpha=FULL_INK / lifted.max())
        )

    def write(digit: int, rng: Generator) -> Shape:
        own = glyph(digit, int(rng.integers(len(by_digit[digit])))) if by_digit[digit] else None
        return synthetic_writer(rng)(digit, rng) if own is None else own

    return write
