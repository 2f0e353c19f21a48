"""A line reader's examples: crops of composed scenes and of real numbers, in a detector's boxes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.alphabet import LETTERS, SIGN, SPACE
from inkwise.model.reading.crops import crop, field_of_view
from inkwise.model.reading.geometry import Box
from inkwise.training.data.examples import Examples, Note
from inkwise.training.data.packing import Line, rows_of
from inkwise.training.data.prepare import Split
from inkwise.training.data.real_lines import RealLine
from inkwise.training.data.sources import Sources
from inkwise.training.recipe import Recipe
from inkwise.training.synthesis.hands import Hands, any_of
from inkwise.training.synthesis.scenes import compose
from inkwise.training.synthesis.scenes.scene import Entry, Scene
from inkwise.training.synthesis.scribe import Scribe

BLOCK = 5_000
REUSE = 0.3
REAL_SHARE = 0.14  # This share of the lines are real, if the data has any.
PAGE_SHARE = 0.07  # This share of the scenes are pages, each of which gives several lines.
MERGED_SHARE, FLIPPED_SHARE, EMPTY_SHARE = 0.2, 0.02, 0.3
SIDEWAYS_SHARE = 0.025
MOST_SQUEEZE = 1.5
FLIPPED = dict(zip("01689-+/()", "01986-+/)(", strict=True))  # Upside down, these are symbols.


def prepare_lines(recipe: Recipe) -> Split:
    sources, shape = Sources(recipe.data), recipe.network.input_shape

    def make(count: int, validates: bool, rng: Generator, note: Note) -> Examples:
        real = sources.lines(validates)
        own = round(REAL_SHARE * count) if real else 0
        return mixed_lines(real, own, sources.hands(validates), count - own, recipe, validates, rng)

    key = shape, recipe.normaliser, recipe.alphabet
    return sources.compose(make, recipe.data.lines, BLOCK, key)


def mixed_lines(
    real: list[RealLine],
    real_count: int,
    hands: Hands,
    composed_count: int,
    recipe: Recipe,
    validates: bool,
    rng: Generator,
) -> Examples:
    """Return so many crops of real numbers and so many of composed scenes, shuffled."""
    chosen = [any_of(real, rng) for _ in range(real_count)]
    composed = _composed(Scribe(hands, REUSE, rng), rng)
    lines = [_line(line.picture, line.entry, recipe, rng) for line in chosen]
    lines += [_line(*own, recipe, rng) for own in islice(composed, composed_count)]
    shuffled = (lines[place] for place in rng.permutation(len(lines)))
    is_packed = recipe.data.packed and not validates
    return rows_of(filter(None, shuffled), recipe.network.input_shape, is_packed, validates, rng)


def _composed(scribe: Scribe, rng: Generator) -> Iterator[tuple[Grey, Entry]]:
    while True:
        height = float(np.exp(rng.uniform(np.log(19), np.log(62))))
        if rng.random() < PAGE_SHARE:
            height *= 0.72
            scene = compose.page(scribe, (round(6 * height), round(15 * height)), height, rng)
        else:
            scene = compose.field(scribe, height, rng)
        yield from ((scene.picture, entry) for entry in _entries(scene, height, rng))


def _entries(scene: Scene, height: float, rng: Generator) -> Iterator[Entry]:
    """Yield what a detector may find: whole entries, two as one, one upside down, and nothing."""
    whole = [entry for entry in scene.entries if min(scene.visible(entry.box)) > 0.88]
    whole = [e for e in whole if (1 - scene.visible(e.box)[0]) * e.box.width < 0.15 * e.box.height]
    for entry in whole:
        if rng.random() < FLIPPED_SHARE:
            yield _flipped(entry)
        elif rng.random() < SIDEWAYS_SHARE and entry.symbols.isdigit() and len(entry.symbols) > 1:
            yield _sideways(entry, rng)
        elif not entry.is_printed or rng.random() < (0.3 if entry.symbols == LETTERS else 0.7):
            yield entry
    for first, second in pairwise(whole):
        if rng.random() < MERGED_SHARE and (merged := _merged(first, second)):
            yield merged
    if (len(scene.entries) > 2 or not whole) and rng.random() < EMPTY_SHARE:
        x, y = rng.random(2) * scene.picture.shape[::-1]
        box = Box(x, y, height * rng.uniform(0.2, 2), min(height, len(scene.picture)))
        if not any(box.intersection(entry.box) for entry in scene.entries):
            yield Entry(box, "", np.empty(0), is_light=rng.random() < 0.1)


def _merged(first: Entry, second: Entry) -> Entry | None:
    along, across = first.box.from_page((second.box.x, second.box.y)) / first.box.height
    gap = along - (first.box.width + second.box.width) / 2 / first.box.height
    # Only the page around two single digits tells the cells of a table from a comb.
    may_be_comb = (
        gap < 1
        and (first.symbols + second.symbols).isdigit()
        and len(first.symbols + second.symbols) == 2
    )
    if (
        along < 0
        or gap > 2
        or abs(across) > 0.3
        or may_be_comb
        or first.is_light != second.is_light
    ):
        return None
    box = Box.around(np.vstack([first.box.corners, second.box.corners]), first.box.angle)
    places = [_places(first, box), np.array([np.nan]), _places(second, box)]
    return Entry(
        box, first.symbols + SPACE + second.symbols, np.concatenate(places), is_light=first.is_light
    )


def _flipped(entry: Entry) -> Entry:
    """Return an entry upside down, where it is no number unless each symbol turns into one."""
    box = entry.box.flipped()
    if set(entry.symbols) <= set(FLIPPED):
        symbols = "".join(FLIPPED[symbol] for symbol in reversed(entry.symbols))
        return replace(entry, box=box, symbols=symbols, places=1 - entry.places[::-1])
    return replace(entry, box=box, symbols=LETTERS, places=np.array([np.nan]))


def _sideways(entry: Entry, rng: Generator) -> Entry:
    """Return a digit's worth of a number as it looks on a page that lies on its side."""
    box = entry.box
    x, y = box.to_page((rng.uniform(-0.3, 0.3) * box.width, 0)).tolist()
    turned = Box(
        x,
        y,
        box.height,
        box.height * rng.uniform(0.7, 1.4),
        box.angle + rng.choice([-1, 1]) * np.pi / 2,
    )
    return replace(entry, box=turned, symbols=LETTERS, places=np.array([np.nan]))


