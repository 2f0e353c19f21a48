"""What a made-up line says, and how a reader is to spell it."""

import re
from collections.abc import Callable, Mapping

import numpy as np
from numpy.random import Generator

from inkwise.model.reading.alphabet import LETTERS, MARKS, SIGN, has_numerals, is_numeral

RAISED = "^"  # It is not written: the digits after it are cents, small and high.
UNSAID = "\0"  # It stands for a symbol that is written and left out of the label.
DIGIT_CHANCES = (0.11, 0.125, 0.095, 0.09, 0.1, 0.1, 0.085, 0.1, 0.095, 0.1)
LENGTHS = {1: 7, 2: 14, 3: 18, 4: 18, 5: 15, 6: 10, 7: 6, 8: 4, 9: 3, 10: 3, 12: 1, 16: 1}
OPENINGS = {"": 90, "$": 5, "€": 1, "#": 3, "=": 1}
CLOSINGS = {"": 38, "-": 16, ".-": 17, ".": 7, "=": 7, ".=": 4, ",-": 3, "/-": 1, "#": 4, "--": 1}
UNITS = ("kg", "km", "g", "m", "cm", "ml", "h", "x", "R", "A", "k", "am", "pm", "th", "nd")
HEADINGS = (
    *("Total", "No.", "Q.No.", "Date:", "Name", "Marks", "Score", "Room", "Page", "Qty", "Tel."),
    *("Sl.", "Roll", "ID", "Bill", "OUT", "IN", "SOLD", "Oil", "is", "to", "so", "of", "Q.", "Sum"),
)
COLUMN_LETTERS = "aabbccddeefhnxABCDEFMNPRT"
ENGLISH = "eeeeeeetttttaaaaaoooooiiiiinnnnsssshhhrrrrddlllccuummwffggyppbbvkjxqz"


def one_of[T](weights: Mapping[T, float], rng: Generator) -> T:
    place = rng.random() * sum(weights.values())
    for choice, weight in weights.items():
        if (place := place - weight) < 0:
            return choice
    return choice


def digits(count: int | np.integer, rng: Generator) -> str:
    text = "".join(map(str, rng.choice(10, count, p=DIGIT_CHANCES)))
    if rng.random() < 0.02:  # The digits of a run have to be counted.
        start = rng.integers(count)
        text = text[:start] + str(rng.choice(["1", text[0]])) * (count - start)
    if count > 1 and rng.random() < 0.1:  # At an end, a 1 is easily taken for a ruling.
        text = "1" + text[1:] if rng.random() < 0.6 else text[:-1] + "1"
    return text


def digit(rng: Generator) -> str:
    return "1" if rng.random() < 0.12 else digits(1, rng)


def score(rng: Generator) -> str:
    """Return what a narrow cell holds."""
    form = one_of(
        {"d": 30, "dd": 44, "1d": 8, "d½": 4, "½": 1, "d.d": 6, "-d": 3, "+d": 3, "d.": 1}, rng
    )
    return _filled(form, rng)


def measurement(rng: Generator) -> str:
    text = digits(one_of({1: 20, 2: 45, 3: 30, 4: 5}, rng), rng)
    if rng.random() < 0.5:
        text += one_of({".": 6, ",": 4}, rng) + digits(one_of({1: 6, 2: 3, 3: 1}, rng), rng)
        text = text.lstrip("0") if rng.random() < 0.4 else text
    return one_of({"": 86, "-": 12, "+": 2}, rng) + text + one_of({"": 92, "%": 4, ".": 4}, rng)


def amount(rng: Generator) -> str:
    """Return a sum of money as on a cheque: often round, grouped, and closed by a mark."""
    text = str(1 if rng.random() < 0.2 else rng.integers(1, 10)) + digits(rng.integers(1, 7), rng)
    if rng.random() < 0.55:
        kept = max(int(rng.integers(1, len(text) + 1)), len(text) - 4)
        text = text[:kept].ljust(len(text), "0")
    group = one_of({"": 30, ".": 55, ",": 15}, rng)
    text = f"{int(text):,}".replace(",", group)
    if rng.random() < 0.14:
        cents = rng.choice(["00", "50", digits(2, rng)])
        return text + one_of({"," if group == "." else ".": 4, RAISED: 1}, rng) + cents
    return one_of(OPENINGS, rng) + text + one_of(CLOSINGS, rng)


