import numpy as np
import pytest

from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import InkwiseError
from inkwise.training.recipe import load_recipe
from inkwise.training.synthesis.glyphs import Hand, pick
from inkwise.training.train import train
from tests.pictures import drawn

SHORT = ["data.synthetic_share=0", "data.top_up_to=0", "schedule.batch_size=32"]


def test_the_student_learns_from_the_teacher_what_the_labels_do_not_say(shipped, tmp_path):
    rng = np.random.default_rng(0)
    drawings = [Hand.random(rng).write(pick(rng, "digits", d), rng) for d in "017" * 150]
    images = [np.asarray(drawn([100 * s for s in d], (64, 64), 40, pen=4)) for d in drawings]
    np.savez(tmp_path / "fives.npz", images=images, labels=[5] * len(images))
    changes = [*SHORT, "distil.teacher=cnn", "distil.share=1", "schedule.epochs=12"]
    recipe = load_recipe("mlp", [*changes, "schedule.validations=1"])
    train(recipe.with_sources([str(tmp_path / "fives.npz")]), tmp_path / "student")
    answers = shipped(tmp_path / "student").predict_many(map(drawn, (0, 1, 7)))
    assert [np.argmax(answer.probabilities) for answer in answers] == [0, 1, 7]
    (member,) = Checkpoint.load(tmp_path / "student").header.members
    assert member.recipe["distil"]["teacher"] == "cnn"


@pytest.mark.parametrize("teacher", ["number", "lenet5"])
def test_a_teacher_that_sees_or_says_other_things_is_refused_at_once(teacher, tmp_path):
    recipe = load_recipe("mlp", [f"distil.teacher={teacher}"]).with_sources(["never-read"])
    with pytest.raises(InkwiseError, match="must read single digits"):
        train(recipe, tmp_path / "student")
