"""Ruled sheets for tests, and photos of them."""

import base64
import json

import cv2
import numpy as np
from PIL import Image, ImageDraw

from inkwise.model.reading import transcript
from tests.pictures import photographed, saved, written

CELL = (110, 70)
CORNER = (70, 200)
SIZE = (720, 640)
TITLE = "Harbour Rowing Club\nRecord of the autumn regatta"


def cell_box(row, column, columns=1):
    left, top = CORNER[0] + column * CELL[0], CORNER[1] + row * CELL[1]
    return [left, top, left + columns * CELL[0], top + CELL[1]]


def write(page, text, box, height=34):
    ink = written(text, height, pen=3, margin=3)
    middle = np.reshape(box, (2, 2)).mean(axis=0)
    page.paste(
        0, tuple((middle - np.divide(ink.size, 2)).astype(int)), ink.point(lambda v: 255 - v)
    )


def sheet(rows, title=TITLE):
    """Returns a titled table. A cell that is None is merged with the one on its left."""
    page = Image.new("L", SIZE, 255)
    canvas = ImageDraw.Draw(page)
    canvas.text((70, 50), title, 0, font_size=34, spacing=18)
    canvas.text((70, 570), "Signed by the umpire, and kept for a year", 0, font_size=24)
    for row, texts in enumerate(rows):
        starts = [column for column, text in enumerate(texts) if text is not None]
        for start, stop in zip(starts, [*starts[1:], len(texts)], strict=True):
            left, top, right, bottom = box = cell_box(row, start, stop - start)
            canvas.rectangle((left, top, right + 1, bottom + 1), outline=30, width=2)
            if texts[start]:
                write(page, texts[start], box)
    return page


def on_desk(page, turn=0, slant=0.08, curl=5, side=1_000):
    """Returns a photo of a bent page, and a function that gives where its points lie in it."""
    width, height = page.size
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    aslant = corners + slant * width * np.array([(1, 0), (-1, 0.3), (0, 0), (0, 0)])
    turning = cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1)
    placed = aslant @ turning[:, :2].T + turning[:, 2] + (side - np.array(page.size)) / 2
    homography = cv2.getPerspectiveTransform(corners, placed.astype(np.float32))
    y, x = np.mgrid[:height, :width].astype(np.float32)
    bent = cv2.remap(np.asarray(page), x, y - curl * np.sin(x / 130), cv2.INTER_LINEAR, None, 1)
    photo = cv2.warpPerspective(bent, homography, (side, side), borderValue=95)

    def place(x, y):
        point = np.array([[[x, y + curl * np.sin(x / 130)]]], float)
        return cv2.perspectiveTransform(point, homography)[0, 0]

    return photographed(Image.fromarray(photo), shadow=0.25, noise=3), place


def form_file(page, fields, image=None):
    url = f"data:image/png;base64,{base64.b64encode(saved(page)).decode()}"
    return json.dumps({"format": 1, "image": image or url, "fields": fields}).encode()


def texts(cells):
    return [[cell.text for cell in row] for row in cells]


def detecting(monkeypatch, change):
    """Makes the detector err: `change` gets its detections, and those of each cell by position."""
    detect = transcript.detect

    def erring(levels):
        found = detect(levels)

        def at(row, column):
            left, top, right, bottom = cell_box(row, column)
            return next(d for d in found if left < d.box.x < right and top < d.box.y < bottom)

        return change(found, at)

    monkeypatch.setattr(transcript, "detect", erring)
