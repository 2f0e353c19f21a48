"""How well a model's answers match a data set's labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from inkwise.model.answers import CLASS_NAMES, DIGITS, Prediction, Status
from inkwise.model.digits.framing import frame
from inkwise.model.errors import BadInput
from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser
from inkwise.model.recognizer import Recognizer
from inkwise.training.data.prepare import SYNTHETIC
from inkwise.training.data.readers import print_skip, read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import tracked
from inkwise.training.synthesis.samples import synthesise

SYNTHETIC_COUNT = 2_000
SYNTHETIC_SEED = [2**31, 0, 1]  # no recipe can draw the same samples
CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Tally:
    """How many answers were wrong. Samples that are labelled as no digit are counted apart."""

    count: int
    wrong: int
    error_percent: float | None
    error_interval_percent: tuple[float, float]
    statuses: dict[str, int]
    wrong_among_ok: int
    non_digit_statuses: dict[str, int]


def tally(outcomes: Iterable[tuple[str, object, object | None]]) -> Tally:
    """Return the counts. An outcome is a status, what was read, and the truth or else None."""
    counted, non_digits = [], Counter[str]()
    for status, read, truth in outcomes:
        if truth is None:
            non_digits[str(status)] += 1
        else:
            counted.append((str(status), read != truth))
    is_wrong = np.array([is_wrong for _, is_wrong in counted])
    return Tally(
        count=len(counted),
        wrong=int(is_wrong.sum()),
        error_percent=_percent(is_wrong),
        error_interval_percent=wilson_interval(int(is_wrong.sum()), len(counted)),
        statuses=dict(Counter(status for status, _ in counted)),
        wrong_among_ok=counted.count((Status.OK, True)),
        non_digit_statuses=dict(non_digits),
    )


@dataclass(frozen=True)
class Evaluation(Tally):
    """A classifier's tally. Its likeliest digit counts as its answer, whatever the status."""

    error_percent_by_digit: list[float | None]
    confusion: list[list[int]]  # a row for each label; the last column is "blank"
    calibration_error_percent: float

    @classmethod
    def of(cls, predictions: Sequence[Prediction], labels: Sequence[int]) -> Self:
        pairs = list(zip(predictions, labels, strict=True))
        digits = [prediction for prediction, label in pairs if label < DIGITS]
        truth = np.array([label for label in labels if label < DIGITS], int)
        guesses = np.array([likeliest(prediction) for prediction in digits], int)
        confusion = np.zeros((DIGITS, DIGITS + 1), int)
        np.add.at(confusion, (truth, guesses), 1)
        is_wrong = guesses != truth
        confidence = np.array([prediction.confidence for prediction in digits])
        return cls(
            **vars(tally((p.status, likeliest(p), n if n < DIGITS else None) for p, n in pairs)),
            error_percent_by_digit=[_percent(is_wrong[truth == d]) for d in range(DIGITS)],
            confusion=confusion.tolist(),
            calibration_error_percent=_calibration_error(confidence, ~is_wrong),
        )


@dataclass(frozen=True)
class Answered:
    """A model's answer for each sample of a data set."""

    recognizer: Recognizer
    samples: list[Sample]
    images: list[Grey | None]
    predictions: list[Prediction]

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation.of(self.predictions, [sample.class_id for sample in self.samples])


def evaluation_samples(sources: Sequence[str]) -> list[Sample]:
    samples: list[Sample] = []
    for source in sources:
        if source != SYNTHETIC:
            samples += read_samples(resolve(source), "test")
            continue
        rng = np.random.default_rng(SYNTHETIC_SEED)
        for number in range(SYNTHETIC_COUNT):
            ink, label = synthesise(rng, refusals=True)
            samples.append(Sample(ink.grey, CLASS_NAMES[label], f"synthetic {number + 1}"))
    return samples


def answer_all(recognizers: Sequence[Recognizer], samples: Sequence[Sample]) -> list[Answered]:
    """Return each model's answers. A sample is decoded and cropped once for all of them."""
    if not recognizers:
        return []
    read = []
    images: dict[Normaliser, list[Grey | None]] = {r.header.normaliser: [] for r in recognizers}
    for sample in tracked(samples, "Reading"):
        try:
            writing = sample.writing()
        except BadInput as error:
            print_skip(str(error))
            continue
        read.append(sample)
        for normaliser, framed in images.items():
            framed.append(None if writing is None else frame(writing, normaliser))
    return [
        Answered(r, read, images[r.header.normaliser], r.classify(images[r.header.normaliser]))
        for r in recognizers
    ]


def likeliest(prediction: Prediction) -> int:
    return DIGITS if prediction.probabilities is None else int(np.argmax(prediction.probabilities))


def wilson_interval(wrong: int, count: int, z: float = 1.96) -> tuple[float, float]:
    """Return the 95% interval of an error rate, in percent."""
    centre = (wrong + z**2 / 2) / (count + z**2)
    reach = z * (wrong * (count - wrong) / max(count, 1) + z**2 / 4) ** 0.5 / (count + z**2)
    return round(100 * max(0, centre - reach), 3), round(100 * (centre + reach), 3)


def _percent(flags: np.ndarray) -> float | None:
    return round(100 * float(flags.mean()), 4) if len(flags) else None


def _calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, confidence - is_right)
    return round(100 * float(np.abs(gaps).sum()) / max(1, len(bins)), 3)
