"""A segmenter's examples: windows on composed snapshots, and the ink that each one shows."""

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.digits.windows import BLOCK, ROOM, SIDE, Window, space_to_depth
from inkwise.model.errors import InkwiseError
from inkwise.model.ink.grey import Grey
from inkwise.training.data.examples import Examples, Note
from inkwise.training.data.prepare import Split
from inkwise.training.data.sources import Sources
from inkwise.training.recipe import Augment, Recipe
from inkwise.training.synthesis.media import shadow
from inkwise.training.synthesis.scenes.snapshots import snapshot
from inkwise.training.synthesis.subjects import any_subject
from inkwise.training.synthesis.writing import Writing

BLOCK_SIZE = 4_000
CLOSE_SHARE = 0.55  # The other windows show a whole picture.
SNAPSHOTS_A_WRITING = 2
EDGE_SHARE = 0.08  # So often the writing touches an edge of the picture, or runs a little over it.
SHADOW_SHARE = 0.4  # A hand that holds a phone often shades the very digit.
TIGHT_SHARE = 0.13  # So many pictures are cut to the ink, and more of very wide or narrow writing.
FULL_INK = 330  # It lies past white, so that more than the darkest pixel is solid.


def prepare_snapshots(recipe: Recipe) -> Split:
    network, cells = recipe.network, SIDE // BLOCK
    shapes = network.input_shape, network.plan[-1].output_shape
    if shapes != ((SIDE, SIDE), (cells, cells, BLOCK**2)) or recipe.augment != Augment():
        raise InkwiseError(
            f"A segmenter makes {BLOCK**2} maps of {cells} x {cells} cells from {SIDE} x {SIDE} "
            "pixels, and takes no `augment`. See the recipe `segmenter`."
        )
    sources = Sources(recipe.data)

    def make(count: int, validates: bool, rng: Generator, note: Note) -> Examples:
        hands = sources.hands(validates)
        writings = (
            any_subject(hands, recipe.data.fonts, rng)
            for _ in range(-(-count // SNAPSHOTS_A_WRITING))
        )
        rows = (
            (*_example(w, rng), validates) for w in writings for _ in range(SNAPSHOTS_A_WRITING)
        )
        return Examples.collect(rows, (SIDE, SIDE))

    return sources.compose(make, recipe.data.scenes, BLOCK_SIZE, ())


def _example(writing: Writing, rng: Generator) -> tuple[Grey, np.ndarray]:
    extent = np.array([writing.aspect, 1]) / max(1, writing.aspect)
    if is_close := rng.random() < CLOSE_SHARE:
        size = float(np.exp(rng.uniform(np.log(18), np.log(84))))
        reach = rng.choice([0.35, 1.2], p=(0.25, 0.75)) * rng.random((2, 2)) ** 0.6
        before, after = size * np.minimum(reach, ROOM * 0.65 - extent / 2)
        sides, centre = before + size * extent + after, before + size * extent / 2
    else:
        narrowness = rng.choice([1, *rng.uniform((0.5, 0.06), (1, 0.5))], p=(0.35, 0.5, 0.15))
        sides = 2 * SIDE * rng.permutation([1, narrowness])
        smallness = min(abs(rng.normal(0.8, 0.8)), 2.6) * min(1, 2 * narrowness)
        size = min(sides / extent) * float(np.exp(-smallness))
        centre = sides / 2 + (sides - size * extent) * rng.normal(0, 0.22, 2).clip(-0.5, 0.5)
    is_bare = writing.aspect < 0.25
    if rng.random() < EDGE_SHARE * (3 if is_bare else 1):
        axis, is_far = rng.integers(2, size=2).tolist()
        axis = 1 if is_bare else axis  # Along a side, a bare 1 would be a border.
        inset = size * (extent[axis] / 2 + rng.uniform(-0.08, 0.04))
        centre[axis] = sides[axis] - inset if is_far else inset
    if rng.random() < TIGHT_SHARE * (1 if 0.35 < writing.aspect < 0.9 else 2.5):
        sides = size * (extent + rng.exponential(0.02, 2) * (rng.random() < 0.5))
        centre = sides / 2
    columns, rows = np.maximum(4, sides.round()).astype(int).tolist()
    picture, ink = snapshot(writing, size, (rows, columns), tuple(centre), is_close, rng)
    if rng.random() < SHADOW_SHARE:
        picture = (picture * shadow(picture.shape, rng)).astype(np.uint8)
    if rng.random() < 0.1:  # The picture is out of focus.
        picture = cv2.GaussianBlur(picture, (0, 0), size * rng.uniform(0.01, 0.035))
    window = Window.whole(picture)
    if is_close:
        # A first look may have seen only a part, and the rest must then lead on to the whole.
        error = rng.choice([1, 2.4], p=(0.75, 0.25))
        x, y = centre + size * error * rng.normal(0, 0.06, 2)
        window = Window(x, y, ROOM * size * np.exp(error * rng.normal(-0.02, 0.11)))
    cover = window.cut(ink)
    wanted = cv2.convertScaleAbs(cover, alpha=FULL_INK / max(int(cover.max()), 4))
    return window.contrast(picture), space_to_depth(wanted)
