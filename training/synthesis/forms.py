"""What numbers are written on: screens, plain and ruled paper, comb boxes and cheques."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.training.synthesis import media, printing
from inkwise.training.synthesis.glyphs import smooth

SCREEN_SHARE = 0.38


def on_any_form(
    writing: Grey,
    rows: tuple[int, int],
    boxes: np.ndarray | None,
    fonts: Path | None,
    rng: Generator,
) -> tuple[Grey, np.ndarray]:
    """From light writing on black that lies between `rows`; `boxes` are a comb's columns.

    Also gives the affine map from the writing's pixels to the picture's.
    """
    is_on_screen = boxes is None and rng.random() < SCREEN_SHARE
    is_cut_out = boxes is None and rng.random() < (0.1 if is_on_screen else 0.72)
    window = _field(writing, rng) if is_cut_out else np.s_[0:, 0:]
    move = np.array([[1.0, 0, -window[1].start], [0, 1, -window[0].start]])
    if is_on_screen:
        return writing[window], move
    print_layer = np.zeros_like(writing)
    if boxes is not None:
        _comb(print_layer, rows, boxes, rng)
    elif rng.random() < 0.5:
        _field_lines(print_layer, rows, rng)
    if rng.random() < 0.15:
        _stamp(print_layer, fonts, rng)
    if is_cut_out and rng.random() < 0.3:
        _neighbour(print_layer, window, fonts, rng)
    writing, print_layer = writing[window], print_layer[window]
    ink = rng.uniform(0.45, 0.98)
    cover = writing * np.float32(ink / 255)
    if rng.random() < 0.6:  # the pressure on the pen varies
        pressure = media.mottle(cover.shape, int(rng.integers(8, 30)), rng)
        cover *= (0.85 + rng.uniform(0.06, 0.2) * pressure).clip(0.35, 1)
    behind = print_layer * np.float32(min(0.9, ink * rng.uniform(0.4, 1.3)) / 255)
    if rng.random() < 0.5:
        behind = np.maximum(behind, _pattern(cover.shape, rng) * ink * rng.uniform(0.2, 0.62) ** 2)
    if is_cut_out and rng.random() < 0.15:
        behind = np.maximum(behind, _panel(cover.shape, rng) * ink * rng.uniform(0.1, 0.6))
    is_ruled = not is_cut_out and rng.random() < 0.22
    picture = media.on_paper(1 - (1 - cover) * (1 - behind), rng, is_ruled, most_blur=0.9)
    zoom = rng.uniform(0.6, 1) if rng.random() < 0.5 else 1
    return _stored(picture, zoom, rng), move * zoom


def _field(writing: Grey, rng: Generator) -> tuple[slice, slice]:
    """What a form reader cuts out: the writing and little more, or even a little less."""
    x, y, width, height = cv2.boundingRect((writing > 60).view(np.uint8))
    top, bottom, left, right = (rng.uniform(-0.08, 1, 4) * rng.uniform(2, 22)).astype(int)
    return np.s_[max(0, y - top) : y + height + bottom, max(0, x - left) : x + width + right]


def _stored(picture: Grey, zoom: float, rng: Generator) -> Grey:
    """As archives keep scans: small, and as JPEG or in black and white."""
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    kind = rng.random()
    if kind < 0.08:
        contrast = float(np.median(picture) - picture.min())
        how = cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY
        return cv2.adaptiveThreshold(picture, 255, *how, 25, contrast * rng.uniform(0.12, 0.25))
    if kind < 0.55:
        _, jpeg = cv2.imencode(
            ".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20, 90))]
        )
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return picture


def _neighbour(
    layer: Grey, window: tuple[slice, slice], fonts: Path | None, rng: Generator
) -> None:
    """The rim of some print, or the tail of a signature, that reaches into the field."""
    rows, columns = window
    x, is_above = int(rng.integers(columns.start - 20, columns.stop)), rng.random() < 0.5
    if rng.random() < 0.5:
        edge, inwards = (rows.start, 1) if is_above else (rows.stop, -1)
        depths = np.array([-12, rng.uniform(3, 22), -12])[: rng.integers(2, 4)]
        points = np.column_stack([x + rng.normal(0, 9, len(depths)), edge + inwards * depths])
        cv2.polylines(layer, [smooth(points).astype(np.int32)], False, 255, 1, cv2.LINE_AA)
    else:
        text, shown = _small_print(fonts, rng), int(rng.integers(2, 9))
        _paste(
            layer,
            text,
            0,
            x - 30,
            rows.start + shown - len(text) if is_above else rows.stop - shown,
        )


def _small_print(fonts: Path | None, rng: Generator) -> Grey:
    words = "".join(rng.choice(list(printing.LETTERS), rng.integers(4, 10)))
    return media.cropped(printing.printed(words, fonts, rng), 9 * len(words))


def _paste(layer: Grey, picture: Grey, degrees: float, x: float, y: float) -> None:
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    turn[:, 2] = x, y
    np.maximum(layer, cv2.warpAffine(picture, turn, layer.shape[::-1]), out=layer)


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
    start, end = int(rng.integers(-20, 38)), width - int(rng.integers(-20, 58))
    below, above = (
        rows[1] + int(rng.choice([rng.normal(-1, 2), rng.uniform(-9, 14)])),
        rows[0] - int(rng.integers(-2, 16)),
    )
    for y in [below, above][: rng.integers(1, 3)]:
        cv2.line(layer, (start, y), (end, y + rise), 255, pen, cv2.LINE_AA)
    if rng.random() < 0.15:  # dotted
        layer[:, np.arange(width) % rng.integers(4, 9) < 2] = 0
    elif rng.random() < 0.08:
        x = (start, end)[rng.integers(2)]
        cv2.line(layer, (x, min(above, rows[0] - 14)), (x, max(below, rows[1] + 14)), 255, pen)


def _stamp(layer: Grey, fonts: Path | None, rng: Generator) -> None:
    """Part of a ring, a stray pen line or small print, fainter than the writing."""
    height, width = layer.shape
    centre, shade = (
        (int(rng.integers(width)), int(rng.integers(-40, height + 40))),
        rng.integers(60, 200),
    )
    if rng.random() < 0.6:
        axes = tuple(rng.integers(35, 130, 2).tolist())
        cv2.ellipse(layer, centre, axes, rng.uniform(0, 90), 0, 360, int(shade), 2, cv2.LINE_AA)
    if rng.random() < 0.6:
        text = _small_print(fonts, rng) // 2
        _paste(layer, text, rng.normal(0, 15), centre[0] - 30, rng.integers(10, height - 10))


def _panel(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """The tint around a cheque's amount box, which shows along a side or two of the field."""
    top, bottom, left, right = rng.integers(2, 14, 4) * (rng.random(4) < 0.4)
    tint = np.ones(shape, np.float32)
    tint[top : shape[0] - bottom, left : shape[1] - right] = 0
    return tint


def _pattern(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """A cheque's fine waves, hatching or speckle, from 0 to 1."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    if rng.random() < 0.3:
        return media.mottle(shape, int(rng.integers(16, 70)), rng).clip(0, 2) / 2
    if rng.random() < 0.25:
        grain = rng.standard_normal(shape, np.float32)
        grain = cv2.GaussianBlur(grain, (0, 0), rng.uniform(0.6, 1.4))
        return (grain / grain.std() - rng.uniform(0, 1.8)).clip(0, 1.3)
    pattern = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 3)):
        angle, period = rng.uniform(0, np.pi), rng.uniform(3.5, 16)
        ripple = rng.uniform(0, 8) * np.sin(x / rng.uniform(4, 25))
        phase = (x * np.cos(angle) + ripple + y * np.sin(angle)) * (2 * np.pi / period)
        pattern = np.maximum(pattern, np.sin(phase, dtype=np.float32).clip(0) ** 2)
    return pattern
