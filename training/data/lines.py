"""A line reader's examples, composed from single digits."""

from collections import defaultdict
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.answers import DIGITS, SEVERAL_DIGITS
from inkwise.model.errors import BadInput
from inkwise.model.ink.grey import Grey
from inkwise.model.normalise import Normaliser
from inkwise.model.normalise.framing import LINE_MARGIN
from inkwise.model.reading.field import as_field
from inkwise.model.reading.layout import Region, find_lines
from inkwise.model.reading.symbols import SYMBOLS
from inkwise.training.data.examples import PLACE_SCALE, Examples, Note, cached, fingerprint
from inkwise.training.data.packing import packed
from inkwise.training.data.prepare import SYNTHETIC, Split, hold_back
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.sample import Sample
from inkwise.training.progress import console, tracked
from inkwise.training.recipe import Recipe
from inkwise.training.synthesis.lettering import Shape, Writer, font_writer, synthetic_writer
from inkwise.training.synthesis.lines import write_line

MOST_SYMBOLS = 20
BLOCK = 2_000
OWN_LINES_SHARE = 0.2  # a few real lines are repeated until they weigh this much
PRINTED_SHARE = 0.11
FONT_HAND_SHARE = 0.1  # of the rest, if there are fonts
FIELD_SHARE = 0.35  # of lines, seen as the reader's second look sees them
FULL_INK = 280  # past white, so that more than the darkest pixel is solid
HAND_SIZE = 400  # digits of unknown writers are grouped by their slant into hands of this many

Hands = list[Writer]


def prepare_lines(recipe: Recipe) -> Split:
    data = recipe.data
    paths = [resolve(source) for source in data.sources if source != SYNTHETIC]
    fonts = fingerprint(data.fonts) if data.fonts and data.fonts.exists() else data.fonts
    settings = (data.synthetic_share, data.validation_share, data.seed, recipe.network.input_shape)
    key = ([fingerprint(path) for path in paths], fonts, settings, recipe.normaliser)

    @cache
    def samples() -> list[list[Sample]]:
        return [read_samples(path, "train") for path in paths]

    @cache
    def sources() -> list[dict[bool, Hands]]:
        rng = np.random.default_rng(data.seed)
        return [_writers(own, data.validation_share, rng) for own in samples()]

    def make(block: int, size: int, held_back: bool, note: Note) -> Examples:
        rng = np.random.default_rng([data.seed, block, held_back])
        real = [source[held_back] for source in sources() if source[held_back]]
        rows = ((*_line(real, recipe, rng), held_back) for _ in range(size))
        made = Examples.collect(rows, recipe.network.input_shape)
        return made if held_back else packed(made, rng)

    def lines(count: int, held_back: bool) -> Examples:
        blocks = enumerate(min(BLOCK, count - start) for start in range(0, count, BLOCK))
        return Examples.join(
            [
                cached((block, held_back, key), partial(make, *block, held_back))
                for block in tracked(list(blocks), "Composing blocks of lines")
            ]
        )

    console.print(f"Composing {data.lines:,} lines")
    judges = int(np.clip(data.lines * data.validation_share, 20, 2 * BLOCK))
    parts = [lines(data.lines, False), lines(judges, True)]
    whole = cached(("whole numbers", key), lambda note: _whole_numbers(samples(), recipe, note))
    if len(whole):
        repeats = max(1, round(OWN_LINES_SHARE * len(parts[0]) / len(whole)))
        parts += [whole] + [whole[~whole.held_back]] * (repeats - 1)
    examples = Examples.join(parts)
    return Split(examples[~examples.held_back], examples[examples.held_back])


def _whole_numbers(sets: list[list[Sample]], recipe: Recipe, note: Note) -> Examples:
    """The samples that are already lines. Where their symbols lie is left to CTC."""
    samples = [s for samples in sets for s in samples if s.class_id == SEVERAL_DIGITS]
    held_back: Any
    rng, rows = np.random.default_rng(recipe.data.seed), []
    held_back = hold_back(samples, recipe.data.validation_share, rng) if samples else []
    for sample, is_held_back in zip(samples, held_back, strict=True):
        try:
            page = next(iter(sample.document().pages))
        except BadInput as error:
            note(f"Skipped {sample.place}: {error}")
            continue
        region = _main_region(page.grey)
        fitted = _fitted(recipe.normaliser.line(region.darkness), recipe, 2) if region else None
        if fitted is None or len(sample.label) > MOST_SYMBOLS:
            note(
                f"Skipped {sample.place}: it is blank, has over {MOST_SYMBOLS} symbols, "
                "or is too long for network.input_shape."
            )
            continue
        labels = np.full((2, MOST_SYMBOLS), -1)
        labels[0, : len(sample.label)] = [SYMBOLS.index(symbol) for symbol in sample.label]
        rows.append((fitted, labels, is_held_back))
    if samples:
        note(f"{len(rows):,} whole numbers")
    return Examples.collect(rows, recipe.network.input_shape)


