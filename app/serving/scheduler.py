"""Whose work a worker's threads take next."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from enum import IntEnum

THREADS = 2  # Each may hold a decoded photo.


class Priority(IntEnum):
    SMALL = 0  # This is for the first page or chunk of a small body.
    LARGE = 1  # This is for that of a large body.
    CONTINUED = 2  # This is for every later page or chunk.


class Scheduler:
    """Runs short pieces of work on threads, the most urgent first, and starves none.

    Each lower priority has one more semaphore to pass, which admits only as many as there are
    threads. However much of it waits, it never stands in a queue in front of more urgent work.
    """

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS)
        self._gates = [asyncio.Semaphore(THREADS) for _ in range(max(Priority))]

    async def run[Result](
        self, work: Callable[[], Result], priority: Priority = Priority.SMALL
    ) -> Result:
        async with AsyncExitStack() as passed:
            for gate in reversed(self._gates[:priority]):
                await passed.enter_async_context(gate)
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
