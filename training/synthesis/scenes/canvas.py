"""A sheet that a layout writes and rules on, before any camera has seen it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.geometry import Box, warp
from inkwise.training.synthesis.scenes.scene import Entry
from inkwise.training.synthesis.writing import Writing

Point = tuple[float, float]


@dataclass(frozen=True)
class Ruling:
    """How a line is printed. Lengths are in pixels."""

    shade: float
    width: float
    dash: float = 0  # This is the period of its dots, or 0 for an unbroken line.
    wobble: float = 0
    is_grid: bool = True  # It bounds cells, unlike the lines of a notebook.

    @classmethod
    def of_table(cls, height: float, rng: Generator) -> Self:
        width = height * np.exp(rng.uniform(np.log(0.025), np.log(0.14)))
        wobble = height * rng.uniform(0.02, 0.07) * (rng.random() < 0.25)
        return cls(rng.uniform(0.25, 1), width, wobble=wobble)


class Canvas:
    def __init__(self, shape: tuple[int, int], angle: float, rng: Generator) -> None:
        """A layout thinks of the sheet as level; it lies in the picture at `angle`."""
        self.height, self.width = shape
        self.angle, self._rng = angle, rng
        self._frame = Box(self.width / 2, self.height / 2, self.width, self.height, angle)
        # These layers say how much light is absorbed.
        self.pen, self.print = np.zeros((2, *shape), np.uint8)
        self.band = np.zeros(shape, np.uint8)  # The paper is dark here, and the ink light.
        self.desk = np.zeros(shape, np.uint8)  # The sheet does not reach here.
        self.rulings = np.zeros((*shape, 2), np.uint8)
        self.entries: list[Entry] = []
        self.ink = rng.uniform(0.45, 1) if rng.random() < 0.82 else rng.uniform(0.14, 0.45)
        self.pattern_chance = 0.12  # So often the paper has a pattern, as a cheque has.
        self.print_ink = rng.uniform(0.5, 1)

    def to_picture(self, points: object) -> np.ndarray:
        return self._frame.to_page(np.asarray(points, float) - (self._frame.x, self._frame.y))

    def put(
        self, writing: Writing, centre: Point, height: float, squeeze: float = 1, tilt: float = 0
    ) -> None:
        """Write it, unless it would lie on the desk or outside the picture."""
        x, y = self.to_picture(centre).tolist()
        box = Box(x, y, writing.aspect * height * squeeze, height, self.angle + tilt)
        left, top, right, bottom = self._bounds(box.corners, 0)
        if left >= right or top >= bottom or self.desk[top:bottom, left:right].any():
            return
        shade = self.print_ink if writing.is_printed else self.ink * self._rng.uniform(0.8, 1)
        if self._rng.random() < 0.04 and self.entries:  # Pencil may stand beside pen.
            shade *= self._rng.uniform(0.2, 0.7)
        self._paint(self.print if writing.is_printed else self.pen, writing, box, shade)
        places = (writing.centres - writing.box.x) / writing.box.width + 0.5
        self.entries.append(Entry(box, writing.symbols, places, writing.is_printed))

    def rule(self, start: Point, end: Point, ruling: Ruling) -> None:
        length = np.hypot(end[0] - start[0], end[1] - start[1])
        count = int(2 * length / ruling.dash) // 2 * 2 + 2 if ruling.dash else 5
        points = self.to_picture(np.linspace(start, end, count))
        points += self._rng.normal(0, ruling.wobble, points.shape) - 0.5
        if ruling.width > 0.3 * ruling.dash > 0:  # Dots this heavy are round.
            points[1::2] = points[::2]
        fixed = (points * 8).astype(np.int32)
        lines = list(fixed.reshape(-1, 2, 2)) if ruling.dash else [fixed]
        shade = 255 * min(ruling.shade, 2 * self.ink) * min(1, 0.3 + ruling.width / 1.5)
        thickness = max(1, round(ruling.width - 0.6))
        cv2.polylines(self.print, lines, False, shade, thickness, cv2.LINE_AA, 3)
        if ruling.is_grid:
            layer = int(abs(end[0] - start[0]) < abs(end[1] - start[1]))
            channel = np.ascontiguousarray(self.rulings[..., layer])
            self.rulings[..., layer] = cv2.polylines(channel, [fixed], False, 255, 4, shift=3)

    def fill(self, layer: Grey, start: Point, end: Point, shade: int = 255) -> None:
        corners = self.to_picture([start, (end[0], start[1]), end, (start[0], end[1])])
        cv2.fillConvexPoly(layer, (corners * 8).astype(np.int32), shade, cv2.LINE_AA, 3)

    def _paint(self, layer: Grey, writing: Writing, box: Box, shade: float) -> None:
        ink, own = writing.ink, writing.box
        zoom = np.array([box.width / own.width, box.height / own.height])
        size = np.maximum(1, np.round(ink.shape[::-1] * zoom)).astype(int)
        small = cv2.resize(ink, size.tolist(), interpolation=cv2.INTER_AREA)
        corner = box.to_page(-np.array([own.x, own.y]) * zoom)
        outline = corner + np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size @ box.axes
        left, top, right, bottom = self._bounds(outline, 1)
        if left < right and top < bottom:
            turn = box.axes.T * (ink.shape[::-1] * zoom / size)
            matrix = np.column_stack([turn, corner - (left, top)])
            placed = warp(small, matrix, right - left, bottom - top)
            area = layer[top:bottom, left:right]
            np.maximum(area, cv2.convertScaleAbs(placed, alpha=shade), out=area)

    def _bounds(self, points: np.ndarray, margin: int) -> list[int]:
        low = np.maximum(points.min(axis=0) - margin, 0)
        high = np.minimum(points.max(axis=0) + margin, (self.width, self.height))
        return [*low.astype(int).tolist(), *high.astype(int).tolist()]
