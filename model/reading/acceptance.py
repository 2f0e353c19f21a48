"""The one place that decides what is `ok`."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from inkwise.model.answers import Status
from inkwise.model.reading.cores import CLEAR_CORE
from inkwise.model.reading.decoding import is_well_formed
from inkwise.model.reading.patterns import Expectation
from inkwise.model.reading.recognition import Word

LEGIBLE = 0.4  # A guess whose symbols are each less likely than this is not given as text.
CLOSING_DASH = re.compile(r"[./]?-+$")
ITEM, ITEM_GAP = re.compile(r"\d\d?[.](?=\d)"), 0.3  # The gap is in heights.
NOTICEABLE = 0.3  # Writing that is this likely to be a number must be accounted for.


def presence(word: Word) -> float:
    """Return the probability that a number stands here."""
    return _visibility(word) * _numerals(word)


def is_number(word: Word) -> bool:
    if not word.text or _numerals(word) <= 0.5:
        return False
    return _visibility(word) * _probability(word, word.text) ** (1 / len(word.text)) > LEGIBLE


def is_unexplained(word: Word) -> bool:
    """Tell whether writing that gives no number may still be one."""
    if is_number(word):
        return False
    found = word.detection
    # The reader takes a fine, straight 1 for a ruling, so the detector alone speaks for a stroke.
    is_stroke = not word.symbols and found.box.width < found.box.height / 2
    likeliest = max((p for text, p in word.probabilities.items() if text), default=0)
    faint_guess = likeliest if found.score < CLEAR_CORE else 0
    as_stroke = found.score * found.numerals if is_stroke else 0
    return max(presence(word), faint_guess, as_stroke) > NOTICEABLE


def confidence(word: Word, text: str) -> float:
    """Return the probability that this text is right. A point and a comma count as the same."""
    return round(_probability(word, text) * _visibility(word), 6)


def status_of(word: Word, enough: float, expected: Expectation) -> Status:
    """Return a number's status."""
    is_sure = confidence(word, word.text) >= enough
    is_plain = is_well_formed(word.symbols) and expected.fits(word.text) and not word.is_suspect
    return Status.OK if is_sure and is_plain and not _may_be_an_item(word) else Status.UNCERTAIN


def combined(
    statuses: Iterable[Status], confidences: Iterable[float], min_confidence: float
) -> tuple[Status, float]:
    """Return the status and the confidence of a whole, from those of its parts.

    It is `ok` only if no part is in doubt, and its own confidence is what the caller asked for.
    """
    found, factors = set(statuses), list(confidences)
    product = round(math.prod(factors), 6) if factors else 0.0
    if Status.UNCERTAIN in found or (Status.OK in found and product < min_confidence):
        return Status.UNCERTAIN, product
    return next((s for s in (Status.OK, Status.NOT_A_DIGIT) if s in found), Status.BLANK), product


def _may_be_an_item(word: Word) -> bool:
    """Tell whether print has a space after its point, as the first item of a list has: 1. 250."""
    if word.detection.printed < 0.5 or not (item := ITEM.match(word.symbols)):
        return False
    point, digit = word.glyph_boxes[item.end() - 1 : item.end() + 1]
    gap = point.from_page((digit.x, digit.y))[0] - (point.width + digit.width) / 2
    return bool(gap > ITEM_GAP * word.detection.box.height)


def _numerals(word: Word) -> float:
    """Return the probability that writing holds digits, as a mean of both networks' opinions."""
    # What the search did not reach counts as digits only as far as the detector saw writing.
    found = sum(p for text, p in word.probabilities.items() if text)
    by_recogniser = found + _visibility(word) * (1 - sum(word.probabilities.values()))
    by_detector = word.detection.numerals if len(word.view.parts) == 1 else by_recogniser
    return (by_detector + 2 * by_recogniser) / 3


def _probability(word: Word, text: str) -> float:
    same = meaning(text)
    return min(1, sum(p for own, p in word.probabilities.items() if meaning(own) == same))


@lru_cache(1024)
def meaning(text: str) -> str:
    """Return one spelling for texts that differ in the kind of a point or of a closing dash."""
    return CLOSING_DASH.sub("-", text.replace(",", "."))


def _visibility(word: Word) -> float:
    return min(1, word.detection.score / CLEAR_CORE)
