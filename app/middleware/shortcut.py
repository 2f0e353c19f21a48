"""A short way to the busiest route."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from inkwise.app.problems import as_response, route_path
from inkwise.model.errors import InkwiseError


class Shortcut:
    """Calls an endpoint that takes only the request, without FastAPI's routing and dependencies.

    A request with a query goes the usual way, on which its parameters are checked.
    """

    def __init__(
        self, app: ASGIApp, path: str, endpoint: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self.app, self._path, self._endpoint = app, path, endpoint

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_plain_post = scope.get("method") == "POST" and not scope["query_string"]
        if not is_plain_post or route_path(scope) != self._path:
            return await self.app(scope, receive, send)
        try:
            response = await self._endpoint(Request(scope, receive))
        except InkwiseError as error:
            response = as_response(error, scope)
        await response(scope, receive, send)
