"""Teaching a small network the answers of a larger model (Hinton, Vinyals and Dean 2015)."""

from dataclasses import replace

import numpy as np

from inkwise.model.answers import softmax
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.engine import runner
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.prepare import Split
from inkwise.training.progress import console
from inkwise.training.recipe import Distil, Recipe


def load_teacher(recipe: Recipe, settings: Distil) -> Checkpoint:
    teacher, classes = Checkpoint.load(locate(settings.teacher)), recipe.network.classes
    header = teacher.header
    if (header.task, header.normaliser, teacher.specs[0].classes) != (
        "digit",
        recipe.normaliser,
        classes,
    ):
        raise InkwiseError(
            f"distil.teacher must read single digits, with this recipe's normaliser and its "
            f"{classes} outputs, and {settings.teacher} does not."
        )
    return teacher


def with_soft_labels(
    split: Split, teacher: Checkpoint, settings: Distil, device: DeviceChoice
) -> Split:
    """Return the split with each training label mixed with the teacher's probabilities."""
    console.print(f"Asking {settings.teacher} about {len(split.training):,} examples")
    logits = runner(teacher, device)(split.training.images)
    answers = softmax(logits / (teacher.header.calibration.temperature * settings.temperature))
    labels = np.eye(answers.shape[1], dtype=np.float32)[split.training.labels]
    mixed = (settings.share * answers + (1 - settings.share) * labels).astype(np.float32)
    return Split(replace(split.training, labels=mixed), split.validation)
