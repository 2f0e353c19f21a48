"""Confidence that means what it says, fitted on the validation split."""

import numpy as np

from inkwise.model.answers import DIGITS, Calibration
from inkwise.model.checkpoint import Validation

OK_ERROR = 0.0015  # the share of `ok` digits that may be wrong
OK_SHARE = 0.975  # stricter than OK_ERROR demands, as long as this share of digits stays `ok`
OK_RANGE = (0.9, 0.995)  # a few validation samples can justify no threshold outside this
NON_DIGIT_WEIGHT = 0.1  # they are far rarer in use than in training
REFUSAL_CONFIDENCE = round(1 / (1 + NON_DIGIT_WEIGHT), 2)  # From here on, no digit is likelier.


def calibrate(logits: np.ndarray, labels: np.ndarray) -> tuple[Calibration, Validation]:
    """Return a fitted temperature (Guo et al. 2017) and threshold for `ok`, and the errors."""
    logits = logits[:, -1] if logits.ndim == 3 else logits
    rows, weights = np.arange(len(labels)), np.where(labels < DIGITS, 1, NON_DIGIT_WEIGHT)

    def nll(calibration: Calibration) -> float:
        # The one made-up mistake keeps a flawless split from calling every answer certain.
        probabilities = calibration.probabilities(logits)
        doubt = -np.log(1 - probabilities.max(axis=1) + 1e-12).mean()
        return float(doubt - weights @ np.log(probabilities[rows, labels] + 1e-12))

    spread = float(logits.std()) or 1
    temperatures = spread * np.geomspace(0.01, 4, 160)
    fitted = min((Calibration(temperature=t) for t in temperatures.tolist()), key=nll)
    confidence = fitted.probabilities(logits)[:, :DIGITS].max(axis=1)
    is_digit = labels < DIGITS
    is_wrong = is_digit & (logits[:, :DIGITS].argmax(axis=1) != labels)
    return _with_threshold(fitted, confidence, is_digit, is_wrong)


def _with_threshold(
    fitted: Calibration,
    confidence: np.ndarray,
    is_digit: np.ndarray,
    is_wrong: np.ndarray,
) -> tuple[Calibration, Validation]:
    def is_safe(threshold: float) -> bool:
        ok = is_digit & (confidence >= threshold)
        return bool((ok & is_wrong).sum() <= OK_ERROR * ok.sum())

    thresholds = (1 - np.geomspace(1 - OK_RANGE[0], 1 - OK_RANGE[1], 40)).round(4).tolist()
    safe = next(filter(is_safe, thresholds), OK_RANGE[1])
    affordable = np.quantile(confidence[is_digit], 1 - OK_SHARE) if is_digit.any() else 0
    threshold = round(min(max(safe, float(affordable)), OK_RANGE[1]), 4)
    return (
        Calibration(
            temperature=fitted.temperature,
            ok_confidence=threshold,
            refusal_confidence=REFUSAL_CONFIDENCE,
        ),
        Validation(count=int(is_digit.sum()), wrong=int(is_wrong.sum())),
    )