def _main_region(grey: Grey) -> Region | None:
    regions = [region for line in find_lines(grey, split=False) for region in line]
    return max(regions, key=lambda region: int(region.darkness.sum()), default=None)


def _fitted(image: Grey, recipe: Recipe, most_squeeze: float) -> Grey | None:
    """Padded or squeezed to the width of a training line."""
    height, width = recipe.network.input_shape
    if image.shape[1] <= width:
        return np.pad(image, ((0, 0), (0, width - image.shape[1])))
    fits = image.shape[1] <= most_squeeze * width
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA) if fits else None


def _writers(samples: list[Sample], share: float, rng: Generator) -> dict[bool, Hands]:
    """The hands in a data set: those to train on, and those held back."""
    samples = [sample for sample in samples if sample.class_id < DIGITS]
    hands: dict[bool, defaultdict[object, list[Sample]]] = {
        k: defaultdict(list) for k in (False, True)
    }
    if samples:
        slant_rank = np.argsort(np.argsort([_slant(sample) for sample in samples]))
        for sample, held, rank in zip(
            samples, hold_back(samples, share, rng), slant_rank, strict=True
        ):
            among = HAND_SIZE * (10 if held else 1)  # few are held back, so those lie further apart
            hands[bool(held)][sample.writer or rank // among].append(sample)
    return {held: [_writer(own) for own in group.values()] for held, group in hands.items()}


def _slant(sample: Sample) -> float:
    if not isinstance(sample.stored, np.ndarray) or sample.stored.ndim != 2:
        return 0
    moments = cv2.moments(sample.stored.astype(np.float32))
    return moments["mu11"] / (moments["mu02"] or 1)


def _writer(samples: list[Sample]) -> Writer:
    by_digit = defaultdict(list)
    for sample in samples:
        by_digit[sample.class_id].append(sample)

    @cache
    def glyph(digit: int, place: int) -> Shape | None:
        sample = by_digit[digit][place]
        if isinstance(sample.stored, list):
            return sample.stored or None
        try:
            _, lifted = sample.normalised(Normaliser())
        except BadInput as error:
            console.print(f"Skipped {error}")
            return None
        return (
            None if lifted is None else cv2.convertScaleAbs(lifted, alpha=FULL_INK / lifted.max())
        )

    def write(digit: int, rng: Generator) -> Shape:
        own = glyph(digit, int(rng.integers(len(by_digit[digit])))) if by_digit[digit] else None
        return synthetic_writer(rng)(digit, rng) if own is None else own

    return write


def _line(real: list[Hands], recipe: Recipe, rng: Generator) -> tuple[Grey | None, np.ndarray]:
    """A normalised line, its symbols and their centres. None if the layout step lost part of it."""
    writer: Writer | None
    if rng.random() < PRINTED_SHARE:
        writer = None
    elif recipe.data.fonts and rng.random() < FONT_HAND_SHARE:
        writer = font_writer(recipe.data.fonts, rng)
    elif not real or rng.random() < recipe.data.synthetic_share:
        writer = synthetic_writer(rng)
    else:
        weights = np.sqrt([len(source) for source in real])
        source = real[rng.choice(len(real), p=weights / weights.sum())]
        writer = source[rng.integers(len(source))]
    height, width = recipe.network.input_shape
    longest = width / (height * recipe.normaliser.fill) + 0.3
    written = write_line(writer, recipe.data.fonts, longest, rng)
    labels = np.full((2, MOST_SYMBOLS), -1)
    region = (as_field if rng.random() < FIELD_SHARE else _main_region)(written.picture)
    if not region or len(written.symbols) > MOST_SYMBOLS:
        return None, labels
    across, down = _shares(region, written.centres)
    is_digit = np.array([symbol.isdigit() for symbol in written.symbols], bool)
    is_inside = (across > 0) & (across < 1) & (down > -0.02) & (down < 1.02)
    image = recipe.normaliser.line(region.darkness)
    if (is_digit & ~is_inside).any():
        return None, labels
    centres = (LINE_MARGIN + across * (image.shape[1] - 2 * LINE_MARGIN)) / max(
        width, image.shape[1]
    )
    symbols = np.array([SYMBOLS.index(symbol) for symbol in written.symbols])
    labels[:, : is_inside.sum()] = symbols[is_inside], centres[is_inside] * PLACE_SCALE
    return _fitted(image, recipe, 1.45), labels


def _shares(region: Region, points: np.ndarray) -> np.ndarray:
    """Points of the page as shares of the region's width, and of its height."""
    inverse = cv2.invertAffineTransform(region.to_page)
    inside = points @ inverse[:, :2].T + inverse[:, 2]
    return (inside / region.darkness.shape[::-1]).T
