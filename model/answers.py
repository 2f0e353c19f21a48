"""What a recogniser answers, and how a network's scores become that answer."""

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

    def chances(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores.astype(np.float64) / self.temperature)

    def judge(
        self, scores: np.ndarray, min_confidence: float = 0
    ) -> list[tuple[Status, int | None, float, list[float]]]:
        """Status, digit, confidence and the ten probabilities for each row of scores."""
        chances = self.chances(scores)
        probabilities = self.chances(scores[:, :DIGITS]).round(8).tolist()
        enough = max(self.ok_confidence, min_confidence)
        return [
            (*_verdict(row, enough), given_digit)
            for row, given_digit in zip(chances.tolist(), probabilities, strict=True)
        ]


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _verdict(chances: list[float], enough: float) -> tuple[Status, int | None, float]:
    best = max(chances[:DIGITS])
    confidence = round(best, 6)
    if sum(chances[DIGITS:]) > 0.5:
        several = chances[SEVERAL_DIGITS] > chances[NOT_A_DIGIT]
        return Status.SEVERAL_DIGITS if several else Status.NOT_A_DIGIT, None, confidence
    return Status.OK if confidence >= enough else Status.UNCERTAIN, chances.index(best), confidence
