"""The routes that read digits and numbers."""

import re
from functools import partial

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from inkwise.app.routes import openapi
from inkwise.app.routes.handling import StrictRoute, options, reply
from inkwise.app.routes.inputs import form_and_input, many_inputs, one_input
from inkwise.app.serving.service import ALL_PAGES
from inkwise.model.answers import Prediction
from inkwise.model.catalogue import DEFAULT_READER
from inkwise.model.errors import BadInput
from inkwise.model.reading.patterns import Expectation
from inkwise.model.reading.reader import Options
from inkwise.model.reading.results import FormReading, Reading

PREDICT = "/api/v1/predict"

router = APIRouter(route_class=StrictRoute)
post = partial(
    router.post, responses=openapi.ERRORS, openapi_extra=openapi.takes(openapi.ONE_INPUT)
)


class FailedItem(BaseModel):
    error: str


class BatchResults(BaseModel):
    results: list[Prediction | FailedItem]


@post(PREDICT, response_model=Prediction)
async def predict(request: Request) -> Response:
    """Read one digit."""
    service, recognizer, min_confidence = options(request)
    source = await one_input(request, service.settings)
    return reply(await service.predict(recognizer, source, min_confidence))


@post(
    "/api/v1/predict/batch",
    response_model=BatchResults,
    openapi_extra=openapi.takes(openapi.MANY_INPUTS),
)
async def predict_batch(request: Request) -> Response:
    """Read one digit in each of many pictures. A bad one gives an `error` in its place."""
    service, recognizer, min_confidence = options(request)
    sources = await service.on_thread(await many_inputs(request, service.settings))
    answers = await service.predict_batch(recognizer, sources, min_confidence)
    return reply(
        {"results": [{"error": str(a)} if isinstance(a, BadInput) else a for a in answers]}
    )


@post(
    "/api/v1/read",
    response_model=Reading,
    openapi_extra=openapi.takes(
        openapi.ONE_DOCUMENT, openapi.STEPS, openapi.PAGES, *openapi.EXPECTED
    ),
)
async def read(request: Request) -> Response:
    """Read whole numbers: a line, a page, or every page of a TIFF or a PDF."""
    service, recognizer, min_confidence = options(request, DEFAULT_READER)
    source = await one_input(request, service.settings)
    steps = request.query_params.get("steps", "false").lower()
    if steps not in ("true", "false"):
        raise BadInput("steps must be true or false.")
    given = (request.query_params.get(name) or None for name in ("pattern", "min", "max"))
    chosen = Options(min_confidence, steps == "true", Expectation.of(*given))
    return reply(await service.read(recognizer, source, chosen, _pages(request)))


@post(
    "/api/v1/read/form",
    response_model=FormReading,
    openapi_extra=openapi.takes(openapi.FORM_AND_FILE, openapi.PAGES),
)
async def read_form(request: Request) -> Response:
    """Read a form's fields on each page of a file. The form's image must be a data URL."""
    service, recognizer, min_confidence = options(request, DEFAULT_READER)
    form_file, source = await form_and_input(request, service.settings)
    pages = _pages(request)
    return reply(await service.read_form(recognizer, source, form_file, min_confidence, pages))


def _pages(request: Request) -> range:
    """Return the numbers of the pages that the query asks for."""
    if not (given := request.query_params.get("pages")):
        return ALL_PAGES
    ends = re.fullmatch(r"([1-9][0-9]{0,8})(?:-([0-9]{1,9}))?", given)
    if ends and (numbers := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
        return numbers
    raise BadInput("pages must be a page's number or a range of them, such as 3 or 3-5.")
