"""Teaching a model someone's samples without its forgetting the rest (after Li and Hoiem 2016)."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from inkwise.model.answers import DIGITS, Calibration, Status, softmax
from inkwise.model.checkpoint import Checkpoint, Validation
from inkwise.model.errors import BadInput
from inkwise.model.networks.engine import runner
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.examples import Examples
from inkwise.training.data.prepare import SYNTHETIC, Split, synthetic_blocks, varied_rows
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console
from inkwise.training.recipe import Recipe, Rehearse

FEWEST_TO_VALIDATE = 50  # of fewer samples, every one is needed for learning
VALIDATION_SHARE = 0.2
MOST_COPIES = 10
MOST_FORGOTTEN = 0.015  # of the synthetic digits that the starting model read correctly
SUSPECTS_SHOWN = 12
NOT_MEASURED = (
    f"Too few samples to hold some back (that takes {FEWEST_TO_VALIDATE}), "
    "so the gain is not measured"
)


class Lesson:
    """The user's samples with their labels, among synthetic ones with the model's own answers."""

    def __init__(self, recipe: Recipe, start: Checkpoint, device: DeviceChoice) -> None:
        header, rehearse = start.header, recipe.rehearse or Rehearse()
        self._header, classes = header, recipe.network.classes
        self._teacher = runner(start, device)
        self._samples = own_samples(recipe)
        wanted = round(rehearse.count * rehearse.own_share / (1 - rehearse.own_share))
        own = _own_examples(self._samples, recipe, wanted)
        own = own[own.labels < classes]
        if own.is_validation.all():
            raise BadInput(
                "None of the samples can be learnt by this model. Add pictures of digits."
            )
        self._own_count = int(own.is_validation.sum())
        own = replace(own, labels=np.eye(classes, dtype=np.float32)[own.labels])
        learnt = own[~own.is_validation]
        learnt = learnt[np.arange(max(wanted, len(learnt))) % len(learnt)]

        blocks = synthetic_blocks(rehearse.count, header.refuses, recipe.data, header.normaliser)
        made = Examples.join(blocks)
        logits = self._teacher(made.images)
        # Where the teacher errs it is not to be followed: that may be the very thing to be taught.
        rehearsed = replace(made, labels=softmax(logits))[logits.argmax(axis=1) == made.labels]
        self.split = Split(
            Examples.join([learnt, rehearsed[~rehearsed.is_validation]]),
            Examples.join([own[own.is_validation], rehearsed[rehearsed.is_validation]]),
        )

    def conclude(self, logits: np.ndarray) -> tuple[Calibration, Validation | None]:
        """Prints what was gained and lost, from the new logits on the validation split.

        Returns the new calibration, and the result on the user's own validation samples.
        """
        logits = logits[:, -1] if logits.ndim == 3 else logits
        validation, old = self.split.validation, self._header.calibration
        before, labels = self._teacher(validation.images), validation.labels.argmax(axis=1)
        is_own, is_digit = np.arange(len(labels)) < self._own_count, labels < DIGITS
        targets = np.where(is_own[:, None], validation.labels, old.probabilities(before))
        temperatures = (old.temperature * np.geomspace(0.5, 2, 41)).tolist()
        calibration = min(
            (old.model_copy(update={"temperature": t}) for t in temperatures),
            key=lambda fitted: -(targets * np.log(fitted.probabilities(logits) + 1e-12)).sum(),
        )
        was_wrong, is_wrong = (x[:, :DIGITS].argmax(axis=1) != labels for x in (before, logits))
        own, general = is_own & is_digit, ~is_own & is_digit
        if own.any():
            console.print(
                f"Error on {own.sum()} held-back digits: {was_wrong[own].mean():.1%} before, "
                f"{is_wrong[own].mean():.1%} after"
            )
        else:
            console.print(NOT_MEASURED)
        forgotten = int(is_wrong[general].sum())
        if forgotten > max(1, MOST_FORGOTTEN * general.sum()):
            self._warn(f"it misreads {forgotten} of {general.sum()} ordinary digits that it knew")
        elif is_wrong[own].sum() > was_wrong[own].sum():
            self._warn("it misreads more of your held-back digits")
        result = Validation(count=int(own.sum()), wrong=int(is_wrong[own].sum()))
        return calibration, result if own.any() else None

    def _warn(self, reason: str) -> None:
        console.print(f"Warning: this made the model worse: {reason}.")
        if suspects := sorted(self._suspects(), key=lambda suspect: -suspect[0]):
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
        for sample in self._samples:
            with suppress(BadInput):  # such samples have been reported already
                image, _ = sample.normalised(self._header.normaliser)
                if image is not None:
                    (verdict,) = self._header.calibration.verdicts(self._teacher(image[None]))
                    status, digit, confidence, _ = verdict
                    if status == Status.OK and digit != sample.class_id:
                        yield confidence, digit, sample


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
    rows = varied_rows(samples, is_validation, copies, recipe.normaliser, rng, console.print)
    return Examples.collect(rows, recipe.network.input_shape)
