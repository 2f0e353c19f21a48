"""How wrong a network's logits are."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from inkwise.training.engine.ctc import ctc_loss
from inkwise.training.engine.detection import detection_loss
from inkwise.training.engine.segmentation import segmentation_loss
from inkwise.training.recipe import Loss

DRIFT_WEIGHT = 4


def loss_and_accuracy(logits: Array, labels: Array, settings: Loss) -> tuple[Array, Array]:
    """Return each example's loss, and whether the network's answer is right.

    A label is a class, each class's probability, a line's symbols and their centres, or an
    autoencoder's targets.
    """
    if settings.kind == "ctc":
        losses = ctc_loss(logits, labels)
        return losses, losses < jnp.log(2)  # no other text can then be likelier
    if settings.kind == "detection":
        return detection_loss(logits, labels)
    if settings.kind == "segmentation":
        return segmentation_loss(logits, labels)
    if labels.ndim == 2 and settings.kind == "squared_error":
        return jnp.square(logits - labels).sum(axis=-1), jnp.zeros(len(labels), bool)
    steps, weights = _steps(logits)
    wanted = labels if labels.ndim == 2 else jax.nn.one_hot(labels, logits.shape[-1])
    targets = optax.smooth_labels(wanted[:, None], settings.smoothing)
    if settings.kind == "squared_error":
        losses = jnp.square(steps - (2 * targets - 1)).mean(axis=-1)
    else:
        losses = optax.softmax_cross_entropy(steps, targets)
    return losses @ weights, steps[:, -1].argmax(-1) == wanted.argmax(-1)


def logit_drift(logits: Array, earlier: Array) -> Array:
    """Return each example's loss for leaving its earlier logits, whatever their scale."""
    squares = jnp.square(logits - earlier).reshape(len(logits), -1)
    return DRIFT_WEIGHT * squares.mean(axis=1) / earlier.var(axis=-1).mean()


def curvature_probe(logits: Array, key: Array, settings: Loss) -> Array:
    """Return random vectors whose covariance is the Hessian of each loss in its logits."""
    steps, weights = _steps(logits)
    signs = jax.random.rademacher(key, steps.shape, steps.dtype) * jnp.sqrt(weights)[:, None]
    if settings.kind == "squared_error":
        return (signs * (2 / logits.shape[-1]) ** 0.5).reshape(logits.shape)
    probabilities = jax.nn.softmax(steps)  # the Hessian is diag(p) - outer(p, p)
    spread = signs * jnp.sqrt(probabilities)
    return (spread - probabilities * spread.sum(axis=-1, keepdims=True)).reshape(logits.shape)


def _steps(logits: Array) -> tuple[Array, Array]:
    """A recurrent network answers for every step, but most for the late ones, which saw more."""
    steps = logits if logits.ndim == 3 else logits[:, None]
    weights = jnp.arange(1, steps.shape[1] + 1) ** 4.0
    return steps, weights / weights.sum()
