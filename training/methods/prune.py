"""Optimal Brain Damage (LeCun, Denker and Solla 1990): remove the weights that matter least."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import ValidationError

from inkwise.model.checkpoint import Checkpoint, Weights
from inkwise.model.errors import InkwiseError, describe
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.prepare import prepare
from inkwise.training.engine.devices import training_on
from inkwise.training.engine.loop import Trainer
from inkwise.training.evaluation.calibrate import calibrate
from inkwise.training.progress import console
from inkwise.training.recipe import Recipe

Method = Literal["obd", "magnitude"]

CURVATURE_BATCHES = 300
RETRAINING_RATE = 0.5  # of the recipe's


def prune(
    checkpoint: Checkpoint,
    keep: float,
    sources: Sequence[str],
    method: Method = "obd",
    rounds: int = 3,
    epochs: float = 3,
    device: DeviceChoice = "auto",
) -> Checkpoint:
    """Return the model with a share of its kernels' weights. Each round cuts, then retrains."""
    _, weights = checkpoint.single("prune")
    recipe = _retraining(checkpoint, epochs).with_sources(sources)
    prunable = [name for name in weights if name.endswith(("kernel", "recurrent"))]
    total = sum(np.count_nonzero(weights[name]) for name in prunable)
    with training_on(device):
        split = prepare(recipe)
        for done in range(1, rounds + 1):
            saliencies = {name: weights[name] ** 2 for name in prunable}
            if method == "obd":  # how much the loss would rise, to second order
                curvature = Trainer(recipe, split, weights).mean_curvature(CURVATURE_BATCHES)
                saliencies = {
                    name: saliency * curvature[name] / 2 for name, saliency in saliencies.items()
                }
            count = max(1, int(total * keep ** (done / rounds)))
            masks = largest(saliencies, count)
            trainer = Trainer(
                recipe, split, weights | {n: weights[n] * masks[n] for n in masks}, masks
            )
            weights = trainer.train()
            accuracy = max(milestone.validation_accuracy for milestone in trainer.run.history)
            console.print(f"{count:,} of {total:,} weights left: validation {accuracy:.2%}")
    results = calibrate(trainer.run.best_logits, split.validation.labels)
    return trainer.checkpoint().with_results(*results)


def largest(saliencies: Weights, count: int) -> Weights:
    """Return masks of the `count` highest saliencies across all arrays. A 0 is never kept."""
    flat = np.concatenate([values.ravel() for values in saliencies.values()])
    chosen = np.zeros(len(flat), np.float32)
    chosen[np.argsort(-flat, kind="stable")[:count]] = 1
    parts = np.split(chosen * (flat > 0), np.cumsum([v.size for v in saliencies.values()])[:-1])
    return {
        n: part.reshape(v.shape) for (n, v), part in zip(saliencies.items(), parts, strict=True)
    }


def _retraining(checkpoint: Checkpoint, epochs: float) -> Recipe:
    """Return the recipe that trained the checkpoint, made short and gentle."""
    header = checkpoint.header
    if header.task != "digit":
        raise InkwiseError(
            "prune takes a network for single digits, not a line reader or a detector."
        )
    (member,) = header.members
    record = member.recipe | {"network": member.spec, "normaliser": header.normaliser}
    try:
        recipe = Recipe.model_validate(record)
    except ValidationError as error:
        raise InkwiseError(f"The checkpoint's recipe is unusable: {describe(error)}") from error
    rate = recipe.optimiser.learning_rate * RETRAINING_RATE
    changes = {
        "data": recipe.data.model_copy(update={"fonts": None}),
        "optimiser": recipe.optimiser.model_copy(update={"learning_rate": rate}),
        "schedule": recipe.schedule.model_copy(update={"epochs": epochs, "validations": 2}),
    }
    return recipe.model_copy(update=changes)
