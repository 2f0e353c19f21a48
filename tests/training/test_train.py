"""Short, real training runs."""

import json
import subprocess
import sys

import httpx
import numpy as np
import pytest

from inkwise.model import InkwiseError
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.networks.network import Network
from inkwise.training.data.prepare import prepare
from inkwise.training.engine.initialise import initial_weights
from inkwise.training.engine.loop import Trainer
from inkwise.training.methods.ensemble import combine
from inkwise.training.recipe import load_recipe
from inkwise.training.train import train
from tests.pictures import STROKES
from tests.support import inkwise, serving
from tests.training.short import SHORT, TINY, options, without_time


@pytest.mark.parametrize("name", ["mlp", "cnn", "rnn"])
def test_each_kind_of_network_learns(name, tmp_path):
    header = train(
        load_recipe(name, SHORT + ["schedule.epochs=10"] * (name == "rnn")),
        tmp_path / "model.safetensors",
    ).header
    history = header.members[0].history
    assert history[-1].loss < 0.7 * history[0].loss
    assert header.validation.wrong < 0.3 * header.validation.count


def test_a_retrained_model_is_evaluated_and_served(tmp_path):
    out = tmp_path / "mine.safetensors"
    run = inkwise("train", "mlp", "--out", out, "--data", "synthetic", *options(SHORT[1:]))
    assert run.returncode == 0, run.stderr
    assert all(word in run.stderr for word in ("loss", "accuracy", "left"))
    result = json.loads(inkwise("evaluate", out, "--data", "synthetic", "--json").stdout)
    assert result["count"] == np.sum(result["confusion"]) and result["error_percent"] < 25
    with serving("--models", tmp_path, "--only", "mine") as (url, _):
        answer = httpx.post(f"{url}/api/v1/predict", json={"strokes": STROKES[3]}).json()
    assert (answer["model"], answer["version"]) == ("mine", Checkpoint.load(out).version)
    assert np.argmax(answer["probabilities"]) == 3


def test_the_same_seed_gives_the_same_model(tmp_path):
    first, again, other = (tmp_path / name for name in "abc")
    train(load_recipe("mlp", TINY), first)
    train(load_recipe("mlp", [*TINY, "seed=1"]), other)
    script = [sys.executable, "-m", "inkwise.training", "mlp", "--out", again, *options(TINY)]
    subprocess.run(script, check=True)
    assert without_time(Checkpoint.load(first)) == without_time(Checkpoint.load(again))
    assert Checkpoint.load(again).header.members[0].training_seconds > 0
    weights = [Checkpoint.load(file).weights[0]["dense1.kernel"] for file in (first, other)]
    assert not np.allclose(*weights)


def test_further_training_goes_on_with_the_learning_curve(tmp_path):
    settings = [*TINY, "schedule.epochs=1", "schedule.validations=2"]
    first = train(load_recipe("mlp", settings), tmp_path / "first")
    second = train(load_recipe("mlp", settings, first.header), tmp_path / "second", start=first)
    (before,), (after,) = first.header.members, second.header.members
    assert after.history[:2] == before.history
    assert [at.epoch for at in after.history[2:]] == [1 + at.epoch for at in before.history]
    assert after.history[-1].step == 2 * before.history[-1].step


def test_fused_steps_equal_single_ones():
    recipe = load_recipe("mlp", [*TINY, "schedule.epochs=0.3", "schedule.validations=1"])
    results = []
    for fused in (False, True):
        trainer = Trainer(recipe, prepare(recipe), initial_weights(recipe.network, 0))
        trainer.fuses_steps = fused
        results.append(trainer.train()["dense2.kernel"])
    np.testing.assert_allclose(*results, atol=1e-4)


def test_validation_picks_the_checkpoint():
    recipe = load_recipe("mlp", [*TINY, "schedule.kind=constant", "schedule.validations=8"])
    split = prepare(recipe)
    split.validation.labels[:] = (split.validation.labels + 1) % 12  # learning now does harm
    trainer = Trainer(recipe, split, initial_weights(recipe.network, 0))
    logits = Network(recipe.network, trainer.train()).logits(split.validation.images / 255)
    accuracies = [milestone.validation_accuracy for milestone in trainer.run.history]
    right = np.asarray(logits).argmax(1) == split.validation.labels
    assert right.mean() == max(accuracies) > accuracies[-1]


def test_a_diverging_run_stops_with_advice(tmp_path):
    with pytest.raises(InkwiseError, match=r"NaN.*learning_rate"):
        train(load_recipe("mlp", [*TINY, "optimiser.learning_rate=1e30"]), tmp_path / "out")


def test_an_ensemble_holds_its_members(tmp_path):
    recipes = [load_recipe("mlp", [*TINY, f"seed={seed}"]) for seed in (0, 1)]
    members = [train(recipe, tmp_path / str(recipe.seed)) for recipe in recipes]
    combine(members, recipes[0].data).save(tmp_path / "both")
    both = Checkpoint.load(tmp_path / "both")
    np.testing.assert_equal(both.weights, [member.weights[0] for member in members])
    assert both.header.validation.count == members[0].header.validation.count


def test_line_readers_cannot_form_an_ensemble():
    with pytest.raises(InkwiseError, match="Only models of single digits"):
        combine([Checkpoint.load(locate("number"))] * 2, load_recipe("mlp").data)
