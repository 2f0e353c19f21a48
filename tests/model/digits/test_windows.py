import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model.digits.windows import (
    BEYOND,
    NEUTRAL,
    SIDE,
    Window,
    depth_to_space,
    space_to_depth,
)


def test_maps_give_back_the_picture_that_they_were_made_of():
    picture = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    maps = space_to_depth(picture)
    assert maps[0, 1].tolist() == [2, 3, SIDE + 2, SIDE + 3]
    assert (depth_to_space(maps) == picture).all()


@given(x=st.integers(0, 280), y=st.integers(0, 130), side=st.integers(40, 600))
def test_a_mark_is_in_the_middle_of_its_window_even_at_the_edge(x, y, side):
    picture = np.zeros((150, 300), np.uint8)
    picture[y : y + 20, x : x + 20] = 255
    rows, columns = np.nonzero(Window(x + 10, y + 10, side).cut(picture) > 100)
    assert np.allclose([rows.mean(), columns.mean()], (SIDE - 1) / 2, atol=1.5)


@given(seed=st.integers(0, 99), side=st.integers(20, 200))
def test_a_negative_looks_like_its_picture(seed, side):
    picture = np.random.default_rng(seed).integers(200, 210, (side, side), np.uint8)
    picture[:, side // 2 : side // 2 + 3] = 40
    window = Window.whole(picture)
    assert np.allclose(window.contrast(picture), window.contrast(255 - picture), atol=8)


@given(shape=st.tuples(st.integers(1, 900), st.integers(1, 900)), level=st.integers(0, 255))
def test_plain_paper_of_any_shape_and_shade_is_neutral(shape, level):
    picture = np.full(shape, level, np.uint8)
    window = Window.whole(picture)
    is_picture = window.cut(np.full(shape, 255, np.uint8)) > 0
    assert np.allclose(window.contrast(picture), np.where(is_picture, NEUTRAL, BEYOND), atol=1)
