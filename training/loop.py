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
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array

from inkwise.model.checkpoint import Milestone, Weights
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.network import Network
from inkwise.training.augment import augment
from inkwise.training.curvature import sample_curvature
from inkwise.training.data.prepare import Split
from inkwise.training.devices import training_devices
from inkwise.training.losses import assess
from inkwise.training.optimisers import build_optimiser
from inkwise.training.recipe import Recipe

STEPS_AT_ONCE = 25
VALIDATION_BATCH = 256
CURVATURE_BATCH = 8  # curvature changes slowly, so a few examples a step keep up with it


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
    best_scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # on the validation split
    recent: list[list[float]] = field(default_factory=list)  # loss, accuracy since the milestone


class Trainer:
    def __init__(
        self, recipe: Recipe, split: Split, weights: Weights, kept: Weights | None = None
    ) -> None:
        """`kept` has a mask for each weight: those where it is 0 are not trained."""
        self.recipe, self.split = recipe, split
        wanted, count = recipe.schedule.batch_size, len(split.training)
        self.batch_size = count if wanted == "all" else min(wanted, count)
        # Every device holds the data and the weights, and takes a share of each batch.
        devices = training_devices()[: self.batch_size]
        self.batch_size -= self.batch_size % len(devices)
        mesh = Mesh(np.array(devices), ("batch",))
        whole, shared = (NamedSharding(mesh, PartitionSpec(*axes)) for axes in ((), ("batch",)))
        self.steps_per_epoch = len(split.training) // self.batch_size
        self.steps = max(1, round(recipe.schedule.epochs * self.steps_per_epoch))
        self._optimiser = build_optimiser(recipe.optimiser, recipe.schedule, self.steps)
        network = Network(recipe.network, weights)
        self._graph = nnx.graphdef(network)
        parameters, statistics = nnx.state(network, nnx.Param), nnx.state(network, nnx.BatchStat)
        self._kept = nnx.state(Network(recipe.network, kept), nnx.Param) if kept else None
        optimiser = jax.jit(self._optimiser.init, out_shardings=whole)(parameters)
        self.run = Run(jax.device_put(State(parameters, statistics, optimiser), whole))
        self._data = jax.device_put((split.training.images, split.training.labels), whole)
        self._shared, self._zeros = shared, jax.jit(lambda: jnp.zeros(2), out_shardings=whole)
        # Fusing spares a GPU the wait for Python. On a CPU, XLA convolves 30 times slower inside
        # a loop, and distorts 6 times slower inside the step.
        self.fuses_steps = devices[0].platform != "cpu"
        self._distort = jax.jit(self._distorted, out_shardings=shared)
        self._one_step = jax.jit(self._train_step, donate_argnums=0, out_shardings=whole)
        self._many_steps = jax.jit(self._fused_steps, donate_argnums=0, out_shardings=whole)
        self._judge = jax.jit(self._judged, out_shardings=whole)
        self._order: tuple[int, np.ndarray] = (-1, np.empty(0))

    def train(self, *observers: "Observer") -> Weights:
        """Train to the end, and give the weights that did best on the validation split."""
        run, count = self.run, self.recipe.schedule.validations
        for milestone in sorted({math.ceil(self.steps * (n + 1) / count) for n in range(count)}):
            while run.step < milestone:
                self.advance(min(STEPS_AT_ONCE, milestone - run.step))
                if run.step == milestone:
                    self._validate()
                for observe in observers:
                    observe(self)
        return run.best

    def advance(self, count: int) -> None:
        """Take up to STEPS_AT_ONCE steps."""
        run, batches = self.run, self._batches(self.run.step, count)
        carried = (run.state, self._zeros())
        if self.fuses_steps:
            carried = self._many_steps(carried, self._data, batches, run.step, count)
        else:
            for place in range(count):
                examples = self._distort(self._data, batches[place], run.step + place)
                carried = self._one_step(carried, *examples, run.step + place)
                if len(self._shared.device_set) > 1:
                    # Queued steps can take every thread, and starve the one that they wait for.
                    carried[1].block_until_ready()
        run.state, run.step = carried[0], run.step + count
        run.recent.append((np.asarray(carried[1]) / count).tolist())
        if not math.isfinite(run.recent[-1][0]):
            raise InkwiseError(
                f"The loss became NaN by step {run.step}. Lower optimiser.learning_rate, "
                "or set optimiser.clip_norm=1."
            )

    def mean_curvature(self, batches: int) -> Weights:
        """Of the present weights, over that many batches of training examples."""

        @jax.jit
        def sample(state: State, data: Any, batch: Array, step: int) -> Any:
            return self._curvature(state, data[0][batch] / 255, self._key(step, 2))

        state = self.run.state
        total = jax.tree.map(np.zeros_like, state.parameters)
        for step in range(batches):
            more = sample(state, self._data, self._batches(step, 1)[0], step)
            total = jax.tree.map(lambda a, b: a + np.asarray(b) / batches, total, more)
        return self._network(state._replace(parameters=total)).named_weights()

    def present_weights(self) -> Weights:
        return self._network(self.run.state).named_weights()

    def _network(self, state: State) -> Network:
        return nnx.merge(self._graph, state.parameters, state.statistics, copy=True)

    def _key(self, step: int, purpose: int) -> Array:
        return jax.random.fold_in(jax.random.key(self.recipe.seed), 3 * step + purpose)

    def _distorted(self, data: Any, batch: Array, step: int) -> tuple[Array, Array]:
        batch = jax.lax.with_sharding_constraint(batch, self._shared)
        images, labels = (values[batch] for values in data)
        return augment(images / 255, self._key(step, 0), self.recipe.augment), labels

    def _train_step(self, carried: Any, images: Array, labels: Array, step: int) -> Any:
        (state, totals), dropout = carried, self._key(step, 1)

        def loss_fn(parameters: Any) -> tuple[Array, Any]:
            network = self._network(state._replace(parameters=parameters))
            # Rehearsal leaves batch statistics alone: they describe real data that it lacks.
            traces = network.trace(images, None if self.recipe.rehearse else dropout)
            losses, right = assess(traces[-1]["output"], labels, self.recipe.loss)
            if sparsity := self.recipe.loss.sparsity:
                losses += sparsity * jnp.abs(traces[0]["output"]).reshape(len(labels), -1).sum(-1)
            return losses.mean(), (right.mean(), nnx.state(network, nnx.BatchStat))

        gradient_fn = jax.value_and_grad(loss_fn, has_aux=True)
        (loss, (accuracy, statistics)), gradients = gradient_fn(state.parameters)
        curvature = None
        if self.recipe.optimiser.kind == "levenberg_marquardt":
            curvature = self._curvature(state, images[:CURVATURE_BATCH], self._key(step, 2))
        updates, optimiser = self._optimiser.update(
            gradients, state.optimiser, state.parameters, curvature=curvature
        )
        if self._kept is not None:
            updates = jax.tree.map(jnp.multiply, updates, self._kept)
        parameters = optax.apply_updates(state.parameters, updates)
        return State(parameters, statistics, optimiser), totals + jnp.stack([loss, accuracy])

    def _curvature(self, state: State, images: Array, key: Array) -> Any:
        def scores_of(parameters: Any) -> Array:
            return self._network(state._replace(parameters=parameters))(images)

        return sample_curvature(scores_of, state.parameters, key, self.recipe.loss)

    def _fused_steps(self, carried: Any, data: Any, batches: Array, first: int, count: int) -> Any:
        def step(place: Any, carried: Any) -> Any:
            examples = self._distorted(data, batches[place], first + place)
            return self._train_step(carried, *examples, first + place)

        return jax.lax.fori_loop(0, count, step, carried)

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

    def _judged(self, state: State, images: Array, labels: Array) -> tuple[Array, Array, Array]:
        scores = self._network(state)(images / 255)
        return scores, *assess(scores, labels, self.recipe.loss)

    def _validate(self) -> None:
        run, validation = self.run, self.split.validation
        order = np.arange(len(validation) + -len(validation) % VALIDATION_BATCH) % len(validation)
        results = [
            self._judge(run.state, validation.images[batch], validation.labels[batch])
            for batch in order.reshape(-1, VALIDATION_BATCH)
        ]
        scores, losses, right = (
            np.concatenate(values)[: len(validation)] for values in zip(*results, strict=True)
        )
        loss, accuracy = np.mean(run.recent, axis=0).tolist()
        milestone = Milestone(
            step=run.step,
            epoch=run.step / self.steps_per_epoch,
            loss=loss,
            accuracy=accuracy,
            validation_loss=float(np.nan_to_num(losses).mean(dtype=np.float64)),
            validation_accuracy=float(right.mean()),
        )
        is_best = all(milestone.validation_accuracy >= m.validation_accuracy for m in run.history)
        if is_best or self.recipe.rehearse:  # agreeing with the teacher would favour not learning
            run.best, run.best_scores = self.present_weights(), scores
        run.history.append(milestone)
        run.recent = []


Observer = Callable[[Trainer], None]  # called every few steps, and after each validation
