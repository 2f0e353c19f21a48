"""Predicting for many files, on all cores."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cv2

from inkwise.model.answers import Prediction
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.digits.preparation import normalise_each
from inkwise.model.errors import BadInput
from inkwise.model.ink import load_each, to_ink
from inkwise.model.ink.grey import Grey
from inkwise.model.limits import Limits
from inkwise.model.networks.runtime import DeviceChoice, keep_freed_memory, use_one_core
from inkwise.model.normaliser import Normaliser
from inkwise.model.processes import become_worker, can_fork, usable_cores

CHUNK = 64
MOST_PROCESSES = 8  # More would outrun the one that runs the network.


def predict_files(
    files: Sequence[Path | bytes],
    model: str,
    device: DeviceChoice,
    min_confidence: float,
    limits: Limits,
) -> Iterator[Prediction | BadInput]:
    """Yield each file's prediction, or the reason why it cannot be read, in order.

    Other processes decode and normalise while this one loads the network, and then runs it.
    """
    checkpoint = Checkpoint.load(locate(model))
    work = partial(_normalise, checkpoint.header.normaliser, limits)
    chunks = [files[start : start + CHUNK] for start in range(0, len(files), CHUNK)]
    keep_freed_memory(2**24)
    with ExitStack() as running:
        batches: Iterator[list[Grey | BadInput | None]] = map(work, chunks)
        if len(chunks) > 1:
            context = multiprocessing.get_context("fork" if can_fork() else "spawn")
            count = min(usable_cores(), len(chunks), MOST_PROCESSES)
            pool = ProcessPoolExecutor(count, context, _start_decoder)
            running.callback(pool.shutdown, cancel_futures=True)
            batches = pool.map(work, chunks)
        if usable_cores() <= 4:
            use_one_core()
        from inkwise.model.recognizer import Recognizer

        recognizer = Recognizer(model, device, loaded=checkpoint)
        for images in batches:
            yield from recognizer.classify_each(images, min_confidence)


def _start_decoder() -> None:
    become_worker()
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(10)  # The process that runs the network is the bottleneck, and goes first.


def _normalise(
    normaliser: Normaliser, limits: Limits, files: Sequence[Path | bytes]
) -> list[Grey | BadInput | None]:
    return normalise_each(load_each(partial(to_ink, file, limits) for file in files), normaliser)
