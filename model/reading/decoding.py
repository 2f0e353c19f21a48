"""From the line network's chances at each step to a number."""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkwise.model.reading.spaces import Space
from inkwise.model.reading.symbols import GAP, GAP_ID, LETTER, SIGN, SYMBOLS

# A minus and a point belong to a number only before its digits: "12.-" is 12.
NUMBER = re.compile(r"((?<!-)-[#]?)?((?<![.,?])[.,])?\d(.*\d)?")
WELL_FORMED = re.compile(r"-?[.,]?\d+([.,]\d+)*")
DOUBTFUL = re.compile(r"[?]|--[\d.,#]*\d")  # a letter, or dashes that may be a minus
WORD_END = re.compile(r"[?]\d?[?][.,#]?$")
NUMBER_START = re.compile(r"[-#]?\d")
LISTED = re.compile(r"\d[.,]$")  # before a wide space: "98, 48" may be one number or two
ITEM = re.compile(r"\d\d?[.]")  # before a word's space: "1. 250" may be a list's first item
LABELLED = re.compile(r"([?][.#-]+\d|[2-9]\d|\d[2-9])[\d.,]*$")  # "No.5", "Room12", not "Bill"
BEAM = 10
UNLIKELY = 1e-3
# Letters and doodles are rarer in use than in training, and an odd digit is easily taken for one.
PRIORS = np.array([0.2 if symbol == LETTER else 1 for symbol in SYMBOLS])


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
    in_number: bool


@dataclass(frozen=True)
class Decoded:
    text: str  # empty if the writing is no number
    confidence: float
    is_plain: bool  # well formed, with no letters about it
    glyphs: list[Glyph]  # all that was seen, digits or not


@lru_cache(256)
def number_in(written: str) -> str:
    """The number that a string of symbols holds, without the signs around it."""
    found = NUMBER.search(written)
    digits = sum(map(str.isdigit, written))
    is_word = written.count(LETTER) > digits - (digits < 2) and not LABELLED.search(written)
    if not found or is_word:
        return ""
    inside = found[0].replace(f"-{SIGN}", "-")
    return re.sub(f"[{SIGN}{LETTER}]+", " ", inside)  # so that 3/4 does not become 34


def decode(chances: np.ndarray, spaces: Sequence[Space] = ()) -> Decoded:
    """The likeliest number. Its confidence is summed over all the ways of writing it."""
    chances = chances * PRIORS / (chances @ PRIORS)[:, None]
    ways: defaultdict[str, list[Way]] = defaultdict(list)
    for way in _likely_ways(chances):
        ways[" ".join(filter(None, map(number_in, _words(way, spaces))))].append(way)
    totals = {text: sum(way.chance for way in own) for text, own in ways.items()}
    text = max(totals, key=totals.__getitem__)
    best = ways[text][0]
    words = [(word, bool(number_in(word))) for word in _words(best, spaces)]
    in_numbers = [is_number for word, is_number in words for _ in word]
    glyphs = [
        _glyph(chances, *own) for own in zip(best.written, best.steps, in_numbers, strict=True)
    ]
    is_doubtful = any(DOUBTFUL.search(word) for word, is_number in words if is_number) or any(
        after[:1].isdigit()
        and (LISTED.search(before) if space.is_wide else space.is_clear and ITEM.fullmatch(before))
        for before, after, space in _at(best, spaces)
    )
    is_plain = bool(WELL_FORMED.fullmatch(text)) and not is_doubtful
    return Decoded(text, min(1, totals[text]), is_plain, glyphs)


def _at(way: Way, spaces: Sequence[Space]) -> Iterator[tuple[str, str, Space]]:
    """What is written before each space, and after it."""
    for space in spaces:
        place = bisect(way.steps, space.step)
        yield way.written[:place], way.written[place:], space


def _words(way: Way, spaces: Sequence[Space]) -> list[str]:
    """Parted where a word ends or begins, or between digits that stand well apart."""
    cuts = [
        len(before)
        for before, after, space in _at(way, spaces)
        if WORD_END.search(before)
        or after.startswith(LETTER * 2)
        or (space.is_wide and before[-1:].isdigit() and NUMBER_START.match(after))
    ]
    return [way.written[start:end] for start, end in pairwise([0, *cuts, len(way.written)])]


def _likely_ways(chances: np.ndarray) -> list[Way]:
    """CTC's prefix search (Graves 2012), the likeliest first.

    Each step's likeliest symbol alone would lose a glyph whose chance is spread over two steps.
    """
    is_busy = chances[:, :GAP_ID].max(axis=1) > UNLIKELY
    is_heard = is_busy | np.append(False, is_busy[:-1])  # of several gaps, the first will do
    options: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
    likely = np.nonzero(is_heard[:, None] & (chances > UNLIKELY))
    for step, place, chance in zip(*(v.tolist() for v in (*likely, chances[likely])), strict=True):
        options[step].append((chance, SYMBOLS[place]))
    beam = [(float(chances[~is_heard, GAP_ID].prod()), "", GAP, tuple[int, ...]())]
    for step, own in options.items():
        own.sort(reverse=True)
        least = UNLIKELY * beam[0][0] * own[0][0]
        grown: dict[tuple[str, str], tuple[float, tuple[int, ...]]] = {}
        for so_far, written, last, steps in beam:
            for chance, symbol in own:
                if so_far * chance < least:
                    break
                is_new = symbol not in (GAP, last)
                key = written + symbol * is_new, symbol
                before, first_steps = grown.get(key) or (0, steps + (step,) * is_new)
                grown[key] = before + so_far * chance, first_steps
        beam = sorted([(p, *key, steps) for key, (p, steps) in grown.items()], reverse=True)[:BEAM]
    return [Way(written, steps, chance) for chance, written, _, steps in beam]


def _glyph(chances: np.ndarray, symbol: str, step: int, in_number: bool) -> Glyph:
    """Its chance may be spread over neighbouring steps, any one of which would do."""
    first = max(0, step - 1)
    near = chances[first : step + 2, SYMBOLS.index(symbol)].tolist()
    middle = first + 0.5 + sum(place * chance for place, chance in enumerate(near)) / sum(near)
    return Glyph(symbol, middle, 1 - math.prod(1 - chance for chance in near), in_number)
