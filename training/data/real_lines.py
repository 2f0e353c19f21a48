"""Pictures of whole numbers, in which the shipped detector has found the writing."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import cv2
import numpy as np

from inkwise.model.errors import BadInput
from inkwise.model.ink.grey import Grey
from inkwise.model.networks.engine import runner
from inkwise.model.normaliser import Normaliser
from inkwise.model.reading.crops import WIDENING, crop
from inkwise.model.reading.detection import detect
from inkwise.model.reading.geometry import Box
from inkwise.model.reading.order import lines_of
from inkwise.model.reading.pyramid import Pyramid, load_detector
from inkwise.model.tasks import WIDEST_LINE
from inkwise.training.data.blocks import in_blocks
from inkwise.training.data.sample import NONE, Sample
from inkwise.training.progress import console
from inkwise.training.synthesis.scenes.scene import Entry
from inkwise.training.synthesis.texts import UNSAID, spelling
from inkwise.training.synthesis.writing import Writing

BLOCK = 500
LIFTED = Normaliser(size=56, fill=0.72)
GRAIN = 60  # Up to this level, a crop shows paper and not ink.
MOST_COVER = 0.4  # A crop with more ink than this has kept some of its paper.


@dataclass(frozen=True)
class RealLine:
    picture: Grey
    entry: Entry

    def lifted(self) -> Writing | None:
        """Return the ink without its paper, for other scenes; None if the two cannot be parted."""
        box = self.entry.box
        line = crop(self.picture, box, self.entry.is_light, LIFTED, WIDEST_LINE)
        ink = cv2.convertScaleAbs(cv2.subtract(line, GRAIN), alpha=255 / (235 - GRAIN))
        height = LIFTED.size * LIFTED.fill
        width = box.width / box.height * height * WIDENING
        margin = max(0, int((ink.shape[1] - width) / 2 - 0.12 * height))
        ink = ink[2:-2, margin : ink.shape[1] - margin]
        if not 0 < (ink > 20).mean() < MOST_COVER:
            return None
        own = Box(ink.shape[1] / 2, len(ink) / 2, width, height)
        return Writing(ink, own, self.entry.symbols, self.entry.places, spacing=0.2)


def locate_lines(samples: list[Sample]) -> list[RealLine]:
    """Return each number with its box."""
    numbers = [sample for sample in samples if sample.label != NONE]

    def locate(block: range) -> tuple[list[RealLine], list[str]]:
        lines, skipped = [], []
        for sample in numbers[block.start : block.stop]:
            try:
                lines.append(_located(sample))
            except BadInput as error:
                skipped.append(f"{sample.place}: {error}")
        return lines, skipped

    blocks = in_blocks(locate, len(numbers), BLOCK, "Finding the numbers")
    for reason in chain(*(skipped for _, skipped in blocks)):
        console.print(f"Skipped {reason}")
    return [line for lines, _ in blocks for line in lines]


def _located(sample: Sample) -> RealLine:
    """Where the detector finds no writing, the box is the whole picture."""
    page = sample.page()
    height, width = page.grey.shape
    symbols = spelling(sample.label).replace(UNSAID, "")
    whole = Box(width / 2, height / 2, width, 0.7 * height)
    entry = Entry(whole, symbols, np.full(len(symbols), np.nan))
    if found := detect(_pyramid()(page.grey, page.is_drawing)):
        rows = [[found[index] for index in row] for row in lines_of([own.box for own in found])]
        row = max(rows, key=lambda row: sum(own.score * own.box.area for own in row))
        main = max(row, key=lambda own: own.score * own.box.area)
        corners = np.vstack([own.box.corners for own in row if own.score > 0.7 * main.score])
        entry = replace(entry, box=Box.around(corners, main.box.angle), is_light=main.is_light)
    return RealLine(page.grey, entry)


@cache
def _pyramid() -> Pyramid:
    return Pyramid(runner(load_detector(), "cpu"))
