import numpy as np
import pytest

from inkwise.model.digits.marks import isolate
from tests.pictures import STROKES, drawn

SIZE, AT = (500, 200), (300, 50)


def kept_width(digit, *others):
    picture = drawn([*STROKES[digit], *others], SIZE, 100, AT, pen=5, ink=255, paper=0)
    return isolate(np.asarray(picture)).ink.shape[1]


@pytest.mark.parametrize("gap", [20, 70, 110])
def test_a_minus_is_kept_at_a_distance(gap):
    assert kept_width(7, [[-gap - 35, 50], [-gap, 52]]) > kept_width(7) + gap


@pytest.mark.parametrize("dash", [[[-115, -20], [-80, -20]], [[150, 50], [185, 50]]])
def test_a_far_dash_that_is_no_minus_goes(dash):
    assert kept_width(7, dash) == kept_width(7)


def test_a_short_one_is_kept_beside_the_digit_with_the_most_ink():
    assert kept_width(8, [[150, 20], [150, 85]]) > 150
