"""What a recogniser answers, and how a network's logits become that answer."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from pydantic import Field

from inkwise.model.schema import Strict

DIGITS = 10
# A network that refuses has these two outputs after the ten digits.
NOT_A_DIGIT = 10
SEVERAL_DIGITS = 11
CLASS_NAMES = (*"0123456789", "none", "several")


class Status(StrEnum):
    OK = "ok"
    UNCERTAIN = "uncertain"
    NOT_A_DIGIT = "not_a_digit"
    BLANK = "blank"
    SEVERAL_DIGITS = "several_digits"


@dataclass(frozen=True)
class Prediction:
    model: str
    version: str
    status: Status
    digit: int | None
    confidence: float
    probabilities: list[float] | None


class Calibration(Strict):
    """Fitted on validation samples, so that confidence means the same for any kind of output."""

    temperature: float = Field(1, gt=0)
    ok_confidence: float = Field(0.9, ge=0, le=1, description="The least that is called `ok`")
    refusal_confidence: float = Field(0.5, ge=0.5, lt=1, description="The least that is refused")

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits.astype(np.float64) / self.temperature)

    def verdicts(
        self, logits: np.ndarray, min_confidence: float = 0
    ) -> list[tuple[Status, int | None, float, list[float]]]:
        """Return status, digit, confidence and the ten probabilities for each row of logits."""
        probabilities = self.probabilities(logits)
        among_digits = self.probabilities(logits[:, :DIGITS]).round(8).tolist()
        enough = max(self.ok_confidence, min_confidence)
        return [
            (*_verdict(row, enough, self.refusal_confidence), given_digit)
            for row, given_digit in zip(probabilities.tolist(), among_digits, strict=True)
        ]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (np.tanh(logits / 2) + 1) / 2  # Unlike exp, tanh cannot overflow.


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _verdict(
    probabilities: list[float], enough: float, to_refuse: float
) -> tuple[Status, int | None, float]:
    best = max(probabilities[:DIGITS])
    confidence = round(best, 6)
    if sum(probabilities[DIGITS:]) > to_refuse:
        several = probabilities[SEVERAL_DIGITS] > probabilities[NOT_A_DIGIT]
        return Status.SEVERAL_DIGITS if several else Status.NOT_A_DIGIT, None, confidence
    return (
        Status.OK if confidence >= enough else Status.UNCERTAIN,
        probabilities.index(best),
        confidence,
    )
