"""Matrix products and convolutions, written the way that XLA runs fastest.

With `half`, the factors are rounded to bfloat16, which doubles the rate of a processor that has
instructions for it.
"""

from functools import partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array

from inkwise.model.networks.ops import Maps, windows

Margins = tuple[tuple[int, int], ...]

FEW_CHANNELS = 4
LAYOUT = ("NHWC", "HWIO", "NHWC")


def _rounded(values: Array, half: bool = True) -> Array:
    return values.astype(jnp.bfloat16) if half else values


def _product(left: Array, right: Array) -> Array:
    """Of the last axis of `left` and the first of `right`."""
    rows, right = lax.optimization_barrier((_rows(left), right))
    sums = jnp.matmul(rows, right, preferred_element_type=jnp.promote_types(rows.dtype, "float32"))
    return sums.reshape(*left.shape[:-1], -1)


def _rows(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def project(inputs: Array, kernel: Array, half: bool = False) -> Array:
    """`inputs @ kernel`, with a faster gradient."""
    return _product(_rounded(inputs, half), _rounded(kernel, half))


def _project_backward(half: bool, saved: tuple[Array, Array], pull: Array) -> tuple[Array, Array]:
    (inputs, kernel), pull = saved, _rounded(pull, half)
    return _product(pull, _rounded(kernel.T, half)), kernel_gradient(inputs, pull, half)


def kernel_gradient(inputs: Array, pull: Array, half: bool) -> Array:
    # Without the roll, XLA folds the transpose into the product and then leaves bfloat16 unused.
    columns = _rounded(jnp.roll(lax.optimization_barrier(_rows(inputs).T), int(half), 0), half)
    return jnp.roll(_product(columns, _rounded(_rows(pull), half)), -int(half), 0)


project.defvjp(lambda *given: (project(*given), given[:2]), _project_backward)


def convolve(
    maps: Maps, kernel: Array, stride: tuple[int, int], margins: Margins, half: bool = False
) -> Maps:
    if stride != (1, 1):
        maps, kernel = _fold_stride(jnp.pad(maps, [(0, 0), *margins, (0, 0)]), kernel, stride)
        margins = ((0, 0), (0, 0))
    if maps.shape[-1] <= FEW_CHANNELS:  # XLA convolves so few slowly, and bfloat16 gains nothing
        strips = lax.optimization_barrier(_shifts(maps, 2, kernel.shape[1], margins[1]))
        return project(_shifts(strips, 1, kernel.shape[0], margins[0]), _rows(kernel))

    def plain(maps: Maps, kernel: Array) -> Maps:
        factors = _rounded(maps, half), _rounded(kernel, half)
        sums = lax.conv_general_dilated(*factors, (1, 1), margins, dimension_numbers=LAYOUT)
        return sums.astype(maps.dtype)

    if not half:
        return plain(maps, kernel)
    return lax.platform_dependent(maps, kernel, cpu=partial(_by_strips, margins), default=plain)


def _under(tap: int, values: Array, axis: int, taps: int, margin: tuple[int, int]) -> Array:
    """What one of a kernel's taps along `axis` covers. A negative margin cuts."""
    edges = (margin[0] - tap, margin[1] + tap + 1 - taps, 0)
    padding = [edges if other == axis else (0, 0, 0) for other in range(values.ndim)]
    return lax.pad(values, jnp.zeros((), values.dtype), padding)


def _shifts(values: Array, axis: int, taps: int, margin: tuple[int, int], onto: int = -1) -> Array:
    """What each of a kernel's taps along `axis` covers, side by side."""
    return jnp.concatenate([_under(tap, values, axis, taps, margin) for tap in range(taps)], onto)


def _summed(values: Array, axis: int, taps: int, margin: tuple[int, int]) -> Array:
    """The taps' shares of a convolution along `axis`, which lie side by side, added up."""
    shares = enumerate(jnp.split(values, taps, -1))
    return reduce(jnp.add, (_under(tap, share, axis, taps, margin) for tap, share in shares))


def _half_shifts(values: Array, *how: Any) -> Array:
    """Moved as plain bits: on a CPU, XLA widens each bfloat16 that it so much as copies."""
    bits = lax.optimization_barrier(_rounded(values).view(jnp.uint16))
    return _shifts(bits, *how).view(jnp.bfloat16)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _by_strips(margins: Margins, maps: Maps, kernel: Array) -> Maps:
    """On a CPU, XLA's convolution makes no use of bfloat16, but its matrix product does.

    The kernel's columns are laid out in the product's input and its rows in the output, which
    copies far less than whole patches would.
    """
    height, width, inputs, _ = kernel.shape
    matrix = _rounded(jnp.moveaxis(kernel, 0, 2).reshape(width * inputs, -1))
    return _summed(
        _product(_half_shifts(maps, 2, width, margins[1]), matrix), 1, height, margins[0]
    )


def _by_strips_backward(margins: Margins, saved: Any, pull: Maps) -> tuple[Maps, Array]:
    maps, kernel = saved
    height, width, inputs, outputs = kernel.shape
    rows, columns = (
        (k - 1 - a, k - 1 - b) for k, (a, b) in zip(kernel.shape, margins, strict=False)
    )
    pulls = _half_shifts(pull, 1, height, rows)
    matrix = _rounded(kernel[::-1, ::-1].transpose(0, 3, 1, 2).reshape(height * outputs, -1))
    strips = _half_shifts(jnp.moveaxis(maps, 3, 0), 3, width, margins[1], 0)
    on_kernel = _product(strips.reshape(width * inputs, -1), _rows(pulls))
    on_kernel = jnp.moveaxis(on_kernel.reshape(width, inputs, height, outputs), 2, 0)[::-1]
    return _summed(_product(pulls, matrix), 2, width, columns), on_kernel


_by_strips.defvjp(lambda *given: (_by_strips(*given), given[1:]), _by_strips_backward)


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
