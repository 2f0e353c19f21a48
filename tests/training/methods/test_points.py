"""Labels whose points are not in the ink."""

import numpy as np
import pytest

from inkwise.training.data.sample import Sample
from inkwise.training.methods.points import Lookalikes, as_written
from tests.pictures import written


@pytest.mark.parametrize(
    ("inks", "taught"),
    [
        (["264", "305", "48.2"], ["264", "305", "48.2"]),
        (["264", "30.5", "48.2"], ["26.4", "30.5", "48.2"]),
    ],
)
def test_points_are_not_taught_if_most_are_unwritten(shipped, inks, taught):
    labels = ["26.4", "30.5", "48.2"]
    samples = [
        Sample(np.asarray(written(ink)), label, "") for ink, label in zip(inks, labels, strict=True)
    ]
    found = as_written(samples, shipped("number").checkpoint, "cpu")
    assert [sample.label for sample in found] == taught


def test_lookalikes_have_the_users_digits_with_a_point_or_without():
    scribe = Lookalikes(["26.4"], np.random.default_rng(0))
    texts = {scribe.write("number").symbols for _ in range(30)}
    assert texts >= {"264", "2.64", "26.4"}  # The others are the hands' slips of the pen.
