"""From a recipe's sources to the examples that the loop trains on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import CLASS_NAMES, DIGITS, NOT_A_DIGIT, SEVERAL_DIGITS
from inkwise.model.digits.preparation import normalise
from inkwise.model.errors import BadInput
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser
from inkwise.training.data.blocks import in_blocks
from inkwise.training.data.examples import Examples, Note, cached, fingerprint
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console
from inkwise.training.recipe import Data, Recipe
from inkwise.training.synthesis import media
from inkwise.training.synthesis.glyphs import Hand
from inkwise.training.synthesis.samples import side_by_side, synthesise

Row = tuple[Grey | None, int, bool]

SYNTHETIC = "synthetic"
BLOCK = 2_000  # Synthetic examples are cached by the block, so that any count reuses them.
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
        return varied_examples(samples, is_validation, copies, normaliser, data.seed, note)

    console.print(f"Data: {source}")
    return cached((fingerprint(path), settings), make)


def varied_examples(
    samples: list[Sample],
    is_validation: np.ndarray,
    copies: float,
    normaliser: Normaliser,
    seed: int,
    note: Note,
) -> Examples:
    """Return each sample and, of a training sample, that many copies with other pens and paper."""
    order = np.random.default_rng([seed, 1]).permutation(len(samples)).tolist()

    def make(block: range) -> tuple[Examples, Counter[int], list[str]]:
        rng, counts, skipped = np.random.default_rng([seed, 2, block.start]), Counter[int](), []
        rows: list[Row] = []
        previous = None
        for place in order[block.start : block.stop]:
            sample, label = samples[place], samples[place].class_id
            try:
                image, lifted = sample.normalised(normaliser)
            except BadInput as error:
                skipped.append(str(error))
                continue
            if lifted is None:
                skipped += [f"{sample.place}: it is blank."] * (label != NOT_A_DIGIT)
                continue
            counts[label] += 1
            rows.append((image, label, is_validation[place]))
            if copies and not is_validation[place]:
                for _ in range(int(copies + rng.random())):
                    ink, copy_label = _copy(sample, lifted, previous, rng)
                    rows.append((normalise(ink, normaliser), copy_label, False))
                previous = _rewritten(sample, lifted, rng) if label < DIGITS else previous
        return Examples.collect(rows, (normaliser.size,) * 2), counts, skipped

    parts, counts, skipped = zip(*in_blocks(make, len(samples), BLOCK, "Normalising"), strict=True)
    for reason in chain(*skipped):
        note(f"Skipped {reason}")
    total = sum(counts, Counter[int]())
    by_label = ", ".join(f"{CLASS_NAMES[label]}: {total[label]:,}" for label in sorted(total))
    note(f"{total.total():,} samples ({by_label}), of which {is_validation.sum():,} are held back")
    return Examples.join(parts)


def _copy(sample: Sample, lifted: Grey, previous: Grey | None, rng: Generator) -> tuple[Ink, int]:
    """Return a sample in another medium, now and then after the previous digit; and its class."""
    writing, label = _rewritten(sample, lifted, rng), sample.class_id
    if label < DIGITS and previous is not None and rng.random() < NUMBER_SHARE:
        writing, label = side_by_side(previous, writing, rng), SEVERAL_DIGITS
    return media.in_any_medium(writing, rng), label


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
    def make(block: range, note: Note) -> Examples:
        rng, size = np.random.default_rng([data.seed, block.start // BLOCK]), len(block)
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
    console.print(f"Data: {count:,} synthetic examples")
    return in_blocks(
        lambda block: cached((block, settings), partial(make, block)), count, BLOCK, "Synthesising"
    )
