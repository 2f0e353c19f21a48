"""Pens, paper, light and cameras. Digits and non-digits pass through the same ones, so that a
network can tell them apart only by their shape.
"""

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes, draw


def with_any_pen(strokes: Strokes, rng: Generator) -> Grey:
    """Light on black, from a hairline to a marker."""
    brush = rng.uniform(0.02, 0.11) if rng.random() < 0.75 else rng.uniform(0.11, 0.19)
    return cv2.bitwise_not(draw(strokes, size=72, brush=brush))


def in_any_medium(writing: Grey, rng: Generator) -> Ink:
    """From light writing on black."""
    medium = (_on_screen, _coarsely_scanned, photographed)[rng.choice(3, p=(0.44, 0.38, 0.18))]
    return Ink(medium(writing, rng))


def stamp(page: Grey, glyph: Grey, x: int, y: int) -> None:
    """Add a glyph to light writing on black, with its top left corner at that place."""
    area = page[y : y + len(glyph), x : x + glyph.shape[1]]
    np.maximum(area, glyph, out=area)


def cropped(writing: Grey, longest: int) -> Grey:
    """Cut to the ink and scaled."""
    x, y, width, height = cv2.boundingRect((writing > 40).astype(np.uint8))
    if width:
        writing = writing[y : y + height, x : x + width]
    scale = longest / max(writing.shape)
    size = [max(1, round(side * scale)) for side in writing.shape[::-1]]
    return cv2.resize(writing, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _on_screen(writing: Grey, rng: Generator) -> Grey:
    if max(writing.shape) > 48:
        return writing
    # A small scan gets crisp edges and another weight, as if it had been drawn.
    enlarged = cv2.GaussianBlur(np.pad(cropped(writing, 72), 8), (0, 0), 1.5)
    edge = rng.uniform(0.35, 0.7) * int(enlarged.max())
    return cv2.addWeighted(enlarged, 5, enlarged, 0, 128 - 5 * edge)


def _coarsely_scanned(writing: Grey, rng: Generator) -> Grey:
    """Few pixels, as from postal sorters and old form readers."""
    fine = np.pad(cropped(writing, 64), 6)
    if rng.random() < 0.4:
        fine = cv2.dilate(fine, np.ones(rng.integers(1, 6, 2).tolist(), np.uint8))
    if rng.random() < 0.3:  # thresholding leaves ragged edges and gaps
        ragged = cv2.blur(fine, (3, 3)) * (1 + 0.35 * mottle(fine.shape, 14, rng))
        fine = (ragged > 0.45 * int(fine.max())).astype(np.uint8) * 255
    small = np.pad(cropped(fine, int(rng.integers(14, 27))), 3)
    return cv2.GaussianBlur(small, (3, 3), rng.uniform(0.2, 0.7))


def photographed(writing: Grey, rng: Generator) -> Grey:
    """Dark on paper that may be ruled, unevenly lit, out of focus and noisy."""
    glyph = cropped(writing, int(rng.integers(36, 72)))
    margins = (rng.uniform(0.12, 0.5, (2, 2)) * max(glyph.shape)).astype(int)
    margins[1] += max(0, glyph.shape[0] - glyph.shape[1]) // 2
    cover = np.pad(glyph, margins).astype(np.float32) / max(1, int(glyph.max()))
    if rng.random() < 0.4:  # pencil, or a pen that skips
        cover *= (0.85 + 0.2 * mottle(cover.shape, 24, rng)).clip(0.2, 1)
    return on_paper(cover * rng.uniform(0.45, 0.95), rng)


def on_paper(cover: np.ndarray, rng: Generator, ruled: bool = True, most_blur: float = 1.2) -> Grey:
    """From how much light the ink absorbs at each pixel, 0 to 1."""
    reflected = (1 - cover) * (1 - _rulings(cover.shape, rng) if ruled else 1)
    light = rng.uniform(120, 250) * (1 + rng.uniform(0, 0.06) * mottle(cover.shape, 3, rng))
    photo = cv2.GaussianBlur(reflected * light * shadow(cover.shape, rng), (0, 0),
                             rng.uniform(0.4, most_blur))  # fmt: skip
    noise = rng.standard_normal(cover.shape, np.float32) * rng.uniform(0, 4)
    return (photo + noise).clip(0, 255).astype(np.uint8)


def _rulings(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    height, width = shape
    rows: np.ndarray | list[float] = []
    columns: np.ndarray | list[float] = []
    kind, darkness = rng.random(), rng.uniform(0.08, 0.35)
    if kind < 0.3:  # lined, or squared
        pitch = rng.uniform(0.25, 0.8) * height
        rows = np.arange(rng.uniform(0, pitch), height, pitch)
        columns = np.arange(rng.uniform(0, pitch), width, pitch) if kind < 0.15 else []
    elif kind < 0.5:  # a cell, of which some sides show
        rows = np.abs(np.array([0, height]) - rng.uniform(0, 0.1, 2) * height)[rng.random(2) < 0.7]
        columns = np.abs(np.array([0, width]) - rng.uniform(0, 0.1, 2) * width)[rng.random(2) < 0.7]
        darkness = rng.uniform(0.4, 0.9)
    lines = np.zeros(shape, np.uint8)
    tilt, thickness = rng.normal(0, 0.025), int(rng.choice([1, 1, 1, 2, 3]))
    ends: list[object] = [((0, y), (width, y + tilt * width)) for y in rows]
    ends += [((x, 0), (x - tilt * height, height)) for x in columns]
    for start, end in np.array(ends, int).tolist():
        cv2.line(lines, start, end, 255, thickness, cv2.LINE_AA)
    return lines * np.float32(darkness / 255)


def shadow(shape: tuple[int, ...], rng: Generator) -> np.ndarray | float:
    if rng.random() < 0.65:
        return 1.0
    y, x = np.ogrid[: shape[0], : shape[1]]
    angle, softness = rng.uniform(0, 2 * np.pi), np.exp(rng.uniform(-4.2, -1.2)) * shape[0]
    across = (x - rng.random() * shape[1]) * np.cos(angle)
    across = across + (y - rng.random() * shape[0]) * np.sin(angle)
    return 1 - rng.uniform(0.05, 0.3) * (1 + np.tanh(across / softness))


def mottle(shape: tuple[int, ...], cells: int, rng: Generator) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
