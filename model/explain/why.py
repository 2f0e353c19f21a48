"""The answer to "why this digit, and why not that one"."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from inkwise.model.answers import DIGITS, Prediction
from inkwise.model.checkpoint import Header
from inkwise.model.explain.attribution import attribute
from inkwise.model.explain.counterfactual import counterfactual
from inkwise.model.explain.encoding import as_floats, input_levels
from inkwise.model.ink.grey import Grey
from inkwise.model.networks.engine import Runner


class Classifier(Protocol):
    """The part of a `Recognizer` that it takes to probe its answers."""

    header: Header

    @property
    def logits(self) -> Runner: ...
    def classify(self, images: Sequence[Grey | None]) -> list[Prediction]: ...


def why(
    recognizer: Classifier, image: Grey | None, digit: int | None = None, rival: int | None = None
) -> dict[str, Any]:
    """Return the attribution for `digit` or the likeliest, and a counterfactual for `rival`."""
    (prediction,) = recognizer.classify([image])
    if image is None:
        image = np.zeros((recognizer.header.normaliser.size,) * 2, np.uint8)

    def probabilities(images: np.ndarray) -> np.ndarray:
        return recognizer.header.calibration.probabilities(recognizer.logits(images))

    def probability(of: int, images: np.ndarray) -> np.ndarray:
        return probabilities(images)[:, of]

    of_digits = probabilities(image[None])[0, :DIGITS]
    digit = int(of_digits.argmax()) if digit is None else digit
    answer = {
        "status": prediction.status,
        "digit": digit,
        "confidence": round(float(of_digits[digit]), 6),
        "probability": prediction.probabilities[digit] if prediction.probabilities else 0.0,
        "shape": image.shape,
        "input_values": input_levels(image),
        "attribution": as_floats(attribute(partial(probability, digit), image)),
        "counterfactual": None,
    }
    if rival is not None:
        edited = counterfactual(partial(probability, rival), image)
        answer["counterfactual"] = {
            "digit": rival,
            "confidence": round(float(probability(rival, edited[None])[0]), 6),
            "input_values": input_levels(edited),
        }
    return answer
