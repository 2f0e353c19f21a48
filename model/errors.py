"""Faults that a user can mend. Each message names the cause and the cure."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InkwiseError(Exception):
    """A wrong call, as opposed to a bug."""


class BadInput(InkwiseError):
    """A picture, a drawing or a data set that cannot be read."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class UnknownModel(InkwiseError):
    """A name that no model has."""


class BadCheckpoint(InkwiseError):
    """A checkpoint that is damaged, or is none."""


class CannotWrite(InkwiseError, OSError):
    """A disk that is full or read-only, or a folder that belongs to someone else."""


def describe(error: ValidationError, most: int = 3) -> str:
    """Return pydantic's findings in one line, each led by the key that it concerns."""
    findings = []
    for finding in error.errors(include_url=False, include_input=False)[:most]:
        key = ".".join(map(str, finding["loc"]))
        unknown = finding["type"] == "extra_forbidden"
        message = "unknown key" if unknown else finding["msg"].removeprefix("Value error, ")
        findings.append(f"{key}: {message}" if key else message)
    return "; ".join(findings)
