"""Each engine against the Flax module. The GPU's runs on the CPU here."""

import jax
import numpy as np
import pytest

from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.networks import sessions
from inkwise.model.networks.accelerated import AcceleratedRunner
from inkwise.model.networks.engine import layer_runner, runner
from inkwise.model.networks.network import Network
from inkwise.model.networks.spec import NetworkSpec
from inkwise.training.recipe import built_in_recipes, load_recipe
from tests.networks import EVERY_KIND, OUTPUT, U_NET, untrained
from tests.pictures import written

COLUMNS = {"kind": "slices", "along": "columns"}
BLOCKS = {"kind": "conv", "features": 5, "kernel": 2, "stride": 2}  # It sees no padding.


def pictures(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.fixture(params=["ONNX Runtime", "OpenCV", "JAX"])
def runner_of(request, monkeypatch):
    monkeypatch.setattr(sessions, "HAS_ONNX_RUNTIME", request.param == "ONNX Runtime")
    if request.param != "JAX":
        return lambda checkpoint: runner(checkpoint, "cpu")
    return lambda checkpoint: AcceleratedRunner(checkpoint, jax.devices("cpu")[0])


def test_an_ensemble_gives_its_members_mean_logits_for_a_batch_of_several_chunks(runner_of):
    linear = NetworkSpec(layers=EVERY_KIND[-1:])
    checkpoint = untrained(NetworkSpec(layers=[COLUMNS, *EVERY_KIND[-4:]]), linear)
    images = pictures(1030, 32, 32)
    networks = map(Network, checkpoint.specs, checkpoint.weights, strict=True)
    expected = np.mean([jax.jit(Network.logits)(own, images / 255) for own in networks], axis=0)
    np.testing.assert_allclose(runner_of(checkpoint)(images), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("layers", "header", "shape"),
    [
        ([BLOCKS, COLUMNS, OUTPUT], {"task": "line", "alphabet": "01_"}, (2, 32, 70)),
        ([BLOCKS], {"task": "detection"}, (2, 20, 70)),
    ],
)
def test_lines_and_pages_may_have_any_size(runner_of, layers, header, shape):
    checkpoint, images = untrained(NetworkSpec(layers=layers), **header), pictures(*shape)
    expected = jax.jit(Network.__call__)(Network(*checkpoint.single("")), images / 255)
    np.testing.assert_allclose(runner_of(checkpoint)(images), expected, atol=1e-4)


@pytest.mark.parametrize("has_onnx_runtime", [True, False])
def test_every_layers_output_and_gates_are_those_of_training(monkeypatch, has_onnx_runtime):
    monkeypatch.setattr(sessions, "HAS_ONNX_RUNTIME", has_onnx_runtime)
    backwards = {"kind": "lstm", "features": 3, "backwards": True}
    spec = NetworkSpec(layers=[*EVERY_KIND[: len(U_NET) + 4], backwards, OUTPUT])
    (weights,), images = untrained(spec, task="line", alphabet="01_").weights, pictures(2, 32, 32)
    traces = jax.jit(Network.trace)(Network(spec, weights), images / 255)
    outputs = layer_runner(spec, weights)(images)
    for layer, x, output, trace in zip(spec.plan, [None, *outputs], outputs, traces, strict=False):
        inside = {"output": output} | layer.spec.replay(layer.own(weights), x)
        assert inside.keys() == trace.keys()
        for name in trace:
            np.testing.assert_allclose(inside[name], trace[name], atol=1e-4)


@pytest.mark.parametrize("name", sorted(built_in_recipes().keys() - {"finetune"}))
def test_opencv_runs_every_recipe_as_onnx_runtime_does(monkeypatch, name):
    recipe = load_recipe(name)
    settings = recipe.model_dump(include={"task", "alphabet", "normaliser"})
    checkpoint = untrained(recipe.network, **settings)
    expected = runner(checkpoint, "cpu")
    monkeypatch.setattr(sessions, "HAS_ONNX_RUNTIME", False)
    got, (height, width) = runner(checkpoint, "cpu"), recipe.network.input_shape
    other_width = width if recipe.task == "digit" else 48
    for images in pictures(3, height, width), pictures(1, height, other_width):
        np.testing.assert_allclose(got(images), expected(images), rtol=1e-4, atol=1e-3)


def test_a_reader_in_8_bits_gives_nearly_the_same_logits_alone_or_in_a_batch():
    reader = Checkpoint.load(locate("number"))
    line = 255 - np.asarray(written("4071.58", 24, margin=4).resize((160, 32)))
    images = np.stack([line, line[:, ::-1]])
    exact, rounded = (runner(reader, "cpu", quantised) for quantised in (False, True))
    assert 0 < np.abs(rounded(images) - exact(images)).mean() < 0.02 * exact(images).std()
    np.testing.assert_allclose(rounded(images[:1]), rounded(images)[:1], atol=1e-4)


def test_8_bits_take_residual_steep_and_dead_maps_and_stop_at_an_unknown_range():
    normalised = {"kind": "conv", "features": 6, "batch_norm": True}
    layers = [normalised | {"steepness": 2}, normalised | {"residual": True}, *U_NET]
    checkpoint = untrained(NetworkSpec(layers=layers[:-1]), task="detection")
    images = pictures(2, 32, 32)
    checkpoint.weights[0]["conv2.kernel"][..., 0] = 0
    exact, rounded = (runner(checkpoint, "cpu", quantised)(images) for quantised in (False, True))
    assert 0 < np.abs(rounded - exact).mean() < 0.05 * exact.std()
