"""Making examples a block at a time, on all cores."""

import sys
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor

import cv2

from inkwise.model.errors import InkwiseError
from inkwise.model.processes import forked_pool, usable_cores
from inkwise.training.progress import console, tracked

MOST_WORKERS = 16


def in_blocks[Block](
    make: Callable[[range], Block], count: int, size: int, doing: str
) -> list[Block]:
    """Return what `make` gives for each block of `count` places. It must not use JAX."""
    blocks = [range(start, min(start + size, count)) for start in range(0, count, size)]
    # The first block loads what all of them need, and the workers inherit that.
    first, rest = [make(block) for block in blocks[:1]], blocks[1:]
    workers = min(usable_cores(), len(rest), MOST_WORKERS)
    if workers < 2 or sys.platform != "linux":
        return first + [make(block) for block in tracked(rest, doing)]
    return first + _on_workers(make, rest, workers, doing)


def _on_workers[Block](
    make: Callable[[range], Block], blocks: list[range], workers: int, doing: str
) -> list[Block]:
    def quietly(block: range) -> Block:
        console.quiet = True
        return make(block)

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # A child would wait for OpenCV's threads, which it does not inherit.
    with warnings.catch_warnings(action="ignore"):  # JAX warns of every fork.
        pool, work = forked_pool(workers, quietly)
    try:
        # Few are under way at once, since an interrupted run has to wait for them.
        futures = [pool.submit(work, block) for block in blocks[:workers]]
        for place in tracked(range(len(blocks)), doing):
            futures[place].result()
            futures += [pool.submit(work, block) for block in blocks[place + workers :][:1]]
        return [future.result() for future in futures]
    except BrokenExecutor:
        raise InkwiseError("A process that was making examples died. Check the memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(threads)
