import jax
import numpy as np
import onnx
import onnxruntime
import pytest

from inkwise.model.export import to_onnx
from inkwise.model.networks.graph import CONVERTERS
from inkwise.model.networks.layers.base import KINDS
from inkwise.model.networks.network import Network
from inkwise.model.networks.spec import NetworkSpec
from inkwise.training.recipe import built_in_recipes, load_recipe
from tests.networks import EVERY_KIND, OUTPUT, U_NET, untrained
from tests.pictures import drawn
from tests.support import inkwise


def assert_onnx_agrees(checkpoint, image_shape):
    header, images = (
        checkpoint.header,
        np.random.default_rng(0).random((3, *image_shape), np.float32),
    )
    run = Network.logits if header.task == "digit" else Network.__call__
    networks = zip(checkpoint.specs, checkpoint.weights, strict=True)
    expected = np.mean([jax.jit(run)(Network(*network), images) for network in networks], axis=0)
    if header.task not in ("detection", "segmentation"):
        expected = header.calibration.probabilities(expected)
    model = to_onnx(checkpoint)
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for count in (1, 3):
        (got,) = session.run(None, {"image": images[:count]})
        np.testing.assert_allclose(got, expected[:count], atol=1e-4)


@pytest.mark.parametrize("name", sorted(built_in_recipes().keys() - {"finetune"}))
def test_onnx_runtime_agrees_with_jax(name):
    recipe = load_recipe(name)
    settings = recipe.model_dump(include={"task", "alphabet", "normaliser"})
    assert_onnx_agrees(untrained(recipe.network, **settings), recipe.network.input_shape)


def test_an_ensemble_with_every_kind_of_layer():
    specs = NetworkSpec(layers=EVERY_KIND), NetworkSpec(layers=[*U_NET, EVERY_KIND[-1]])
    assert_onnx_agrees(untrained(*specs, calibration={"temperature": 2}), (32, 32))


def test_a_reader_takes_any_width():
    backwards = {"kind": "gru", "features": 4, "backwards": True}
    layers = [U_NET[0], {"kind": "slices", "along": "columns"}, backwards, OUTPUT]
    assert_onnx_agrees(untrained(NetworkSpec(layers=layers), task="line", alphabet="01_"), (32, 45))


def test_a_detector_takes_any_size():
    assert_onnx_agrees(untrained(NetworkSpec(layers=U_NET), task="detection"), (20, 44))


def test_every_kind_of_layer_has_a_converter():
    assert CONVERTERS.keys() == KINDS.keys()


def test_the_command_exports_a_shipped_model(shipped, tmp_path):
    assert inkwise("export", "cnn", "--out", tmp_path / "cnn.onnx").returncode == 0
    image = shipped("cnn").normalise(drawn(9))[None] / np.float32(255)
    (probabilities,) = onnxruntime.InferenceSession(tmp_path / "cnn.onnx").run(
        None, {"image": image}
    )
    assert probabilities[0, 9] == pytest.approx(
        shipped("cnn").predict(drawn(9)).confidence, abs=1e-4
    )