def _places(entry: Entry, box: Box) -> np.ndarray:
    """Return where an entry's symbols lie, as shares of another box's width."""
    offsets = np.outer(entry.places - 0.5, (entry.box.width, 0))
    return box.from_page(entry.box.to_page(offsets))[:, 0] / box.width + 0.5


def _jittered(box: Box, rng: Generator) -> Box:
    """Return a box with errors like a detector's."""
    spread = rng.choice([0.6, 1, 1.7], p=(0.4, 0.45, 0.15))
    before, after = box.height * spread * rng.normal(0.05, 0.11, 2).clip(-0.17, 0.3)
    x, y = box.to_page(((after - before) / 2, box.height * spread * rng.normal(0, 0.04)))
    height = box.height * np.exp(spread * rng.normal(0.01, 0.09))
    angle = box.angle + spread * rng.normal(0, 0.05) / max(1, box.width / box.height / 2)
    return Box(x, y, max(box.width + before + after, 0.1 * height), height, angle)


def _line(picture: Grey, entry: Entry, recipe: Recipe, rng: Generator) -> Line | None:
    """Return an entry's crop and label, or None if it is too long for a training row."""
    box, settings, alphabet = _jittered(entry.box, rng), recipe.normaliser, str(recipe.alphabet)
    view, width = field_of_view(box, settings), recipe.network.input_shape[1]
    if view.width / view.height * settings.size > MOST_SQUEEZE * width:
        return None
    image = crop(picture, box, entry.is_light, settings, width)
    symbols = [alphabet.find(symbol if symbol in alphabet else SIGN) for symbol in entry.symbols]
    return None if -1 in symbols else Line(image, symbols, _places(entry, view) * image.shape[1])
