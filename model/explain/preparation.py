"""The normaliser's steps, as pictures."""

from typing import Any

from inkwise.model.digits.preparation import normalise
from inkwise.model.explain.encoding import data_url
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey, shrink
from inkwise.model.normaliser import Normaliser

LONGEST_SIDE = 512


def preparation_steps(normaliser: Normaliser, ink: Ink) -> list[dict[str, Any]]:
    """Return each step from the picture to the network's input; a blank one has fewer."""
    steps = []

    def record(name: str, picture: Grey) -> None:
        image = data_url(shrink(picture, LONGEST_SIDE))
        steps.append({"name": name, "shape": picture.shape, "image": image})

    normalise(ink, normaliser, record)
    return steps
