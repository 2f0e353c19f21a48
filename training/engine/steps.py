"""The arithmetic of training, as pure functions for the loop to compile."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.sharding import Sharding
from jaxtyping import Array

from inkwise.model.networks.network import Network
from inkwise.training.engine.augment import augment
from inkwise.training.engine.curvature import sample_curvature
from inkwise.training.engine.losses import logit_drift, loss_and_accuracy
from inkwise.training.engine.optimisers import build_optimiser
from inkwise.training.engine.state import Batch, Constants, State
from inkwise.training.recipe import Recipe

CURVATURE_BATCH = 8  # curvature changes slowly, so a few examples a step keep up with it
AUGMENTATION, DROPOUT, CURVATURE = range(3)  # what a step's random keys are for

Carry = tuple[State, Array]  # with the running sums of loss and accuracy


class Steps:
    def __init__(
        self, recipe: Recipe, count: int, half: bool, sharded: Sharding, platform: str
    ) -> None:
        """The run has `count` steps, and `sharded` splits each batch among the devices."""
        self._recipe, self._count, self._half, self._sharded = recipe, count, half, sharded
        self._network = partial(Network, recipe.network, platform=platform)
        self._optimiser = build_optimiser(recipe.optimiser, recipe.schedule, count)

    def init_optimiser(self, parameters: Any) -> list[Array]:
        return jax.tree.leaves(self._optimiser.init(parameters))

    def make_batch(self, constants: Constants, rows: Array, step: Array) -> Batch:
        """Return those rows of the training set, augmented."""
        rows = jax.lax.with_sharding_constraint(rows, self._sharded)
        key = _key(constants, step, AUGMENTATION)
        images = augment(
            constants.images[rows] / 255, key, self._recipe.augment, step / self._count
        )
        return Batch(images, constants.labels[rows])

    def train_step(self, carry: Carry, constants: Constants, batch: Batch, step: Array) -> Carry:
        (state, totals), (images, labels), recipe = carry, batch, self._recipe
        # Rehearsal leaves batch statistics alone: they describe real data that it lacks.
        dropout = None if recipe.rehearse else _key(constants, step, DROPOUT)

        def loss_fn(parameters: Any) -> tuple[Array, Any]:
            network = self._network(parameters | state.statistics, self._half)
            traces = network.trace(images, dropout)
            losses, accuracies = loss_and_accuracy(traces[-1]["output"], labels, recipe.loss)
            if constants.teacher:
                old = self._network(constants.teacher, self._half)(images)
                drift = logit_drift(traces[-1]["output"], old)
                is_labelled = labels.any(axis=1)
                losses = jnp.where(is_labelled, losses, drift)
                kept = loss_and_accuracy(traces[-1]["output"], _answers(old), recipe.loss)[1]
                accuracies = jnp.where(is_labelled, accuracies, kept)
            if sparsity := recipe.loss.sparsity:
                losses += sparsity * jnp.abs(traces[0]["output"]).reshape(len(labels), -1).sum(-1)
            weights = network.named_weights()
            statistics = {name: weights[name] for name in state.statistics}
            return losses.mean(), (accuracies.mean(), statistics)

        gradient_fn = jax.value_and_grad(loss_fn, has_aux=True)
        (loss, (accuracy, statistics)), gradients = gradient_fn(state.parameters)
        curvature = None
        if recipe.optimiser.kind == "levenberg_marquardt":
            curvature = self.curvature(state, constants, images[:CURVATURE_BATCH], step)
        structure = jax.tree.structure(jax.eval_shape(self._optimiser.init, state.parameters))
        updates, optimiser = self._optimiser.update(
            gradients,
            jax.tree.unflatten(structure, state.optimiser),
            state.parameters,
            curvature=curvature,
        )
        updates = {name: update * constants.masks.get(name, 1) for name, update in updates.items()}
        parameters = optax.apply_updates(state.parameters, updates)
        state = State(parameters, statistics, jax.tree.leaves(optimiser))
        return state, totals + jnp.stack([loss, accuracy])

    def train_steps(
        self, carry: Carry, constants: Constants, rows: Array, first: Array, count: Array
    ) -> Carry:
        """Takes `count` steps in one program. `rows` has the examples of each."""

        def step(index: Any, carry: Carry) -> Carry:
            batch = self.make_batch(constants, rows[index], first + index)
            return self.train_step(carry, constants, batch, first + index)

        return jax.lax.fori_loop(0, count, step, carry)

    def curvature(self, state: State, constants: Constants, images: Array, step: Array) -> Any:
        def logits_fn(parameters: Any) -> Array:
            return self._network(parameters | state.statistics)(images)

        key = _key(constants, step, CURVATURE)
        return sample_curvature(logits_fn, state.parameters, key, self._recipe.loss)

    def eval_step(self, state: State, batch: Batch) -> tuple[Array, Array, Array]:
        """Return each example's logits, loss and accuracy, in float32 as serving computes them."""
        network = self._network(state.parameters | state.statistics)
        with jax.default_matmul_precision("float32"):  # a GPU's default is TF32
            logits = network(batch.images / 255)
            losses, accuracies = loss_and_accuracy(logits, batch.labels, self._recipe.loss)
        # Only a classifier is calibrated on its logits, and the others' are large.
        return logits if self._recipe.task == "digit" else logits[:, :0], losses, accuracies


def _answers(logits: Array) -> Array:
    return (logits[:, -1] if logits.ndim == 3 else logits).argmax(axis=1)


def _key(constants: Constants, step: Array, purpose: int) -> Array:
    return jax.random.fold_in(jax.random.key(constants.seed), 3 * step + purpose)
