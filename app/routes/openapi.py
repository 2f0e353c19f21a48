"""How /docs describes the errors, options and bodies that the routes share."""

from typing import Any

from pydantic import BaseModel, Field


class Problem(BaseModel):
    detail: str = Field(description="The cause and the cure")


class MissingSecret(Problem):
    header: str = Field(description="The request header to send it in")


ERRORS: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The model cannot do this"},
    401: {"model": MissingSecret, "description": "The API key or the token is missing or wrong"},
    404: {"model": Problem, "description": "No such model"},
    408: {"model": Problem, "description": "The body stopped arriving"},
    413: {"model": Problem, "description": "Past a limit"},
    422: {"model": Problem, "description": "The input cannot be read"},
    503: {"model": Problem, "description": "Too busy: try again after Retry-After seconds"},
}
OWNER_ERRORS = ERRORS | {
    409: {"model": Problem, "description": "A job is running, or the name is taken"},
    507: {"model": Problem, "description": "The data folder is full or read-only"},
}


def _list_of(items: dict[str, Any], **bounds: int) -> dict[str, Any]:
    return {"type": "array", "items": items, **bounds}


def _object(key: str, value: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"type": "object", "properties": {key: value}, "required": [key], **more}


_FILE = {"type": "string", "format": "binary"}
_LEVEL = {"type": ["number", "boolean"], "minimum": 0, "maximum": 255}
_JSON_INPUT = {
    "oneOf": [
        _object(key, value, additionalProperties=False)
        for key, value in {
            "strokes": _list_of(_list_of(_list_of({"type": "number"}, minItems=2, maxItems=3))),
            "image": {"type": "string", "description": "Base64, or a data URL"},
            "pixels": {
                "anyOf": [_list_of(_list_of(_LEVEL)), _list_of(_LEVEL, minItems=784, maxItems=784)]
            },
        }.items()
    ]
}
_SEVEN = {"strokes": [[[0, 0], [60, 0], [25, 100]]]}
_FOUR = {"strokes": [[[48, 0], [0, 66], [70, 66]], [[48, 0], [48, 100]]]}
_THREE_ROWS = "0000000 0111100 0000010 0000010 0011100 0000010 0000010 0111100 0000000"
_TWO_PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAABAAAAAVAQAAAABnRVN/AAAAPklEQVR42gXBsQ2AMAwAwfdXlNkoDMwQGYWO"
    "dAiRAkUgcxeJwFPj3uLocWLZBUGKNLKaK2/64cSBHa8lEuEHWuAStsgaFgMAAAAASUVORK5CYII="
)
_EXAMPLES = {
    "strokes": {"summary": "A 7, as strokes", "value": _SEVEN},
    "pixels": {
        "summary": "A 3, as pixels",
        "value": {"pixels": [list(map(int, row)) for row in _THREE_ROWS.split()]},
    },
    "image": {"summary": "A 2, as a PNG file", "value": {"image": _TWO_PNG}},
}
# The routes read their own query and body, which is faster than having FastAPI validate them.
OPTIONS = [
    {
        "name": "model",
        "in": "query",
        "description": "A name from /api/v1/models; the default model if left out",
        "schema": {"type": "string"},
    },
    {
        "name": "min_confidence",
        "in": "query",
        "description": "Makes `ok` stricter",
        "schema": {"type": "number", "minimum": 0, "maximum": 1},
    },
]


MODEL_ONLY = {"parameters": OPTIONS[:1]}


def takes(content: dict[str, Any], *parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the `openapi_extra` of a route with this body, `OPTIONS` and these parameters."""
    body = {"required": True, "content": content}
    return {"parameters": [*OPTIONS, *parameters], "requestBody": body}


ONE_INPUT = {
    "application/json": {"schema": _JSON_INPUT, "examples": _EXAMPLES},
    "multipart/form-data": {"schema": _object("file", _FILE)},
    "application/octet-stream": {"schema": _FILE},
}
_SEVENTY_FOUR = [*_SEVEN["strokes"], *([[x + 80, y] for x, y in s] for s in _FOUR["strokes"])]
ONE_DOCUMENT = ONE_INPUT | {
    "application/json": {"schema": _JSON_INPUT, "example": {"strokes": _SEVENTY_FOUR}}
}
STEPS = {
    "name": "steps",
    "in": "query",
    "description": "Also give the network's view of each number, step by step",
    "schema": {"type": "boolean"},
}
PAGES = {
    "name": "pages",
    "in": "query",
    "description": "Read only this page of a PDF or a TIFF, or these: 3, or 3-5",
    "schema": {"type": "string"},
}
EXPECTED = [
    {"name": name, "in": "query", "description": description, "schema": {"type": kind}}
    for name, kind, description in [
        ("pattern", "string", "A regular expression (RE2) for each number's whole text"),
        ("min", "number", "The least value that a number may have"),
        ("max", "number", "The greatest value that a number may have"),
    ]
]
FORM_AND_FILE = {
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "properties": {"form": _FILE, "file": _FILE},
            "required": ["form", "file"],
        }
    }
}
_CELL = {"type": "object", "properties": {"text": {"type": "string"}, "status": {"type": "string"}}}
_SHEET = {
    "type": "object",
    "properties": {
        "file": {"type": "string"},
        "page": {"type": "integer", "minimum": 1},
        "fields": {"type": "object", "additionalProperties": _CELL},
        "cells": _list_of(_list_of(_CELL)),
        "error": {"type": "string"},
    },
    "required": ["file"],
}
SHEETS = {
    "required": True,
    "content": {
        "application/json": {
            "schema": _object("sheets", _list_of(_SHEET)),
            "example": {"sheets": [{"file": "a.jpg", "fields": {"mark": {"text": "7"}}}]},
        }
    },
}
MANY_INPUTS = {
    "application/json": {
        "schema": _object("inputs", _list_of(_JSON_INPUT)),
        "example": {"inputs": [_SEVEN, _FOUR]},
    },
    "multipart/form-data": {"schema": _object("file", _list_of(_FILE))},
}
