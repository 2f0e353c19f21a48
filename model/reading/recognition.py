"""What the writing in a detected box says."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from inkwise.model.checkpoint import Header
from inkwise.model.ink.grey import Grey
from inkwise.model.networks.engine import Runner
from inkwise.model.reading.alphabet import SPACE
from inkwise.model.reading.cores import Detection
from inkwise.model.reading.crops import crop, field_of_view
from inkwise.model.reading.decoding import Decoded, Glyph, decode, glyphs_of
from inkwise.model.reading.geometry import Box
from inkwise.model.tasks import WIDEST_LINE

NARROWEST = 48  # Any reader's windows fit into this many columns.
TRAIL = 4  # At least this many black columns follow a line, as they do in training.
GLYPH_REACH = 0.55  # A glyph ends within this share of its line's width from the middle.
SURE, HOPELESS, PLAINLY_NONE = 0.97, 0.05, 0.8
ZOOMS = (0.86, 1.16)  # The further views take the box's height to be this many times as large.


@dataclass(frozen=True)
class View:
    """What the network made of one crop."""

    box: Box  # This is the part of the page that the crop shows.
    image: Grey
    probabilities: np.ndarray  # Its shape is (steps, symbols).
    stride: float  # One step is this many of the image's pixels.
    alphabet: str

    @cached_property
    def parts(self) -> list[Decoded]:
        return decode(self.probabilities, self.alphabet)

    def along(self, column: float) -> float:
        """Return how far a column of the image lies from the middle of the box, on the page."""
        return (column / self.image.shape[1] - 0.5) * self.box.width

    @cached_property
    def ink(self) -> np.ndarray:
        """It is 1 where the image has ink, and 0 elsewhere."""
        return (self.image > 128).view(np.uint8)

    def across(self, columns: slice, height: float) -> tuple[float, float]:
        """Return where the ink in some columns starts and ends, within a box of that height."""
        _, first, _, count = cv2.boundingRect(self.ink[:, columns])
        top, bottom = (
            _within(height / 2, (row / len(self.image) - 0.5) * self.box.height)
            for row in (first, first + (count or len(self.image)))
        )
        return top, max(bottom, top + height / 20)


@dataclass(frozen=True)
class Word:
    """A number, or other writing, with the probability of each text that it may be."""

    detection: Detection
    probabilities: dict[str, float]  # The text "" means that it is no number.
    text: str
    view: View  # This is the first that saw the text.
    part: Decoded
    is_suspect: bool = False  # Ink near it may belong to it, or it may belong elsewhere.

    @property
    def symbols(self) -> str:
        return self.part.beams[self.text].symbols

    @cached_property
    def glyphs(self) -> list[Glyph]:
        return glyphs_of(self.part.beams[self.text], self.view.probabilities, self.view.alphabet)

    @cached_property
    def glyph_boxes(self) -> list[Box]:
        """Neighbours are parted at the emptiest column between them, and fitted to their ink."""
        if not self.glyphs:
            return []
        view, whole = self.view, self.detection.box
        ink, rows = view.ink.sum(axis=0).tolist(), len(view.image)
        centres = [min(int(glyph.step * view.stride), len(ink) - 1) for glyph in self.glyphs]
        midway = np.interp(np.arange(len(ink)), centres, np.arange(len(centres))) % 1 - 0.5
        cost = midway**2 * (rows / 2) + ink
        cuts = [a + int(cost[a : max(a, b) + 1].argmin()) for a, b in pairwise(centres)]
        boxes = []
        for centre, (left, right) in zip(centres, pairwise([0, *cuts, len(ink)]), strict=True):
            left, right = max(left, centre - rows // 2), min(right, centre + rows // 2)
            floor = min(ink[left:right]) if right - left > rows / 2 else 0
            inked = [column for column in range(left, right) if ink[column] > floor] or [centre]
            ends = inked[0], inked[-1] + 1
            start, end = (_within(GLYPH_REACH * whole.width, view.along(column)) for column in ends)
            top, bottom = view.across(slice(*ends), whole.height)
            x, y = whole.point((start + end) / 2, (top + bottom) / 2)
            boxes.append(Box(x, y, end - start, bottom - top, whole.angle))
        return boxes

    @cached_property
    def box(self) -> Box:
        whole = self.detection.box
        if len(self.view.parts) == 1 or not self.glyphs:
            return whole
        along = whole.from_page(np.vstack([box.corners for box in self.glyph_boxes]))[:, 0]
        return whole.span(along.min(), along.max())


def _within(reach: float, distance: float) -> float:
    return min(max(distance, -reach), reach)


def _is_open(part: Decoded) -> bool:
    """Tell whether more views could change what becomes of a reading."""
    is_no_number = part.probabilities.get("", 0) > PLAINLY_NONE
    return HOPELESS < max(part.probabilities.values()) < SURE and not is_no_number


class LineRecognizer:
    def __init__(self, header: Header, run: Runner) -> None:
        self._header, self._run = header, run
        spec = header.members[0].spec
        self._step = max(1, round(spec.input_shape[1] / spec.plan[-1].output_shape[0]))

    def __call__(
        self, grey: Grey, detection: Detection, is_quick: bool = False, is_unspaced: bool = False
    ) -> list[Word]:
        """Return the words in a box. Doubtful ones are averaged over several views of it."""
        views = [self._view(grey, detection.box, detection.is_light, is_unspaced)]
        if not is_quick and any(map(_is_open, views[0].parts)):
            boxes = (replace(detection.box, height=detection.box.height * zoom) for zoom in ZOOMS)
            views += [self._view(grey, box, detection.is_light, is_unspaced) for box in boxes]
        count = Counter(len(view.parts) for view in views).most_common(1)[0][0]
        agreeing = [view for view in views if len(view.parts) == count]
        words = []
        for place in range(count):
            mean: dict[str, float] = {}
            for view in agreeing:
                for text, probability in view.parts[place].probabilities.items():
                    mean[text] = mean.get(text, 0) + probability / len(views)
            text = max(mean, key=mean.__getitem__)
            view = next(view for view in agreeing if text in view.parts[place].beams)
            words.append(Word(detection, mean, text, view, view.parts[place]))
        return words

    def _view(self, grey: Grey, box: Box, is_light: bool, is_unspaced: bool) -> View:
        header = self._header
        image = crop(grey, box, is_light, header.normaliser, WIDEST_LINE)
        logits, stride = self._logits(image)
        probabilities = header.calibration.probabilities(logits)
        if is_unspaced and (space := str(header.alphabet).find(SPACE)) >= 0:
            probabilities[:, -1] += probabilities[:, space]
            probabilities[:, space] = 0
        shown = field_of_view(box, header.normaliser)
        return View(shown, image, probabilities, stride, str(header.alphabet))

    def _logits(self, image: Grey) -> tuple[np.ndarray, float]:
        """Return each step's logits, and the pixels from one step to the next."""
        width = -(-max(image.shape[1] + TRAIL, NARROWEST) // self._step) * self._step
        padded = np.zeros((len(image), width), np.uint8)
        padded[:, : image.shape[1]] = image
        (logits,) = self._run(padded[None])
        stride = width / len(logits)
        return logits[: int(image.shape[1] / stride) + 1], stride
