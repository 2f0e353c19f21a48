"""A recipe's whole run: data, loop, calibration, checkpoint."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import jax

from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.tasks import MAP_TASKS
from inkwise.training.data.lines import prepare_lines
from inkwise.training.data.prepare import prepare
from inkwise.training.data.scenes import prepare_scenes
from inkwise.training.data.snapshots import prepare_snapshots
from inkwise.training.engine.devices import training_on
from inkwise.training.engine.hosts import check_same_everywhere
from inkwise.training.engine.initialise import initial_weights, with_alphabet
from inkwise.training.engine.loop import Observer, Trainer
from inkwise.training.engine.observers import live_progress
from inkwise.training.engine.resume import load_run, saving
from inkwise.training.evaluation.calibrate import calibrate
from inkwise.training.evaluation.threshold import fit_threshold
from inkwise.training.methods.adapt import Adaptation
from inkwise.training.methods.distil import load_teacher, with_soft_labels
from inkwise.training.methods.finetune import Lesson
from inkwise.training.methods.pretrain import pretrained
from inkwise.training.progress import console
from inkwise.training.recipe import Recipe

PREPARERS = {
    "digit": prepare,
    "line": prepare_lines,
    "detection": prepare_scenes,
    "segmentation": prepare_snapshots,
}


def train(
    recipe: Recipe,
    out: Path,
    device: DeviceChoice = "auto",
    resume: bool = False,
    start: Checkpoint | None = None,
    observers: Sequence[Observer] = (),
) -> Checkpoint:
    """Trains from new weights, or from those of `start`, and writes and returns the checkpoint."""
    weights = start.single("--from")[1] if start else initial_weights(recipe.network, recipe.seed)
    if start and start.header.alphabet and recipe.alphabet:
        weights = with_alphabet(weights, recipe.network, start.header.alphabet, recipe.alphabet)
    teacher = load_teacher(recipe, recipe.distil) if recipe.distil else None
    saved_run = saved_run_of(out)
    if saved_run.exists() and not resume:
        raise InkwiseError(
            f"{saved_run} holds an unfinished run. Add --resume to go on with it, "
            "or delete that file to start again."
        )
    with training_on(device) as devices:
        method = Adaptation if recipe.task == "line" else Lesson
        lesson = method(recipe, start, device) if start and recipe.rehearse else None
        split = lesson.split if lesson else PREPARERS[recipe.task](recipe)
        if teacher and recipe.distil:
            split = with_soft_labels(split, teacher, recipe.distil, device)
        if recipe.pretrain and not start:
            console.print("Learning the first layer without labels")
            weights = pretrained(weights, recipe, recipe.pretrain, split.training.images)
        console.print(
            f"Training {recipe.network.parameters:,} parameters on {len(split.training):,} "
            f"examples ({len(devices)} x {devices[0].platform}), "
            f"validating on {len(split.validation):,}"
        )
        trainer = Trainer(recipe, split, weights)
        if resume:
            trainer.run = load_run(trainer, saved_run)
        settings = zlib.crc32(f"{recipe.record()} {recipe.network!r}".encode())
        check_same_everywhere(settings, *trainer.checksums, trainer.run.step)
        is_first_process = jax.process_index() == 0  # of several, it alone writes
        with live_progress(trainer) as show:
            if is_first_process:
                with saving(saved_run) as save:
                    trainer.train(show, save, *observers)
            else:
                trainer.train(show)
        if lesson:  # Its curve is of other examples, and so does not continue the start's.
            checkpoint = lesson.conclude(trainer.checkpoint())
        else:
            checkpoint = _calibrated(trainer.checkpoint(start), trainer, device)
    if is_first_process:
        checkpoint.save(out)
        saved_run.unlink(missing_ok=True)
        console.print(f"Saved {out}")
    return checkpoint


def saved_run_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.resume")


def _calibrated(checkpoint: Checkpoint, trainer: Trainer, device: DeviceChoice) -> Checkpoint:
    recipe = trainer.recipe
    if recipe.task in MAP_TASKS:
        return checkpoint
    if recipe.task == "line":
        calibration, validation = fit_threshold(checkpoint, recipe, device)
        console.print(f"An answer is `ok` from a confidence of {calibration.ok_confidence}")
    else:
        calibration, validation = calibrate(
            trainer.run.best_logits, trainer.split.validation.labels
        )
    console.print(f"{validation.wrong} of {validation.count:,} held back are misread")
    return checkpoint.with_results(calibration, validation)
