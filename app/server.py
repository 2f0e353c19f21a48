"""Starting the worker processes."""

import os

import uvicorn

from inkwise.app.settings import Settings
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.runtime import choose_device


def run_server(settings: Settings) -> None:
    # Faults are found here, where they make one clear message, and not in every worker.
    for file in settings.model_files().values():
        Checkpoint.load(file)
    if settings.device == "gpu":
        choose_device("gpu")
    os.environ.update(settings.as_environment())
    uvicorn.run(
        "inkwise.app.api:create_worker",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=False,
        ws="none",
        timeout_worker_healthcheck=60,  # the first start compiles
    )
