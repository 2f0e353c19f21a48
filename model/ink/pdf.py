"""PDF files, rendered as a viewer shows them."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from inkwise.model.errors import BadInput
from inkwise.model.ink.checks import check_pages
from inkwise.model.ink.grey import Grey
from inkwise.model.limits import Limits

DPI = 200
# Viewers allow a kilobyte of text before the header. An image that quotes it is binary up to there.
HEADER = re.compile(rb"[^\x00\xff]{0,1024}%PDF")

_pdfium = threading.RLock()  # PDFium is not thread-safe


def is_pdf(content: bytes) -> bool:
    """Return whether the content starts as a PDF does."""
    return bool(HEADER.match(content))


def render(
    content: bytes, max_pixels: int, limits: Limits, first: int
) -> Iterator[tuple[Grey, float, int]]:
    """Yield each page with its filled-in fields, from page `first` on.

    With it come the size of its pixels in those of `DPI`, and the count of all the pages.
    """
    import pypdfium2

    try:
        with _pdfium:
            pdf = pypdfium2.PdfDocument(content)
        try:
            with _pdfium:
                pdf.init_forms()  # fields are drawn only if this comes before the page count
                count = len(pdf)
            check_pages(count, limits)
            for number in range(first - 1, count):
                with _pdfium, closing(pdf[number]) as page:
                    points = page.get_width() * page.get_height()
                    zoom = min(DPI / 72, math.sqrt(max_pixels / points))
                    with closing(page.render(zoom, grayscale=True)) as bitmap:
                        grey = np.array(bitmap.to_pil().convert("L"))
                yield grey, DPI / 72 / zoom, count
        finally:
            with _pdfium:
                pdf.close()
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError) as error:
        if getattr(error, "err_code", None) == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise BadInput("The PDF needs a password. Save a copy without one.") from error
        raise BadInput("The PDF is damaged or cut short. Save it again.") from error
