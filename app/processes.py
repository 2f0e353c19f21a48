"""Worker processes, which live no longer than their parent."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_inherited: list[Callable[[Any], Any]] = []  # In a forked worker, it holds the work.


def can_fork() -> bool:
    """Tell whether a forked child would work. It would lack the threads of JAX or of macOS."""
    return sys.platform == "linux" and "jax" not in sys.modules


def forked_pool(
    count: int, work: Callable[[Item], Result]
) -> tuple[Executor, Callable[[Item], Result]]:
    """Return a pool, and the function to submit to it for `work`, which need not be picklable."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _inherit, (work,))
    pool.submit(int)  # This forks them all now, before the caller starts any thread.
    return pool, _do_inherited


def stop_with_parent() -> None:
    """Have this process get a SIGTERM once its parent has gone."""

    def watch(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def _inherit(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C does.
    stop_with_parent()
    _inherited.append(work)


def _do_inherited(item: Any) -> Any:
    return _inherited[0](item)
