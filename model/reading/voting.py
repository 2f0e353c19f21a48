"""Several looks at one number, made into one answer."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from inkwise.model.answers import Status
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey
from inkwise.model.reading.boxes import glyph_boxes
from inkwise.model.reading.decoding import Decoded
from inkwise.model.reading.layout import Region
from inkwise.model.reading.results import Digit, Number, Steps


@dataclass(frozen=True)
class Look:
    """What the network made of one picture of a region."""

    region: Region
    image: Grey
    chances: np.ndarray  # of each symbol at each step
    stride: float  # pixels of the image from one step to the next
    number: Decoded

    def as_number(self, page: Page, enough: float, with_steps: bool) -> Number:
        number = self.number
        steps = Steps.of(self.image, self.chances, self.stride) if with_steps else None
        if not number.text:
            return Number(Status.NOT_A_DIGIT, "", 0.0, [], steps)
        centres = [glyph.step * self.stride for glyph in number.glyphs]
        boxes = glyph_boxes(self.region, page, centres, self.image.shape[1])
        digits = [
            Digit(int(glyph.symbol), round(glyph.confidence, 6), box)
            for glyph, box in zip(number.glyphs, boxes, strict=True)
            if glyph.symbol.isdigit()
        ]
        status = Status.OK if number.is_plain and number.confidence >= enough else Status.UNCERTAIN
        return Number(status, number.text, round(number.confidence, 6), digits, steps)


def vote(looks: list[Look]) -> Look:
    """The first look that read the best text, with the confidence of them all.

    Odds are averaged and not chances, so that one clear view outweighs several poor ones.
    """
    odds: defaultdict[str, float] = defaultdict(float)
    for look in looks:
        chance = min(look.number.confidence, 1 - 1e-6)
        odds[look.number.text] += chance / (1 - chance) / len(looks)
    text = max(odds, key=odds.__getitem__)
    first = next(look for look in looks if look.number.text == text)
    confidence = odds[text] / (1 + sum(odds.values()))
    return replace(first, number=replace(first.number, confidence=confidence))


def is_better_whole(whole: Look, lines: list[list[Look]]) -> bool:
    """Whether the layout has broken up one number. Numbers that stand side by side stay apart."""
    numbers = [[look.number for look in line if look.number.text] for line in lines]
    if not whole.number.text or any(len(line) > 1 for line in numbers):
        return False
    in_pieces = [number.confidence for line in numbers for number in line]
    return whole.number.confidence > max(0.5, math.prod(in_pieces) if in_pieces else 0)
