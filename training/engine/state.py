"""Where a run has got to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from inkwise.model.checkpoint import Milestone, Weights


class State(NamedTuple):
    """In plain containers, so that a cached program loads without Flax or Optax."""

    parameters: dict[str, Any]
    statistics: dict[str, Any]  # the weights that no gradient changes
    optimiser: list[Any]


class Batch(NamedTuple):
    images: Any
    labels: Any


class Constants(NamedTuple):
    """What stays the same at every step: the whole training set, the seed and fixed weights."""

    images: Any
    labels: Any
    seed: Any
    masks: dict[str, Any]  # a weight is not trained where its mask is 0
    teacher: dict[str, Any]  # where a label is all zeros, the logits of these are to be kept


@dataclass
class Run:
    """All that a run needs to go on from where it is."""

    state: State
    step: int = 0
    history: list[Milestone] = field(default_factory=list)
    best: Weights = field(default_factory=dict)
    best_logits: np.ndarray = field(default_factory=lambda: np.empty(0))  # on the validation split
    recent: list[list[float]] = field(default_factory=list)  # loss, accuracy since the milestone
    seconds: float = 0
