"""Rotated boxes on a page, whose pixel (0, 0) spans from 0 to 1 and whose y points down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True)
class Box:
    """A line of writing: its centre, its length, the height of its digits, and its direction."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0  # It is in radians, clockwise.

    @classmethod
    def around(cls, points: np.ndarray, angle: float = 0) -> Self:
        """Return the smallest box at this angle that holds the points."""
        frame = cls(0, 0, 0, 0, angle)
        local = frame.from_page(points)
        low, high = local.min(axis=0), local.max(axis=0)
        x, y = frame.to_page((low + high) / 2).tolist()
        width, height = (high - low).tolist()
        return cls(x, y, width, height, angle)

    @cached_property
    def axes(self) -> np.ndarray:
        """The unit vectors along the line and down across it, as rows."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    @cached_property
    def corners(self) -> np.ndarray:
        return np.array([self.point(x * self.width, y * self.height) for x, y in CORNERS.tolist()])

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the level rectangle around it."""
        cos, sin = abs(math.cos(self.angle)) / 2, abs(math.sin(self.angle)) / 2
        across, down = cos * self.width + sin * self.height, sin * self.width + cos * self.height
        return self.x - across, self.y - down, self.x + across, self.y + down

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def ends(self) -> np.ndarray:
        """The middles of its first and last sides, on the page."""
        return np.array([self.point(-self.width / 2, 0), self.point(self.width / 2, 0)])

    def span(self, left: float, right: float) -> Self:
        """Return the stretch of the same line between two distances from this box's centre."""
        x, y = self.point(float(left + right) / 2, 0)
        return type(self)(x, y, float(right - left), self.height, self.angle)

    def point(self, along: float, across: float) -> tuple[float, float]:
        """Return what `to_page` does for one point, without the cost of an array."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos

    def to_page(self, points: np.ndarray | Sequence[float]) -> np.ndarray:
        """Return on the page the points that are given along and across, from the centre."""
        return points @ self.axes + (self.x, self.y)

    def from_page(self, points: np.ndarray | Sequence[float]) -> np.ndarray:
        return np.subtract(points, (self.x, self.y)) @ self.axes.T

    def moved(self, matrix: np.ndarray) -> Self:
        """Return the box after a (2, 3) transform that turns, scales and shifts."""
        x, y = (matrix @ (self.x, self.y, 1)).tolist()
        cos, sin = matrix[:, 0].tolist()
        zoom, turn = math.hypot(cos, sin), math.atan2(sin, cos)
        return type(self)(x, y, self.width * zoom, self.height * zoom, self.angle + turn)

    def flipped(self) -> Self:
        return replace(self, angle=self.angle + math.pi)

    def intersection(self, other: Box) -> float:
        """Return the area that two boxes share."""
        polygons = (box.corners.astype(np.float32) for box in (self, other))
        return float(cv2.intersectConvexConvex(*polygons)[0])


def similarity(zoom: float = 1, x: float = 0, y: float = 0, angle: float = 0) -> np.ndarray:
    """Return the (2, 3) transform that scales and turns about the origin, and then shifts."""
    cos, sin = zoom * math.cos(angle), zoom * math.sin(angle)
    return np.array([[cos, -sin, x], [sin, cos, y]])


def rotation(shape: tuple[int, ...], quarters: int) -> np.ndarray:
    """Return the transform of a picture's points when it is turned clockwise by quarter turns."""
    height, width = shape[:2]
    x, y = ((0, 0), (height, 0), (width, height), (0, width))[quarters % 4]
    return similarity(1, x, y, quarters * math.pi / 2)


def rotated(picture: np.ndarray, quarters: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the picture turned clockwise by quarter turns, and the transform of its points."""
    return np.ascontiguousarray(np.rot90(picture, -quarters)), rotation(picture.shape, quarters)


def warp(picture: np.ndarray, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return the picture under a transform, with zeros around it."""
    # OpenCV counts from the middle of the first pixel.
    rows = [(a, b, shift + (a + b - 1) / 2) for a, b, shift in matrix.tolist()]
    return cv2.warpAffine(picture, np.array(rows), (width, height))
