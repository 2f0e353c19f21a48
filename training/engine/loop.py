"""The one training loop."""

import math
import time
import zlib
from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from inkwise.model.checkpoint import Checkpoint, Header, Member, Milestone, Weights
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.layers.base import UNLEARNT
from inkwise.model.storage import source_hash
from inkwise.training.data.prepare import Split
from inkwise.training.engine.devices import has_bfloat16, training_devices
from inkwise.training.engine.programs import Program, cached_program
from inkwise.training.engine.state import Batch, Constants, Run, State
from inkwise.training.recipe import Recipe

STEPS_AT_ONCE = 25
VALIDATION_BATCH = 256
VALIDATION_PIXELS = 2**21  # in one batch, so that large pictures come fewer at a time


class Trainer:
    def __init__(
        self, recipe: Recipe, split: Split, weights: Weights, masks: Weights | None = None
    ) -> None:
        """A weight is not trained where its entry in `masks` is 0."""
        self.recipe, self.split = recipe, split
        wanted, count = recipe.schedule.batch_size, len(split.training)
        self.batch_size = count if wanted == "all" else min(wanted, count)
        # Every device holds the data and the weights, and takes a share of each batch.
        self._devices = training_devices()[: self.batch_size]
        self.batch_size -= self.batch_size % len(self._devices)
        mesh = Mesh(np.array(self._devices), ("batch",))
        self._replicated = NamedSharding(mesh, PartitionSpec())
        self._sharded = NamedSharding(mesh, PartitionSpec("batch"))
        self.steps_per_epoch = count // self.batch_size
        self.steps = max(1, round(recipe.schedule.epochs * self.steps_per_epoch))
        # Fusing spares a GPU the wait for Python. On a CPU, XLA convolves 30 times slower inside
        # a loop, and augments 6 times slower inside the step.
        self.fuses_steps = self._devices[0].platform != "cpu"
        self._half = recipe.bfloat16 and has_bfloat16(self._devices[0])
        self._programs: dict[str, Program] = {}
        self._order: tuple[int, np.ndarray] = (-1, np.empty(0))
        # They tell whether a saved run, or another host, has the same data and first weights.
        samples = split.training.images[::16], split.training.labels, *weights.values()
        self.checksums = [zlib.crc32(np.ascontiguousarray(values).data) for values in samples]
        training = split.training
        teacher = weights if recipe.rehearse and training.labels.ndim == 2 else {}
        constants = Constants(training.images, training.labels, recipe.seed, masks or {}, teacher)
        self._constants = jax.device_put(constants, self._replicated)
        fixed = {name: values for name, values in weights.items() if name.endswith(UNLEARNT)}
        learnt = {name: values for name, values in weights.items() if name not in fixed}
        learnt, fixed = jax.device_put((learnt, fixed), self._replicated)
        self.run = Run(State(learnt, fixed, self._call("init_optimiser", learnt)))

    def train(self, *observers: Observer) -> Weights:
        """Trains to the end, and returns the weights that did best on the validation split."""
        run, count = self.run, self.recipe.schedule.validations
        for milestone in sorted({math.ceil(self.steps * (n + 1) / count) for n in range(count)}):
            while run.step < milestone:
                started = time.monotonic()
                self.advance(min(STEPS_AT_ONCE, milestone - run.step))
                if run.step == milestone:
                    self._validate()
                run.seconds += time.monotonic() - started
                for observe in observers:
                    observe(self)
        return run.best

    def advance(self, count: int) -> None:
        """Takes up to STEPS_AT_ONCE steps."""
        run, batches = self.run, self._batches(self.run.step, count)
        carry = jax.device_put((run.state, np.zeros(2, np.float32)), self._replicated)
        if self.fuses_steps:
            carry = self._call("train_steps", carry, self._constants, batches, run.step, count)
        else:
            for step, rows in enumerate(batches[:count], run.step):
                batch = self._call("make_batch", self._constants, rows, step)
                carry = self._call("train_step", carry, self._constants, batch, step)
                if len(self._devices) > 1:
                    # Queued steps can take every thread, and starve the one that they wait for.
                    carry[1].block_until_ready()
        run.state, run.step = carry[0], run.step + count
        run.recent.append((np.asarray(carry[1]) / count).tolist())
        if not math.isfinite(run.recent[-1][0]):
            raise InkwiseError(
                f"The loss became NaN by step {run.step}. Lower optimiser.learning_rate, "
                "or set optimiser.clip_norm=1."
            )

    def mean_curvature(self, batches: int) -> Weights:
        """Return the loss's curvature along each weight, averaged over that many batches."""
        state, examples = self.run.state, self.split.training
        total = {name: np.zeros(w.shape, np.float32) for name, w in state.parameters.items()}
        for step in range(batches):
            images = examples.images[self._batches(step, 1)[0]] / np.float32(255)
            for name, more in self._call("curvature", state, self._constants, images, step).items():
                total[name] += np.asarray(more) / batches
        return total

    def present_weights(self) -> Weights:
        weights = self.run.state.parameters | self.run.state.statistics
        return {name: np.array(weights[name]) for name in self.recipe.network.weight_shapes}

    def checkpoint(self, start: Checkpoint | None = None) -> Checkpoint:
        """Return the run's best weights, with the record of how they came about from `start`."""
        recipe, run = self.recipe, self.run
        member = Member(
            spec=recipe.network,
            recipe=recipe.record(),
            history=tuple(run.history),
            training_seconds=round(run.seconds, 1),
        )
        header = Header(
            task=recipe.task,
            alphabet=recipe.alphabet,
            members=(member.after(start.header.members[0]) if start else member,),
            normaliser=recipe.normaliser,
        )
        return Checkpoint(header, [run.best])

    def _call(self, name: str, *arguments: Any) -> Any:
        """Calls one of `Steps`' functions, compiled for the shapes of its first call."""

        def build() -> Any:
            return jax.jit(
                getattr(self._steps, name),
                out_shardings=self._sharded if name == "make_batch" else self._replicated,
                donate_argnums=0 if name.startswith("train") else (),
            ).lower(*arguments)

        if name not in self._programs:
            settings = self.recipe.model_dump_json(exclude={"about", "seed", "data"})
            shapes = jax.tree.map(lambda value: str(jax.typeof(value)), arguments)
            key = (name, settings, self.steps, self._half, shapes, source_hash("training.engine"))
            self._programs[name] = cached_program(key, self._devices, build)
        return self._programs[name](*arguments)

    @cached_property
    def _steps(self) -> Any:
        # Flax and Optax load slowly, and a cached program needs neither.
        from inkwise.training.engine.steps import Steps

        return Steps(self.recipe, self.steps, self._half, self._sharded, self._devices[0].platform)

    def _batches(self, first: int, count: int) -> np.ndarray:
        """Return the rows that each step takes. They depend on the seed and the step alone."""
        batches = np.zeros((STEPS_AT_ONCE, self.batch_size), np.int32)
        for row in range(count):
            epoch, place = divmod(first + row, self.steps_per_epoch)
            if self._order[0] != epoch:
                rng = np.random.default_rng([self.recipe.seed, epoch])
                self._order = (epoch, rng.permutation(len(self.split.training)))
            batches[row] = self._order[1][place * self.batch_size : (place + 1) * self.batch_size]
        return batches

    def _validate(self) -> None:
        run, validation = self.run, self.split.validation
        size = min(VALIDATION_BATCH, max(1, VALIDATION_PIXELS // validation.images[0].size))
        order = np.arange(len(validation) + -len(validation) % size) % len(validation)
        results = [
            self._call(
                "eval_step", run.state, Batch(validation.images[rows], validation.labels[rows])
            )
            for rows in order.reshape(-1, size)
        ]
        logits, losses, accuracies = (
            np.concatenate(values)[: len(validation)] for values in zip(*results, strict=True)
        )
        loss, accuracy = np.mean(run.recent, axis=0).tolist()
        milestone = Milestone(
            step=run.step,
            epoch=run.step / self.steps_per_epoch,
            loss=loss,
            accuracy=accuracy,
            validation_loss=float(np.nan_to_num(losses).mean(dtype=np.float64)),
            validation_accuracy=float(accuracies.mean()),
        )
        is_best = all(milestone.validation_accuracy >= m.validation_accuracy for m in run.history)
        if is_best or self.recipe.rehearse:  # agreeing with the teacher would favour not learning
            run.best, run.best_logits = self.present_weights(), logits
        run.history.append(milestone)
        run.recent = []


Observer = Callable[[Trainer], None]  # called every few steps, and after each validation
