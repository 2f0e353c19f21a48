import pytest

from inkwise.model.errors import InkwiseError
from inkwise.training.data.snapshots import prepare_snapshots
from inkwise.training.recipe import load_recipe
from inkwise.training.train import train

SMALL = ['data.sources=["synthetic"]', "data.scenes=600", "schedule.batch_size=8"]


def test_a_segmenter_learns_to_find_ink(tmp_path):
    recipe = load_recipe("segmenter", [*SMALL, "schedule.epochs=2", "schedule.validations=1"])
    header = train(recipe, tmp_path / "segmenter.safetensors").header
    assert header.kind == "segmenter" and header.members[0].history[-1].validation_accuracy > 0.5


def test_a_network_that_gives_other_maps_is_refused():
    with pytest.raises(InkwiseError, match="makes 4 maps"):
        prepare_snapshots(load_recipe("segmenter", [*SMALL, "network.layers.-1.features=1"]))
