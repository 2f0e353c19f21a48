"""Worker processes: how many to start, and how to keep them from outliving their parent."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

CGROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")  # of cgroup v2, and v1

_inherited: list[Callable[[Any], Any]] = []  # In a forked worker, it holds the work.


def usable_cores() -> int:
    """Return the number of cores, or a container's CPU quota if that is lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    files = [CGROUP / name for name in QUOTA_FILES]
    match " ".join(file.read_text() for file in files if file.exists()).split():
        case [quota, period] if quota.isdigit():
            return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


def can_fork() -> bool:
    """Tell whether a forked child could run any model. It lacks the threads of JAX or of macOS."""
    return sys.platform == "linux" and "jax" not in sys.modules


def forked_pool[Item, Result](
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


def become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    stop_with_parent()


def _inherit(work: Callable[[Any], Any]) -> None:
    become_worker()
    _inherited.append(work)


def _do_inherited(item: Any) -> Any:
    return _inherited[0](item)
