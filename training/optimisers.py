"""A recipe's optimiser and schedule as an Optax transformation."""

from typing import Any

import jax
import numpy as np
import optax

from inkwise.training.recipe import Optimiser, Schedule


def build_optimiser(
    settings: Optimiser, schedule: Schedule, steps: int
) -> optax.GradientTransformation:
    rate = learning_rate(settings.learning_rate, schedule, steps)
    descent = optax.adamw(
        rate,
        settings.momentum,
        settings.second_momentum,
        weight_decay=settings.weight_decay,
        mask=lambda parameters: jax.tree.map(lambda values: values.ndim > 1, parameters),
    )
    if settings.kind == "muon":  # Jordan et al. 2024: orthogonalised steps for hidden matrices
        descent = optax.contrib.muon(
            rate,
            beta=settings.momentum,
            weight_decay=settings.weight_decay,
            adam_b2=settings.second_momentum,
            consistent_rms=0.2,  # steps as large as Adam's, so one learning rate suits both
            muon_weight_dimension_numbers=lambda weights: jax.tree.map(_as_matrix, weights),
        )
    clipping = [optax.clip_by_global_norm(settings.clip_norm)] if settings.clip_norm else []
    return optax.chain(*clipping, descent)


def learning_rate(peak: float, schedule: Schedule, steps: int) -> optax.Schedule:
    rising = round(schedule.warm_up * steps)
    falling = max(1, steps - rising)
    after = {
        "constant": optax.constant_schedule(peak),
        "cosine": optax.cosine_decay_schedule(peak, falling),
        "linear": optax.linear_schedule(peak, 0, falling),
    }[schedule.kind]
    return optax.join_schedules([optax.linear_schedule(peak / 20, peak, rising), after], [rising])


def _as_matrix(values: Any) -> Any:
    """Which axes are a hidden layer's inputs and outputs. The rest is left to Adam."""
    if values.ndim < 2 or min(np.prod(values.shape[:-1]), values.shape[-1]) <= 16:
        return None
    return optax.contrib.MuonDimensionNumbers(tuple(range(values.ndim - 1)), values.ndim - 1)
