"""The page's examples. `python -m inkwise.training.synthesis.gallery` rewrites their file."""

import base64
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from inkwise import static
from inkwise.model.ink.strokes import Strokes, draw
from inkwise.training.synthesis import media
from inkwise.training.synthesis.glyphs import Hand, templates

FILE = Path(static.__file__).with_name("gallery.json")
PAD_SIDE = 512  # the page's unit of length
INK_SIDE = 330
PHOTO_SEED = 12  # gives lined paper

DIGITS = {
    "A slashed zero": ("0", "slashed"),
    "A one with a foot": ("1", "footed"),
    "A looped two": ("2", "looped"),
    "A three": ("3", "plain"),
    "An open four": ("4", "open"),
    "A five": ("5", "two-strokes"),
    "A six": ("6", "plain"),
    "A crossed seven": ("7", "crossed"),
    "An eight": ("8", "plain"),
    "A curled nine": ("9", "curled"),
}


def examples() -> list[dict[str, Any]]:
    rng = np.random.default_rng(1)
    hand = Hand(slant=0.1, sloppiness=0.012)

    def write(style: str, *group: str) -> Strokes:
        return hand.write(templates(*group)[style], rng)

    drawings = {name: write(style, "digits", digit) for name, (digit, style) in DIGITS.items()}
    drawings["Two digits"] = write("closed", "digits", "4") + [
        stroke + np.array([0.95, 0]) for stroke in write("plain", "digits", "2")
    ]
    drawings["A star"] = write("star", "shapes")
    drawings["The letter K"] = write("K", "letters")
    photo = _photo(write("plain", "digits", "5"), np.random.default_rng(PHOTO_SEED))
    return [
        *({"name": name, "strokes": _centred(strokes)} for name, strokes in drawings.items()),
        {"name": "A photo of a five", "image": photo},
    ]


def _centred(strokes: Strokes) -> list[list[list[int]]]:
    points = np.concatenate(strokes)
    middle, zoom = (points.min(0) + points.max(0)) / 2, INK_SIDE / np.ptp(points, axis=0).max()
    return [((s - middle) * zoom + PAD_SIDE / 2).round().astype(int).tolist() for s in strokes]


def _photo(strokes: Strokes, rng: Generator) -> str:
    """A square JPEG file, in base64."""
    ink = cv2.bitwise_not(draw(strokes, size=120, brush=0.05))
    spare = [200 - side for side in ink.shape]
    cover = np.pad(ink, [(room // 2, room - room // 2) for room in spare]) / np.float32(320)
    file = cv2.imencode(".jpg", media.on_paper(cover, rng), [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return base64.b64encode(file.tobytes()).decode()


if __name__ == "__main__":
    lines = ",\n".join(json.dumps(example, separators=(",", ":")) for example in examples())
    FILE.write_text(f"[\n{lines}\n]\n")
