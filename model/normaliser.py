"""How ink is set in a network's input."""

from pydantic import Field

from inkwise.model.schema import Strict


class Normaliser(Strict):
    """Settings that a checkpoint carries, so that it is served as it was trained."""

    size: int = Field(32, ge=8, le=128, description="Side of the network's input, in pixels")
    fill: float = Field(0.8125, gt=0.2, le=1, description="Share of that side that the ink spans")
    thinnest: float = Field(0.07, ge=0, le=0.3, description="Thinner strokes are widened to this")
    paper: int = Field(0, ge=0, le=128, description="The grey level of a line's paper")
