"""The one training loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array

from inkwise.model.answers import softmax
from inkwise.model.checkpoint import Milestone, Weights
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.network import Network
from inkwise.training.augment import augment
from inkwise.training.data.prepare import Split
from inkwise.training.losses import loss_of
from inkwise.training.optimisers import build_optimiser
from inkwise.training.recipe import Recipe

STEPS_AT_ONCE = 25
VALIDATION_BATCH = 256


class State(NamedTuple):
    parameters: Any
    statistics: Any
    optimiser: Any


@dataclass
class Run:
    """All that a run needs to go on from where it is."""

    state: State
    step: int = 0
    history: list[Milestone] = field(default_factory=list)
    best: Weights = field(default_factory=dict)
    recent: list[list[float]] = field(default_factory=list)  # loss, accuracy since the milestone


class Trainer:
    def __init__(self, recipe: Recipe, split: Split, weights: Weights) -> None:
        self.recipe, self.split = recipe, split
        self.batch_size = min(recipe.schedule.batch_size, len(split.training))
        self.steps_per_epoch = len(split.training) // self.batch_size
        self.steps = max(1, round(recipe.schedule.epochs * self.steps_per_epoch))
        self._optimiser = build_optimiser(recipe.optimiser, recipe.schedule, self.steps)
        self._graph, parameters, statistics = nnx.split(
            Network(recipe.network, weights), nnx.Param, nnx.BatchStat
        )
        self.run = Run(State(parameters, statistics, jax.jit(self._optimiser.init)(parameters)))
        self._data = jax.device_put((split.training.images, split.training.labels))
        # Fusing spares a GPU the wait for Python. On a CPU, XLA convolves 30 times slower inside
        # a loop, and distorts 6 times slower inside the step.
        self.fuses_steps = self._data[0].device.platform != "cpu"
        self._distort = jax.jit(self._distorted)
        self._one_step = jax.jit(self._train_step, donate_argnums=0)
        self._many_steps = jax.jit(self._fused_steps, donate_argnums=0)
        self._score = jax.jit(lambda state, images: self._network(state).scores(images / 255))
        self._order = (-1, np.empty(0))

    def train(self, on_progress: Callable[[Run], None] = lambda run: None) -> Weights:
        """Train to the end, and give the weights that did best on the validation split."""
        run, count = self.run, self.recipe.schedule.validations
        for milestone in sorted({math.ceil(self.steps * (n + 1) / count) for n in range(count)}):
            while run.step < milestone:
                steps = min(STEPS_AT_ONCE, milestone - run.step)
                batches = self._batches(run.step, steps)
                run.state, totals = self._advance(run.state, batches, run.step, steps)
                run.step += steps
                run.recent.append((np.asarray(totals) / steps).tolist())
                if not math.isfinite(run.recent[-1][0]):
                    raise InkwiseError(
                        f"The loss became NaN by step {run.step}. Lower optimiser.learning_rate, "
                        "or set optimiser.clip_norm=1."
                    )
                if run.step == milestone:
                    self._validate()
                on_progress(run)
        return run.best

    def _network(self, state: State) -> Network:
        return nnx.merge(self._graph, state.parameters, state.statistics, copy=True)

    def _key(self, step: int, purpose: int) -> Array:
        return jax.random.fold_in(jax.random.key(self.recipe.seed), 2 * step + purpose)

    def _distorted(self, data: Any, batch: Array, step: int) -> tuple[Array, Array]:
        images, labels = (values[batch] for values in data)
        return augment(images / 255, self._key(step, 0), self.recipe.augment), labels

    def _train_step(self, carried: Any, images: Array, labels: Array, step: int) -> Any:
        (state, totals), dropout = carried, self._key(step, 1)

        def loss_fn(parameters: Any) -> tuple[Array, Any]:
            network = self._network(state._replace(parameters=parameters))
            scores = network(images, dropout)
            final = scores[:, -1] if scores.ndim == 3 else scores
            accuracy = (final.argmax(-1) == labels).mean()
            statistics = nnx.state(network, nnx.BatchStat)
            return loss_of(scores, labels, self.recipe.loss), (accuracy, statistics)

        gradient_fn = jax.value_and_grad(loss_fn, has_aux=True)
        (loss, (accuracy, statistics)), gradients = gradient_fn(state.parameters)
        updates, optimiser = self._optimiser.update(gradients, state.optimiser, state.parameters)
        parameters = optax.apply_updates(state.parameters, updates)
        return State(parameters, statistics, optimiser), totals + jnp.stack([loss, accuracy])

    def _fused_steps(self, carried: Any, data: Any, batches: Array, first: int, count: int) -> Any:
        def step(place: Any, carried: Any) -> Any:
            examples = self._distorted(data, batches[place], first + place)
            return self._train_step(carried, *examples, first + place)

        return jax.lax.fori_loop(0, count, step, carried)

    def _advance(self, state: State, batches: np.ndarray, first: int, count: int) -> Any:
        """The state after `count` steps, and their summed loss and accuracy."""
        carried = (state, np.zeros(2, np.float32))
        if self.fuses_steps:
            return self._many_steps(carried, self._data, batches, first, count)
        for place in range(count):
            examples = self._distort(self._data, batches[place], first + place)
            carried = self._one_step(carried, *examples, first + place)
        return carried

    def _batches(self, first: int, count: int) -> np.ndarray:
        """Which examples each step takes. It depends on the seed and the step alone."""
        batches = np.zeros((STEPS_AT_ONCE, self.batch_size), np.int32)
        for row in range(count):
            epoch, place = divmod(first + row, self.steps_per_epoch)
            if self._order[0] != epoch:
                rng = np.random.default_rng([self.recipe.seed, epoch])
                self._order = (epoch, rng.permutation(len(self.split.training)))
            batches[row] = self._order[1][place * self.batch_size : (place + 1) * self.batch_size]
        return batches

    def scores(self, images: np.ndarray, weights: Weights | None = None) -> np.ndarray:
        """Of the weights as they are now, or of others for the same network."""
        state = self.run.state._replace(optimiser=None)
        if weights:
            network = Network(self.recipe.network, weights)
            state = State(*nnx.state(network, nnx.Param, nnx.BatchStat), None)
        padded = np.pad(images, ((0, -len(images) % VALIDATION_BATCH), (0, 0), (0, 0)))
        batches = padded.reshape(-1, VALIDATION_BATCH, *images.shape[1:])
        return np.concatenate([self._score(state, batch) for batch in batches])[: len(images)]

    def _validate(self) -> None:
        run, validation = self.run, self.split.validation
        scores = self.scores(validation.images)
        chances = softmax(scores.astype(np.float64))[np.arange(len(scores)), validation.labels]
        loss, accuracy = np.mean(run.recent, axis=0).tolist()
        milestone = Milestone(
            step=run.step,
            epoch=run.step / self.steps_per_epoch,
            loss=loss,
            accuracy=accuracy,
            validation_loss=float(-np.log(np.nan_to_num(chances) + 1e-12).mean()),
            validation_accuracy=float((scores.argmax(-1) == validation.labels).mean()),
        )
        if all(milestone.validation_accuracy >= m.validation_accuracy for m in run.history):
            run.best = self._network(run.state).named_weights()
        run.history.append(milestone)
        run.recent = []
