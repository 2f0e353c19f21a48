"""What a checkpoint is made of, whatever the picture: layers, weights and training history."""

from typing import Any

import numpy as np

from inkwise.model.answers import CLASS_NAMES
from inkwise.model.checkpoint import Checkpoint, Member, Weights
from inkwise.model.errors import BadInput
from inkwise.model.explain.encoding import as_floats
from inkwise.model.networks.ops import folded_norm
from inkwise.model.networks.spec import Conv, Dense, Elman, Lstm, NetworkSpec, Placed, Pool, Rbf

GATES = ("input_gate", "forget_gate", "candidate", "output_gate")  # as an LSTM's kernel has them


def describe(checkpoint: Checkpoint) -> dict[str, Any]:
    header = checkpoint.header
    return {
        "version": checkpoint.version,
        "input_shape": header.members[0].spec.input_shape,
        "classes": CLASS_NAMES[: header.members[0].spec.classes],
        "members": [_describe_member(member) for member in header.members],
    }


def find_layer(spec: NetworkSpec, name: str) -> Placed:
    for layer in spec.plan:
        if layer.name == name:
            return layer
    known = ", ".join(layer.name for layer in spec.plan)
    raise BadInput(f"There is no layer {name[:40]!r}. Choose from {known}.")


def unit_weights(checkpoint: Checkpoint, layer_name: str, unit: int) -> dict[str, Any]:
    """The weighted sums that one map, neuron or LSTM cell computes, by name; there may be none.

    A radial-basis unit has its `centre` instead.
    """
    spec, weights = checkpoint.single("explain")
    layer = find_layer(spec, layer_name)
    count = layer.output_shape[-1]
    if not 0 <= unit < count:
        raise BadInput(f"unit must be from 0 to {count - 1} for {layer.name}.")
    own = {name: weights[f"{layer.name}.{name}"] for name in layer.weight_shapes}
    match layer.spec:
        case Lstm():
            return {gate: _column(own, place * count + unit) for place, gate in enumerate(GATES)}
        case Rbf():
            centre = own["centres"][:, unit]
            return {"centre": {"shape": centre.shape, "weights": as_floats(centre), "bias": 0.0}}
        case Conv(table=tuple()):
            own["kernel"] = own["kernel"] * layer.spec.connections(layer.input_shape[2])
        case Pool(method="subsample", window=window):  # a flat kernel over the unit's own map
            own["kernel"] = np.ones((*window, 1, 1)) * own["scale"] / np.prod(window)
        case Conv() | Dense() | Elman():
            pass
        case _:
            return {}
    return {"output": _column(own, unit)}


def _column(own: Weights, column: int) -> dict[str, Any]:
    # Batch normalisation is folded in, so that the sum needs no more steps.
    gain, offset = (
        folded_norm(own) if "variance" in own else (np.ones_like(own["bias"]), own["bias"])
    )
    kernel, bias = own["kernel"][..., column] * gain[column], offset[column]
    found = {"shape": kernel.shape, "weights": as_floats(kernel), "bias": float(bias)}
    if "recurrent" in own:
        found["recurrent"] = as_floats(own["recurrent"][:, column])
    return found


def _describe_member(member: Member) -> dict[str, Any]:
    return {
        "family": member.spec.family,
        "layers": [_describe_layer(layer) for layer in member.spec.plan],
        "history": [milestone.model_dump() for milestone in member.history],
    }


def _describe_layer(layer: Placed) -> dict[str, Any]:
    return {
        "name": layer.name,
        "kind": layer.spec.kind,
        "settings": layer.spec.model_dump(mode="json", exclude={"kind"}),
        "input_shape": layer.input_shape,
        "shape": layer.output_shape,
        "window": _window(layer),
        "parameters": layer.parameters,
        "multiplications": layer.multiplications,
    }


def _window(layer: Placed) -> dict[str, Any] | None:
    """Cell `i` reads `size` rows or columns of the layer before, from `i * stride - margin`."""
    if isinstance(layer.spec, Conv):
        margin = [before for before, _ in layer.spec.margins(layer.input_shape)]
        return {"size": layer.spec.kernel, "stride": layer.spec.stride, "margin": margin}
    if isinstance(layer.spec, Pool):
        return {"size": layer.spec.window, "stride": layer.spec.window, "margin": [0, 0]}
    return None
