from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from inkwise.model import BadInput, Ink
from inkwise.model.digits import preparation
from inkwise.model.errors import TooLarge
from inkwise.model.limits import Limits
from inkwise.model.normaliser import Normaliser
from tests.pictures import STROKES, drawn

normalise = partial(preparation.normalise, settings=Normaliser())


@given(scale=st.floats(1e-6, 1e9), shift=st.floats(-1e3, 1e3), digit=st.integers(0, 9))
def test_strokes_have_any_scale(scale, shift, digit):
    moved = [(np.array(stroke) + shift) * scale for stroke in STROKES[digit]]
    expected, got = (normalise(Ink.from_strokes(s)).astype(int) for s in (STROKES[digit], moved))
    assert np.abs(expected - got).mean() < 4


def test_pixels_in_every_form_are_the_same_picture():
    rows = np.asarray(drawn(7, (28, 28), 20, pen=2))
    for form in (rows.tolist(), rows.ravel().tolist(), rows / 255, rows[..., None], rows == 255):
        assert np.array_equal(Ink.from_pixels(form).grey, rows)


@pytest.mark.parametrize(
    "rows",
    [[], [[]], [1, 2], [[1], [1, 2]], [["a"]], [[None]], [[np.nan]], [[-1]], [[256]], "x", {}],
)
def test_bad_pixels(rows):
    with pytest.raises(BadInput, match="`pixels` must"):
        Ink.from_pixels(rows)


@given(st.lists(st.lists(st.tuples(*[st.integers(-999, 999)] * 3), max_size=5), max_size=4))
def test_points_as_pad_libraries_give_them(timed):
    pairs = [[[x, y] for x, y, _ in stroke] for stroke in timed]
    objects = [[{"time": t, "y": y, "x": x} for x, y, t in stroke] for stroke in timed]
    grouped = [{"penColor": "black", "points": points} for points in objects]
    for drawing in (timed, objects, grouped):
        assert np.array_equal(Ink.from_strokes(drawing).grey, Ink.from_strokes(pairs).grey)


@pytest.mark.parametrize(
    "drawing",
    [
        *(3, "ab", ["ab"], [None], [[1, 2]], [[[1]]], [[[1, 2, 3, 4]]], [[["1", "2"]]]),
        *([[[np.inf, 0]]], [[{"x": 1}]], [[{"x": 1, "y": 2}, [1, 2]]], [{"x": 1, "y": 2}]),
    ],
)
def test_bad_strokes(drawing):
    with pytest.raises(BadInput, match="`strokes` must"):
        Ink.from_strokes(drawing)


def test_too_many_points():
    with pytest.raises(TooLarge, match="more than 10 points"):
        Ink.from_strokes(STROKES[0], Limits(max_stroke_points=10))


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=90)))
def test_the_normaliser_takes_any_picture(grey):
    image = normalise(Ink(grey))
    assert image is None or (image.shape, image.dtype) == ((32, 32), np.uint8)


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 5000), (5000, 1), (2, 2), (4, 4), (37, 900), (3, 50)]
)
def test_the_normaliser_takes_any_shape(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    image = normalise(Ink.from_pixels(noise))
    assert image is None or image.shape == (32, 32)
