"""Untrained checkpoints that are as unlike the shipped ones as a spec allows."""

import numpy as np

from inkwise.model.checkpoint import Checkpoint, Header, Member
from inkwise.model.networks.spec import NetworkSpec
from inkwise.model.normaliser import Normaliser
from inkwise.training.engine.initialise import initial_weights
from inkwise.training.recipe import load_recipe

SIDE = 24
TANGLED = [
    {"kind": "conv", "features": 3, "kernel": (5, 2), "stride": (2, 1), "batch_norm": True},
    {"kind": "pool", "window": (1, 2), "method": "average"},
    {"kind": "conv", "features": 2, "padding": 2, "table": ((0, 2), (1,)), "activation": "tanh"},
    {"kind": "pool", "window": (2, 1), "method": "subsample", "activation": "sigmoid"},
    {"kind": "slices", "along": "columns", "size": 2},
    {"kind": "dense", "features": 11, "batch_norm": True, "activation": "tanh", "steepness": 2},
    {"kind": "lstm", "features": 7},
    {"kind": "elman", "features": 5},
    {"kind": "dense", "features": 10, "activation": "none"},
]
LINEAR = [{"kind": "dense", "features": 10, "activation": "none"}]


def save_untrained(path, *networks):
    specs = [NetworkSpec(input_shape=(SIDE, SIDE), layers=layers) for layers in networks]
    rng = np.random.default_rng(0)
    # Biases and statistics start at 0 or 1, where leaving one out of a sum would not show.
    weights = [
        {
            name: values + (values.ndim == 1) * rng.uniform(0.1, 0.5, values.shape)
            for name, values in initial_weights(spec, seed).items()
        }
        for seed, spec in enumerate(specs)
    ]
    members = [Member(spec=spec) for spec in specs]
    Checkpoint(Header(members=members, normaliser=Normaliser(size=SIDE)), weights).save(path)
    return path


def save_recipe_untrained(folder, name):
    recipe = load_recipe(name)
    header = Header(members=[Member(spec=recipe.network)], normaliser=recipe.normaliser)
    Checkpoint(header, [initial_weights(recipe.network, 0)]).save(folder / f"{name}.safetensors")
