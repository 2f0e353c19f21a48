"""A line reader's threshold for `ok`, fitted on what `read` finally answers."""

from contextlib import suppress

import numpy as np
from numpy.random import Generator

from inkwise.model.answers import Calibration, Status
from inkwise.model.checkpoint import Checkpoint, Validation
from inkwise.model.errors import BadInput
from inkwise.model.ink.document import Page
from inkwise.model.limits import DEFAULT_LIMITS
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.reading.decoding import number_in
from inkwise.model.reading.pyramid import load_detector
from inkwise.model.reading.reader import Options, Reader
from inkwise.training.data.sample import Sample
from inkwise.training.data.sources import Sources
from inkwise.training.progress import tracked
from inkwise.training.recipe import Recipe
from inkwise.training.synthesis.scenes import compose
from inkwise.training.synthesis.scribe import Scribe

STRICTEST = 0.995
MOST_PICTURES = 1_000  # So many are read of the real ones, and of the composed ones.
ENOUGH_REAL = 500  # With so many, composed ones are left out, since some are made illegible.
CLOSING = ".,-/"

Picture = tuple[Page, str]  # It has its true text.


def fit_threshold(
    checkpoint: Checkpoint, recipe: Recipe, device: DeviceChoice
) -> tuple[Calibration, Validation]:
    """Return the least threshold, from the recipe's up, at which held-back answers are safe."""
    confidence, wrong = read_pictures(checkpoint, _validation_pictures(recipe), device)
    least = min(recipe.ok_confidence, STRICTEST)
    thresholds = (1 - np.geomspace(1 - least, 1 - STRICTEST, 40)).round(4).tolist()
    safe = (t for t in thresholds if (wrong - recipe.ok_error)[confidence >= t].sum() <= 0)
    return (
        Calibration(ok_confidence=max(recipe.ok_confidence, next(safe, STRICTEST))),
        Validation(count=len(wrong), wrong=int(wrong.sum())),
    )


def read_pictures(
    checkpoint: Checkpoint, pictures: list[Picture], device: DeviceChoice
) -> tuple[np.ndarray, np.ndarray]:
    """Return each answer's confidence, or 0 if no threshold makes it `ok`, and if it is wrong."""
    unbounded = checkpoint.with_results(Calibration(ok_confidence=0), None)
    reader = Reader("", unbounded, load_detector(), device)
    confidence, wrong = np.zeros(len(pictures)), np.zeros(len(pictures), bool)
    for place, (page, truth) in enumerate(tracked(pictures, "Reading the held-back numbers")):
        reading = reader.read(page, Options(), DEFAULT_LIMITS)
        confidence[place] = reading.confidence * (reading.status == Status.OK)
        wrong[place] = _value(reading.text) != _value(truth)
    return confidence, wrong


def real_pictures(samples: list[Sample]) -> list[Picture]:
    pictures = []
    for sample in samples:
        with suppress(BadInput):  # Training has named it already.
            pictures.append((sample.page(), number_in(sample.label)))
    return pictures


def composed_pictures(scribe: Scribe, count: int, rng: Generator) -> list[Picture]:
    pictures = []
    for _ in range(count):
        scene = compose.field(scribe, rng.uniform(20, 60), rng)
        whole = [entry for entry in scene.entries if min(scene.visible(entry.box)) > 0.75]
        pictures.append((Page(scene.picture), " ".join(number_in(e.symbols) for e in whole)))
    return pictures


def _validation_pictures(recipe: Recipe) -> list[Picture]:
    sources, rng = Sources(recipe.data), np.random.default_rng(recipe.data.seed)
    real = sources.numbers(validates=True)
    chosen = [real[place] for place in rng.permutation(len(real))[:MOST_PICTURES]]
    if len(chosen) >= ENOUGH_REAL:
        return real_pictures(chosen)
    count = int(np.clip(recipe.data.lines * recipe.data.validation_share, 20, MOST_PICTURES))
    scribe = Scribe(sources.hands(validates=True), 0, rng)
    return real_pictures(chosen) + composed_pictures(scribe, count, rng)


def _value(text: str) -> str:
    """Return a text without what labels leave to taste: the kind of point, and closing marks."""
    return text.replace(",", ".").rstrip(CLOSING)
