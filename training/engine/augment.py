"""Cheap distortions of normalised images, on the device, new at every step."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from inkwise.model.networks.network import Images
from inkwise.training.recipe import Augment


def augment(images: Images, key: Array, settings: Augment, progress: Array | float = 0) -> Images:
    """Return the images distorted. `progress` is the share of the run that is done."""
    if settings == Augment():
        return images
    count, height, width = images.shape
    across, down = _smoother(width, settings), _smoother(height, settings)
    knots = (2, count, down.shape[1], across.shape[1])
    noise = jax.random.uniform(key, (8 * count + math.prod(knots),), minval=-1, maxval=1)
    noise *= 1 - settings.fade * progress
    turn, shear, scale, stretch, dx, dy, weight, wobble = noise[: 8 * count].reshape(8, -1, 1, 1)

    y, x = np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2
    angle, zoom = jnp.radians(settings.rotation) * turn, jnp.exp(settings.scale * scale)
    cos, sin = zoom * jnp.cos(angle), zoom * jnp.sin(angle)
    from_x = (cos * x + (settings.shear * shear - sin) * y) * jnp.exp(settings.stretch * stretch)
    from_x += settings.shift * dx + (width - 1) / 2
    from_y = sin * x + cos * y + settings.shift * dy + (height - 1) / 2
    if settings.elastic:  # Simard, Steinkraus and Platt 2003: smoothed random displacements
        field = down @ noise[8 * count :].reshape(knots) @ across.T
        field *= settings.elastic * (1 + wobble)  # from none to twice the average
        from_x, from_y = from_x + field[0], from_y + field[1]
    images = _sample(images, from_y, from_x)
    # Bending the grey levels moves a stroke's soft edge out or in, like another pen.
    return jnp.clip(images + 2 * settings.weight * weight * images * (1 - images), 0, 1)


def _smoother(side: int, settings: Augment) -> np.ndarray:
    """Return a matrix that spreads noise at a few knots over `side` pixels, at unit variance."""
    knots = np.arange(0, side + 1, settings.elastic_smoothness)
    weights = np.exp(-0.5 * ((np.arange(side)[:, None] - knots) / settings.elastic_smoothness) ** 2)
    return (weights / np.linalg.norm(weights, axis=1, keepdims=True) * 3**0.25).astype(np.float32)


def _sample(images: Images, y: Array, x: Array) -> Images:
    """Return the images sampled bilinearly at those points, with paper outside them."""
    count, height, width = images.shape
    padded = jnp.pad(images, ((0, 0), (1, 2), (1, 2))).ravel()
    y, x = jnp.clip(y + 1, 0, height + 1), jnp.clip(x + 1, 0, width + 1)
    row, column, stride = y.astype(jnp.int32), x.astype(jnp.int32), width + 3
    first = (jnp.arange(count)[:, None, None] * (height + 3) + row) * stride + column
    a, b, c, d = (
        padded.at[first + step].get(mode="promise_in_bounds", wrap_negative_indices=False)
        for step in (0, 1, stride, stride + 1)
    )
    upper, lower = a + (x - column) * (b - a), c + (x - column) * (d - c)
    return upper + (y - row) * (lower - upper)
