"""The FastAPI application: routes, errors, /docs and the page."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from inkwise import static
from inkwise.app import explain_routes
from inkwise.app.routes import router
from inkwise.app.service import Service
from inkwise.app.settings import Settings, load_settings
from inkwise.model.errors import BadInput, InkwiseError, TooLarge, UnknownModel
from inkwise.model.runtime import keep_freed_memory, use_one_core

PAGE = Path(static.__file__).parent
STATUS_CODES = {TooLarge: 413, BadInput: 422, UnknownModel: 404, InkwiseError: 400}


def create_worker() -> FastAPI:
    """The application for a process of its own, set up by INKWISE_* variables."""
    use_one_core()
    keep_freed_memory(2**24)
    return create_app(load_settings())


def create_app(settings: Settings) -> FastAPI:
    app = FastAPIOffline(
        title="Inkwise",
        summary="Reads real handwritten digits, and says when it cannot.",
        version=version("inkwise"),
        redoc_url=None,
        # Before the docs' routes, since they are tried in order.
        routes=[*router.routes, *explain_routes.router.routes],
    )
    app.state.service = Service(settings)
    for fault in (InkwiseError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(fault, _as_problem)
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=PAGE))
    return app


async def _page() -> Response:
    return FileResponse(PAGE / "index.html", headers={"Cache-Control": "no-cache"})


async def _as_problem(request: Request, error: Exception) -> Response:
    """The one place where a fault becomes an HTTP status."""
    if isinstance(error, RequestValidationError):
        error = BadInput("; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors()))
    code = next((code for fault, code in STATUS_CODES.items() if isinstance(error, fault)), 400)
    return JSONResponse({"detail": str(error)}, code)
