"""What a made-up line says, in a line reader's symbols."""

from numpy.random import Generator

from inkwise.model.reading.symbols import LETTER, SIGN

RAISED = "^"  # unwritten: the digits after it are cents, small and high. It is read as a sign.
LOOKALIKES = {"o": 0, "l": 1}  # letters that only the word around them tells from these digits
SLASH = "/"  # a sign that looks like a 1, but is longer and never leads
LENGTHS = (0.09, 0.12, 0.15, 0.19, 0.17, 0.11, 0.07, 0.04, 0.03, 0.03)  # chances of 1 to 10 digits
DIGIT_CHANCES = (0.11, 0.13, 0.095, 0.085, 0.1, 0.1, 0.085, 0.1, 0.095, 0.1)
BETWEEN = {".": 0.54, ",": 0.36, "-": 0.035, SLASH: 0.04, SIGN: 0.02, LETTER: 0.005}
BEFORE = {"": 0.85, "-": 0.08, SIGN: 0.06, f"{SIGN}-": 0.003, LETTER * 2: 0.007}
AFTER = {"-": 0.3, ".-": 0.26, ".": 0.1, SIGN: 0.13, f".{SIGN}": 0.06, SLASH: 0.015, ",-": 0.055,
         f".{SLASH}": 0.02, "--": 0.03, LETTER: 0.01, LETTER * 2: 0.02}  # fmt: skip


def any_text(rng: Generator, word_share: float) -> str:
    if rng.random() < word_share:
        return _word(rng.choice([1, 1, 2, 3, 4, 5, 6, 7]), rng)
    kind = rng.random()
    digits = rng.choice(10, rng.choice(len(LENGTHS), p=LENGTHS) + 1, p=DIGIT_CHANCES)
    if rng.random() < 0.15:  # as real amounts often do (Benford's law)
        digits[0] = 1
    if rng.random() < 0.25:  # round amounts
        digits[rng.integers(len(digits)) + (rng.random() < 0.9) :][:4] = 0
    if rng.random() < 0.015:  # a run, whose digits have to be counted
        digits[rng.integers(len(digits)) :] = rng.choice([1, digits[0]])
    text = "".join(map(str, digits))
    if kind < 0.28:
        for _ in range(1 + (rng.random() < 0.2)):
            at = int(rng.integers(rng.random() > 0.12, min(5, len(text)) + 1))
            if text[max(0, at - 1) : at + 1].isdigit():
                text = text[:at] + _one_of(BETWEEN, rng) + text[at:]
    if kind > 0.975 and len(text) > 1:
        return f"{text[:4]}{RAISED}{rng.choice([0, 50, int(rng.integers(100))]):02}"
    if kind > 0.96:
        label = _word(int(rng.integers(2, 5)), rng).rstrip("ol")
        return label + rng.choice(["", "", ".", SIGN]) + text
    if rng.random() < 0.25:
        text = text[: rng.integers(2, 7)] + _one_of(AFTER, rng)
    return _one_of(BEFORE, rng) + text


def _word(length: int, rng: Generator) -> str:
    letters = [LETTER] * length
    for _ in range(rng.integers(1 + length // 2) if length > 2 else 0):
        letters[rng.integers(1, length)] = rng.choice(list(LOOKALIKES))
    return "".join(letters)


def as_read(text: str) -> str:
    """In a reader's own symbols."""
    meanings = dict.fromkeys(LOOKALIKES, LETTER) | dict.fromkeys((RAISED, SLASH), SIGN)
    return text.translate(str.maketrans(meanings))


def _one_of(chances: dict[str, float], rng: Generator) -> str:
    return list(chances)[rng.choice(len(chances), p=list(chances.values()))]
