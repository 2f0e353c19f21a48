"""Adapting a line reader to someone's numbers, without its forgetting or becoming less safe.

It rehearses composed lines among them (Robins 1995), and is compared with its old self on both,
and on numbers that are like the user's but in other hands.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkwise.model.answers import Calibration
from inkwise.model.checkpoint import Checkpoint, Validation
from inkwise.model.errors import BadInput
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.lines import mixed_lines
from inkwise.training.data.prepare import Split
from inkwise.training.data.real_lines import locate_lines
from inkwise.training.data.sample import NONE, Sample
from inkwise.training.evaluation.threshold import (
    Picture,
    composed_pictures,
    read_pictures,
    real_pictures,
)
from inkwise.training.methods.finetune import (
    FEWEST_TO_VALIDATE,
    NOT_MEASURED,
    VALIDATION_SHARE,
    own_samples,
)
from inkwise.training.methods.points import Lookalikes, as_written
from inkwise.training.progress import console
from inkwise.training.recipe import Recipe, Rehearse
from inkwise.training.synthesis.hands import Hands
from inkwise.training.synthesis.scribe import Scribe

MOST_COPIES = 20  # An epoch has at most this many crops of one sample.
MOST_TO_VALIDATE = 500
CHECKED_SHARE = 0.08  # For each rehearsed line, so many composed pictures test for forgetting.
MOST_FORGOTTEN = 0.03  # The error on those may rise by this much, as it does by chance.
UNWRITTEN = (
    "Warning: {:,} labels have a point or a comma that is not in their ink. They were taught and "
    "scored as written, or the reader would invent points in other numbers too."
)


@dataclass(frozen=True)
class Answers:
    """What a reader made of some pictures. One that cannot be `ok` has a confidence of 0."""

    confidence: np.ndarray
    is_wrong: np.ndarray

    def ok(self, threshold: float) -> np.ndarray:
        return (self.confidence >= threshold) & (self.confidence > 0)

    def right_ok(self, threshold: float) -> int:
        return int((~self.is_wrong[self.ok(threshold)]).sum())

    def wrong_ok(self, threshold: float) -> int:
        return int(self.is_wrong[self.ok(threshold)].sum())

    def threshold_for(self, wrong_ok: int) -> float:
        """Return the least threshold at which at most that many wrong answers are `ok`."""
        confidences = np.sort(self.confidence[self.is_wrong])[::-1]
        return min(1, float(confidences[wrong_ok]) + 1e-6) if wrong_ok < len(confidences) else 0


@dataclass(frozen=True)
class Comparison:
    """Two readers' answers to the same pictures."""

    before: Answers
    after: Answers

    @property
    def more_wrong(self) -> int:
        return int(self.after.is_wrong.sum() - self.before.is_wrong.sum())

    def in_words(self, what: str, old: float, new: float) -> str:
        before, after = self.before, self.after
        return (
            f"Error on {len(after.is_wrong)} {what}: {before.is_wrong.mean():.1%} before, "
            f"{after.is_wrong.mean():.1%} after. "
            f"Called ok: {before.ok(old).sum()} before ({before.wrong_ok(old)} wrong), "
            f"{after.ok(new).sum()} after ({after.wrong_ok(new)} wrong)"
        )


class Adaptation:
    """The user's numbers among composed lines, and the check of a reader that learnt them."""

    def __init__(self, recipe: Recipe, start: Checkpoint, device: DeviceChoice) -> None:
        self._recipe, self._start, self._device = recipe, start, device
        self._rehearse = rehearse = recipe.rehearse or Rehearse()
        self._given = [s for s in own_samples(recipe) if s.label != NONE]
        samples = as_written(self._given, start, device)
        self._relabelled = sum(
            new is not old for new, old in zip(samples, self._given, strict=True)
        )
        learnt, self._validation = _split(samples)
        lines = locate_lines(learnt)
        if not lines:
            raise BadInput("None of the samples shows a number. Add pictures of numbers.")
        wanted = round(rehearse.count * rehearse.own_share / (1 - rehearse.own_share))
        own = int(np.clip(wanted, len(lines), MOST_COPIES * len(lines)))
        hands = Hands(lines=[writing for line in lines if (writing := line.lifted())])
        rng, checked = np.random.default_rng(recipe.data.seed), self._checked
        console.print(f"Composing {rehearse.count:,} lines to rehearse")
        validation = locate_lines(self._validation)
        self.split = Split(
            mixed_lines(lines, own, hands, rehearse.count, recipe, False, rng),
            mixed_lines(validation, len(validation), Hands(), checked // 2, recipe, True, rng),
        )

    def conclude(self, adapted: Checkpoint) -> Checkpoint:
        """Print what was gained and lost, and return the reader with a safe threshold."""
        rng = np.random.default_rng([self._recipe.data.seed, 1])
        lookalikes = Lookalikes([sample.label for sample in self._given], rng)

        def compared(pictures: list[Picture]) -> Comparison:
            found = (read_pictures(r, pictures, self._device) for r in (self._start, adapted))
            return Comparison(*(Answers(*own) for own in found))

        own = compared(real_pictures(self._validation))
        as_labelled = compared(real_pictures(_split(self._given)[1])) if self._relabelled else own
        general = compared(composed_pictures(Scribe(Hands(), 0, rng), self._checked, rng))
        alike = compared(composed_pictures(lookalikes, self._checked // 2, rng))
        old = self._start.header.calibration.ok_confidence
        new = max(
            self._recipe.ok_confidence, safe_threshold([own, as_labelled, general, alike], old)
        )
        count = len(own.after.is_wrong)
        if self._relabelled:
            console.print(UNWRITTEN.format(self._relabelled))
        console.print(own.in_words("held-back numbers", old, new) if count else NOT_MEASURED)
        console.print(general.in_words("composed numbers", old, new))
        console.print(alike.in_words("numbers like yours in other hands", old, new))
        console.print(f"An answer is `ok` from a confidence of {new:.6g} (before: {old:.6g})")
        for reason in setbacks(own, general, old, new):
            console.print(f"Warning: this made the reader worse: {reason}.")
        result = Validation(count=count, wrong=int(own.after.is_wrong.sum())) if count else None
        return adapted.with_results(Calibration(ok_confidence=new), result)

    @property
    def _checked(self) -> int:
        return max(20, round(CHECKED_SHARE * self._rehearse.count))


def safe_threshold(comparisons: Iterable[Comparison], old: float) -> float:
    """Return the least threshold that passes no more wrong answers than `old` did, in any set."""
    return max(own.after.threshold_for(own.before.wrong_ok(old)) for own in comparisons)


def setbacks(own: Comparison, general: Comparison, old: float, new: float) -> Iterator[str]:
    """Yield the ways in which the reader is worse than it was."""
    if own.more_wrong > 0:
        yield "it misreads more of your held-back numbers"
    elif own.after.right_ok(new) < own.before.right_ok(old):
        yield "it leaves more of your held-back numbers for you to check"
    if general.more_wrong > max(1, MOST_FORGOTTEN * len(general.after.is_wrong)):
        yield "it misreads ordinary numbers that it knew. Check your labels"


def _split(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the samples to learn, and those to hold back.

    Their names decide, so that as samples are added, much the same ones stay held back.
    """
    shuffled = sorted(samples, key=lambda s: zlib.crc32(ascii(Path(s.place).name).encode()))
    count = round(VALIDATION_SHARE * len(samples)) if len(samples) >= FEWEST_TO_VALIDATE else 0
    count = min(count, MOST_TO_VALIDATE)
    return shuffled[count:], shuffled[:count]
