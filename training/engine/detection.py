"""The loss of a detector."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from inkwise.model.reading.maps import Channel

# These weigh the maps in the order of `Channel`.
DENSE_WEIGHTS = (1.3, 0.15, 0.5, 0.12, 0.12)
KIND_WEIGHTS = (0.7, 0.6, 0.15)
GEOMETRY_WEIGHTS = (4, 3, 2, 4, 4)
# In doubt a box should be too long, since one that is too short loses a symbol.
QUANTILES = (0.55, 0.5, 0.5, 0.75, 0.75)
EASY_WEIGHT = 0.25
USUAL_CORE_SHARE = 0.04


def detection_loss(outputs: Array, labels: Array) -> tuple[Array, Array]:
    """Return each scene's loss, and the Dice overlap of its cores with the true ones.

    A label holds the wanted maps as bytes, then the weight of each cell as part of a core, and
    whether its truth is known. As in the focal loss (Lin et al. 2017), a cell counts for more the
    more wrong it is, which mines ghosts as hard negatives.
    """
    wanted, in_core, known = jnp.split(labels / 255, [len(Channel), len(Channel) + 1], axis=-1)
    (logits, geometry), (classes, sizes) = (
        jnp.split(maps, [Channel.HEIGHT], axis=-1) for maps in (outputs, wanted)
    )
    probabilities = jax.nn.sigmoid(logits)
    hardness = EASY_WEIGHT + jax.lax.stop_gradient(jnp.abs(probabilities - classes))
    entropies = 2 * hardness * optax.sigmoid_binary_cross_entropy(logits, classes)
    shortfall = sizes - geometry
    distances = 2 * jnp.abs(shortfall * (jnp.array(QUANTILES) - (shortfall < 0)))
    terms = jnp.concatenate([entropies, distances], axis=-1)
    masks = jnp.where(jnp.arange(len(Channel)) < Channel.NUMERALS, known, in_core)
    weights = jnp.array([*DENSE_WEIGHTS, *KIND_WEIGHTS, *GEOMETRY_WEIGHTS])
    losses = ((terms * masks) @ weights).mean(axis=(1, 2)) / USUAL_CORE_SHARE

    found, true = (
        (maps[..., Channel.CORE] > 0.5) * (known[..., 0] > 0) for maps in (probabilities, classes)
    )
    overlap = (2 * (found * true).sum(axis=(1, 2)) + 1) / (
        found.sum(axis=(1, 2)) + true.sum(axis=(1, 2)) + 1
    )
    return losses, overlap
