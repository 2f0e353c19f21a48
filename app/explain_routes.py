"""The routes that show how a model got to its answer, and their schemas."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from inkwise.app import schemas
from inkwise.app.inputs import one_input
from inkwise.app.routes import options, reply
from inkwise.model.answers import DIGITS, Status
from inkwise.model.checkpoint import Milestone
from inkwise.model.explain import anatomy
from inkwise.model.explain.attribution import attribute
from inkwise.model.explain.preparation import preparation_steps

Floats = Annotated[str, Field(description="Little-endian float32 in base64, row-major")]


class Levels(BaseModel):
    low: float
    high: float
    data: str = Field(description="A byte a value in base64, row-major: 0 is `low`, 255 `high`")


class LayerActivations(BaseModel):
    name: str
    kind: str
    shape: list[int] = Field(description="[height, width, maps], [steps, units] or [units]")
    activations: Levels
    exact: dict[str, Floats] | None = Field(None, description="`output`; an LSTM's gates and cell")


class Explanation(BaseModel):
    model: str
    version: str
    status: Status
    digit: int | None
    confidence: float
    probabilities: list[float] | None
    input: str = Field(description="What the network saw, as a PNG data URL")
    input_values: Levels
    layers: list[LayerActivations]
    steps: list[list[float]] | None = Field(None, description="An RNN's probabilities over time")


class PreparationStep(BaseModel):
    name: str
    shape: list[int]
    image: str = Field(description="A PNG data URL, shrunk if the picture is large")


class Preparation(BaseModel):
    steps: list[PreparationStep]


class Attribution(BaseModel):
    digit: int
    probability: float
    shape: list[int]
    input_values: Levels
    attribution: Floats


class MemberAnatomy(BaseModel):
    family: str
    layers: list[dict[str, Any]]
    history: list[Milestone]


class Anatomy(BaseModel):
    version: str
    input_shape: list[int]
    classes: list[str]
    members: list[MemberAnatomy] = Field(description="One network, or an ensemble's several")


class WeightedSum(BaseModel):
    shape: list[int]
    weights: Floats
    bias: float
    recurrent: Floats | None = None


EXACT = {
    "name": "exact",
    "in": "query",
    "description": "Layers to give at full precision, parted by commas",
    "schema": {"type": "string"},
}
MODEL_ONLY = [option for option in schemas.OPTIONS if option["name"] == "model"]
TAKES_INK = schemas.takes(schemas.ONE_INPUT) | {"parameters": MODEL_ONLY}

router = APIRouter(prefix="/api/v1/explain", responses=schemas.ERRORS)


@router.post("", response_model=Explanation, openapi_extra=schemas.takes(schemas.ONE_INPUT, EXACT))
async def explain(request: Request) -> Response:
    """Read one digit, and show what each layer of the network made of it."""
    service, recognizer, min_confidence = options(request)
    source = await one_input(request, service.settings)
    exact = [name for name in request.query_params.get("exact", "").split(",") if name]
    work = partial(recognizer.explain, min_confidence=min_confidence, exact=exact)
    if exact:
        return await service.on_thread(lambda: reply(work(source(service.settings))))
    return reply(await service.with_ink(source, work))


@router.post("/preparation", response_model=Preparation, openapi_extra=TAKES_INK)
async def preparation(request: Request) -> Response:
    """Each step from the picture to the network's input."""
    service, recognizer, _ = options(request)
    source = await one_input(request, service.settings)
    work = partial(preparation_steps, recognizer.header.normaliser)
    return reply({"steps": await service.on_thread(lambda: work(source(service.settings)))})


@router.post("/attribution", response_model=Attribution, openapi_extra=TAKES_INK)
async def attribution(
    request: Request, digit: Annotated[int | None, Query(ge=0, lt=DIGITS)] = None
) -> Response:
    """Which ink speaks for `digit`, or for the likeliest digit, and which against."""
    service, recognizer, _ = options(request)
    source = await one_input(request, service.settings)

    def work() -> dict[str, Any]:
        image = recognizer.normalise(source(service.settings))
        if image is None:
            image = np.zeros((recognizer.header.normaliser.size,) * 2, np.uint8)
        return attribute(recognizer.score, recognizer.header.calibration, image, digit)

    return reply(await service.on_thread(work))


@router.get("/network", response_model=Anatomy, openapi_extra={"parameters": MODEL_ONLY})
async def network(request: Request) -> Response:
    """A model's layers, their cost, and its training history."""
    service, recognizer, _ = options(request)
    return await service.on_thread(lambda: reply(anatomy.describe(recognizer.checkpoint)))


@router.get(
    "/weights", response_model=dict[str, WeightedSum], openapi_extra={"parameters": MODEL_ONLY}
)
async def weights(
    request: Request,
    layer: Annotated[str, Query(examples=["conv1"])],
    unit: Annotated[int, Query(examples=[0])],
) -> Response:
    """One unit's weights, batch normalisation folded in: `output`, an LSTM's gates, or none."""
    service, recognizer, _ = options(request)
    work = partial(anatomy.unit_weights, recognizer.checkpoint, layer, unit)
    return reply(await service.on_thread(work))
