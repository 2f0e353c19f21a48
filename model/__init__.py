"""Ink in, answer out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inkwise.model.answers import Prediction
    from inkwise.model.errors import BadInput, InkwiseError
    from inkwise.model.ink import Ink
    from inkwise.model.recognizer import Recognizer

__all__ = ["BadInput", "Ink", "InkwiseError", "Prediction", "Recognizer"]

_HOMES = {
    "BadInput": "errors",
    "Ink": "ink",
    "InkwiseError": "errors",
    "Prediction": "answers",
    "Recognizer": "recognizer",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `inkwise --help` does not wait for JAX."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
