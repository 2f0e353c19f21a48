"""Reading the pages of many files on several cores, with only a few of them in memory."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from pathlib import Path

from inkwise.model.errors import BadInput, InkwiseError
from inkwise.model.ink import to_ink
from inkwise.model.ink.document import Page
from inkwise.model.limits import Limits
from inkwise.model.processes import can_fork, forked_pool, usable_cores

MOST_WORKERS = 8  # Each holds a page in memory.


def read_files[Answer](
    files: Iterable[Path | bytes],
    read: Callable[[Page], Answer],
    limits: Limits,
    may_fork: bool = False,
) -> Generator[list[Answer] | BadInput]:
    """Yield in order the answers for each file's pages, or the reason why it cannot be read.

    Most of the work holds the interpreter's lock, so it takes processes to fill the cores.
    """
    workers = min(usable_cores(), MOST_WORKERS)
    if may_fork and workers > 1 and can_fork():
        return _in_order(files, *forked_pool(workers, read), workers, limits)
    return _in_order(files, ThreadPoolExecutor(workers), read, workers, limits)


def _in_order[Answer](
    files: Iterable[Path | bytes],
    pool: Executor,
    read: Callable[[Page], Answer],
    workers: int,
    limits: Limits,
) -> Generator[list[Answer] | BadInput]:
    room = threading.Semaphore(workers)

    def submitted(file: Path | bytes) -> list[Future[Answer]] | BadInput:
        futures = []
        try:
            for page in to_ink(file, limits).pages():
                room.acquire()
                futures.append(pool.submit(read, page))
                futures[-1].add_done_callback(lambda _: room.release())
        except BadInput as error:
            return BadInput(str(error))  # Its stack frames would hold on to the picture.
        return futures

    waiting: deque[list[Future[Answer]] | BadInput] = deque()
    try:
        for file in files:
            waiting.append(submitted(file))
            while len(waiting) > 2 * workers or (waiting and _is_done(waiting[0])):
                yield _answers(waiting.popleft())
        yield from map(_answers, waiting)
    except BrokenExecutor:
        raise InkwiseError("A process that was reading pages died. Check the memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _is_done[Answer](futures: list[Future[Answer]] | BadInput) -> bool:
    return isinstance(futures, BadInput) or all(future.done() for future in futures)


def _answers[Answer](futures: list[Future[Answer]] | BadInput) -> list[Answer] | BadInput:
    try:
        return futures if isinstance(futures, BadInput) else [own.result() for own in futures]
    except BadInput as error:
        return BadInput(str(error))
