"""How well a model's answers match a data set's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from inkwise.model.answers import DIGITS, Prediction, Status
from inkwise.model.errors import BadInput
from inkwise.model.recognizer import Recognizer
from inkwise.training.data.prepare import SYNTHETIC, class_of
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.progress import progress_bar
from inkwise.training.synthesis.samples import synthesise

SYNTHETIC_COUNT = 2_000
SYNTHETIC_SEED = [2**31, 0, 1]  # no recipe can draw the same samples
CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Evaluation:
    """Digits are judged by their likeliest probability, whatever the status."""

    count: int
    wrong: int
    error_percent: float | None
    error_interval_percent: tuple[float, float]
    error_percent_by_digit: list[float | None]
    confusion: list[list[int]]  # a row for each label; the last column is "blank"
    statuses: dict[str, int]
    wrong_among_ok: int
    calibration_error_percent: float
    non_digit_statuses: dict[str, int]

    @classmethod
    def of(cls, predictions: Sequence[Prediction], labels: Sequence[int]) -> Self:
        pairs = list(zip(predictions, labels, strict=True))
        digits = [prediction for prediction, label in pairs if label < DIGITS]
        truth = np.array([label for label in labels if label < DIGITS], int)
        guesses = np.array([likeliest(prediction) for prediction in digits], int)
        confusion = np.zeros((DIGITS, DIGITS + 1), int)
        np.add.at(confusion, (truth, guesses), 1)
        is_wrong = guesses != truth
        is_ok = np.array([prediction.status == Status.OK for prediction in digits], bool)
        confidence = np.array([prediction.confidence for prediction in digits])
        return cls(
            count=len(digits),
            wrong=int(is_wrong.sum()),
            error_percent=_percent(is_wrong),
            error_interval_percent=wilson_interval(int(is_wrong.sum()), len(digits)),
            error_percent_by_digit=[_percent(is_wrong[truth == d]) for d in range(DIGITS)],
            confusion=confusion.tolist(),
            statuses=dict(Counter(str(prediction.status) for prediction in digits)),
            wrong_among_ok=int((is_wrong & is_ok).sum()),
            calibration_error_percent=_calibration_error(confidence, ~is_wrong),
            non_digit_statuses=dict(Counter(str(p.status) for p, n in pairs if n >= DIGITS)),
        )


def evaluate(recognizer: Recognizer, sources: Sequence[str]) -> Evaluation:
    images, labels = [], []
    for source in sources:
        if source == SYNTHETIC:
            rng = np.random.default_rng(SYNTHETIC_SEED)
            for ink, label in (synthesise(rng, refusals=True) for _ in range(SYNTHETIC_COUNT)):
                images.append(recognizer.normalise(ink))
                labels.append(label)
            continue
        with progress_bar() as bar:
            for sample in bar.track(read_samples(resolve(source), "test"), description="Reading"):
                labels.append(class_of(sample))
                try:
                    images.append(recognizer.normalise(sample.ink()))
                except BadInput as error:
                    raise BadInput(f"{sample.place}: {error}") from error
    return Evaluation.of(recognizer.classify(images), labels)


def likeliest(prediction: Prediction) -> int:
    return DIGITS if prediction.probabilities is None else int(np.argmax(prediction.probabilities))


def wilson_interval(wrong: int, count: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of an error rate, in percent."""
    centre = (wrong + z**2 / 2) / (count + z**2)
    reach = z * (wrong * (count - wrong) / max(count, 1) + z**2 / 4) ** 0.5 / (count + z**2)
    return round(100 * max(0, centre - reach), 3), round(100 * (centre + reach), 3)


def _percent(flags: np.ndarray) -> float | None:
    return round(100 * float(flags.mean()), 4) if len(flags) else None


def _calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, confidence - is_right)
    return round(100 * float(np.abs(gaps).sum()) / max(1, len(bins)), 3)
