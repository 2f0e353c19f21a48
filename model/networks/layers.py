"""What each kind of layer in the spec computes."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array

from inkwise.model.networks import ops
from inkwise.model.networks.spec import STATISTICS, UNLEARNT, Placed

Trace = dict[str, Array]  # a layer's "output", and what else there is to see inside it

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "none": lambda sums: sums,
    "relu": jax.nn.relu,
    "scaled_tanh": lambda sums: ops.TANH_HEIGHT * jnp.tanh(ops.TANH_SLOPE * sums),
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
}
NORM_MOMENTUM = 0.95


class Layer(nnx.Module):
    """Called with a random key while training, and with None otherwise."""

    def __init__(self, placed: Placed, weights: Mapping[str, Any]) -> None:
        self.name = placed.name
        self.spec = placed.spec
        self.weights = nnx.Dict(
            {
                name: (nnx.BatchStat if name in UNLEARNT else nnx.Param)(
                    weights[f"{placed.name}.{name}"]
                )
                for name in placed.weight_shapes
            }
        )

    def __getitem__(self, name: str) -> Array:
        return self.weights[name].get_value()

    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        raise NotImplementedError


class Units(Layer):
    def weighted_sums(self, inputs: Array) -> Array:
        raise NotImplementedError

    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        sums = self.weighted_sums(inputs)
        if self.spec.batch_norm and key is not None:
            sums, *now = ops.standardise(sums, self["scale"], self["bias"])
            for name, value in zip(STATISTICS, now, strict=True):
                self.weights[name].set_value(value + NORM_MOMENTUM * (self[name] - value))
        else:
            gain, offset = self.gain_and_offset()
            sums = sums * gain + offset
        output = ACTIVATIONS[self.spec.activation](self.spec.steepness * sums)
        if key is not None and self.spec.dropout:
            kept = jax.random.bernoulli(key, 1 - self.spec.dropout, output.shape)
            output = output * kept / (1 - self.spec.dropout)
        return {"output": output}

    def gain_and_offset(self) -> tuple[Array | float, Array]:
        """Outside training, batch normalisation only scales and shifts each unit's sum."""
        if not self.spec.batch_norm:
            return 1.0, self["bias"]
        gain = self["scale"] * jax.lax.rsqrt(self["variance"] + ops.NORM_EPSILON)
        return gain, self["bias"] - gain * self["mean"]


class Dense(Units):
    def weighted_sums(self, inputs: Array) -> Array:
        if inputs.ndim == 4:
            inputs = inputs.reshape(inputs.shape[0], -1)
        return ops.project(inputs, self["kernel"])


class Conv(Units):
    def weighted_sums(self, inputs: Array) -> Array:
        margins = self.spec.margins(inputs.shape[1:])
        return ops.convolve(inputs, self.connected_kernel(), self.spec.stride, margins)

    def connected_kernel(self) -> Array:
        if self.spec.table is None:
            return self["kernel"]
        return self["kernel"] * jnp.array(self.spec.connections(self["kernel"].shape[2]))


class Pool(Layer):
    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        cells = ops.windows(inputs, self.spec.window)
        match self.spec.method:
            case "max":
                pooled = ops.window_max(cells)
            case "l2":
                pooled = jnp.sqrt((cells * cells).sum(axis=(2, 4)) + ops.L2_EPSILON)
            case "subsample":
                pooled = cells.mean(axis=(2, 4)) * self["scale"] + self["bias"]
            case _:
                pooled = cells.mean(axis=(2, 4))
        return {"output": ACTIVATIONS[self.spec.activation](pooled)}


class Slices(Layer):
    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        strips = inputs if self.spec.along == "rows" else inputs.swapaxes(1, 2)
        return {"output": strips.reshape(strips.shape[0], strips.shape[1] // self.spec.size, -1)}


class Recurrent(Layer):
    def step(self, sums: Array, cell: Array) -> Trace:
        raise NotImplementedError

    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        def advance(state: tuple[Array, Array], drive: Array) -> tuple[tuple[Array, Array], Trace]:
            hidden, cell = state
            now = self.step(drive + ops.project(hidden, self["recurrent"]), cell)
            return (now["output"], now.get("cell", cell)), now

        # The inputs' part of every step is one large product, outside the loop.
        drives = ops.project(inputs.swapaxes(0, 1), self["kernel"]) + self["bias"]
        rest = jnp.zeros((inputs.shape[0], self.spec.features), drives.dtype)
        _, steps = jax.lax.scan(advance, (rest, rest), drives)
        return {name: values.swapaxes(0, 1) for name, values in steps.items()}


class Lstm(Recurrent):
    def step(self, sums: Array, cell: Array) -> Trace:
        admit, forget, candidate, emit = jnp.split(sums, 4, axis=-1)
        admit, forget, emit = map(jax.nn.sigmoid, (admit, forget, emit))
        candidate = jnp.tanh(candidate)
        cell = forget * cell + admit * candidate
        gates = {"input_gate": admit, "forget_gate": forget, "output_gate": emit}
        return {"output": emit * jnp.tanh(cell), "cell": cell, "candidate": candidate} | gates


class Elman(Recurrent):
    def step(self, sums: Array, cell: Array) -> Trace:
        return {"output": jnp.tanh(sums)}


class Rbf(Layer):
    def __call__(self, inputs: Array, key: Array | None) -> Trace:
        distances = jnp.square(inputs[..., None] - self["centres"]).sum(axis=-2)
        return {"output": -distances / self.spec.width}


LAYERS: dict[str, type[Layer]] = {
    "conv": Conv,
    "dense": Dense,
    "elman": Elman,
    "lstm": Lstm,
    "pool": Pool,
    "rbf": Rbf,
    "slices": Slices,
}
