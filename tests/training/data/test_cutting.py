import numpy as np

from inkwise.training.data.cutting import cut_digits
from inkwise.training.synthesis.writing import Writing
from tests.pictures import written


def line(text, label=None, pitch=85):
    return Writing.whole(255 - np.asarray(written(text, 40, 3, 8, pitch)), label or text)


def test_each_digit_keeps_its_label(shipped):
    digits = cut_digits([line("907"), line("2.46")])
    answers = shipped("cnn").predict_many(sample.ink() for sample in digits)
    assert [sample.label for sample in digits] == [str(a.digit) for a in answers] == [*"907246"]


def test_a_line_whose_pieces_are_not_its_digits_gives_none():
    assert cut_digits([line("808", pitch=50), line("123", "1234"), line("1-2", "12")]) == []
