"""Pruning."""

import numpy as np

from inkwise.model.checkpoint import Checkpoint
from inkwise.training.methods.prune import largest, prune
from inkwise.training.recipe import load_recipe
from inkwise.training.train import train

rng = np.random.default_rng(0)


SHORT = ['data.sources=["synthetic"]', "data.synthetic_count=2000", "schedule.validations=3"]


def test_pruning_keeps_its_share_and_shrinks_the_file(tmp_path):
    whole, part = tmp_path / "whole", tmp_path / "part"
    original = train(load_recipe("lenet5", [*SHORT, "schedule.epochs=12"]), whole)
    pruned = prune(original, 0.25, ["synthetic"], rounds=1, epochs=2)
    pruned.save(part)
    left = Checkpoint.load(part).weights[0]
    np.testing.assert_equal(left, pruned.weights[0])
    assert sum(np.count_nonzero(w) for n, w in left.items() if "kernel" in n) == 59_730 // 4
    assert part.stat().st_size < 0.33 * whole.stat().st_size
    assert pruned.header.validation.wrong < 0.25 * pruned.header.validation.count


def test_weights_are_ranked_across_layers():
    masks = largest({"a": np.array([[5.0, 1.0]]), "b": np.array([0.0, 4.0, 2.0])}, 3)
    np.testing.assert_equal(masks, {"a": [[1, 0]], "b": [0, 1, 1]})
