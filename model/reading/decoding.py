"""From the line network's chances at each step to a number."""

import re
from dataclasses import dataclass

import numpy as np

from inkwise.model.answers import DIGITS
from inkwise.model.reading.symbols import GAP_ID, LETTER, SIGN, SYMBOLS

# A minus and a point belong to a number only before its digits: "12.-" is 12.
NUMBER = re.compile(r"((?<!-)-[#]?)?((?<![.,?])[.,])?\d(.*\d)?")
WELL_FORMED = re.compile(r"-?[.,]?\d+([.,]\d+)*")


@dataclass(frozen=True)
class Glyph:
    symbol: str
    step: float  # where it was seen
    confidence: float


@dataclass(frozen=True)
class Decoded:
    text: str  # empty if the writing is no number
    confidence: float
    is_plain: bool  # well formed, with no letters about it
    glyphs: list[Glyph]  # all that was seen, digits or not


def number_in(written: str) -> str:
    """The number that a string of symbols holds, without the signs around it."""
    found = NUMBER.search(written)
    if not found or written.count(LETTER) >= sum(map(str.isdigit, written)):
        return ""
    inside = found[0].replace(f"-{SIGN}", "-")
    return re.sub(f"[{SIGN}{LETTER}]+", " ", inside)  # so that 3/4 does not become 34


def decode(chances: np.ndarray) -> Decoded:
    """The likeliest symbol at each step, with repeats merged and gaps dropped."""
    best = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    glyphs = []
    for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(best)], strict=True):
        if best[start] != GAP_ID:
            # A glyph's chance may be spread over neighbouring steps, any one of which would do.
            near = chances[max(0, start - 1) : end + 1, best[start]]
            glyphs.append(Glyph(SYMBOLS[best[start]], (start + end) / 2, _any(near)))
    written = "".join(glyph.symbol for glyph in glyphs)
    text, found = number_in(written), NUMBER.search(written)
    if not text or not found:
        return Decoded("", 0, False, glyphs)
    kept = glyphs[found.start() : found.end()]
    confidence = np.prod([glyph.confidence for glyph in kept]) * _nothing_missed(
        chances, best, kept
    )
    is_plain = LETTER not in written and bool(WELL_FORMED.fullmatch(text))
    return Decoded(text, float(confidence), is_plain, glyphs)


def _any(chances: np.ndarray) -> float:
    return float(1 - np.prod(1 - chances))


def _nothing_missed(chances: np.ndarray, best: np.ndarray, kept: list[Glyph]) -> float:
    """The chance that no step holds another symbol that would have changed the text."""
    rivals, steps = chances.copy(), np.arange(len(best))
    rivals[:, GAP_ID] = 0
    for neighbour in (-1, 0, 1):
        rivals[steps, best[np.clip(steps + neighbour, 0, len(best) - 1)]] = 0
    rivals[steps > kept[-1].step + 1, DIGITS:] = 0
    for glyph in kept:  # a rival on a glyph's own step is already counted in its confidence
        step = int(glyph.step)
        rivals[step] *= max(0, 1 - (1 - glyph.confidence) / max(rivals[step].sum(), 1e-12))
    return 1 - _any(rivals.sum(axis=1))