def date(rng: Generator) -> str:
    first, second = rng.permutation([rng.integers(1, 32), rng.integers(1, 13)])
    pad = "02" if rng.random() < 0.35 else ""
    year = one_of({"": 2, digits(2, rng): 5, str(rng.integers(1900, 2060)): 3}, rng)
    parts = f"{first:{pad}}", f"{second:{pad}}", year
    return one_of({"/": 65, "-": 20, ".": 15}, rng).join(filter(None, parts))


def formatted(rng: Generator) -> str:
    """Return a time, a phone number, a fraction, a sum or the like."""
    forms = {
        **{"d:dd": 9, "dd:dd": 11, "dd:dd:dd": 1, "d/d": 7, "dd/dd": 5, "d/dd": 3, "dd/ddd": 1},
        **{"ddd-dddd": 9, "ddd-ddd-dddd": 4, "(ddd)ddd-dddd": 12, "ddddd-dddd": 2, "dd-dd": 3},
        **{"d-ddd-dd-ddd-dddd": 2, "+dd-ddddd": 1, "(dd)": 3, "(ddd)": 2, "(d.dd)": 1, "d)": 1},
        **{"dd+dd": 2, "d+d-d": 1, "dd+d=dd": 1, "d*d": 1, "ddd-": 3, "dd%": 3, "dd½": 1},
    }
    return _filled(one_of(forms, rng), rng)


def slender(rng: Generator) -> str:
    """Return a short number that begins or ends with so little ink that a box may leave it out."""
    forms = {".d": 5, ".dd": 3, ".1": 1, "-d": 2, "-1": 1, "-ddd": 2, "(dd)": 2, "(ddd)": 2}
    forms |= {
        "1": 4,
        "11": 1,
        "10": 1,
        "1d": 3,
        "1dd": 3,
        "d1": 2,
        "dd1": 2,
        "1dddd": 2,
        "d/d": 2,
        "dd-": 1,
    }
    return _filled(one_of(forms, rng), rng)


def labelled(rng: Generator) -> str:
    """Return a number that touches a word."""
    number = digits(rng.integers(1, 4), rng)
    if rng.random() < 0.35:
        return number + rng.choice(UNITS)
    return rng.choice(["No", "Total", "Q", "A", "Rs", "Room"]) + rng.choice([*".:=", ""]) + number


def plain(rng: Generator) -> str:
    return digits(one_of(LENGTHS, rng), rng)


def any_number(rng: Generator) -> str:
    kinds: dict[Callable[[Generator], str], float] = {
        **{plain: 30, amount: 22, measurement: 12, formatted: 24},
        **{date: 8, score: 4, slender: 17, labelled: 3},
    }
    return one_of(kinds, rng)(rng)


def word(rng: Generator) -> str:
    if rng.random() < 0.25:
        return str(rng.choice(HEADINGS))
    if rng.random() < 0.1:
        return str(rng.choice(list(COLUMN_LETTERS)))
    text = "".join(ENGLISH[i] for i in rng.integers(len(ENGLISH), size=rng.integers(2, 9)))
    text = one_of({text: 5, text.title(): 3, text.upper(): 2}, rng)
    return text + one_of({"": 85, ":": 6, ".": 5, ",": 4}, rng)


def spelling(text: str) -> str:
    """Return a reader's symbol for each character, or UNSAID.

    A run of letters is one symbol. A closing point or comma is punctuation, and is left out.
    """
    if not has_numerals(text) and any(map(str.isalpha, text)):
        return LETTERS.ljust(len(text), UNSAID)
    symbols = "".join(
        c if is_numeral(c) or c in MARKS else LETTERS if c.isalpha() else SIGN for c in text
    )
    return re.sub(rf"(?<=\{LETTERS})\{LETTERS}|[.,](?=[.,{SIGN}]*$)", UNSAID, symbols)


def _filled(form: str, rng: Generator) -> str:
    supply = iter(digits(len(form), rng))
    return "".join(next(supply) if symbol == "d" else symbol for symbol in form)
