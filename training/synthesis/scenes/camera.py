"""From a canvas to a picture: light, lens, sensor, and the ways in which scans are stored."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from inkwise.model.ink.grey import Grey
from inkwise.training.synthesis.media import mottle, shadow
from inkwise.training.synthesis.scenes import clutter, paper
from inkwise.training.synthesis.scenes.canvas import Canvas
from inkwise.training.synthesis.scenes.scene import Scene
from inkwise.training.synthesis.texts import one_of


def capture(canvas: Canvas, height: float, is_on_screen: bool, rng: Generator) -> Scene:
    """Return the scene. `height` is that of its writing, which blur and grain must not drown."""
    if is_on_screen:
        darkness = np.maximum(canvas.pen, canvas.print)
        gain = rng.uniform(1, 1.5) / max(canvas.ink, 0.3)
        picture = 255 - _banded(cv2.convertScaleAbs(darkness, alpha=gain), canvas, 255).astype(
            np.uint8
        )
    else:
        picture = _stored(_photographed(canvas, height, rng), canvas, height, rng)
    is_negative = rng.random() < (0.3 if is_on_screen else 0.06)

    def is_light(x: float, y: float) -> bool:
        row, column = np.clip((y, x), 0, (canvas.height - 1, canvas.width - 1)).astype(int)
        return bool(canvas.band[row, column] > 127) != is_negative

    entries = [replace(own, is_light=is_light(own.box.x, own.box.y)) for own in canvas.entries]
    canvas.rulings[canvas.desk > 0] = 0
    return Scene(255 - picture if is_negative else picture, entries, canvas.rulings)


def _banded(darkness: np.ndarray, canvas: Canvas, darkest: float) -> np.ndarray:
    if not canvas.band.any():
        return darkness
    return np.where(canvas.band > 127, (darkest - darkness).clip(0), darkness)


def _photographed(canvas: Canvas, height: float, rng: Generator) -> Grey:
    shape = canvas.pen.shape
    pen, behind = canvas.pen * np.float32(1 / 255), canvas.print * np.float32(1 / 255)
    if rng.random() < 0.6:  # The pressure on the pen varies.
        pressure = mottle(shape, int(np.clip(max(shape) / height * rng.uniform(1, 4), 3, 90)), rng)
        pen *= (0.88 + rng.uniform(0.05, 0.2) * pressure).clip(0.4, 1)
    if rng.random() < canvas.pattern_chance:
        strength = canvas.ink * rng.uniform(0.15, 0.52) ** 2
        behind = np.maximum(behind, paper.pattern(shape, height, rng) * strength)
    if rng.random() < 0.15:  # The back of the sheet shows through.
        back = np.roll(np.maximum(pen, behind)[:, ::-1], int(height * rng.uniform(0.4, 2)), axis=0)
        back = cv2.GaussianBlur(back, (0, 0), 0.4 + height * rng.uniform(0.01, 0.05))
        behind = np.maximum(behind, back * rng.uniform(0.04, 0.2) * canvas.ink)
    reflected = 1 - _banded(1 - (1 - pen) * (1 - behind), canvas, rng.uniform(0.65, 0.9))
    if canvas.desk.any():
        reflected += (clutter.desk(shape, rng) - reflected) * (canvas.desk * np.float32(1 / 255))
    brightness = rng.uniform(120 if canvas.ink < 0.4 else 70, 265)
    light = brightness * (1 + rng.uniform(0, 0.07) * mottle(shape, 3, rng))
    if min(shape) > 2.5 * height or rng.random() < 0.2:
        light *= shadow(shape, rng)
    if rng.random() < 0.2:  # Paper that was folded or crumpled is shaded in patches.
        folds = mottle(shape, int(np.clip(max(shape) / height * rng.uniform(0.3, 1), 3, 20)), rng)
        light *= 1 - canvas.ink * rng.uniform(0.02, 0.1) * np.abs(folds)
    blur = 0.3 + min(height, 40) * rng.uniform(0, 0.04) * rng.uniform(0.2, 1)
    photo = cv2.GaussianBlur((reflected * light).astype(np.float32), (0, 0), blur)
    if rng.random() < 0.25:  # Phones sharpen, which leaves a halo.
        photo += rng.uniform(0.3, 1.5) * (photo - cv2.GaussianBlur(photo, (0, 0), 2 * blur + 0.5))
    grain = rng.standard_normal(shape, np.float32)
    if rng.random() < 0.4:
        grain = 2 * cv2.GaussianBlur(grain, (0, 0), rng.uniform(0.6, 1.5))
    photo += grain * brightness * canvas.ink * 0.05 * rng.random() ** 2
    if canvas.ink > 0.45 and rng.random() < 0.07:  # It is underexposed, or a hairline from afar.
        photo = (photo - brightness) * rng.uniform(0.2, 0.55) + rng.uniform(70, 250)
    return photo.clip(0, 255).astype(np.uint8)


def _stored(picture: Grey, canvas: Canvas, height: float, rng: Generator) -> Grey:
    is_bold = height > 26 and canvas.ink > 0.5 and not canvas.band.any()
    weights = {
        "as it is": 35,
        "jpeg": 45,
        "threshold": 22 * is_bold,
        "dither": 3 * is_bold * (height > 28),
    }
    match one_of(weights, rng):
        case "jpeg":
            quality = [
                cv2.IMWRITE_JPEG_QUALITY,
                int(rng.integers(25 if canvas.ink > 0.45 else 60, 90)),
            ]
            return cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_GRAYSCALE)
        case "threshold" if canvas.pen.any():
            contrast = float(np.median(picture)) - float(
                np.median(picture[canvas.pen > 0.6 * canvas.pen.max()])
            )
            how = cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, int(1.5 * height) | 1
            return cv2.adaptiveThreshold(
                picture, 255, *how, max(3, contrast * rng.uniform(0.06, 0.28))
            )
        case "dither":
            bright = cv2.convertScaleAbs(
                picture, alpha=rng.uniform(205, 255) / max(1, np.median(picture))
            )
            return np.asarray(Image.fromarray(bright).convert("1").convert("L"))
    return picture
