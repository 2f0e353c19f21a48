"""Small networks that hold the kinds of layer which the shipped models lack."""

import numpy as np

from inkwise.model.checkpoint import Checkpoint, Header, Member
from inkwise.model.networks.spec import NetworkSpec
from inkwise.training.engine.initialise import initial_weights

OUTPUT = {"kind": "dense", "features": 3, "activation": "none"}
U_NET = [
    {"kind": "conv", "features": 6, "stride": 2, "activation": "gelu", "batch_norm": True},
    {"kind": "pool"},
    {"kind": "conv", "features": 6, "activation": "tanh", "residual": True},
    {"kind": "upsample"},
    {"kind": "skip", "source": "conv1"},
]
EVERY_KIND = [
    *U_NET,
    {"kind": "slices", "along": "columns"},
    {"kind": "gru", "features": 6},
    {"kind": "lstm", "features": 5},
    {"kind": "elman", "features": 4},
    {"kind": "dense", "features": 4, "activation": "gelu", "residual": True},
    {"kind": "dense", "features": 10, "activation": "none"},
]


def tiny(*layers, shape=(4, 6)):
    """Returns a spec and its weights. None is 0 or 1, where leaving it out would not show."""
    spec, rng = NetworkSpec(input_shape=shape, layers=layers), np.random.default_rng(0)
    return spec, {n: w + rng.normal(0, 0.2, w.shape) for n, w in initial_weights(spec, 0).items()}


def untrained(*specs, **header):
    rng = np.random.default_rng(0)
    weights = [
        {
            key: values + rng.uniform(0, 0.1 * (values.ndim == 1), values.shape).astype(np.float32)
            for key, values in initial_weights(spec, 0).items()
        }
        for spec in specs
    ]
    return Checkpoint(Header(members=[Member(spec=spec) for spec in specs], **header), weights)
