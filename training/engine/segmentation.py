"""The loss of a segmenter."""

import jax
import optax
from jaxtyping import Array

ENTROPY_WEIGHT = 10
SMOOTHING = 8  # So many pixels of agreement keep the overlap defined where there is no ink.


def segmentation_loss(logits: Array, labels: Array) -> tuple[Array, Array]:
    """Return each window's loss, and the Dice overlap of its ink with the true ink.

    The overlap (Milletari et al. 2016) makes a small digit count as much as a large one.
    """
    wanted, found, pixels = labels / 255, jax.nn.sigmoid(logits), (1, 2, 3)
    entropy = optax.sigmoid_binary_cross_entropy(logits, wanted).mean(pixels)
    shared, total = (2 * found * wanted).sum(pixels), (found**2 + wanted**2).sum(pixels)
    overlap = (shared + SMOOTHING) / (total + SMOOTHING)
    return ENTROPY_WEIGHT * entropy + 1 - overlap, overlap
