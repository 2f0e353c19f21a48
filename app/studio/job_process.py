"""The process that runs the stored job, and reports on it."""

import io
import os
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from inkwise.app.cli.outputs import CHECKPOINT, output
from inkwise.app.settings import load_settings
from inkwise.app.studio.jobs import Job, Jobs
from inkwise.app.studio.planning import plan
from inkwise.model.errors import CannotWrite, InkwiseError
from inkwise.model.explain.encoding import data_url
from inkwise.training.progress import console

if TYPE_CHECKING:
    from inkwise.training.engine.loop import Trainer

SECONDS_BETWEEN_REPORTS = 0.4
CURVE_POINTS = 400
FILTERS = 32
LOG_LINES = 30


class Reporter:
    def __init__(self, jobs: Jobs, job: Job) -> None:
        self.jobs, self.job = jobs, job
        self._saving = threading.Lock()
        self._messages = console.file = io.StringIO()

    def observe(self, trainer: Trainer) -> None:
        job, run = self.job, trainer.run
        job.step, job.steps, job.history = run.step, trainer.steps, list(run.history)
        is_due = not job.curve or run.step - job.curve[-1][0] >= trainer.steps / CURVE_POINTS
        if is_due:
            # A validation has just emptied `recent`, and in a short job it always has.
            latest = run.recent or [[at.loss, at.accuracy] for at in run.history]
            job.curve = [*job.curve, (run.step, latest[-1][0], latest[-1][1])]
        if is_due or run.step == trainer.steps:
            job.filters = _filters(trainer)

    def report(self) -> None:
        # A full disk must not end the reports, since they also watch for a cancellation.
        with self._saving, suppress(CannotWrite):
            self.job.log = self._messages.getvalue().splitlines()[-LOG_LINES:]
            self.jobs.save(self.job)

    def keep_reporting(self) -> None:
        while not self.jobs.is_cancelled():
            self.report()
            time.sleep(SECONDS_BETWEEN_REPORTS)
        out = self.jobs.output(self.job.request.name)
        with suppress(OSError):  # Other saved runs in this folder are the command line's.
            out.with_name(f"{out.name}.resume").unlink()
        os._exit(0)  # This is safe at any moment, since every file is written atomically.


def _filters(trainer: Trainer) -> list[str]:
    layers = trainer.recipe.network.plan
    first = next(layer for layer in layers if "kernel" in layer.weight_shapes)
    kernel = trainer.present_weights()[f"{first.name}.kernel"]
    rows = kernel.shape[0] if kernel.ndim == 4 else max(1, len(kernel) // layers[0].input_shape[1])
    pictures = np.moveaxis(kernel[..., :FILTERS], -1, 0)
    return [
        data_url((127.5 + 127 * p / (np.abs(p).max() or 1)).astype(np.uint8).reshape(rows, -1))
        for p in pictures
    ]


def main() -> None:
    jobs = Jobs(load_settings())
    with jobs.running_lock():
        print("Started", flush=True)
        if hasattr(os, "nice"):
            os.nice(10)  # Predictions come first.
        run(jobs)


def run(jobs: Jobs) -> None:
    reporter = Reporter(jobs, jobs.stored())
    threading.Thread(target=reporter.keep_reporting, daemon=True).start()
    try:
        from inkwise.training.train import saved_run_of, train

        recipe, start = plan(reporter.job.request, jobs)
        out = jobs.output(reporter.job.request.name)
        with output(out, CHECKPOINT, overwrite=False):
            saved_run_of(out).unlink(missing_ok=True)  # A job never resumes one that was killed.
            train(recipe, out, jobs.settings.device, start=start, observers=[reporter.observe])
        reporter.job.status = "done"
    except (InkwiseError, OSError) as error:
        console.print(str(error))
        reporter.job.status = "failed"
    reporter.report()


if __name__ == "__main__":
    main()
