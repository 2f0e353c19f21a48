"""All the writing on one page, found and read, with the page turned upright."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, cycle

import numpy as np

from inkwise.model.errors import TooLarge
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey
from inkwise.model.limits import Limits
from inkwise.model.reading.acceptance import confidence
from inkwise.model.reading.cores import CORE_THRESHOLD, Detection
from inkwise.model.reading.detection import detect
from inkwise.model.reading.geometry import rotated, rotation
from inkwise.model.reading.maps import Channel
from inkwise.model.reading.pyramid import Level, Pyramid
from inkwise.model.reading.recognition import LineRecognizer, Word
from inkwise.model.reading.surroundings import with_flanks, with_fractions_doubted

SAMPLE = 10  # This many boxes decide which way is up.
# A page is turned if it then gives this many times as many digits, and this many more.
TURN_ODDS, TURN_LEAD = 2, 1.5


@dataclass(frozen=True)
class Survey:
    """What the detector found on a page that was turned clockwise by some quarters."""

    quarters: int
    grey: Grey
    levels: list[Level]
    detections: list[Detection]

    @property
    def sample(self) -> list[Detection]:
        """The boxes that are most surely handwritten digits. Long print may pass for digits."""
        ranked = sorted(self.detections, key=lambda d: d.score * d.numerals * (d.printed - 1))
        return ranked[:SAMPLE]

    def mass(self, channel: Channel) -> int:
        return sum(int(np.count_nonzero(level.maps[..., channel] > 0.5)) for level in self.levels)


@dataclass(frozen=True)
class Transcript:
    page: Page
    survey: Survey
    words: list[Word]

    def on_page(self, points: np.ndarray) -> np.ndarray:
        """Return the survey's points on the page as it lies."""
        if not self.survey.quarters:
            return points
        back = rotation(self.survey.grey.shape, -self.survey.quarters)
        return points @ back[:, :2].T + back[:, 2]

    def to_source(self, points: np.ndarray) -> list[float]:
        """Return left, top, right and bottom around points of the upright page, in its source."""
        page = self.page
        xs, ys = self.on_page(points).T.tolist()
        bounds = min(xs), min(ys), max(xs), max(ys)
        edges = [
            min(max(edge, 0), side) * page.scale + origin
            for edge, side, origin in zip(bounds, cycle(page.grey.shape[::-1]), cycle(page.origin))
        ]
        return [float(f"{edge:.9g}") if self.page.is_drawing else round(edge) for edge in edges]


@dataclass(frozen=True)
class Transcriber:
    pyramid: Pyramid
    recognise: LineRecognizer

    def __call__(self, page: Page, limits: Limits) -> Transcript:
        survey = self.survey(page)
        read = {found: self.recognise(survey.grey, found) for found in survey.sample}
        as_it_lies = _legibility(chain(*read.values()))
        if not page.is_drawing and (turned := self._turned(page, survey, as_it_lies)):
            survey, read = turned, {}
        if (count := len(survey.detections)) > limits.max_marks:
            raise TooLarge(
                f"Page {page.number} has {count:,} numbers and words, and the limit is "
                f"{limits.max_marks:,}. Cut it into parts."
            )
        recognise = partial(self.recognise, survey.grey)
        corners, words = np.array([found.box.corners for found in survey.detections]), []
        for found in survey.detections:
            if not found.is_printed_word:
                own = read.get(found) or recognise(found, found.score < CORE_THRESHOLD)
                words += with_flanks(own, survey.grey, survey.levels, corners, recognise)
        words = with_fractions_doubted(words, survey.grey)
        return Transcript(page, survey, words)

    def survey(self, page: Page, quarters: int = 0) -> Survey:
        grey = rotated(page.grey, quarters)[0]
        levels = self.pyramid(grey, page.is_drawing)
        return Survey(quarters, grey, levels, detect(levels))

    def _turned(self, page: Page, survey: Survey, as_it_lies: float) -> Survey | None:
        """Return the survey of the page turned, if it reads far better so."""
        rivals = {}
        if as_it_lies < sum(map(_promise, survey.sample)) / 2:
            rivals[2] = self._glance(survey, is_flipped=True) - TURN_ODDS * as_it_lies
        level, sideways = survey.mass(Channel.CORE), survey.mass(Channel.SIDEWAYS)
        if sideways > level / 2:
            # The more the detector sees sideways, the less the reader has to show.
            survey, bar = self.survey(page, 1), min(TURN_ODDS, level / sideways) * as_it_lies
            rivals |= {1: self._glance(survey, False) - bar, 3: self._glance(survey, True) - bar}
        if max(rivals.values(), default=0) < TURN_LEAD:
            return None
        best = max(rivals, key=rivals.__getitem__)
        return survey if best == survey.quarters else self.survey(page, best)

    def _glance(self, survey: Survey, is_flipped: bool) -> float:
        """Return the legibility of a survey's sample, as it is or upside down."""
        boxes = (
            replace(own, box=own.box.flipped()) if is_flipped else own for own in survey.sample
        )
        return _legibility(chain(*(self.recognise(survey.grey, own, True) for own in boxes)))


def _legibility(words: Iterable[Word]) -> float:
    """Return how many digits are expected to be read right."""
    return sum(confidence(word, word.text) * sum(map(str.isdigit, word.text)) for word in words)


def _promise(detection: Detection) -> float:
    """Return roughly how many digits a box holds."""
    return detection.score * detection.numerals * max(1, detection.box.width / detection.box.height)
