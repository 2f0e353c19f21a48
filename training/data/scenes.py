"""A detector's examples: composed scenes, and the maps that it is to give for them."""

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.errors import InkwiseError
from inkwise.model.ink.grey import Grey
from inkwise.model.reading import maps
from inkwise.model.reading.alphabet import has_numerals
from inkwise.model.reading.maps import HEIGHTS, NEUTRAL, REACH, STRIDE, Channel
from inkwise.model.reading.pyramid import check_detector
from inkwise.training.data.examples import Examples, Note
from inkwise.training.data.prepare import Split
from inkwise.training.data.sources import Sources
from inkwise.training.recipe import Augment, Recipe
from inkwise.training.synthesis.scenes import compose
from inkwise.training.synthesis.scenes.scene import Entry, Scene
from inkwise.training.synthesis.scribe import Scribe
from inkwise.training.synthesis.texts import one_of

# Two more channels weigh the loss: of the maps that hold within cores, and of the rest.
IN_CORE, KNOWN = len(Channel), len(Channel) + 1
BLOCK = 1_000
FIELD_SHARE = 0.36
REUSE = 0.88
PLAIN_WEIGHT = 0.4  # Around a lone digit, which has few cells, the weight rises to 1.
CORE_HEIGHT, CORE_INSET, THINNEST_CORE = 0.2, 0.25, 3.5  # The first two are in heights.


def prepare_scenes(recipe: Recipe) -> Split:
    check_detector(recipe.network)
    if recipe.augment != Augment():
        raise InkwiseError(
            "A detector takes no `augment`, which would move the writing off its maps."
        )
    sources, shape = Sources(recipe.data), recipe.network.input_shape

    def make(count: int, validates: bool, rng: Generator, note: Note) -> Examples:
        scribe = Scribe(sources.hands(validates), REUSE, rng)
        composers = {partial(_fields, scribe): FIELD_SHARE, partial(_page, scribe): 1 - FIELD_SHARE}
        rows = ((*one_of(composers, rng)(shape, rng), validates) for _ in range(count))
        return Examples.collect(rows, shape)

    return sources.compose(make, recipe.data.scenes, BLOCK, shape)


