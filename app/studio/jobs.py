"""One training job at a time, in a process of its own.

All that is known of it lies in files, so that any worker, and a reloaded page, can follow it.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkwise.app.problems import Conflict, NotFound
from inkwise.app.settings import Settings
from inkwise.model.catalogue import SUFFIX, catalogue, checkpoints_in
from inkwise.model.checkpoint import Milestone
from inkwise.model.errors import TooLarge
from inkwise.model.schema import Strict
from inkwise.model.storage import write_atomically, writing


class JobRequest(Strict):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a body that is built late.

    recipe: str = Field(pattern=r"^[a-z0-9-]{1,40}$", description="`finetune`, or another built-in")
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$", description="Of the new model")
    data: tuple[Literal["samples", "mnist", "synthetic"], ...] = Field(min_length=1, max_length=3)
    start: str | None = Field(None, description="A loaded model to start from")
    epochs: float | None = Field(None, gt=0, le=1000)
    learning_rate: float | None = Field(None, gt=0, le=10)
    batch_size: int | None = Field(None, ge=1, le=4096)


class Job(BaseModel):
    request: JobRequest
    status: Literal["running", "done", "failed", "cancelled"] = "running"
    log: list[str] = Field([], description="Its latest messages; after a failure, the cause last")
    step: int = 0
    steps: int = 0
    curve: list[tuple[int, float, float]] = Field([], description="Step, loss and accuracy")
    history: list[Milestone] = []
    filters: list[str] = Field([], description="The first layer's, as PNG data URLs; grey is 0")


@dataclass(frozen=True)
class Jobs:
    settings: Settings

    @property
    def folder(self) -> Path:
        return self.settings.data_dir / "job"

    def output(self, name: str) -> Path:
        return self.settings.user_models / f"{name}{SUFFIX}"

    def start(self, request: JobRequest) -> Job:
        own = checkpoints_in(self.settings.user_models)
        if request.name.lower() in map(str.lower, catalogue(self.settings.models) | own):
            raise Conflict(f"There is a model {request.name} already. Choose another name.")
        if self.settings.only:
            raise Conflict("This server keeps to a fixed list of models, so it cannot add one.")
        if len(own) >= self.settings.max_user_models:
            raise TooLarge(f"{len(own)} trained models are stored, which is the limit. Delete one.")
        with self._turn():
            if self._is_running():
                raise Conflict("A job is running. Wait for it, or cancel it.")
            (self.folder / "cancel").unlink(missing_ok=True)
            job = Job(request=request)
            self.save(job)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "inkwise.app.studio.job_process"],
                stdout=subprocess.PIPE,
                env=os.environ | self.settings.as_environment(),
            )
            assert process.stdout
            process.stdout.readline()  # The process prints a line once it holds `running_lock`.
        threading.Thread(target=process.communicate, daemon=True).start()
        return job

    def current(self) -> Job:
        """Return the running job, or else the last one."""
        self.stored()  # Without a job, there is no need to lock anything.
        with self._turn():
            is_running, job = self._is_running(), self.stored()
        if is_running:
            job.status = "running"
        elif job.status == "running":
            job.status = "cancelled" if self.is_cancelled() else "failed"
            job.log.append("The job was stopped before it had finished.")
        return job

    def stored(self) -> Job:
        """Return the job as it last reported. A damaged report, as after a power cut, is none."""
        try:
            return Job.model_validate_json((self.folder / "job.json").read_bytes())
        except OSError, ValidationError:
            raise NotFound("No job has been started.") from None

    def cancel(self) -> Job:
        job = self.current()
        if job.status == "running":
            with writing(self.folder):
                (self.folder / "cancel").touch()
        return job

    def is_cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def save(self, job: Job) -> None:
        write_atomically(self.folder / "job.json", job.model_dump_json().encode())

    def delete_model(self, name: str) -> None:
        file = checkpoints_in(self.settings.user_models).get(name)
        if not file:
            raise NotFound(
                f"No model {name!r:.60} was trained here, and only those can be deleted."
            )
        if name in self.settings.only:
            raise Conflict(f"This server was started to serve {name}, and needs it.")
        with writing(file):
            file.unlink()

    def running_lock(self) -> FileLock:
        """Return the lock that a job's process holds for as long as it lives."""
        return FileLock(self.folder / "lock")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Take turns at trying `running_lock`, since another's try would look like a job."""
        with writing(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "turn"):
                yield

    def _is_running(self) -> bool:
        try:
            with self.running_lock().acquire(blocking=False):
                return False
        except Timeout:
            return True
