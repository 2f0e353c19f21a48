"""The page's examples, and the digits on its map.

`python -m inkwise.training.synthesis.gallery` rewrites their files.
"""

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
from inkwise.training.synthesis.glyphs import Hand, pick, templates

FILE = Path(static.__file__).with_name("gallery.json")
REFERENCE_FILE = FILE.with_name("reference.json")
REFERENCE_STRIPS = 50
TILE_SIDE = 48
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


def reference_strips() -> list[str]:
    """PNG files in base64, each of the digits from 0 to 9 in square tiles, in one hand."""
    rng = np.random.default_rng(2)
    strips = []
    for _ in range(REFERENCE_STRIPS):
        hand = Hand.random(rng)
        tiles = [_tile(hand.write(pick(rng, "digits", digit), rng)) for digit in "0123456789"]
        strip = (np.hstack(tiles) / 85).round().astype(np.uint8) * 85  # four greys pack well
        file = cv2.imencode(".png", strip, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
        strips.append(base64.b64encode(file.tobytes()).decode())
    return strips


def _tile(strokes: Strokes) -> np.ndarray:
    grey = draw(strokes, size=34, brush=0.08, margin=0.05)
    spare = [TILE_SIDE - side for side in grey.shape]
    return np.pad(grey, [(room // 2, room - room // 2) for room in spare], constant_values=255)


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
    REFERENCE_FILE.write_text(json.dumps(reference_strips(), indent=0) + "\n")
