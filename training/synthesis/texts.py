"""What a made-up line says, in a line reader's symbols."""

from numpy.random import Generator

from inkwise.model.reading.symbols import LETTER, SIGN

RAISED = "^"  # unwritten: the digits after it are cents, small and high. It is read as a sign.
LOOKALIKES = {"o": 0, "l": 1}  # letters that only the word around them tells from these digits
LENGTHS = (0.12, 0.07, 0.1, 0.16, 0.16, 0.13, 0.11, 0.08, 0.07)  # the chances of 1 to 9 digits
BETWEEN = {".": 0.5, ",": 0.4, "-": 0.03, SIGN: 0.06, LETTER: 0.01}
BEFORE = {"": 0.82, "-": 0.1, SIGN: 0.07, LETTER * 2: 0.01}
AFTER = {"-": 0.3, ".-": 0.27, ".": 0.1, SIGN: 0.16, f".{SIGN}": 0.06, ",-": 0.05, "--": 0.04,
         LETTER: 0.02}  # fmt: skip


def any_text(rng: Generator, word_share: float) -> str:
    if rng.random() < word_share:
        return _word(rng.choice([1, 1, 2, 3, 4, 5, 6, 7]), rng)
    kind = rng.random()
    digits = rng.integers(10, size=rng.choice(len(LENGTHS), p=LENGTHS) + 1)
    if rng.random() < 0.25:  # round amounts
        digits[rng.integers(len(digits)) + (rng.random() < 0.9) :] = 0
    text = "".join(map(str, digits))
    if kind < 0.32:
        for _ in range(1 + (rng.random() < 0.2)):
            at = int(rng.integers(rng.random() > 0.06, min(5, len(text)) + 1))
            if text[max(0, at - 1) : at + 1].isdigit():
                text = text[:at] + _one_of(BETWEEN, rng) + text[at:]
    if kind > 0.975 and len(text) > 1:
        return f"{text[:4]}{RAISED}{rng.choice([0, 50, int(rng.integers(100))]):02}"
    if kind > 0.965:
        return f"{_word(int(rng.integers(2, 5)), rng).rstrip('ol')}{text}"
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
    return text.translate(str.maketrans(dict.fromkeys(LOOKALIKES, LETTER) | {RAISED: SIGN}))


def _one_of(chances: dict[str, float], rng: Generator) -> str:
    return list(chances)[rng.choice(len(chances), p=list(chances.values()))]
