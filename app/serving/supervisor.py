"""Keeping worker processes alive, for no longer than their supervisor."""

import logging
import os
from pathlib import Path
from typing import Any

from uvicorn.config import STARTUP_FAILURE, Config
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from inkwise.model.errors import InkwiseError

MAX_FAILED_STARTS = 3

log = logging.getLogger(__name__)


class Supervisor(Multiprocess):
    """Replaces a worker that dies, unless several in a row have died before they were ready."""

    def __init__(self, config: Config, sockets: list[Any]) -> None:
        super().__init__(config, sockets=sockets)
        self._ready: set[Process] = set()
        self._failed_starts = 0

    def run(self) -> None:
        super().run()
        if not self.processes or STARTUP_FAILURE in (own.exitcode for own in self.processes):
            raise InkwiseError("The workers cannot start. If they gave no cause, check the memory.")

    def keep_subprocess_alive(self) -> None:
        before = list(self.processes)
        for worker in before:
            worker.child_conn.close()  # With this copy open, a ping would outwait a dead worker.
        super().keep_subprocess_alive()
        if self.should_exit.is_set():
            return
        for worker, successor in zip(before, list(self.processes), strict=True):
            if worker is not successor:
                self._note_death(worker, successor)
            elif worker not in self._ready and worker.is_ready():
                self._ready.add(worker)
                self._failed_starts = 0
        if not self.processes:
            self.should_exit.set()

    def _note_death(self, worker: Process, successor: Process) -> None:
        if metrics := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
            for gauges in Path(metrics).glob(f"gauge_live*_{worker.pid}-*.db"):
                gauges.unlink(missing_ok=True)  # Its queue would be counted for ever.
        self._failed_starts += worker not in self._ready
        if worker not in self._ready and self._failed_starts >= MAX_FAILED_STARTS:
            successor.kill()
            successor.join()
            self.processes.remove(successor)
            log.error("Gave up on a worker that cannot start; %d remain", len(self.processes))
        self._ready.discard(worker)
