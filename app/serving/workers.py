"""Starting the worker processes."""

import os
import signal
import sys
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryDirectory

from inkwise.app.middleware.logs import LOGGING
from inkwise.app.serving.protocol import HeaderLimitsProtocol
from inkwise.app.serving.sockets import serve
from inkwise.app.serving.welcome import welcome
from inkwise.app.settings import Settings
from inkwise.app.studio.token import new_token, stored_token
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import CannotWrite
from inkwise.model.networks.runtime import choose_device

SECONDS_TO_FINISH = 25  # Orchestrators usually allow 30 after SIGTERM.


def run_server(settings: Settings) -> None:
    # Faults are found here, where they make one clear message, and not in every worker.
    files = settings.model_files()
    for file in files.values():
        if file.parent != settings.user_models:
            Checkpoint.load(file)
    if settings.device == "gpu":
        choose_device("gpu")
    if notice := settings.notice_for(next(iter(files))):
        print(notice, file=sys.stderr)
    shown_token = "" if settings.token else _token(settings)  # A chosen one stays out of the log.
    settings.token = settings.token or shown_token
    welcome(settings, shown_token)
    # Uvicorn raises the signal again once it has finished, which would skip the clearing up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    os.environ.update(settings.as_environment())
    with ExitStack() as running:
        if settings.workers > 1:  # One worker keeps its metrics in memory.
            folder = TemporaryDirectory(prefix="inkwise-metrics-", ignore_cleanup_errors=True)
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = running.enter_context(folder)
        serve(
            "inkwise.app.api:create_worker",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            root_path=settings.root_path,
            log_config=LOGGING,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            http=partial(HeaderLimitsProtocol, header_timeout=settings.header_timeout),
            ws="none",
            timeout_worker_healthcheck=60,  # On a GPU, a start compiles.
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )


def _token(settings: Settings) -> str:
    try:
        return stored_token(settings.data_dir)
    except CannotWrite as error:  # Predicting needs no disk.
        print(f"{error} Until then, the token changes at each start.", file=sys.stderr)
        return new_token()
