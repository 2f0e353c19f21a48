"""The FastAPI application: routes, middleware, /docs and the page."""

import asyncio
import gc
import logging
import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from inkwise import static
from inkwise.app.middleware import metrics
from inkwise.app.middleware.access import ApiKeyMiddleware, declare_key
from inkwise.app.middleware.load_shedding import LoadShedding
from inkwise.app.middleware.request_context import RequestContextMiddleware
from inkwise.app.middleware.shortcut import Shortcut
from inkwise.app.problems import as_response
from inkwise.app.routes import (
    explain,
    health,
    inference_protocol,
    jobs,
    models,
    recognition,
    samples,
    spreadsheets,
)
from inkwise.app.routes.tensors import HEADER_LENGTH
from inkwise.app.serving.service import Service
from inkwise.app.settings import Settings, load_settings
from inkwise.model.errors import InkwiseError
from inkwise.model.networks.runtime import keep_freed_memory, use_one_core
from inkwise.model.processes import stop_with_parent

PAGE = Path(static.__file__).parent
SCREENS = {"/": "index.html", "/sheets": "sheets.html"}
FAMILIES = (recognition, spreadsheets, models, health, explain, inference_protocol, samples, jobs)


def create_worker() -> FastAPI:
    """Return the application for a process of its own, set up by INKWISE_* variables."""
    gc.disable()  # Loading makes many objects and no garbage.
    logging.captureWarnings(True)
    use_one_core()
    keep_freed_memory(2**24)
    stop_with_parent()  # The worker then finishes its requests and frees the port.
    try:
        app = create_app(load_settings())
    except InkwiseError as error:
        logging.getLogger(__name__).error("%s", error)
        raise SystemExit(2) from None
    gc.freeze()  # A full collection then never pauses a request to walk through them.
    gc.enable()
    return app


def create_app(settings: Settings) -> FastAPI:
    app = FastAPIOffline(
        title="Inkwise",
        summary="Reads real handwritten digits, and says when it cannot.",
        version=version("inkwise"),
        redoc_url=None,
        lifespan=_background_tasks,
        # Routes are tried in order, so these go before those of the docs.
        routes=[route for family in FAMILIES for route in family.router.routes],
    )
    app.state.service = Service(settings)
    for fault in (InkwiseError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(fault, _as_problem)
    for path, file in SCREENS.items():
        app.add_api_route(path, _screen(file), methods=["GET", "HEAD"], include_in_schema=False)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    app.mount("/static", _RevalidatedFiles(directory=PAGE))
    # Middleware is added from the innermost to the outermost.
    app.add_middleware(Shortcut, path=recognition.PREDICT, endpoint=recognition.predict)
    app.add_middleware(LoadShedding, settings=settings)
    if settings.api_key:
        app.add_middleware(ApiKeyMiddleware, key=settings.api_key)
        declare_key(app.openapi())
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/").lower() for origin in settings.cors_origins],
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-API-Key", "X-Request-ID", HEADER_LENGTH],
            expose_headers=["Retry-After", "X-Request-ID", HEADER_LENGTH],
        )
    paths = {getattr(route, "path", "") for route in app.routes}
    app.add_middleware(RequestContextMiddleware, log_requests=settings.log_requests, routes=paths)
    return app


@asynccontextmanager
async def _background_tasks(app: FastAPI) -> AsyncIterator[None]:
    watchers = asyncio.gather(app.state.service.models.watch(), metrics.keep_files())
    yield
    watchers.cancel()
    with suppress(asyncio.CancelledError):
        await watchers


class _RevalidatedFiles(StaticFiles):
    """Has browsers ask before they reuse a file, or after an upgrade they mix old and new."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _screen(file: str) -> Callable[[], Awaitable[Response]]:
    async def page() -> Response:
        return FileResponse(PAGE / file, headers={"Cache-Control": "no-cache"})

    return page


async def _as_problem(request: Request, error: Exception) -> Response:
    return as_response(error, request.scope)
