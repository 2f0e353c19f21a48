"""Convolution, pooling and normalisation, written the way that XLA runs fastest on a CPU."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

Maps = Float[Array, "batch height width channels"]

FEW_CHANNELS = 4
NORM_EPSILON = 1e-5
L2_EPSILON = 1e-8  # keeps the root's slope finite over blank paper
TANH_HEIGHT, TANH_SLOPE = 1.7159, 2 / 3  # LeCun's, with which 1 maps to 1


@jax.custom_vjp
def project(inputs: Array, kernel: Array) -> Array:
    """`inputs @ kernel`, with a faster gradient."""
    return inputs @ kernel


def _project_backward(saved: tuple[Array, Array], pull: Array) -> tuple[Array, Array]:
    inputs, kernel = saved
    # Left to itself, XLA folds this transpose into the product and picks a kernel half as fast.
    columns = lax.optimization_barrier(inputs.reshape(-1, inputs.shape[-1]).T)
    return pull @ kernel.T, columns @ pull.reshape(-1, pull.shape[-1])


project.defvjp(lambda inputs, kernel: (inputs @ kernel, (inputs, kernel)), _project_backward)


def convolve(
    maps: Maps, kernel: Array, stride: tuple[int, int], margins: list[tuple[int, int]]
) -> Maps:
    if stride != (1, 1):
        maps, kernel = _fold_stride(jnp.pad(maps, [(0, 0), *margins, (0, 0)]), kernel, stride)
        margins = [(0, 0), (0, 0)]
    if maps.shape[-1] > FEW_CHANNELS:
        layout = ("NHWC", "HWIO", "NHWC")
        return lax.conv_general_dilated(maps, kernel, (1, 1), margins, dimension_numbers=layout)
    # XLA's convolution is ten times slower on so few channels: multiply patches instead.
    maps = jnp.pad(maps, [(0, 0), *margins, (0, 0)])
    rows, columns = (maps.shape[axis + 1] - kernel.shape[axis] + 1 for axis in (0, 1))
    strips = jnp.concatenate([maps[:, :, x : x + columns] for x in range(kernel.shape[1])], -1)
    strips = lax.optimization_barrier(strips)
    patches = jnp.concatenate([strips[:, y : y + rows] for y in range(kernel.shape[0])], -1)
    sums = patches.reshape(-1, patches.shape[-1]) @ kernel.reshape(-1, kernel.shape[-1])
    return sums.reshape(-1, rows, columns, kernel.shape[-1])


def _fold_stride(maps: Maps, kernel: Array, stride: tuple[int, int]) -> tuple[Maps, Array]:
    """The same sums at stride one, with each block of cells moved into the channels.

    The gradient of a strided convolution would mostly multiply zeros.
    """
    taps = [-(-kernel.shape[axis] // stride[axis]) for axis in (0, 1)]
    blocks = [(maps.shape[a + 1] - kernel.shape[a]) // stride[a] + taps[a] for a in (0, 1)]

    def folded(values: Array, counts: list[int]) -> Array:
        spare = [(0, max(0, counts[a] * stride[a] - values.shape[a + 1])) for a in (0, 1)]
        cells = windows(jnp.pad(values, [(0, 0), *spare, (0, 0)]), stride)
        return (
            cells[:, : counts[0], :, : counts[1]].swapaxes(2, 3).reshape(len(values), *counts, -1)
        )

    return folded(maps, blocks), jnp.moveaxis(folded(jnp.moveaxis(kernel, 3, 0), taps), 0, 3)


def windows(maps: Maps, window: tuple[int, int]) -> Array:
    """Non-overlapping windows along axes 2 and 4. Rows and columns left over are dropped."""
    batch, height, width, channels = maps.shape
    rows, columns = height // window[0], width // window[1]
    whole = maps[:, : rows * window[0], : columns * window[1]]
    return whole.reshape(batch, rows, window[0], columns, window[1], channels)


@jax.custom_jvp
def window_max(cells: Array) -> Maps:
    return cells.max(axis=(2, 4))


@window_max.defjvp
def _window_max_jvp(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Maps, Maps]:
    """JAX's own rule also counts ties, in a pass of its own; here each tie gets the gradient."""
    (cells,), (change,) = primals, tangents
    largest = window_max(cells)
    return largest, jnp.where(cells == largest[:, :, None, :, None], change, 0).sum(axis=(2, 4))


def _channel_means(values: Array) -> Array:
    """As a matrix product, which is faster than a reduction over the leading axes."""
    rows = values.reshape(-1, values.shape[-1])
    return (jnp.full((1, len(rows)), 1 / len(rows), rows.dtype) @ rows)[0]


@jax.custom_vjp
def standardise(sums: Array, scale: Array, bias: Array) -> tuple[Array, Array, Array]:
    """Batch normalisation (Ioffe and Szegedy 2015); also gives the batch's mean and variance."""
    mean = _channel_means(sums)
    variance = jnp.maximum(_channel_means(sums * sums) - mean * mean, 0)
    return (sums - mean) * (scale * lax.rsqrt(variance + NORM_EPSILON)) + bias, mean, variance


def _standardise_forward(sums: Array, scale: Array, bias: Array) -> Any:
    result = standardise(sums, scale, bias)
    return result, (sums, scale, *result[1:])


def _standardise_backward(saved: Any, pulls: Any) -> tuple[Array, Array, Array]:
    """The closed form takes fewer passes over the batch than automatic differentiation."""
    (sums, scale, mean, variance), pull = saved, pulls[0]
    sharpness = lax.rsqrt(variance + NORM_EPSILON)
    standard = (sums - mean) * sharpness
    on_bias, on_scale = _channel_means(pull), _channel_means(pull * standard)
    count = sums.size // sums.shape[-1]
    on_sums = (pull - on_bias - standard * on_scale) * (scale * sharpness)
    return on_sums, on_scale * count, on_bias * count


standardise.defvjp(_standardise_forward, _standardise_backward)
