"""Stroke templates, and the hands that write them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.strokes import Strokes

Template = list[list[np.ndarray]]  # strokes, of smooth runs, of control points; 1 high

POINTS_PER_SPAN = 6


def parse(shape: str) -> Template:
    template = []
    for stroke in shape.split("|"):
        runs: list[np.ndarray] = []
        for run in stroke.split(";"):
            points = np.array([point.split(",") for point in run.split()], float) / 100
            runs.append(np.vstack([runs[-1][-1:], points]) if runs else points)
        template.append([run for run in runs if len(run) > 1])
    return template


@cache
def templates(*group: str) -> dict[str, Template]:
    """The named shapes of a group in glyphs.toml, such as `("digits", "7")` or `("letters",)`."""
    table: Any = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    for key in group:
        table = table[key]
    return {name: parse(shape) for name, shape in table.items()}


def pick(rng: Generator, *group: str) -> Template:
    choices = list(templates(*group).values())
    return choices[rng.integers(len(choices))]


@dataclass(frozen=True)
class Hand:
    """What stays the same while one person writes."""

    slant: float = 0
    width: float = 1
    sloppiness: float = 0  # how far parts of a shape stray, as a share of its height
    tremor: float = 0
    uses_mouse: bool = False

    @classmethod
    def random(cls, rng: Generator) -> Self:
        return cls(
            slant=rng.normal(0.08, 0.15),
            width=float(np.exp(rng.normal(0.03, 0.18))),
            sloppiness=rng.uniform(0.008, 0.04),
            tremor=rng.uniform(0.004, 0.016) if rng.random() < 0.25 else 0,
            uses_mouse=rng.random() < 0.2,
        )

    def write(self, template: Template, rng: Generator) -> Strokes:
        strokes = []
        for runs in template:
            stroke = self._trace(runs, rng)
            strokes.append(stroke)
            if rng.random() < 0.04:  # gone over a second time
                strokes.append(stroke + rng.normal(0, 0.025, 2))
        return self.bend(strokes, rng)

    def rewrite(self, strokes: Strokes, rng: Generator) -> Strokes:
        """Return someone's strokes, of any size, as this hand would make them."""
        size = np.ptp(np.concatenate(strokes), axis=0).max() or 1
        return self.bend([stroke / size for stroke in strokes], rng)

    def bend(self, strokes: Strokes, rng: Generator) -> Strokes:
        """Strokes that are about 1 high, with this hand's slant, width and unevenness."""
        waves, phases = rng.normal(0, 2.5, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
        lean = np.array([[self.width, rng.normal(0, 0.07)], [-self.slant, 1]])
        return [(s + 1.6 * self.sloppiness * np.sin(s @ waves + phases)) @ lean for s in strokes]

    def _trace(self, runs: list[np.ndarray], rng: Generator) -> np.ndarray:
        pieces: list[np.ndarray] = []
        for run in runs:
            reach = min(1, 3 * np.ptp(run, axis=0).max())  # a dot stays a dot
            points = run + rng.normal(0, 0.7 * self.sloppiness * reach, run.shape)
            if pieces:
                points[0] = pieces[-1][-1]
            pieces.append(smooth(points))
        stroke = np.vstack(pieces)
        if self.uses_mouse:  # few events a second: straight lines between far-apart points
            stroke = np.vstack([stroke[:: rng.integers(2, 7)], stroke[-1:]])
        stroke = stroke + rng.normal(0, self.tremor, stroke.shape)
        if rng.random() < 0.1:  # the pen slips as it lands or lifts
            stroke = np.vstack([stroke[:1] + rng.normal(0, 0.045, 2), stroke])
        if rng.random() < 0.1:
            stroke = np.vstack([stroke, stroke[-1:] + rng.normal(0, 0.045, 2)])
        return stroke


def hurried(strokes: Strokes, haste: float, rng: Generator) -> Strokes:
    """A quick pen cuts corners, stops short and lands beside its mark, by about `haste`."""
    quick = []
    for stroke in strokes:
        along = np.append(0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum())
        start, short = np.minimum(rng.exponential(haste, 2), along[-1] / 8)
        places = np.linspace(start, along[-1] - short, int(along[-1] / 0.04) + 3)
        points = np.column_stack([np.interp(places, along, values) for values in stroke.T])
        points = cv2.GaussianBlur(points, (1, 15), 0, None, 40 * haste + 0.01, cv2.BORDER_REPLICATE)
        quick.append(points + rng.normal(0, haste / 2, 2))
    return quick


def smooth(points: np.ndarray) -> np.ndarray:
    """A Catmull-Rom curve through the points."""
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    spans = np.stack([padded[:-3], padded[1:-2], padded[2:-1], padded[3:]], axis=1)
    return np.vstack([(_BASIS @ spans).reshape(-1, 2), points[-1:]])


_BASIS = np.vander(np.arange(POINTS_PER_SPAN) / POINTS_PER_SPAN, 4, increasing=True) @ (
    np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
)
