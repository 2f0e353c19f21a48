"""From a recipe's sources to the examples that the loop trains on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import CLASS_NAMES, DIGITS, NOT_A_DIGIT, SEVERAL_DIGITS
from inkwise.model.digits.preparation import normalise
from inkwise.model.errors import BadInput
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser
from inkwise.training.data.examples import Examples, Note, cached, fingerprint
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console, tracked
from inkwise.training.recipe import Data, Recipe
from inkwise.training.synthesis import media
from inkwise.training.synthesis.glyphs import Hand
from inkwise.training.synthesis.samples import side_by_side, synthesise

Row = tuple[Grey | None, int, bool]

SYNTHETIC = "synthetic"
SYNTHETIC_BLOCK = 2_000  # made and cached a block at a time, so that any count reuses them
MOST_COPIES = 3
NUMBER_SHARE = 0.08  # of varied copies, those that get a second digit
FEWEST_WRITERS = 5


@dataclass(frozen=True)
class Split:
    training: Examples
    validation: Examples


def prepare(recipe: Recipe) -> Split:
    data, normaliser = recipe.data, recipe.normaliser
    refusals = recipe.network.classes > DIGITS
    real = [_real(source, data, normaliser) for source in data.sources if source != SYNTHETIC]
    count = round(sum(map(len, real)) * data.synthetic_share / (1 - data.synthetic_share))
    if SYNTHETIC in data.sources:
        count = max(count, data.synthetic_count)
    parts = [*real, *synthetic_blocks(count, refusals, data, normaliser)]
    # Real digits, where there are any, make the better validation set.
    has_real = any((part.labels < DIGITS).any() for part in real)
    training_parts, validation_parts = [], []
    for place, part in enumerate(parts):
        is_usable = ~_are_ones_labelled_none(part) if refusals else part.labels < DIGITS
        can_validate = place < len(real) or not has_real or part.labels >= DIGITS
        training_parts.append(part[is_usable & ~part.is_validation])
        validation_parts.append(part[is_usable & part.is_validation & can_validate])
    training, validation = Examples.join(training_parts), Examples.join(validation_parts)
    if not len(training) or not (validation.labels < DIGITS).any():
        raise BadInput("There are too few digits to train on and to hold some back. Add more.")
    return Split(training, validation)


def _are_ones_labelled_none(examples: Examples) -> np.ndarray:
    """Marks the bare upright strokes among non-digits, which no one could tell from a 1."""
    found = np.zeros(len(examples), bool)
    for row in np.flatnonzero(examples.labels == NOT_A_DIGIT):
        image = examples.images[row]
        moments, size = cv2.moments(image), len(image)
        lean = moments["mu11"] / (moments["mu02"] or 1)
        spread = (moments["mu20"] - lean * moments["mu11"]) / (moments["m00"] or 1)
        is_unbroken = (image.max(axis=1) > 100).sum() > 0.75 * size
        found[row] = is_unbroken and abs(lean) < 0.6 and spread < (0.05 * size) ** 2
    return found


def _real(source: str, data: Data, normaliser: Normaliser) -> Examples:
    path = resolve(source)
    settings = (data.validation_share, data.seed, data.varied_share, data.top_up_to, normaliser)

    def make(note: Note) -> Examples:
        rng = np.random.default_rng(data.seed)
        samples = read_samples(path, "train", lambda reason: note(f"Skipped {reason}"))
        is_validation = validation_mask(samples, data.validation_share, rng)
        copies = max(data.varied_share, min(MOST_COPIES, data.top_up_to / len(samples) - 1))
        rows = varied_rows(samples, is_validation, copies, normaliser, rng, note)
        return Examples.collect(rows, (normaliser.size,) * 2)

    console.print(f"Data: {source}")
    return cached((fingerprint(path), settings), make)


def varied_rows(
    samples: list[Sample],
    is_validation: np.ndarray,
    copies: float,
    normaliser: Normaliser,
    rng: Generator,
    note: Note,
) -> Iterator[Row]:
    """Yield each sample and, of a training sample, that many copies with other pens and paper."""
    previous, counts = None, Counter[int]()
    for place in tracked(rng.permutation(len(samples)).tolist(), "Normalising"):
        sample, label = samples[place], samples[place].class_id
        try:
            image, lifted = sample.normalised(normaliser)
        except BadInput as error:
            note(f"Skipped {error}")
            continue
        if lifted is None:
            if label != NOT_A_DIGIT:
                note(f"Skipped {sample.place}: it is blank.")
            continue
        counts[label] += 1
        yield image, label, is_validation[place]
        for _ in range(0 if is_validation[place] else int(copies + rng.random())):
            writing, copy_label = _rewritten(sample, lifted, rng), label
            if label < DIGITS and previous is not None and rng.random() < NUMBER_SHARE:
                writing, copy_label = side_by_side(previous, writing, rng), SEVERAL_DIGITS
            yield normalise(media.in_any_medium(writing, rng), normaliser), copy_label, False
        if label < DIGITS and copies and not is_validation[place]:
            previous = _rewritten(sample, lifted, rng)
    by_label = ", ".join(f"{CLASS_NAMES[label]}: {counts[label]:,}" for label in sorted(counts))
    note(f"{counts.total():,} samples ({by_label}), of which {is_validation.sum():,} are held back")


def _rewritten(sample: Sample, lifted: Grey, rng: Generator) -> Grey:
    """Return the sample as light writing on black, ready for another medium."""
    if isinstance(sample.stored, list):
        return media.with_any_pen(Hand.random(rng).rewrite(sample.stored, rng), rng)
    return np.pad((lifted * (255 / lifted.max())).astype(np.uint8), max(lifted.shape) // 6 + 1)


def validation_mask(samples: list[Sample], share: float, rng: Generator) -> np.ndarray:
    """Marks the validation split: whole writers if all are known, as users' hands are unseen."""
    writers, groups = np.unique([str(sample.writer) for sample in samples], return_inverse=True)
    if len(writers) < FEWEST_WRITERS or any(sample.writer is None for sample in samples):
        groups = np.arange(len(samples))
    count = groups.max() + 1
    return np.isin(groups, rng.permutation(count)[: max(1, round(share * count))])


def synthetic_blocks(
    count: int, refusals: bool, data: Data, normaliser: Normaliser
) -> list[Examples]:
    def make(block: int, size: int, note: Note) -> Examples:
        rng = np.random.default_rng([data.seed, block])
        made: Iterator[tuple[Ink, int]] = (
            synthesise(rng, refusals, data.fonts) for _ in range(size)
        )
        rows = (
            (normalise(ink, normaliser), label, place < data.validation_share * size)
            for place, (ink, label) in enumerate(made)
        )
        return Examples.collect(rows, (normaliser.size,) * 2)

    if not count:
        return []
    fonts = fingerprint(data.fonts) if data.fonts and data.fonts.exists() else data.fonts
    settings = (refusals, fonts, data.validation_share, data.seed, normaliser)
    sizes = [min(SYNTHETIC_BLOCK, count - start) for start in range(0, count, SYNTHETIC_BLOCK)]
    console.print(f"Data: {count:,} synthetic examples")
    blocks = tracked(list(enumerate(sizes)), "Synthesising blocks")
    return [cached((block, settings), partial(make, *block)) for block in blocks]
