"""A labelled sample, as its file holds it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from inkwise.model.answers import CLASS_NAMES, NOT_A_DIGIT, SEVERAL_DIGITS
from inkwise.model.digits.framing import frame
from inkwise.model.digits.preparation import crop_writing
from inkwise.model.errors import BadInput
from inkwise.model.ink import Ink
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes
from inkwise.model.normaliser import Normaliser

Skip = Callable[[str], None]  # told what is left out, and why

NONE = CLASS_NAMES[NOT_A_DIGIT]
LABEL = re.compile(rf"(?=.*[0-9½])[-0-9.,+/:()%½]+|{NONE}")
# Programs write 7.0, 7.000000 or 7.0e+00. Two or three zeros are a person's price or measurement.
FLOAT_DIGIT = re.compile(r"[0-9]([.,]0|[.,]0{4,}|([.,]0+)?e[+-]?0+)?")
DASH = re.compile("[\u2010-\u2015\u2212]")
SPACE_BY_A_SIGN = re.compile(r" (?=[-+/:()%½])|(?<=[-+/:()]) ")


@dataclass(frozen=True, slots=True)
class Sample:
    stored: Callable[[], bytes] | np.ndarray | Strokes  # an image file is read only when needed
    label: str  # a number's text as written or "none", if it is a usable one
    place: str  # the file or row, for messages
    writer: str | None = None
    kind: str | None = None  # what a non-digit is: a word, a sign, the subject of a sketch

    @property
    def content(self) -> bytes | np.ndarray | Strokes:
        return self.stored() if callable(self.stored) else self.stored

    @property
    def has_label(self) -> bool:
        return bool(LABEL.fullmatch(self.label))

    @property
    def class_id(self) -> int:
        return CLASS_NAMES.index(self.label) if self.label in CLASS_NAMES else SEVERAL_DIGITS

    def ink(self) -> Ink:
        content = self.content
        if isinstance(content, bytes):
            return Ink.from_bytes(content)
        return (Ink.from_pixels if isinstance(content, np.ndarray) else Ink.from_strokes)(content)

    def page(self) -> Page:
        """Return the first page, with all the detail that a line reader needs."""
        return next(self.ink().pages())

    def normalised(self, normaliser: Normaliser) -> tuple[Grey | None, Grey | None]:
        """Return the network's input, and the writing that it was made of."""
        writing = self.writing()
        return None if writing is None else frame(writing, normaliser), writing

    def writing(self) -> Grey | None:
        """Return the writing at its own size, lifted off its paper, or None if there is none."""
        try:
            return crop_writing(self.ink())
        except BadInput as error:
            raise BadInput(f"{self.place}: {error}") from error


def tidy_label(value: object) -> str:
    """Return a label in its plain spelling: " None " is none, and $30,000 is 30,000."""
    return _tidied(str(value))


@lru_cache(1024)
def _tidied(label: str) -> str:
    # NFKC turns full-width digits into plain ones, but it would also take ½ apart.
    text = "½".join(unicodedata.normalize("NFKC", part) for part in label.split("½"))
    text = "".join(symbol for symbol in text if unicodedata.category(symbol) != "Sc")
    return SPACE_BY_A_SIGN.sub("", DASH.sub("-", text)).strip().lower()


def with_floats_as_digits(samples: list[Sample]) -> list[Sample]:
    """Return one file's samples with 7 for 7.0, if all its numbers are such single digits."""
    numbers = {sample.label for sample in samples if sample.has_label} - {NONE}
    if not all(map(FLOAT_DIGIT.fullmatch, numbers)):
        return samples
    return [
        replace(s, label=s.label[0]) if s.label[1:] and FLOAT_DIGIT.fullmatch(s.label) else s
        for s in samples
    ]
