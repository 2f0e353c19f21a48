"""What is worked out once for a form: its features, and which of its ink is print."""

import cv2
import numpy as np

from inkwise.model.errors import BadInput, TooLarge
from inkwise.model.ink import Ink
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey, square
from inkwise.model.limits import Limits
from inkwise.model.reading.cores import Detection
from inkwise.model.reading.geometry import CORNERS, Box, similarity, warp
from inkwise.model.reading.transcript import Transcriber, Transcript
from inkwise.model.sheets.alignment import Aligner, print_of
from inkwise.model.sheets.cells import PLAINLY_PRINTED
from inkwise.model.sheets.darkness import resized
from inkwise.model.sheets.form import Form
from inkwise.model.sheets.writing import Writing

SIDE, LONGEST_SIDE = 1_100, 1_800
FIELD_SIDE = 24  # A template is kept large enough for most fields to be this many pixels high.
MOST_COVER = 2
INKED = 0.2  # From this strength on, a pixel is part of the print.
WORD_LENGTH = 1.5  # This is in heights. One glyph is much like any other in its place.
SAME_LABEL = 0.75  # A page that correlates this well with a printed label shows it.
LABEL_REACH = 3


class Template:
    """A form's picture at a working size, in whose pixels its boxes are."""

    def __init__(self, form: Form, transcriber: Transcriber, limits: Limits) -> None:
        page = _first_page(form, limits)
        boxes, longest = _boxes(form, page), max(page.grey.shape)
        shortest = np.median((boxes[:, 2:] - boxes[:, :2]).min(axis=1))
        zoom = float(np.clip(FIELD_SIDE / shortest, SIDE / longest, LONGEST_SIDE / longest))
        grey, self.boxes = resized(page.grey, zoom), boxes * zoom
        finest = Page(page.grey if zoom < 1 else grey)
        survey = transcriber.survey(finest)
        writing = Writing(Transcript(finest, survey, []), transcriber.recognise)
        is_written = np.zeros(grey.shape, np.uint8)
        self._print, rulings = print_of(grey), np.zeros(grey.shape, np.float32)
        self._labels: list[np.ndarray] = []
        onto = similarity(min(1, zoom))
        outlines = {own: _around(own.box.moved(onto)) for own in survey.detections}
        in_fields = [own for own, corners in outlines.items() if _touches(corners, self.boxes)]
        labels = _labels(in_fields, writing)
        for detection, corners in outlines.items():
            low, high = corners.min(axis=0), corners.max(axis=0)
            if detection in labels:
                self._labels.append(np.array([low, high]))
            elif detection in in_fields or detection.printed < 0.5:
                cv2.fillConvexPoly(is_written, corners.round().astype(np.int32), 1)
                _keep_rulings(self._print, rulings, low, high)
        self._print = np.where(is_written, rulings, self._print)
        self.align = Aligner(grey, is_written > 0, self.boxes)

    def without_labels(
        self, flat: Grey, origin: np.ndarray, zoom: float
    ) -> tuple[Grey, np.ndarray]:
        """Return a flattened page with the fields' labels painted out, and a mask of its print."""
        own = warp(self._print, similarity(zoom, *(-origin * zoom)), *flat.shape[::-1])
        clean, reach = flat.copy(), max(1, round(LABEL_REACH * zoom))
        for corners in self._labels:
            inner = np.subtract(flat.shape[::-1], reach)
            (left, top), (right, bottom) = (
                ((corners - origin) * zoom).clip(reach, inner).astype(int)
            )
            label = own[top:bottom, left:right]
            if label.size:
                _paint_out(
                    clean[top - reach : bottom + reach, left - reach : right + reach], label, zoom
                )
        return clean, own > INKED


def _keep_rulings(ink: np.ndarray, rulings: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    """Copy the straight lines that are longer than a box of writing, from in and around it."""
    width, height = (high - low).clip(high[1] - low[1]).astype(int) + 3
    (left, top), (right, bottom) = (low - height).clip(0).astype(int), (high + height).astype(int)
    area = np.s_[top : max(top, bottom), left : max(left, right)]
    for shape in [(height | 1, 1), (1, width | 1)] if ink[area].size else []:
        lines = cv2.morphologyEx(ink[area], cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        np.maximum(rulings[area], lines, out=rulings[area])


def _paint_out(window: Grey, label: np.ndarray, zoom: float) -> None:
    """Replace a label's strokes with paper, unless the window shows something else instead."""
    seen = cv2.resize(print_of(resized(window, 1 / zoom)), window.shape[::-1])
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(seen, label, cv2.TM_CCOEFF_NORMED))
    if best > SAME_LABEL:
        area = np.s_[y : y + label.shape[0], x : x + label.shape[1]]
        paper = cv2.morphologyEx(window, cv2.MORPH_CLOSE, square(round(13 * zoom) | 1))
        np.copyto(window[area], paper[area], where=label > INKED / 2)


def _touches(corners: np.ndarray, boxes: np.ndarray) -> bool:
    low, high = corners.min(axis=0), corners.max(axis=0)
    return bool(((low < boxes[:, 2:]) & (high > boxes[:, :2])).all(axis=1).any())


def _labels(in_fields: list[Detection], writing: Writing) -> set[Detection]:
    """Return the fields' print, without the neat digits that a filled-in sheet has among its own.

    One of those would be painted out of every sheet that has the same digit in its place.
    """
    labels = [own for own in in_fields if _is_label(own, writing)]
    return set(labels).difference(writing.neat_digits(labels, in_fields))


def _is_label(detection: Detection, writing: Writing) -> bool:
    """Tell whether writing is part of the form. A number must be plainly so: it may be an entry."""
    is_long = detection.box.width > WORD_LENGTH * detection.box.height
    is_word = is_long and not writing.has_number(detection)
    return detection.printed > (0.5 if is_word else PLAINLY_PRINTED)


def _first_page(form: Form, limits: Limits) -> Page:
    try:
        page = Ink.from_bytes(form.image, limits).page(1)
    except BadInput as error:
        raise type(error)(f"The form's image cannot be read. {error}") from None
    if page is None:
        raise BadInput("The form's image has no pages. Choose another.")
    return page


def _boxes(form: Form, page: Page) -> np.ndarray:
    """Return the fields' boxes in the page's pixels, without the little that may stick out."""
    given = np.array([field.box for field in form.fields]) / page.scale
    boxes = given.clip(0, page.grey.shape[::-1] * 2)
    is_outside = (2 * (boxes[:, 2:] - boxes[:, :2]) < given[:, 2:] - given[:, :2]).any(axis=1)
    if is_outside.any():
        height, width = (round(side * page.scale) for side in page.grey.shape)
        raise BadInput(
            f"The field {form.fields[is_outside.argmax()].name!r} lies outside the form's image, "
            f"which is {width} by {height} pixels. Give its box in those pixels."
        )
    if (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum() > MOST_COVER * page.grey.size:
        raise TooLarge(
            f"The fields cover the form over {MOST_COVER} times. Make their boxes smaller."
        )
    return boxes


def _around(box: Box) -> np.ndarray:
    """Return a box's corners, with room for the strokes that reach out of it."""
    return box.to_page(CORNERS * (box.width + 0.3 * box.height, 1.3 * box.height))
