"""Adapting a line reader: it learns, it is never less safe, and it says when it got worse."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model import Recognizer
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.training.methods.adapt import Answers, Comparison, safe_threshold, setbacks
from tests.pictures import written
from tests.support import inkwise

OLD = 0.9
answers = st.tuples(st.floats(0, 0.999999), st.booleans())


def answers_of(pairs):
    confidence, is_wrong = np.reshape(pairs, (-1, 2)).T
    return Answers(confidence, is_wrong.astype(bool))


def compared(before, after):
    return Comparison(answers_of(before), answers_of(after))


@given(st.lists(st.tuples(answers, answers), max_size=30))
def test_the_threshold_passes_no_more_wrong_answers_than_before(pairs):
    changed, none = compared([a for a, _ in pairs], [b for _, b in pairs]), compared([], [])
    for comparisons in ((changed, none), (none, changed)):
        new = safe_threshold(comparisons, OLD)
        assert changed.after.wrong_ok(new) <= changed.before.wrong_ok(OLD)


RIGHT, DOUBTED, WRONG = (0.99, False), (0.5, False), (0.5, True)


@pytest.mark.parametrize(
    ("own", "general", "words"),
    [
        ([RIGHT] * 4, [RIGHT] * 4, None),
        ([RIGHT] * 3 + [WRONG], [RIGHT] * 4, "misreads more of your"),
        ([RIGHT] * 3 + [DOUBTED], [RIGHT] * 4, "for you to check"),
        ([RIGHT] * 4, [RIGHT] * 2 + [WRONG] * 2, "that it knew"),
    ],
)
def test_each_setback_is_named(own, general, words):
    found = setbacks(compared([RIGHT] * 4, own), compared([RIGHT] * 4, general), OLD, OLD)
    assert [words in reason for reason in found] == ([True] if words else [])


def test_doubting_what_was_wrong_and_ok_is_no_setback():
    own = compared([(0.99, True)] * 4, [DOUBTED] * 4)
    assert not list(setbacks(own, compared([], []), OLD, OLD))


def test_the_shipped_reader_learns_a_hand_and_reports_the_gain(tmp_path):
    (tmp_path / "own/4830").mkdir(parents=True)
    for height in range(30, 80):  # In this hand, the 3 of 4830 looks like an 8.
        written("4880", height=height).save(tmp_path / f"own/4830/{height}.png")
    out = tmp_path / "own.safetensors"
    settings = ["rehearse.count=100", "schedule.epochs=12", "schedule.validations=1"]
    options = ["--data", tmp_path / "own", *(f"--set={setting}" for setting in settings)]
    run = inkwise("train", "finetune", "--from", "number", "--out", out, *options)
    assert run.returncode == 0, run.stderr
    assert re.search(r"Error on 10 held-back numbers: 100.0% before, 0.0% after", run.stderr)
    adapted, start = Recognizer(out), Checkpoint.load(locate("number"))
    assert adapted.read(written("4880", height=51, pen=5)).text == "4830"
    assert adapted.read(written("2967")).text == "2967"
    assert adapted.header.calibration.ok_confidence >= start.header.calibration.ok_confidence
