"""Teaching a model someone's samples without its forgetting the rest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from inkwise.model.answers import DIGITS, SEVERAL_DIGITS, Calibration, Status
from inkwise.model.checkpoint import Checkpoint, Validation
from inkwise.model.errors import BadInput
from inkwise.model.networks.engine import Runner, runner
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.examples import Examples
from inkwise.training.data.prepare import SYNTHETIC, Split, synthetic_blocks, varied_examples
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console
from inkwise.training.recipe import Recipe, Rehearse

FEWEST_TO_VALIDATE = 50  # Of fewer samples, every one is needed for learning.
VALIDATION_SHARE = 0.2
MOST_COPIES = 10
BLEND_SHARE, BLEND_RANGE = 0.4, (0.15, 0.45)
# No digit may lose more of its probability than this, on average over synthetic samples of it.
# Nor may the refusal of numbers. That of other ink may, as an odd style often starts as such ink.
MOST_FORGOTTEN = 0.01
KEPT_SHARES = (1, 0.8, 0.6, 0.4, 0.2, 0)
SUSPECT_SHARE, SUSPECTS_SHOWN = 0.1, 12
NOT_MEASURED = (
    f"Too few samples to hold some back (that takes {FEWEST_TO_VALIDATE}), "
    "so the gain is not measured"
)


class Lesson:
    """The user's samples with their labels, among synthetic ones that have none.

    On those, the model is to give the logits that it gave before (Buzzega et al. 2020).
    """

    def __init__(self, recipe: Recipe, start: Checkpoint, device: DeviceChoice) -> None:
        header, rehearse = start.header, recipe.rehearse or Rehearse()
        self._start, self._device, self._teacher = start, device, runner(start, device)
        self._samples, classes = own_samples(recipe), recipe.network.classes
        wanted = round(rehearse.count * rehearse.own_share / (1 - rehearse.own_share))
        own = _own_examples(self._samples, recipe, wanted)
        own = own[own.labels < classes]
        if own.is_validation.all():
            raise BadInput(
                "None of the samples can be learnt by this model. Add pictures of digits."
            )
        self._held_back, learnt = own[own.is_validation], own[~own.is_validation]
        learnt = learnt[np.arange(max(wanted, len(learnt))) % len(learnt)]

        made = Examples.join(
            synthetic_blocks(rehearse.count, header.refuses, recipe.data, header.normaliser)
        )
        others = recipe.data.model_copy(update={"seed": recipe.data.seed + 1})
        self._ordinary = Examples.join(
            synthetic_blocks(rehearse.count // 2, False, others, header.normaliser)
        )
        self._remembered = self._teacher(self._ordinary.images)
        self._numbers = made.images[made.labels == SEVERAL_DIGITS]
        # Where the teacher errs it is not to be followed: that may be the very thing to be taught.
        known = made[self._teacher(made.images).argmax(axis=1) == made.labels]
        rehearsed = known[~known.is_validation]
        rehearsed = Examples.join([rehearsed, _blends(rehearsed, learnt, recipe.data.seed)])
        targets = np.eye(classes, dtype=np.float32)
        learnt = replace(learnt, labels=targets[learnt.labels])
        rehearsed = replace(rehearsed, labels=0 * targets[rehearsed.labels])
        self.split = Split(
            Examples.join([learnt, rehearsed]),
            Examples.join([self._held_back, known[known.is_validation]]),
        )

    def conclude(self, taught: Checkpoint) -> Checkpoint:
        """Print what was gained and lost, and return as much of the change as does no harm."""
        for share in KEPT_SHARES:
            kept = _between(self._start, taught, share)
            student = runner(kept, self._device)
            logits = student(self._ordinary.images)
            if max(self._forgetting(logits), self._lost_refusals(student)) <= MOST_FORGOTTEN:
                break
        count = int((self._held_back.labels < DIGITS).sum())
        before, after = (_errors(model, self._held_back) for model in (self._teacher, student))
        console.print(
            f"Error on {count} held-back digits: {before / count:.1%} before, "
            f"{after / count:.1%} after"
            if count
            else NOT_MEASURED
        )
        labels, total = self._ordinary.labels, len(self._ordinary)
        old, new = (np.mean(_digits(own) != labels) for own in (self._remembered, logits))
        console.print(f"Error on {total:,} synthetic digits: {old:.2%} before, {new:.2%} after")
        if share < 1:
            console.print(f"Only {share:.0%} of the change is kept, so that nothing is forgotten")
        if after > before:
            console.print("Warning: this made the model worse on your held-back digits.")
        elif share <= 0.5:
            console.print("Warning: these samples made the model worse, so most was undone.")
        self._show_suspects(always=after > before or share < 1)
        result = Validation(count=count, wrong=after) if count else None
        return kept.with_results(self._calibration(logits), result)

    def _forgetting(self, logits: np.ndarray) -> float:
        """Return how much probability the right answer has lost, for the digit that lost most."""
        labels = self._ordinary.labels
        probabilities, rows = self._start.header.calibration.probabilities, np.arange(len(labels))
        lost = (probabilities(self._remembered) - probabilities(logits))[rows, labels].clip(0)
        return float((np.bincount(labels, lost) / np.bincount(labels).clip(1)).max())

    def _lost_refusals(self, student: Runner) -> float:
        """Return how much likelier a number has become to pass for one digit, on average."""
        if not len(self._numbers):
            return 0
        probabilities = self._start.header.calibration.probabilities
        old, new = (probabilities(model(self._numbers)) for model in (self._teacher, student))
        return float((new - old)[:, :DIGITS].sum(axis=1).clip(0).mean())

    def _calibration(self, logits: np.ndarray) -> Calibration:
        """Return the calibration under which the student is as sure as the teacher was."""
        old = self._start.header.calibration
        targets = old.probabilities(self._remembered)
        temperatures = (old.temperature * np.geomspace(0.5, 2, 41)).tolist()
        return min(
            (old.model_copy(update={"temperature": t}) for t in temperatures),
            key=lambda fitted: -(targets * np.log(fitted.probabilities(logits) + 1e-12)).sum(),
        )

    def _show_suspects(self, always: bool) -> None:
        suspects = sorted(self._suspects(), key=lambda suspect: -suspect[0])
        if not suspects or not (always or len(suspects) > SUSPECT_SHARE * len(self._samples)):
            return
        console.print(
            f"Check the labels. The starting model is sure that {len(suspects)} of your "
            f"{len(self._samples)} samples show another digit:"
        )
        for _, digit, sample in suspects[:SUSPECTS_SHOWN]:
            console.print(f"  {sample.place} is labelled {sample.label}, but looks like {digit}")
        if len(suspects) > SUSPECTS_SHOWN:
            console.print("  `inkwise evaluate M --data D --report FILE.html` shows more of them.")

    def _suspects(self) -> Iterator[tuple[float, int | None, Sample]]:
        """Yield the starting model's confidence and digit wherever it is sure of another label."""
        header = self._start.header
        for sample in self._samples:
            with suppress(BadInput):  # Such samples have been reported already.
                image, _ = sample.normalised(header.normaliser)
                if image is not None:
                    (verdict,) = header.calibration.verdicts(self._teacher(image[None]))
                    status, digit, confidence, _ = verdict
                    if status == Status.OK and digit != sample.class_id:
                        yield confidence, digit, sample


