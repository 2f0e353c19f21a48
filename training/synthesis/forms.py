"""What numbers are written on: screens, plain and ruled paper, comb boxes and cheques."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.training.synthesis import media, printing


def on_any_form(
    writing: Grey,
    rows: tuple[int, int],
    boxes: np.ndarray | None,
    fonts: Path | None,
    rng: Generator,
) -> Grey:
    """From light writing on black that lies between `rows`; `boxes` are a comb's columns."""
    if boxes is None and rng.random() < 0.4:
        return writing
    print_layer = np.zeros_like(writing)
    if boxes is not None:
        _comb(print_layer, rows, boxes, rng)
    elif rng.random() < 0.5:
        _field_lines(print_layer, rows, rng)
    if rng.random() < 0.15:
        _stamp(print_layer, fonts, rng)
    ink = rng.uniform(0.45, 0.95)
    cover = writing * np.float32(ink / 255)
    if rng.random() < 0.5:
        cover *= (0.85 + 0.17 * media.mottle(cover.shape, 20, rng)).clip(0.25, 1)
    behind = print_layer * np.float32(min(0.9, ink * rng.uniform(0.5, 1.2)) / 255)
    if rng.random() < 0.45:
        behind = np.maximum(behind, _pattern(cover.shape, rng) * ink * rng.uniform(0.06, 0.36))
    return media.on_paper(1 - (1 - cover) * (1 - behind), rng, ruled=rng.random() < 0.25)


def _comb(layer: Grey, rows: tuple[int, int], columns: np.ndarray, rng: Generator) -> None:
    top, bottom = rows[0] - int(rng.integers(6, 16)), rows[1] + int(rng.integers(6, 14))
    style, inset, pen = rng.integers(3), int(rng.integers(2, 5)), int(rng.integers(1, 3))
    for left, right in zip(columns[:-1].astype(int), columns[1:].astype(int), strict=True):
        if style == 0:  # teeth
            tip = bottom - (bottom - top) // 3
            corners = np.array([(left, tip), (left, bottom), (right, bottom), (right, tip)])
            cv2.polylines(layer, [corners], False, 255, pen)
        else:
            gap = inset * (style == 2)
            cv2.rectangle(layer, (left + gap, top), (right - gap, bottom), 255, pen)


def _field_lines(layer: Grey, rows: tuple[int, int], rng: Generator) -> None:
    width, pen, rise = layer.shape[1], int(rng.integers(1, 3)), int(rng.normal(0, 2))
    start, end = int(rng.integers(-20, 24)), width - int(rng.integers(-20, 24))
    below, above = rows[1] + int(rng.integers(-6, 14)), rows[0] - int(rng.integers(-2, 16))
    for y in [below, above][: rng.integers(1, 3)]:
        cv2.line(layer, (start, y), (end, y + rise), 255, pen, cv2.LINE_AA)
    if rng.random() < 0.15:  # dotted
        layer[:, np.arange(width) % rng.integers(4, 9) < 2] = 0
    elif rng.random() < 0.1:
        x = (start, end)[rng.integers(2)]
        cv2.line(layer, (x, min(above, rows[0] - 8)), (x, max(below, rows[1] + 8)), 255, pen)


def _stamp(layer: Grey, fonts: Path | None, rng: Generator) -> None:
    """Part of a ring, a stray pen line or small print, fainter than the writing."""
    height, width = layer.shape
    centre, shade = (
        (int(rng.integers(width)), int(rng.integers(-40, height + 40))),
        rng.integers(60, 170),
    )
    if rng.random() < 0.6:
        axes = tuple(rng.integers(35, 130, 2).tolist())
        cv2.ellipse(layer, centre, axes, rng.uniform(0, 90), 0, 360, int(shade), 2, cv2.LINE_AA)
    if rng.random() < 0.6:
        words = "".join(rng.choice(list(printing.LETTERS), rng.integers(4, 10)))
        text = media.cropped(printing.printed(words, fonts, rng), 9 * len(words))
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 15), 1)
        turn[:, 2] = centre[0] - 30, rng.integers(10, height - 10)
        np.maximum(layer, cv2.warpAffine(text, turn, (width, height)) // 2, out=layer)


def _pattern(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """A cheque's fine waves, hatching or speckle, from 0 to 1."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    if rng.random() < 0.3:
        return media.mottle(shape, int(rng.integers(16, 70)), rng).clip(0, 2) / 2
    pattern = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 3)):
        angle, period = rng.uniform(0, np.pi), rng.uniform(3.5, 16)
        ripple = rng.uniform(0, 8) * np.sin(x / rng.uniform(4, 25))
        phase = (x * np.cos(angle) + ripple + y * np.sin(angle)) * (2 * np.pi / period)
        pattern = np.maximum(pattern, np.sin(phase, dtype=np.float32).clip(0) ** 2)
    return pattern