def targets(scene: Scene) -> np.ndarray:
    """Return a scene's maps and their weights as bytes. Its sides must be multiples of STRIDE."""
    rows, columns = (side // STRIDE for side in scene.picture.shape)
    wanted = np.zeros((rows, columns, KNOWN + 1), np.float32)
    wanted[..., KNOWN] = PLAIN_WEIGHT
    rulings = cv2.resize(scene.rulings, (columns, rows), interpolation=cv2.INTER_AREA)
    wanted[..., Channel.ROWS : Channel.COLUMNS + 1] = rulings / 160
    cells = (np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5) * STRIDE
    for entry in scene.entries:
        left, top = (entry.box.corners.min(axis=0) // STRIDE - 1).clip(0).astype(int)
        right, bottom = (entry.box.corners.max(axis=0) // STRIDE + 2).clip(0).astype(int)
        area = np.s_[top:bottom, left:right]
        _mark(wanted[area], cells[area], entry, scene.visible(entry.box))
    return (255 * wanted.clip(0, 1)).round().astype(np.uint8)


def _mark(wanted: np.ndarray, cells: np.ndarray, entry: Entry, seen: tuple[float, float]) -> None:
    box = entry.box
    seen_width = seen[0] * box.width / min(box.width, box.height)
    if seen[1] < 0.4 or seen_width < 0.25:  # The rim of a neighbour is not to be read.
        return
    if seen[1] < 0.75 or seen_width < 0.7:
        wanted[..., KNOWN] = 0
        return
    angle = (box.angle + np.pi / 2) % np.pi - np.pi / 2  # Upside down, a box is the same.
    along, across = np.moveaxis(replace(box, angle=angle).from_page(cells), -1, 0)
    reaches = box.width / 2 - CORE_INSET * box.height, CORE_HEIGHT * box.height
    core = np.prod(
        [
            ((max(reach, THINNEST_CORE) - np.abs(offset)) / STRIDE + 0.5).clip(0, 1)
            for reach, offset in zip(reaches, (along, across), strict=True)
        ],
        axis=0,
    )
    strength = np.interp(box.height, HEIGHTS, (0, 1, 1, 0))
    if abs(angle) > np.pi / 4:
        if box.width < box.height:  # One glyph hardly shows which way is up.
            wanted[..., KNOWN] = 0
        wanted[..., Channel.SIDEWAYS] += core * strength
        return
    weight = min(max(math.sqrt(0.7 * box.height / box.width), PLAIN_WEIGHT), 1)
    known = wanted[..., KNOWN]
    known[(known > 0) & (known < weight)] = weight
    wanted[..., Channel.CORE] += core * strength
    wanted[..., Channel.SMALL] += core * (box.height < HEIGHTS[1])
    values = np.broadcast_arrays(
        *(has_numerals(entry.symbols), entry.is_printed, entry.is_light),
        *(maps.encode_height(box.height), across / box.height + 0.5, angle + 0.5),
        *((box.width / 2 + sign * along) / box.height / REACH for sign in (1, -1)),
        core * weight * (strength > 0.15),
    )
    is_own = values[-1] > wanted[..., IN_CORE]
    wanted[is_own, Channel.NUMERALS : KNOWN] = np.dstack(values)[is_own]


def _height(rng: Generator) -> float:
    """Return a height of writing: mostly within the detector's range, but also beyond it."""
    low, high = one_of({(4, 11): 11, (11, 30): 71, (30, 48): 11, (48, 130): 7}, rng)
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _page(scribe: Scribe, shape: tuple[int, int], rng: Generator) -> tuple[Grey, np.ndarray]:
    quarters, height = one_of({0: 88, 1: 4, 2: 4, 3: 4}, rng), _height(rng)
    rows, columns = shape[:: -1 if quarters % 2 else 1]
    if height > 8 and rng.random() < 0.25:  # This is how a coarser level of the pyramid looks.
        scene = compose.page(scribe, (2 * rows, 2 * columns), 2 * height, rng).halved()
    else:
        scene = compose.page(scribe, (rows, columns), height, rng)
    scene = scene.turned(quarters)
    return maps.local_contrast(scene.picture), targets(scene)


def _small_picture(scribe: Scribe, rng: Generator) -> Scene:
    """Return a field, or a whole page as the coarsest levels of its pyramid show it."""
    if rng.random() < 0.65:
        height = _height(rng)
        if height < 30 and rng.random() < 0.6:
            return compose.field(scribe, 2 * height, rng).halved()
        return compose.field(scribe, height, rng)
    rows, columns = (4 * np.exp(rng.uniform(np.log(14), np.log(70), 2))).astype(int).tolist()
    height = np.exp(rng.uniform(np.log(max(8, rows / 14)), np.log(max(12, min(rows, columns) / 2))))
    return compose.page(scribe, (rows, columns), height, rng).halved().halved()


def _fields(scribe: Scribe, shape: tuple[int, int], rng: Generator) -> tuple[Grey, np.ndarray]:
    """Return small pictures side by side, each with the padding that it gets when it is read."""
    image = np.full(shape, NEUTRAL, np.uint8)
    wanted = np.zeros((shape[0] // STRIDE, shape[1] // STRIDE, KNOWN + 1), np.uint8)
    wanted[..., KNOWN] = round(255 * PLAIN_WEIGHT)
    x = y = bottom = maps.PADDING
    while True:
        scene = _small_picture(scribe, rng).turned(one_of({0: 88, 1: 4, 2: 4, 3: 4}, rng))
        if x > maps.PADDING and x + scene.picture.shape[1] > shape[1]:
            x, y = maps.PADDING, bottom + 6 * STRIDE
        if y > shape[0] - 6 * STRIDE:
            return image, wanted
        contrast = maps.local_contrast(scene.picture)[: shape[0] - y, : shape[1] - x]
        rows, columns = contrast.shape
        image[y : y + rows, x : x + columns] = contrast
        own = targets(scene.framed(rows + -rows % STRIDE, columns + -columns % STRIDE))
        wanted[y // STRIDE :, x // STRIDE :][: len(own), : own.shape[1]] = own
        x, bottom = x + (own.shape[1] + 9) * STRIDE, max(bottom, y + len(own) * STRIDE)
        if x > shape[1] - 6 * STRIDE:
            x, y = maps.PADDING, bottom + 6 * STRIDE
