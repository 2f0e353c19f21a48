"""How wrong a network's scores are."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from inkwise.training.recipe import Loss


def loss_of(scores: Array, labels: Array, settings: Loss) -> Array:
    """The mean over the batch. A recurrent network answers for its opinion at every step."""
    targets = optax.smooth_labels(jax.nn.one_hot(labels, scores.shape[-1]), settings.smoothing)
    if scores.ndim == 2:
        return optax.softmax_cross_entropy(scores, targets).mean()
    # Late steps weigh most: early ones have not seen enough to be right.
    weights = jnp.arange(1, scores.shape[1] + 1) ** 4.0
    return optax.softmax_cross_entropy(scores, targets[:, None]).mean(0) @ (weights / weights.sum())
