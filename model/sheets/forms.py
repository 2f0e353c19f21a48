"""A page of a form in, and its fields out."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from inkwise.model.answers import Status
from inkwise.model.ink.document import Page
from inkwise.model.limits import Limits
from inkwise.model.reading import acceptance
from inkwise.model.reading.reader import Options, Reader
from inkwise.model.reading.results import NO_MATCH, FormPage
from inkwise.model.reading.transcript import Transcript
from inkwise.model.sheets.cells import CellReader
from inkwise.model.sheets.darkness import resized
from inkwise.model.sheets.form import Form
from inkwise.model.sheets.template import Template
from inkwise.model.sheets.warps import Warp

KEPT_TEMPLATES = 4
MARGIN = 48  # The detector sees this many of the template's pixels around the fields.
FIELD_HEIGHT = 40  # Smaller fields are enlarged to this many pixels.
MOST_PIXELS = 4_000_000


@dataclass(frozen=True)
class FlatTranscript(Transcript):
    """The writing on a flattened part of a page, whose boxes are reported on the page itself."""

    warp: Warp
    origin: np.ndarray
    zoom: float

    def on_page(self, points: np.ndarray) -> np.ndarray:
        return self.warp(points / self.zoom + self.origin)


class FormReader:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._templates = lru_cache(KEPT_TEMPLATES)(self._template)

    def template(self, form: Form, limits: Limits) -> Template:
        """Return a form's template, which is made only once for a pile of its sheets."""
        return self._templates(form, limits.max_bytes, limits.max_pixels, limits.max_pages)

    def __call__(self, page: Page, form: Form, min_confidence: float, limits: Limits) -> FormPage:
        template = self.template(form, limits)
        alignment = template.align(page.grey)
        if alignment is None:
            return FormPage(page.number, NO_MATCH, {})
        transcript, is_print = self._flattened(page, template, alignment.warp)
        origin, zoom = transcript.origin, transcript.zoom
        quads = (template.boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] - origin) * zoom
        cells = CellReader(self._reader, transcript, quads, is_print)
        fields = {}
        for field, quad, is_in_place in zip(form.fields, quads, alignment.is_in_place, strict=True):
            corners = transcript.on_page(quad)
            is_shown = np.allclose(corners, corners.clip(0, page.grey.shape[::-1]), atol=4)
            options = Options(min_confidence, expected=field)
            fields[field.name] = cells.read(quad, options, not (is_in_place and is_shown)).cell
        # Words where a number was asked for need a look.
        statuses = (
            Status.UNCERTAIN if own.status == Status.NOT_A_DIGIT else own.status
            for own in fields.values()
        )
        rotation = alignment.warp.rotation_at(template.boxes.reshape(-1, 2).mean(axis=0))
        return FormPage(page.number, acceptance.combined(statuses, [], 0)[0], fields, rotation)

    def _template(self, form: Form, max_bytes: int, max_pixels: int, max_pages: int) -> Template:
        limits = Limits(max_bytes=max_bytes, max_pixels=max_pixels, max_pages=max_pages)
        return Template(form, self._reader.transcribe, limits)

    def _flattened(
        self, page: Page, template: Template, warp: Warp
    ) -> tuple[FlatTranscript, np.ndarray]:
        """Return the survey of the fields, flat and in the page's detail, and a mask of print."""
        boxes = template.boxes
        origin = boxes[:, :2].min(axis=0) - MARGIN
        size = boxes[:, 2:].max(axis=0) + MARGIN - origin
        detail = warp.zoom_at(origin + size / 2)
        wanted = max(detail, FIELD_HEIGHT / float(np.quantile(boxes[:, 3] - boxes[:, 1], 0.25)))
        zoom = min(wanted, float(np.sqrt(MOST_PIXELS / size.prod())))
        shrink = min(1, zoom / max(detail, 1e-3))
        shape = tuple((size[::-1] * zoom).astype(int).tolist())
        flat = warp.flattened(resized(page.grey, shrink), shrink, shape, origin, zoom)
        clean, is_print = template.without_labels(flat, origin, zoom)
        survey = self._reader.transcribe.survey(Page(clean))
        return FlatTranscript(page, survey, [], warp, origin, zoom), is_print
