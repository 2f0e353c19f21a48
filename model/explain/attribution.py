"""Which ink speaks for a digit, found by erasing random parts of it (after Petsiuk et al. 2018).

It needs only probabilities, so it suits any network and an ensemble.
"""

from collections.abc import Callable

import numpy as np

from inkwise.model.ink.grey import Grey

# Gives, for each of some images, the probability of one digit among all classes, refusals too.
Probability = Callable[[np.ndarray], np.ndarray]

PIECES = 10  # into which the ink is cut
CUTS = 32  # different ways to cut it
ERASED_PIECES = (1, 2, 2, 3, 3, 3, 3, 3, 3, 3)  # in each of one cut's masks
TESTED_LEVELS = 8


def attribute(probability: Probability, image: Grey) -> np.ndarray:
    """Returns, for each pixel, how far the probability falls when the ink around it is erased.

    A sure model shrugs off a small gap, so up to a third of the ink goes at once. The masks
    that harm the digit most, and those that help it most, count for the most.
    """
    if not image.any():
        return np.zeros(image.shape)
    masks = _random_masks(image, np.random.default_rng(0))
    whole, *rest = probability(np.concatenate([image[None], image * ~masks]))
    erased = np.array(rest) + np.finfo(np.float32).tiny
    falls = whole - erased
    harm = np.average(masks * falls.clip(min=0)[:, None, None], axis=0, weights=1 / erased)
    gain = np.average(masks * -falls.clip(max=0)[:, None, None], axis=0, weights=erased)
    return _verified(probability, image, (harm - gain) * (image > 0))


def _random_masks(image: Grey, rng: np.random.Generator) -> np.ndarray:
    """Return masks that each cover a few pieces of the ink."""
    cuts = [_pieces(image, rng) for _ in range(CUTS)]
    return np.array(
        [(rng.permutation(PIECES) < count)[cut] for cut in cuts for count in ERASED_PIECES]
    )


def _pieces(image: Grey, rng: np.random.Generator) -> np.ndarray:
    """Return each pixel's piece: the nearest of some points, by farthest-point sampling."""
    pixels = np.indices(image.shape).transpose(1, 2, 0)
    is_ink = image >= image.max() / 2
    distances = [((pixels - rng.choice(pixels[is_ink])) ** 2).sum(axis=-1)]
    while len(distances) < PIECES:
        farthest = pixels[is_ink][np.min(distances, axis=0)[is_ink].argmax()]
        distances.append(((pixels - farthest) ** 2).sum(axis=-1))
    return np.argmin(distances, axis=0)


def _verified(probability: Probability, image: Grey, attribution: np.ndarray) -> np.ndarray:
    """Return the attribution with only so much against the digit as helps when erased at once.

    Either of two strokes may be dispensable, where the digit cannot do without both.
    """
    levels = attribution.min() * np.linspace(1, 0, TESTED_LEVELS + 1)
    best = probability(image * (attribution >= levels[:, None, None])).argmax()
    return np.where(attribution < levels[best], attribution, attribution.clip(min=0))
