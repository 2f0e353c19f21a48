"""Printed characters."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from inkwise.model.errors import BadInput
from inkwise.model.ink.grey import Grey

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

LETTERS = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy#%+=?@"  # those that resemble no digit
HEIGHT = 72
MARGIN = HEIGHT // 6


@cache
def fonts_in(folder: Path | None) -> list[Font]:
    """Pillow's own font, which every machine has, and those under `folder`."""
    if folder and not folder.is_dir():
        raise BadInput(f"data.fonts: {folder} is not a folder.")
    files = sorted([*folder.rglob("*.[ot]tf"), *folder.rglob("*.woff*")]) if folder else []
    return [ImageFont.load_default(HEIGHT), *(ImageFont.truetype(file, HEIGHT) for file in files)]


def printed(text: str, folder: Path | None, rng: Generator) -> Grey:
    fonts = fonts_in(folder)
    return in_font(text, fonts[rng.integers(len(fonts))])


def in_font(text: str, font: Font) -> Grey:
    """Light on black, with a margin."""
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (int(right - left) + 2 * MARGIN, int(bottom - top) + 2 * MARGIN))
    ImageDraw.Draw(image).text((MARGIN - left, MARGIN - top), text, 255, font)
    return np.asarray(image)
