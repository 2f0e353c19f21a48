"""What each layer of a network made of one picture."""

import base64
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.networks.spec import NetworkSpec

if TYPE_CHECKING:
    from inkwise.model.networks.network import Network


def trace(networks: list["Network"], image: Any) -> Any:
    return networks[0].trace(image[None] / 255)


def describe_layers(spec: NetworkSpec, traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "name": layer.name,
            "kind": layer.spec.kind,
            "shape": layer.output_shape,
            "activations": _packed(np.asarray(values["output"])[0]),
        }
        for layer, values in zip(spec.plan, traces, strict=True)
    ]


def data_url(image: Grey) -> str:
    return f"data:image/png;base64,{base64.b64encode(cv2.imencode('.png', image)[1].data).decode()}"


def _packed(values: np.ndarray) -> dict[str, Any]:
    """A byte for each value, in row-major order: 0 stands for `low` and 255 for `high`."""
    low, high = float(values.min()), float(values.max())
    levels = ((values - low) * (255 / (high - low or 1)) + 0.5).astype(np.uint8)
    return {"low": low, "high": high, "data": base64.b64encode(levels.tobytes()).decode()}
