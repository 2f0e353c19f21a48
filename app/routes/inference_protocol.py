"""The Open Inference Protocol (V2) over REST, which Triton's and KServe's clients speak."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response

from inkwise.app.routes import tensors
from inkwise.app.routes.handling import StrictRoute
from inkwise.app.routes.inputs import check_count
from inkwise.app.serving.service import Service
from inkwise.model.answers import DIGITS, Prediction
from inkwise.model.errors import BadInput, UnknownModel
from inkwise.model.ink import Ink
from inkwise.model.reading.reader import Options
from inkwise.model.reading.results import Reading
from inkwise.model.recognizer import Recognizer

# The protocol has an OpenAPI document of its own.
router = APIRouter(route_class=StrictRoute, prefix="/v2", include_in_schema=False)
MODEL_PATHS = ("/models/{name}", "/models/{name}/versions/{version}")


@router.get("")
async def server_metadata() -> dict[str, Any]:
    return {"name": "inkwise", "version": version("inkwise"), "extensions": ["binary_tensor_data"]}


@router.get("/health/live")
async def live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
async def ready() -> dict[str, bool]:
    return {"ready": True}


async def model_metadata(request: Request) -> dict[str, Any]:
    recognizer = _model(request)
    outputs = _reading_tensors([]) if recognizer.header.reads_lines else _prediction_tensors([])
    return {
        "name": recognizer.name,
        "versions": [recognizer.checkpoint.version],
        "platform": "jax" if recognizer.device == "gpu" else "onnx_onnxv1",
        "inputs": [
            {"name": "image", "datatype": "BYTES", "shape": [-1]},
            {"name": "pixels", "datatype": "FP32", "shape": [-1, -1, -1]},
        ],
        "outputs": [
            {"name": name, "datatype": tensors.datatype(values), "shape": [-1, *values.shape[1:]]}
            for name, values in outputs.items()
        ],
    }


async def model_ready(request: Request) -> dict[str, Any]:
    return {"name": _model(request).name, "ready": True}


async def infer(request: Request) -> Response:
    service: Service = request.app.state.service
    recognizer, body = _model(request), await request.body()
    call, values = await service.on_thread(
        partial(tensors.parse, body, request.headers.get(tensors.HEADER_LENGTH), service.settings)
    )
    items = values if isinstance(values, list) else _pictures(values)
    check_count(len(items), service.settings)
    min_confidence = call.parameters.min_confidence if call.parameters else 0
    load = Ink.from_bytes if isinstance(values, list) else Ink.from_pixels
    sources = [partial(load, item) for item in items]
    if recognizer.header.reads_lines:
        options = Options(min_confidence)
        readings = [await service.read(recognizer, one, options) for one in sources]
        outputs = _reading_tensors(readings)
    else:
        answers = await service.predict_batch(recognizer, sources, min_confidence)
        for place, answer in enumerate(answers):  # a tensor has no room for one item's error
            if isinstance(answer, BadInput):
                raise type(answer)(f"Item {place}: {answer}")
        outputs = _prediction_tensors([a for a in answers if isinstance(a, Prediction)])
    about = {"model_name": recognizer.name, "model_version": recognizer.checkpoint.version}
    content, length = tensors.serialise(call, outputs, **about)
    if length is None:
        return Response(content, media_type="application/json")
    return Response(content, 200, {tensors.HEADER_LENGTH: str(length)}, "application/octet-stream")


for path in MODEL_PATHS:
    router.get(path)(model_metadata)
    router.get(f"{path}/ready")(model_ready)
    router.post(f"{path}/infer")(infer)


def _model(request: Request) -> Recognizer:
    recognizer: Recognizer = request.app.state.service.recognizer(request.path_params["name"])
    loaded = recognizer.checkpoint.version
    if request.path_params.get("version", loaded) != loaded:
        raise UnknownModel(f"Only version {loaded} of {recognizer.name} is loaded.")
    return recognizer


def _pictures(values: np.ndarray) -> np.ndarray:
    """Return a batch of pictures, from any of the layouts that clients use."""
    if values.ndim == 4 and values.shape[1] in (1, 3) and values.shape[3] > 4:
        return np.moveaxis(values, 1, 3)  # channels first
    is_batch = values.ndim > 2 or (values.ndim == 2 and values.shape[1] == 784)
    return values if is_batch else values[None]


def _shared_tensors(answers: Sequence[Prediction | Reading]) -> dict[str, np.ndarray]:
    return {
        "status": np.array([answer.status.value for answer in answers], str),
        "confidence": np.array([answer.confidence for answer in answers], np.float32),
    }


def _prediction_tensors(answers: Sequence[Prediction]) -> dict[str, np.ndarray]:
    rows = [answer.probabilities or [0.0] * DIGITS for answer in answers]
    return _shared_tensors(answers) | {
        "digit": np.array([-1 if a.digit is None else a.digit for a in answers], np.int32),
        "probabilities": np.array(rows, np.float32).reshape(-1, DIGITS),
    }


def _reading_tensors(answers: Sequence[Reading]) -> dict[str, np.ndarray]:
    return _shared_tensors(answers) | {"text": np.array([answer.text for answer in answers], str)}
