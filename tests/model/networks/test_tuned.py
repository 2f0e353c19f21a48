"""The tuned arithmetic against the plain."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax.test_util import check_grads

from inkwise.model.digits.preparation import normalise
from inkwise.model.ink import Ink
from inkwise.model.networks import plain, tuned
from inkwise.model.networks.layers.feedforward import Conv
from inkwise.model.networks.network import Network
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normaliser import Normaliser
from inkwise.training.engine.initialise import initial_weights
from tests.networks import EVERY_KIND
from tests.pictures import STROKES

LAYOUT = ("NHWC", "HWIO", "NHWC")
rng = np.random.default_rng(0)


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


def pairs(most):
    return st.tuples(st.integers(1, most), st.integers(1, most))


@pytest.mark.parametrize("half", [False, True])
@settings(max_examples=10)
@given(pairs(5), pairs(3), st.sampled_from(["same", "valid", 2]), st.sampled_from([1, 6]))
def test_convolution_and_its_gradients_equal_the_plain_ones(half, kernel, stride, padding, inputs):
    spec = Conv(kind="conv", features=3, kernel=kernel, stride=stride, padding=padding)
    # Small whole numbers, which bfloat16 holds exactly.
    maps, weights = normal(2, 9, 10, inputs).round(), normal(*kernel, inputs, 3).round()
    cotangent = normal(2, *spec.output_shape(maps.shape[1:])).round()
    margins = tuple(spec.margins(maps.shape[1:]))
    named = padding.upper() if isinstance(padding, str) else [(padding, padding)] * 2

    def results(convolution):
        outputs, vjp_fn = jax.vjp(convolution, maps, weights)
        return outputs, *vjp_fn(cotangent)

    expected = results(
        lambda m, w: jax.lax.conv_general_dilated(m, w, stride, named, None, None, LAYOUT)
    )
    got = jax.jit(lambda: results(lambda m, w: tuned.convolve(m, w, stride, margins, half)))()
    for ours, wanted in zip(got, expected, strict=True):
        np.testing.assert_allclose(ours, wanted, atol=1e-4)


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (tuned.matmul, [(2, 3, 4), (4, 5)]),
        (lambda *values: tuned.batch_norm(*values)[0], [(4, 3, 2), (2,), (2,)]),
        (lambda maps: tuned.max_pool(maps, (2, 3)), [(2, 5, 6, 2)]),
        (lambda maps: tuned.upsample(maps, (2, 3)), [(2, 2, 3, 2)]),
    ],
    ids=["matmul", "batch_norm", "max_pool", "upsample"],
)
def test_own_gradients_equal_finite_differences(function, shapes):
    with jax.enable_x64():
        values = [jnp.asarray(rng.standard_normal(shape)) for shape in shapes]
        check_grads(jax.jit(function), values, order=1, modes=["rev"])


@pytest.fixture(scope="module")
def ink():
    """Real strokes on blank paper, where most of a pooling's windows are ties."""
    digits = [
        normalise(Ink.from_strokes(strokes), Normaliser(size=16)) for strokes in STROKES.values()
    ]
    return np.float32(digits) / 255


def test_max_pooling_shares_its_gradient_among_ties(ink):
    maps = ink[..., None]
    ours, wanted = (
        jax.grad(lambda x, ops=ops: ops.max_pool(x, (2, 2)).sum())(maps) for ops in (tuned, plain)
    )
    np.testing.assert_allclose(ours, wanted, atol=1e-6)
    assert ours.min() >= 0 and ours.sum() == pytest.approx(maps.size / 4)


@pytest.mark.parametrize(("half", "tolerance"), [(False, 1e-3), (True, 0.1)])
def test_a_network_learns_the_same_from_ink_on_a_cpu_and_off_it(ink, half, tolerance):
    spec = NetworkSpec(input_shape=(16, 16), layers=EVERY_KIND)
    weights, cotangent = initial_weights(spec, 0), normal(len(ink), 10)

    def gradients(platform):
        def loss_fn(weights):
            outputs = Network(spec, weights, half, platform)(ink, jax.random.key(0))
            return (outputs[:, -1] * cotangent).sum()

        return jax.jit(jax.grad(loss_fn))(weights)

    ours, wanted = gradients("cpu"), gradients("gpu")
    for name in weights:
        error = np.linalg.norm(ours[name] - wanted[name])
        assert error <= tolerance * np.linalg.norm(wanted[name]), name
        assert ours[name].any() or name.endswith(("mean", "variance")), name