def _blends(rehearsed: Examples, own: Examples, seed: int) -> Examples:
    """Return digits with a sample showing through, which keep the change near the samples."""
    rng, count = np.random.default_rng(seed), round(BLEND_SHARE * len(rehearsed))
    digits = rehearsed[rng.choice(np.flatnonzero(rehearsed.labels < DIGITS), count)]
    share, samples = rng.uniform(*BLEND_RANGE, (count, 1, 1)), rng.choice(own.images, count)
    return replace(digits, images=((1 - share) * digits.images + share * samples).astype(np.uint8))


def _between(start: Checkpoint, end: Checkpoint, share: float) -> Checkpoint:
    """Return the weights that lie that share of the way (Wortsman et al. 2022)."""
    (old,), (new,) = start.weights, end.weights
    return Checkpoint(end.header, [{n: old[n] + share * (new[n] - old[n]) for n in new}])


def _errors(model: Runner, examples: Examples) -> int:
    digits = examples[examples.labels < DIGITS]
    if not len(digits):
        return 0
    return int((_digits(model(digits.images)) != digits.labels).sum())


def _digits(logits: np.ndarray) -> np.ndarray:
    return logits[:, :DIGITS].argmax(axis=1)


def own_samples(recipe: Recipe) -> list[Sample]:
    sources = [source for source in recipe.data.sources if source != SYNTHETIC]
    samples = [sample for source in sources for sample in read_samples(resolve(source), "train")]
    if not samples:
        raise BadInput("Fine-tuning needs samples of your own: add --data DIR.")
    return samples


def _own_examples(samples: list[Sample], recipe: Recipe, wanted: int) -> Examples:
    rng = np.random.default_rng(recipe.data.seed)
    share = VALIDATION_SHARE * (len(samples) >= FEWEST_TO_VALIDATE)
    is_validation = rng.permutation(len(samples)) < share * len(samples)
    copies = float(np.clip(wanted / len(samples) - 1, 0, MOST_COPIES))
    normaliser, seed = recipe.normaliser, recipe.data.seed
    return varied_examples(samples, is_validation, copies, normaliser, seed, console.print)
