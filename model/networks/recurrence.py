"""The loop of a recurrent layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from inkwise.model.networks.products import kernel_gradient, project

Trace = dict[str, Array]  # a layer's "output", and what else there is to see inside it
Step = Callable[[Array, Array], Trace]  # from the weighted sums and the last "cell"
Drives = Float[Array, "steps batch sums"]

LONGEST_UNROLLED = 8


def _unfold(step: Step, half: bool, drives: Drives, recurrent: Array) -> Trace:
    def advance(state: tuple[Array, Array], drive: Array) -> tuple[tuple[Array, Array], Trace]:
        hidden, cell = state
        now = step(drive + project(hidden, recurrent, half), cell)
        return (now["output"], now.get("cell", cell)), now

    rest = jnp.zeros((drives.shape[1], len(recurrent)), drives.dtype)
    return jax.lax.scan(advance, (rest, rest), drives, unroll=len(drives) <= LONGEST_UNROLLED)[1]


def _forward(step: Step, half: bool, drives: Drives, recurrent: Array) -> Any:
    steps, pull_back = jax.vjp(partial(_unfold, step, half, recurrent=recurrent), drives)
    return steps, (pull_back, steps["output"])


def _backward(step: Step, half: bool, saved: Any, pulls: Trace) -> tuple[Drives, Array]:
    """The recurrent weights' gradient as one large product, instead of a small one a step."""
    pull_back, outputs = saved
    (on_drives,) = pull_back(pulls)
    before = jnp.concatenate([jnp.zeros_like(outputs[:1]), outputs[:-1]])
    return on_drives, kernel_gradient(before, on_drives, half)


recur = jax.custom_vjp(_unfold, nondiff_argnums=(0, 1))
recur.defvjp(_forward, _backward)
