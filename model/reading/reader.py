"""Reads the numbers on a document's pages."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from inkwise.model.answers import Status
from inkwise.model.checkpoint import Header
from inkwise.model.errors import TooLarge
from inkwise.model.ink.document import Document, Page
from inkwise.model.ink.grey import Grey
from inkwise.model.limits import Limits
from inkwise.model.programs import Compiler, Program
from inkwise.model.reading.boxes import glyph_boxes
from inkwise.model.reading.decoding import decode
from inkwise.model.reading.layout import Region, find_lines
from inkwise.model.reading.results import Digit, Line, Number, Steps

if TYPE_CHECKING:
    from inkwise.model.networks.network import Network

WIDTHS = (64, 128, 256, 512, 1024)  # a program for each; a longer line is squeezed


def step_scores(networks: list["Network"], image: Any) -> Any:
    return networks[0](image[None] / 255)[0]


@dataclass
class LineReader:
    header: Header
    compiler: Compiler

    def __post_init__(self) -> None:
        self._programs: dict[int, Program] = {}

    def warm_up(self) -> None:
        for width in WIDTHS:
            self._chances(np.zeros((self.header.normaliser.size, width), np.uint8))

    def read(
        self, document: Document, min_confidence: float, limits: Limits, with_steps: bool
    ) -> list[Line]:
        enough = max(min_confidence, self.header.calibration.ok_confidence)
        lines = []
        for page_number, page in enumerate(document.pages, 1):
            found = find_lines(page.grey)
            if (count := sum(map(len, found))) > limits.max_marks:
                raise TooLarge(
                    f"Page {page_number} has {count:,} numbers and words, and the limit is "
                    f"{limits.max_marks:,}. Cut it into parts."
                )
            for regions in found:
                numbers = [self._number(region, page, enough, with_steps) for region in regions]
                lines.append(Line.of(page_number, numbers))
        return lines

    def _number(self, region: Region, page: Page, enough: float, with_steps: bool) -> Number:
        image = self.header.normaliser.line(region.darkness)
        if image.shape[1] > WIDTHS[-1]:
            image = cv2.resize(image, (WIDTHS[-1], len(image)), interpolation=cv2.INTER_AREA)
        chances, stride = self._chances(image)
        number = decode(chances)
        steps = Steps.of(image, chances, stride) if with_steps else None
        if not number.text:
            return Number(Status.NOT_A_DIGIT, "", 0.0, [], steps)
        centres = [glyph.step * stride for glyph in number.glyphs]
        boxes = glyph_boxes(region, page, centres, image.shape[1])
        digits = [
            Digit(int(glyph.symbol), round(glyph.confidence, 6), box)
            for glyph, box in zip(number.glyphs, boxes, strict=True)
            if glyph.symbol.isdigit()
        ]
        status = Status.OK if number.is_plain and number.confidence >= enough else Status.UNCERTAIN
        return Number(status, number.text, round(number.confidence, 6), digits, steps)

    def _chances(self, image: Grey) -> tuple[np.ndarray, float]:
        """Each symbol's chance at each step, and the pixels from one step to the next."""
        width = next(width for width in WIDTHS if width >= image.shape[1])
        padded = np.zeros((len(image), width), np.uint8)
        padded[:, : image.shape[1]] = image
        if width not in self._programs:
            self._programs[width] = self.compiler.compile(step_scores, padded)
        scores = np.asarray(self._programs[width](padded))
        stride = width / len(scores)
        return self.header.calibration.chances(scores[: int(image.shape[1] / stride) + 1]), stride
