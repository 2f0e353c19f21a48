"""A layout, some clutter and a camera, chosen at random."""

from numpy.random import Generator

from inkwise.training.synthesis.scenes import clutter, layouts
from inkwise.training.synthesis.scenes.camera import capture
from inkwise.training.synthesis.scenes.canvas import Canvas
from inkwise.training.synthesis.scenes.scene import Scene
from inkwise.training.synthesis.scribe import Scribe

STEEPEST = 0.35  # A sheet lies at up to this many radians.


def page(scribe: Scribe, shape: tuple[int, int], height: float, rng: Generator) -> Scene:
    """Return a part of a page, on which most writing is about `height` pixels high."""
    angle = rng.normal(0, 0.025) if rng.random() < 0.8 else rng.uniform(-STEEPEST, STEEPEST)
    is_on_screen = rng.random() < 0.12
    canvas = Canvas(shape, angle * (not is_on_screen or rng.random() < 0.3), rng)
    if not is_on_screen and rng.random() < 0.22:
        clutter.lay_on_desk(canvas, rng)
    (layouts.table if rng.random() < 0.45 else layouts.lines)(canvas, scribe, height, rng)
    while not is_on_screen and rng.random() < 0.42:
        clutter.soil(canvas, height, rng)
    return capture(canvas, height, is_on_screen, rng)


def field(scribe: Scribe, height: float, rng: Generator) -> Scene:
    """Return a picture of one entry: a drawing, or what a form reader cuts out."""
    canvas = layouts.field(scribe, height, rng)
    is_on_screen = not canvas.print.any() and rng.random() < 0.65
    while not is_on_screen and rng.random() < 0.3:
        clutter.soil(canvas, height, rng)
    return capture(canvas, height, is_on_screen, rng)
