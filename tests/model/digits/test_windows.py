import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model.digits.windows import NEUTRAL, SIDE, Window, depth_to_space, space_to_depth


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


@given(shape=st.tuples(st.integers(1, 900), st.integers(1, 900)), level=st.integers(0, 255))
def test_plain_paper_of_any_shape_and_shade_is_neutral(shape, level):
    picture = np.full(shape, level, np.uint8)
    assert np.allclose(Window.whole(picture).contrast(picture), NEUTRAL, atol=1)
