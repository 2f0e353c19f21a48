"""From the line network's chances at each step to a number."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkwise.model.reading.symbols import GAP, GAP_ID, LETTER, SIGN, SYMBOLS

# A minus and a point belong to a number only before its digits: "12.-" is 12.
NUMBER = re.compile(r"((?<!-)-[#]?)?((?<![.,?])[.,])?\d(.*\d)?")
WELL_FORMED = re.compile(r"-?[.,]?\d+([.,]\d+)*")
BEAM = 10
UNLIKELY = 1e-3


class Way(NamedTuple):
    """Symbols that the steps may spell, the step of each, and the chance of that."""

    written: str
    steps: tuple[int, ...]
    chance: float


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
    """The likeliest number. Its confidence is summed over all the ways of writing it."""
    ways: defaultdict[str, list[Way]] = defaultdict(list)
    for way in _likely_ways(chances):
        ways[number_in(way.written)].append(way)
    totals = {text: sum(way.chance for way in own) for text, own in ways.items()}
    text = max(totals, key=totals.__getitem__)
    written, steps, _ = ways[text][0]
    glyphs = [_glyph(chances, symbol, step) for symbol, step in zip(written, steps, strict=True)]
    is_plain = LETTER not in written and bool(WELL_FORMED.fullmatch(text))
    return Decoded(text, min(1, totals[text]), is_plain, glyphs)


def _likely_ways(chances: np.ndarray) -> list[Way]:
    """CTC's prefix search (Graves 2012), the likeliest first.

    Each step's likeliest symbol alone would lose a glyph whose chance is spread over two steps.
    """
    is_busy = chances[:, :GAP_ID].max(axis=1) > UNLIKELY
    is_heard = is_busy | np.append(False, is_busy[:-1])  # of several gaps, the first will do
    beam = {("", GAP): Way("", (), float(chances[~is_heard, GAP_ID].prod()))}
    for step in np.flatnonzero(is_heard).tolist():
        row = zip(chances[step].tolist(), SYMBOLS, strict=True)
        options = sorted((option for option in row if option[0] > UNLIKELY), reverse=True)
        grown: dict[tuple[str, str], Way] = {}
        for (_, last), (written, steps, so_far) in beam.items():
            for chance, symbol in options:
                is_new = symbol not in (GAP, last)
                key = written + symbol * is_new, symbol
                way = grown.get(key) or Way(key[0], steps + (step,) * is_new, 0)
                grown[key] = Way(way.written, way.steps, way.chance + so_far * chance)
        ranked = sorted(grown.items(), key=lambda item: -item[1].chance)[:BEAM]
        beam = {key: way for key, way in ranked if way.chance >= UNLIKELY * ranked[0][1].chance}
    return list(beam.values())


def _glyph(chances: np.ndarray, symbol: str, step: int) -> Glyph:
    """Its chance may be spread over neighbouring steps, any one of which would do."""
    first = max(0, step - 1)
    near = chances[first : step + 2, SYMBOLS.index(symbol)].tolist()
    middle = first + 0.5 + sum(place * chance for place, chance in enumerate(near)) / sum(near)
    return Glyph(symbol, middle, 1 - math.prod(1 - chance for chance in near))
