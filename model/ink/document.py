"""Pages to read numbers from. Each remembers where its pixels lie in its source."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from inkwise.model.ink import decode, pdf, png, strokes
from inkwise.model.ink.checks import check_pages
from inkwise.model.ink.grey import Grey, flatten, shrink
from inkwise.model.ink.images import display_size, to_grey
from inkwise.model.limits import Limits

PAGE_PIXELS = 16_000_000  # larger pages are scaled down
DRAWN_HEIGHT = 48  # of a drawing's taller strokes, in pixels
LONGEST_DRAWN = 3_000


@dataclass(frozen=True)
class Page:
    grey: Grey
    scale: float = 1  # a pixel here, in the units of the source
    origin: tuple[float, float] = (0, 0)
    is_drawing: bool = False  # then those units may be of any size
    number: int = 1
    count: int = 1  # of the pages in its file

    @property
    def is_last(self) -> bool:
        return self.number == self.count


def file_pages(content: bytes, limits: Limits, first: int = 1) -> Iterator[Page]:
    """Yield the pages of a PDF or an image file, from page `first` on."""
    if pdf.is_pdf(content):
        rendered = enumerate(pdf.render(content, PAGE_PIXELS, limits, first), first)
        return (Page(grey, scale, number=n, count=count) for n, (grey, scale, count) in rendered)
    return _picture_pages(content, limits, first)


def array_page(values: np.ndarray) -> Page:
    """Return grey, RGB or RGBA bytes as a page."""
    grey = flatten(shrink(values, _longest_side(*values.shape[:2])))
    return Page(grey, values.shape[0] / grey.shape[0])


def image_page(image: Image.Image) -> Page:
    """Return a Pillow image as an upright page."""
    size = display_size(image)
    grey = to_grey(image, _longest_side(*size))
    return Page(grey, max(size) / max(grey.shape))


def drawing_page(lines: strokes.Strokes) -> Page:
    """Return strokes drawn so that digits have one height, however long the number is."""
    if not lines:
        return Page(strokes.draw(lines))
    points = np.concatenate(lines)
    longest = np.ptp(points, axis=0).max() or 1
    height = np.percentile([np.ptp(line[:, 1]) for line in lines], 85) or longest
    size = int(min(DRAWN_HEIGHT * longest / height, LONGEST_DRAWN))
    brush, margin = 0.08 * DRAWN_HEIGHT / size, DRAWN_HEIGHT / size
    x, y = points.min(axis=0) - longest * (margin + brush / 2)
    return Page(strokes.draw(lines, size, brush, margin), longest / size, (x, y), True)


def _longest_side(width: int, height: int) -> int:
    return math.ceil(max(width, height) * min(1, math.sqrt(PAGE_PIXELS / (width * height))))


def _picture_pages(content: bytes, limits: Limits, first: int) -> Iterator[Page]:
    if first == 1 and (grey := png.decode_plain(content, decode.LONGEST_SIDE, limits)) is not None:
        yield Page(grey)
        return
    with decode.opened(content, limits) as image:
        frames = decode.page_frames(image)
    check_pages(len(frames), limits)
    for number, frame in enumerate(frames[first - 1 :], first):
        with decode.opened(content, limits, frame) as image:  # closed before the page is read
            size = display_size(image)
            decode.draft(image, math.ceil(max(size) / _longest_side(*size)))
            grey = image_page(image).grey
        yield Page(grey, max(size) / max(grey.shape), number=number, count=len(frames))
