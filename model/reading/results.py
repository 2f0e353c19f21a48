"""What `read` answers."""

from dataclasses import dataclass, field
from typing import Final, Literal

from inkwise.model.answers import Status

NO_MATCH: Final = "no_match"  # This is the status of a page that does not show the form.


@dataclass(frozen=True)
class Digit:
    digit: int
    confidence: float
    box: list[float]  # It is left, top, right and bottom.


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True)
class Steps:
    """The network's view of a number, from left to right."""

    input: str  # It is a PNG data URL.
    stride: float  # One step is this many of its pixels.
    symbols: str
    probabilities: list[list[float]]  # Each step has one for each symbol.


@dataclass(frozen=True)
class Number:
    status: Status
    text: str
    confidence: float
    box: list[float]
    printed: bool
    alternatives: list[Alternative]
    digits: list[Digit]
    steps: Steps | None = None


Cell = Number  # Its box is the whole cell, and its text may be empty.


@dataclass(frozen=True)
class Table:
    page: int
    box: list[float]
    cells: list[list[Cell]]  # A merged cell's content is in its first position.


@dataclass(frozen=True)
class Line:
    page: int
    status: Status
    text: str
    confidence: float
    digits: list[Digit]
    numbers: list[Number]


@dataclass(frozen=True)
class Unread:
    """Writing that gave no number, and may be one."""

    page: int
    box: list[float]


@dataclass(frozen=True)
class Reading:
    model: str
    version: str
    status: Status
    text: str
    confidence: float
    lines: list[Line]
    pages: list[Status]
    unread: list[Unread]
    tables: list[Table] = field(default_factory=list)
    maps: list[str] | None = None  # With the steps, each page has the detector's map as a PNG.


@dataclass(frozen=True)
class FormPage:
    page: int
    status: Status | Literal["no_match"]
    fields: dict[str, Cell]
    rotation: int = 0  # The form lies on the page turned clockwise by so many degrees.


@dataclass(frozen=True)
class FormReading:
    model: str
    version: str
    pages: list[FormPage]
