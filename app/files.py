"""Many files read on all cores."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from inkwise.app.cores import usable_cores
from inkwise.app.settings import load_settings
from inkwise.model.answers import Prediction
from inkwise.model.errors import BadInput
from inkwise.model.ink import Ink
from inkwise.model.runtime import DeviceChoice, use_one_core

if TYPE_CHECKING:
    from inkwise.model.recognizer import Recognizer

CHUNK = 128
FILES_TO_A_PROCESS = 1_000  # fewer would not repay its start


def predict_files(
    files: Sequence[Path], model: str, device: DeviceChoice, min_confidence: float
) -> Iterator[Prediction | BadInput]:
    """In order. A file that cannot be read gives its error and stops nothing."""
    work = partial(_predict_chunk, model, device, min_confidence)
    chunks = [files[start : start + CHUNK] for start in range(0, len(files), CHUNK)]
    processes = min(usable_cores(), len(files) // FILES_TO_A_PROCESS)
    if processes < 2:
        for answers in map(work, chunks):
            yield from answers
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), use_one_core)
    try:
        for answers in pool.map(work, chunks):
            yield from answers
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _recognizer(model: str, device: DeviceChoice) -> "Recognizer":
    from inkwise.model.recognizer import Recognizer

    return Recognizer(model, device)


def _predict_chunk(
    model: str, device: DeviceChoice, min_confidence: float, files: Sequence[Path]
) -> list[Prediction | BadInput]:
    limits = load_settings()
    loaders = [partial(Ink.from_file, file, limits) for file in files]
    return _recognizer(model, device).predict_each(loaders, min_confidence)
