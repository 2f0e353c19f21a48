"""Confidence that means what it says, fitted on the validation split."""

import numpy as np

from inkwise.model.answers import DIGITS, Calibration
from inkwise.model.checkpoint import Validation

OK_ERROR = 0.0005  # the share of `ok` digits that may be wrong
OK_NON_DIGITS = 0.005  # the share of non-digits that may pass as `ok`
OK_RANGE = (0.9, 0.995)  # a few validation samples can justify no threshold outside this


def calibrate(scores: np.ndarray, labels: np.ndarray) -> tuple[Calibration, Validation]:
    """Temperature scaling (Guo et al. 2017), then the least confidence that is safe unread."""
    rows = np.arange(len(labels))

    def surprise(calibration: Calibration) -> float:
        # The one made-up mistake keeps a flawless split from calling every answer certain.
        chances = calibration.chances(scores)
        doubt = -np.log(1 - chances.max(axis=1) + 1e-12).mean()
        return float(doubt - np.log(chances[rows, labels] + 1e-12).sum())

    spread = float(scores.std()) or 1
    temperatures = spread * np.geomspace(0.01, 4, 160)
    fitted = min((Calibration(temperature=t) for t in temperatures.tolist()), key=surprise)
    confidence = fitted.chances(scores)[:, :DIGITS].max(axis=1)
    is_digit = labels < DIGITS
    is_wrong = is_digit & (scores[:, :DIGITS].argmax(axis=1) != labels)

    def is_safe(threshold: float) -> bool:
        ok = confidence >= threshold
        few_wrong = (ok & is_wrong).sum() <= OK_ERROR * (ok & is_digit).sum()
        return bool(few_wrong and (ok & ~is_digit).sum() <= OK_NON_DIGITS * (~is_digit).sum())

    thresholds = (1 - np.geomspace(1 - OK_RANGE[0], 1 - OK_RANGE[1], 40)).round(4).tolist()
    threshold = next(filter(is_safe, thresholds), OK_RANGE[1])
    return (
        Calibration(temperature=fitted.temperature, ok_confidence=threshold),
        Validation(count=int(is_digit.sum()), wrong=int(is_wrong.sum())),
    )
