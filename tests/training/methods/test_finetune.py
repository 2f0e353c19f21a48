import json
import re

import numpy as np
import pytest

from inkwise.model import Ink, Recognizer
from inkwise.model.answers import CLASS_NAMES, NOT_A_DIGIT, SEVERAL_DIGITS
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.training.data.readers import read_samples
from inkwise.training.evaluation.evaluate import answer_all, evaluation_samples
from inkwise.training.methods.finetune import Lesson
from inkwise.training.recipe import load_recipe
from inkwise.training.synthesis.glyphs import Hand, parse, pick
from inkwise.training.train import train
from tests.support import inkwise

# A 9 with a long foot to the right.
ODD_NINE = parse("50,10 28,0 4,16 8,36 34,38 52,12; 20,100; 84,94")


def odd_nines(count, seed):
    rng = np.random.default_rng(seed)
    return [Hand.random(rng).write(ODD_NINE, rng) for _ in range(count)]


def write(file, drawings):
    lines = [{"label": 9, "strokes": [stroke.tolist() for stroke in d]} for d in drawings]
    file.write_text("\n".join(map(json.dumps, lines)))
    return str(file)


def test_twenty_samples_teach_a_style_and_nothing_is_forgotten(shipped, data, tmp_path, capsys):
    start = Checkpoint.load(locate("cnn"))
    recipe = load_recipe("finetune", start=start.header)
    recipe = recipe.with_sources([write(tmp_path / "own.jsonl", odd_nines(20, seed=0))])
    train(recipe, tmp_path / "mine", start=start)
    printed = capsys.readouterr().err
    assert "Too few samples to hold some back" in printed and "worse" not in printed

    models, unseen = (shipped("cnn"), Recognizer(tmp_path / "mine")), odd_nines(200, seed=1)
    before, after = (
        sum(
            np.argmax(a.probabilities) != 9
            for a in model.predict_many(map(Ink.from_strokes, unseen))
        )
        for model in models
    )
    print(f"wrong of {len(unseen)}: {before} before, {after} after")
    assert before > 40 and after <= before / 2
    others = evaluation_samples([str(data / "mnist"), str(data / "measure" / "doodles.jsonl.gz")])
    old, new = (answered.evaluation for answered in answer_all(models, others))
    print(old.error_percent, old.non_digit_statuses, new.error_percent, new.non_digit_statuses)
    assert new.error_percent <= old.error_percent + 0.1
    assert new.non_digit_statuses["not_a_digit"] > 0.85 * sum(new.non_digit_statuses.values())


def test_the_command_measures_the_gain_and_the_report_compares(tmp_path):
    own, out = write(tmp_path / "<own>.jsonl", odd_nines(60, seed=0)), tmp_path / "mine.safetensors"
    where = ["--data", own, "--out", out, "--tensorboard", tmp_path / "board"]
    run = inkwise("train", "finetune", "--from", "mlp", *where, "--set", "rehearse.count=2000")
    assert "60 samples (9: 60)" in run.stderr and "Error on 12 held-back digits" in run.stderr
    (events,) = (tmp_path / "board").iterdir()
    assert b"validation_accuracy" in events.read_bytes()

    run = inkwise("evaluate", "mlp", out, "--data", own, "--json", "--report", tmp_path / "r.html")
    before, after = (json.loads(line)["wrong"] for line in run.stdout.splitlines())
    page = (tmp_path / "r.html").read_text()
    assert after < before and f"{before} of 60" in page and f"{after} of 60" in page
    assert "&lt;own&gt;.jsonl, line" in page and "https:" not in page
    member = Checkpoint.load(out).header.members[0]
    assert f"{member.spec.parameters:,}<td>0:00:{round(member.training_seconds):02}" in page
    assert member.history[-1].accuracy > 0.8  # Rehearsed examples are right if they are kept.
    assert f"{member.history[-1].validation_loss:.4f}" in page


def test_swapped_labels_are_reported(tmp_path, capsys):
    rng, swapped = np.random.default_rng(0), {"1": 7, "7": 1}
    drawings = [(d, Hand.random(rng).write(pick(rng, "digits", d), rng)) for d in "17" * 15]
    lines = [{"label": swapped[d], "strokes": [s.tolist() for s in ink]} for d, ink in drawings]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    start = Checkpoint.load(locate("mlp"))
    recipe = load_recipe("finetune", ["rehearse.count=4000"], start.header)
    train(recipe.with_sources([str(tmp_path / "own.jsonl")]), tmp_path / "out", start=start)
    printed = capsys.readouterr().err
    assert "made the model worse" in printed
    assert re.search(
        r"own.jsonl, line \d+ is labelled (7, but looks like 1|1, but looks like 7)", printed
    )


@pytest.mark.parametrize(
    "output, shift",
    [(7, -6), (SEVERAL_DIGITS, -30), (NOT_A_DIGIT, 8)],
    ids=["7", "several", "none"],
)
def test_a_change_that_harms_any_answer_is_scaled_down(tmp_path, capsys, output, shift):
    start = Checkpoint.load(locate("mlp"))
    recipe = load_recipe("finetune", ["rehearse.count=400"], start.header)
    own = write(tmp_path / "own.jsonl", odd_nines(2, seed=0))
    lesson = Lesson(recipe.with_sources([own]), start, "cpu")
    (weights,) = start.weights
    (name,) = (name for name, values in weights.items() if values.shape == (len(CLASS_NAMES),))
    bias = weights[name].copy()
    bias[output] += shift

    lesson.conclude(start)
    assert "of the change is kept" not in capsys.readouterr().err
    lesson.conclude(Checkpoint(start.header, [weights | {name: bias}]))
    assert "of the change is kept" in capsys.readouterr().err


@pytest.mark.parametrize("odd", ["mirrored", "swapped"])
def test_odd_samples_cost_no_ordinary_digits(shipped, data, tmp_path, odd):
    samples = [s for s in read_samples(data / "mnist", "train")[:600] if s.label in "37"][:80]
    images = [s.stored[:, :: -1 if odd == "mirrored" else 1] for s in samples]
    labels = [s.class_id if odd == "mirrored" else 10 - s.class_id for s in samples]
    np.savez(tmp_path / "own.npz", images=images, labels=labels)
    start = Checkpoint.load(locate("cnn"))
    recipe = load_recipe("finetune", start=start.header).with_sources([str(tmp_path / "own.npz")])
    result = train(recipe, tmp_path / "mine", start=start).header.validation
    models = shipped("cnn"), Recognizer(tmp_path / "mine")
    old, new = (a.evaluation for a in answer_all(models, evaluation_samples([str(data / "mnist")])))
    assert new.error_percent < old.error_percent + 0.1
    assert odd == "swapped" or result.wrong < result.count / 3


def test_it_needs_a_start_and_samples(tmp_path):
    assert "--from" in inkwise("train", "finetune", "--out", tmp_path / "a").stderr
    assert "--data" in inkwise("train", "finetune", "--from", "cnn", "--out", tmp_path / "a").stderr
