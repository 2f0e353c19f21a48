import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model.normaliser import Normaliser
from inkwise.model.reading.crops import MARGIN, WIDENING, crop
from inkwise.model.reading.geometry import Box

SETTINGS = Normaliser(fill=0.75, paper=24)
WIDEST = 512
PIXELS = np.dstack(np.meshgrid(np.arange(500), np.arange(500))) + 0.5


def page_with(box, ink=0, paper=255):
    """Returns a page with an L that spans the box: its first fifth, and its lowest fifth."""
    along, across = (box.from_page(PIXELS) / (box.width, box.height)).transpose(2, 0, 1)
    is_ink = (abs(along) < 0.5) & (abs(across) < 0.5) & ((along < -0.3) | (across > 0.3))
    return np.where(is_ink, ink, paper).astype(np.uint8)


@given(st.floats(20, 120), st.floats(1, 3), st.floats(-np.pi, np.pi))
def test_writing_is_levelled_and_fills_the_same_part_of_any_crop(height, aspect, angle):
    box = Box(250, 240, aspect * height, height, angle)
    is_ink = crop(page_with(box), box, False, SETTINGS, WIDEST) > 140
    x, y, wide, high = cv2.boundingRect(is_ink.view(np.uint8))
    along = 24 * WIDENING
    assert (x, y, wide, high) == pytest.approx((MARGIN * along, 4, aspect * along, 24), abs=2.5)
    assert (is_ink[8, x + 3], is_ink[8, x + wide - 3]) == (True, False)


@given(st.integers(0, 150), st.integers(30, 105))
def test_polarity_and_contrast_make_no_difference(ink, contrast):
    box = Box(250, 240, 120, 50, 0.1)
    plain = crop(page_with(box), box, False, SETTINGS, WIDEST).astype(int)
    faint = page_with(box, ink, ink + contrast)
    for page, is_light in (faint, False), (255 - faint, True):
        assert np.abs(crop(page, box, is_light, SETTINGS, WIDEST) - plain).mean() < 2


def test_grain_is_not_stretched_into_ink():
    page = np.random.default_rng(0).normal(200, 1, (100, 200)).round().astype(np.uint8)
    assert crop(page, Box(100, 50, 80, 24), False, SETTINGS, WIDEST).max() < 128


def test_a_thin_stroke_survives_shrinking():
    for x in range(300, 312):
        page = np.full((700, 700), 255, np.uint8)
        page[200:500, x] = 0
        assert crop(page, Box(350, 350, 300, 300), False, SETTINGS, WIDEST)[16].max() > 128


def test_what_lies_beyond_the_page_differs_from_paper():
    line = crop(np.full((100, 200), 255, np.uint8), Box(0, 50, 80, 24), False, SETTINGS, WIDEST)
    assert (line[16, 5], line[16, -5]) == (0, pytest.approx(SETTINGS.paper, abs=1))


@given(
    st.tuples(st.integers(1, 60), st.integers(1, 60)),
    st.builds(Box, *[st.floats(-100, 200)] * 2, *[st.floats(0.5, 3000)] * 2, st.floats(-4, 4)),
)
def test_any_box_on_any_page_gives_a_crop_of_bounded_size(shape, box):
    line = crop(np.full(shape, 200, np.uint8), box, False, SETTINGS, WIDEST)
    assert (line.dtype, len(line)) == (np.uint8, 32)
    assert 1 <= line.shape[1] <= WIDEST
