"""A recipe's whole run: data, loop, calibration, checkpoint."""

import time
import zlib
from datetime import timedelta
from pathlib import Path

import jax

from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint, Header, Member
from inkwise.model.runtime import (
    DeviceChoice,
    cache_compilations,
    choose_device,
    keep_freed_memory,
)
from inkwise.training.calibrate import calibrate
from inkwise.training.data.prepare import prepare
from inkwise.training.initialise import initial_weights
from inkwise.training.loop import Run, Trainer
from inkwise.training.progress import console, progress_bar
from inkwise.training.recipe import Recipe
from inkwise.training.resume import load_run, save_run

SECONDS_BETWEEN_SAVES = 45


def train(
    recipe: Recipe,
    out: Path,
    device: DeviceChoice = "auto",
    resume: bool = False,
    start: str | None = None,
) -> Checkpoint:
    """Train from new weights or, given a `start` model, from its network and its weights."""
    if start:
        origin = Checkpoint.load(locate(start))
        spec, weights = origin.single("--from")
        recipe = recipe.model_copy(update={"network": spec, "normaliser": origin.header.normaliser})
    else:
        weights = initial_weights(recipe.network, recipe.seed)
    chosen = choose_device(device)
    cache_compilations()
    keep_freed_memory(2**29)
    split = prepare(recipe)
    console.print(
        f"Training {recipe.network.parameters:,} parameters on {len(split.training):,} examples "
        f"({chosen.platform}), validating on {len(split.validation):,}"
    )
    saved_run = out.with_name(f"{out.name}.resume")
    identity = f"{recipe.model_dump_json()} {zlib.crc32(split.training.images.data)}"
    with jax.default_device(chosen):
        trainer = Trainer(recipe, split, weights)
        if resume:
            trainer.run = load_run(trainer.run, identity, saved_run)
        _watch(trainer, identity, saved_run)
        scores = trainer.scores(split.validation.images, trainer.run.best)
    calibration, validation = calibrate(scores, split.validation.labels)
    member = Member(spec=recipe.network, recipe=_record(recipe), history=tuple(trainer.run.history))
    header = Header(
        members=(member,),
        normaliser=recipe.normaliser,
        calibration=calibration,
        validation=validation,
    )
    checkpoint = Checkpoint(header, [trainer.run.best])
    checkpoint.save(out)
    saved_run.unlink(missing_ok=True)
    console.print(f"Saved {out}: {validation.wrong} of {validation.count:,} held-back digits wrong")
    return checkpoint


def _record(recipe: Recipe) -> dict[str, object]:
    """The recipe as a checkpoint keeps it: without the paths of the machine that ran it."""
    record = recipe.model_dump(mode="json", exclude={"network", "normaliser"})
    record["data"]["sources"] = [Path(source).name for source in recipe.data.sources]
    record["data"]["fonts"] = recipe.data.fonts.name if recipe.data.fonts else None
    return record


def _watch(trainer: Trainer, identity: str, saved_run: Path) -> None:
    """Run the loop, showing its progress and saving it now and then."""
    started = last_saved = time.monotonic()
    first_step = trainer.run.step
    with progress_bar() as bar:
        task = bar.add_task("Compiling", total=trainer.steps, completed=first_step)

        def on_progress(run: Run) -> None:
            nonlocal last_saved
            now = time.monotonic()
            if run.recent:
                loss, accuracy = run.recent[-1]
                status = f"loss {loss:.4f}  accuracy {accuracy:.2%}"
                bar.update(task, completed=run.step, description=status)
            else:
                last = run.history[-1]
                left = (now - started) * (trainer.steps - run.step) / (run.step - first_step)
                console.print(
                    f"epoch {last.epoch:5.1f}  loss {last.loss:.4f}  accuracy {last.accuracy:.2%}  "
                    f"validation {last.validation_accuracy:.2%}  "
                    f"{timedelta(seconds=round(left))} left"
                )
            if now - last_saved > SECONDS_BETWEEN_SAVES:
                save_run(run, identity, saved_run)
                last_saved = now

        trainer.train(on_progress)
