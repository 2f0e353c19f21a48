"""A form file: one sheet's picture, and the named boxes to read on every other."""

import base64
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Literal, Self

import pydantic

from inkwise.model.errors import BadInput, TooLarge, describe
from inkwise.model.ink.checks import check_bytes
from inkwise.model.ink.decode import read_file
from inkwise.model.limits import DEFAULT_LIMITS, Limits
from inkwise.model.reading.patterns import Expectation
from inkwise.model.schema import Strict

MOST_FIELDS = 1_000
MOST_VALUES = 20 * MOST_FIELDS
SMALLEST_SIDE = 4


class Field(Expectation):
    name: str = pydantic.Field(max_length=200)
    box: tuple[float, float, float, float]

    @pydantic.model_validator(mode="after")
    def _check_name_and_box(self) -> Self:
        if not self.name.strip():
            raise ValueError("name is empty")
        left, top, right, bottom = self.box
        if min(right - left, bottom - top) < SMALLEST_SIDE:
            raise ValueError(
                f"box must be left, top, right and bottom, at least {SMALLEST_SIDE} pixels apart"
            )
        return self


class _File(Strict):
    format: Literal[1]
    image: str = pydantic.Field(min_length=1)
    fields: tuple[Field, ...] = pydantic.Field(min_length=1, max_length=MOST_FIELDS)

    @pydantic.model_validator(mode="after")
    def _check_names(self) -> Self:
        name, count = Counter(own.name for own in self.fields).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} fields are named {name!r}, and each needs its own name")
        return self


@dataclass(frozen=True)
class Form:
    image: bytes = field(repr=False)
    fields: tuple[Field, ...]
    image_file: Path | None = field(default=None, compare=False)

    @classmethod
    def load(cls, path: Path, limits: Limits = DEFAULT_LIMITS) -> Self:
        """Return the form in a file, whose image may lie beside it."""
        given = _parsed(read_file(path, limits))
        if given.image.startswith("data:"):
            return cls(_from_data_url(given.image), given.fields)
        if len(given.image) > 1_000 or "\0" in given.image:
            raise BadInput("The form's image must be a file's name, or a data URL.")
        image_file = path.parent / PureWindowsPath(given.image).as_posix()
        return cls(read_file(image_file, limits), given.fields, image_file)

    @classmethod
    def from_bytes(cls, content: bytes, limits: Limits = DEFAULT_LIMITS) -> Self:
        """Return the form in a file's content. It opens no file, so the image is a data URL."""
        check_bytes(len(content), limits)
        given = _parsed(content)
        return cls(_from_data_url(given.image), given.fields)


def _parsed(content: bytes) -> _File:
    if sum(map(content.count, (b",", b"[", b"{"))) > MOST_VALUES:
        raise TooLarge(f"A form is a JSON file of up to {MOST_FIELDS:,} fields, and this is not.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The form is not JSON in UTF-8 ({error}). Save it again.") from None
    try:
        return _File.model_validate(document)
    except pydantic.ValidationError as error:
        raise BadInput(f"The form is not valid: {describe(error)}.") from None


def _from_data_url(url: str) -> bytes:
    head, _, encoded = url.partition(",")
    if not (head.startswith("data:") and head.endswith(";base64")):
        raise BadInput("The form's image must be a data URL here: data:image/jpeg;base64,...")
    try:
        return base64.b64decode(encoded + "==")
    except ValueError:
        raise BadInput("The form's image is not valid base64. Save the form again.") from None
