"""What the explain routes answer."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field

from inkwise.model.answers import Prediction, Status
from inkwise.model.checkpoint import Milestone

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


@dataclass(frozen=True)
class Explanation(Prediction):
    input: Annotated[str, Field(description="What the network saw, as a PNG data URL")]
    input_values: Levels
    layers: list[LayerActivations]
    steps: Annotated[
        list[list[float]] | None, Field(description="An RNN's output at each step")
    ] = None


class PreparationStep(BaseModel):
    name: str
    shape: list[int]
    image: str = Field(description="A PNG data URL, shrunk if the picture is large")


class Preparation(BaseModel):
    steps: list[PreparationStep]


class Counterfactual(BaseModel):
    digit: int
    confidence: float = Field(description="What the rival gets after the edits")
    input_values: Levels


class Attribution(BaseModel):
    status: Status = Field(description="The prediction's")
    digit: int
    confidence: float = Field(description="The digit's probability among all classes")
    probability: float = Field(description="Its probability, supposing that the ink is a digit")
    shape: list[int]
    input_values: Levels
    attribution: Floats
    counterfactual: Counterfactual | None


class MemberAnatomy(BaseModel):
    family: str
    layers: list[dict[str, Any]]
    training_seconds: float | None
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


class PagePreview(BaseModel):
    image: str = Field(description="A PNG data URL, shrunk if the page is large")
    size: list[float] = Field(description="Width and height, in the units of `read`'s boxes")
    is_last: bool
    count: int


class Layout(BaseModel):
    places: list[list[float]] = Field(description="x and y, from 0 to 1, of each reference digit")


class Placement(BaseModel):
    place: list[float] | None = Field(description="x and y; null for a blank picture")
    nearest: list[int] = Field(description="The reference digits most like it, the nearest first")
