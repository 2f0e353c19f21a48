"""What `read` answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from inkwise.model.answers import Status
from inkwise.model.explain.encoding import data_url
from inkwise.model.ink.grey import Grey
from inkwise.model.reading.symbols import SYMBOLS


@dataclass(frozen=True)
class Digit:
    digit: int
    confidence: float
    box: list[float]  # left, top, right, bottom


@dataclass(frozen=True)
class Steps:
    """The network's view of a number, from left to right."""

    input: str  # a PNG data URL
    stride: float  # pixels of it to a step
    symbols: str
    probabilities: list[list[float]]  # for each step, of each symbol

    @classmethod
    def of(cls, image: Grey, chances: np.ndarray, stride: float) -> Self:
        return cls(data_url(image), stride, SYMBOLS, chances.round(3).tolist())


@dataclass(frozen=True)
class Number:
    status: Status
    text: str
    confidence: float
    digits: list[Digit]
    steps: Steps | None = None


UNREAD = Number(Status.UNCERTAIN, "", 0.0, [])  # ink that may hold numbers; it bars `ok`


@dataclass(frozen=True)
class Line:
    page: int
    status: Status
    text: str
    confidence: float
    digits: list[Digit]
    numbers: list[Number]

    @classmethod
    def of(cls, page: int, regions: list[Number]) -> Self:
        numbers = [number for number in regions if number.text]
        digits = [digit for number in numbers for digit in number.digits]
        return cls(page, *_joined(regions, " "), digits, numbers)


@dataclass(frozen=True)
class Reading:
    model: str
    version: str
    status: Status
    text: str
    confidence: float
    lines: list[Line]
    pages: list[Status]

    @classmethod
    def of(cls, model: str, version: str, pages: list[list[Line]]) -> Self:
        lines = [line for page in pages for line in page]
        read, statuses = [line for line in lines if line.text], [_joined(p, "")[0] for p in pages]
        return cls(model, version, *_joined(lines, "\n"), read, statuses)


def _joined(parts: Sequence[Number | Line], separator: str) -> tuple[Status, str, float]:
    """A whole is `ok` only if every number in it is. Parts without digits are passed over."""
    read = [part for part in parts if part.text]
    is_doubtful = any(part.status == Status.UNCERTAIN for part in parts)
    if not read and not is_doubtful:
        return Status.NOT_A_DIGIT if parts else Status.BLANK, "", 0.0
    status = Status.UNCERTAIN if is_doubtful else Status.OK
    confidence = round(math.prod(part.confidence for part in read), 6)
    return status, separator.join(part.text for part in read), confidence
