"""A document's pages as pictures that any browser can show, to draw a reading's boxes on."""

from typing import Any

from inkwise.model.errors import BadInput
from inkwise.model.explain.encoding import data_url
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import shrink


def page_preview(ink: Ink, number: int, longest_side: int) -> dict[str, Any]:
    """Return a page, counted from 1, as a data URL with its size in the units of boxes."""
    page = ink.page(number)
    if page is None:
        raise BadInput(f"The file has no page {number}. Ask for an earlier one.")
    return {
        "image": data_url(shrink(page.grey, longest_side)),
        "size": [float(side * page.scale) for side in page.grey.shape[::-1]],
        "is_last": page.is_last,
        "count": page.count,
    }
