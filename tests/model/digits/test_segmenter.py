"""The search for writing, with a stand-in for the network that has known blind spots."""

import cv2
import numpy as np
import pytest

from inkwise.model.digits import segmenter
from inkwise.model.digits.windows import SIDE
from tests.pictures import STROKES, drawn

MINUS = [[-70, 50], [-35, 50]]


def light(strokes):
    return np.asarray(drawn(strokes, (600, 600), 100, (270, 250), pen=6, ink=255, paper=0))


def found(monkeypatch, picture, surveyed):
    """Return the marks in a picture, if a survey sees `surveyed` and a closer look sees all."""

    def ink(grey, window, size):
        is_survey = window.side == max(grey.shape)
        seen = surveyed(window, size) if is_survey else window.cut(grey, size)
        return seen if is_survey else cv2.normalize(seen, None, 0, 255, cv2.NORM_MINMAX)

    monkeypatch.setattr(segmenter, "_ink", ink)
    return segmenter.segment(picture, lambda *_: None)


def width(monkeypatch, *unseen):
    seven = light(STROKES[7])
    marks = found(monkeypatch, light([*STROKES[7], *unseen]), lambda w, size: w.cut(seven, size))
    return marks.pixel * marks.ink.shape[1]


def test_a_minus_that_the_survey_missed_is_found(monkeypatch):
    assert width(monkeypatch) == pytest.approx(68, abs=6)
    assert width(monkeypatch, MINUS) == pytest.approx(135, abs=8)


@pytest.mark.parametrize("level, is_followed", [(100, False), (200, True)])
def test_a_fine_survey_is_followed_only_where_it_is_sure(monkeypatch, level, is_followed):
    line = light([[[0, 0], [0, 100]]])

    def surveyed(window, size):
        return (window.cut(line, size) > 0) * np.uint8(level * (size > SIDE))

    assert (found(monkeypatch, line, surveyed) is not None) == is_followed
