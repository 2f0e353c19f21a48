import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model.normaliser import Normaliser
from inkwise.model.reading.crops import crop
from inkwise.model.reading.geometry import Box
from inkwise.training.synthesis.hands import Hands
from inkwise.training.synthesis.scenes import compose
from inkwise.training.synthesis.scenes.scene import Entry, Scene
from inkwise.training.synthesis.scribe import Scribe

HANDS = Hands()


def page(seed):
    rng = np.random.default_rng(seed)
    return compose.page(Scribe(HANDS, 0.8, rng), (160, 256), 24, rng)


def test_a_seed_gives_one_scene():
    assert np.array_equal(page(1).picture, page(1).picture)
    assert not np.array_equal(page(1).picture, page(2).picture)


def test_entries_lie_on_ink_of_their_polarity():
    skews = []
    for scene in map(page, range(12)):
        assert scene.picture.shape == scene.rulings.shape[:2] == (160, 256)
        for entry in scene.entries:
            if min(scene.visible(entry.box)) > 0.99:
                line = crop(scene.picture, entry.box, entry.is_light, Normaliser(), 512)[4:-4]
                skews.append(line.mean() - np.median(line))
    assert len(skews) > 20
    assert np.mean(np.array(skews) > 5) > 0.9


@given(st.integers(0, 3), st.booleans())
def test_boxes_and_rulings_follow_the_picture(quarters, is_halved):
    picture, rulings = np.zeros((40, 80), np.uint8), np.zeros((40, 80, 2), np.uint8)
    picture[8:16, 20:44] = rulings[30:32, :, 0] = 255
    scene = Scene(picture, [Entry(Box(32, 12, 24, 8), "1", np.zeros(1))], rulings).turned(quarters)
    scene = scene.halved() if is_halved else scene
    ink, corners = np.argwhere(scene.picture)[:, ::-1], scene.entries[0].box.corners
    assert corners.min(axis=0) == pytest.approx(ink.min(axis=0))
    assert corners.max(axis=0) == pytest.approx(ink.max(axis=0) + 1)
    assert scene.rulings.any(axis=(0, 1)).tolist() == [quarters % 2 == 0, quarters % 2 == 1]
