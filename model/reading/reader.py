"""A document's pages in, and the answer out."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkwise.model.answers import Status
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.explain.encoding import data_url
from inkwise.model.ink.document import Page
from inkwise.model.limits import Limits
from inkwise.model.networks.engine import runner
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.reading import acceptance
from inkwise.model.reading.decoding import NUMBER, WELL_FORMED
from inkwise.model.reading.detection import is_ruled_between
from inkwise.model.reading.geometry import rotated, similarity, warp
from inkwise.model.reading.maps import Channel
from inkwise.model.reading.order import lines_of
from inkwise.model.reading.patterns import ANYTHING, Expectation, steered
from inkwise.model.reading.pyramid import Pyramid
from inkwise.model.reading.recognition import LineRecognizer, Word
from inkwise.model.reading.results import (
    Alternative,
    Digit,
    Line,
    Number,
    Reading,
    Steps,
    Table,
    Unread,
)
from inkwise.model.reading.suppression import DASH_REACH
from inkwise.model.reading.transcript import Transcriber, Transcript

MOST_ALTERNATIVES = 3
MAP_SIDE = 512


@dataclass(frozen=True)
class Options:
    min_confidence: float = 0
    with_steps: bool = False
    expected: Expectation = ANYTHING


class Reader:
    def __init__(
        self, name: str, checkpoint: Checkpoint, detector: Checkpoint, device: DeviceChoice
    ) -> None:
        self._name, self._version, self._header = name, checkpoint.version, checkpoint.header
        # In 8 bits the reader errs no more often, but the detector does.
        recogniser = LineRecognizer(checkpoint.header, runner(checkpoint, device, quantised=True))
        self.transcribe = Transcriber(Pyramid(runner(detector, device)), recogniser)

    def read(self, page: Page, options: Options, limits: Limits) -> Reading:
        """Return the answer for one page, without looking for tables."""
        return self.answer(self.transcribe(page, limits), options)

    def answer(
        self,
        transcript: Transcript,
        options: Options,
        tables: Sequence[Table] = (),
        rows: Sequence[list[Word]] = (),
    ) -> Reading:
        """Return a page's answer. The words of each of its tables' `rows` make one line."""
        page = transcript.page
        lines = [
            self._line(page.number, own, options)
            for own in self._numbers(transcript, options, rows)
        ]
        unread = [
            Unread(page.number, transcript.to_source(word.box.corners))
            for word in transcript.words
            if acceptance.is_unexplained(word)
        ]
        parts = [line.status for line in lines] + [Status.UNCERTAIN] * len(unread)
        parts += [cell.status for table in tables for row in table.cells for cell in row]
        parts += [Status.NOT_A_DIGIT] * any(own.score > 0.5 for own in transcript.survey.detections)
        maps = [_core_map(transcript)] if options.with_steps else None
        return replace(
            self._reading(lines, parts, options.min_confidence),
            unread=unread,
            tables=[*tables],
            maps=maps,
        )

    def join(self, pages: Sequence[Reading], min_confidence: float) -> Reading:
        """Return the answer for a document, from those for its pages."""
        lines = [line for page in pages for line in page.lines]
        statuses = [page.status for page in pages]
        return replace(
            self._reading(lines, statuses, min_confidence),
            pages=statuses,
            unread=[own for page in pages for own in page.unread],
            tables=[own for page in pages for own in page.tables],
            maps=[own for page in pages for own in page.maps or ()] or None,
        )

    def number(self, word: Word, transcript: Transcript, options: Options) -> Number:
        word = steered(word, options.expected)
        enough = max(options.min_confidence, self._header.calibration.ok_confidence)
        start, end = found.span() if (found := NUMBER.search(word.symbols)) else (0, 0)
        return Number(
            status=acceptance.status_of(word, enough, options.expected),
            text=word.text,
            confidence=acceptance.confidence(word, word.text),
            box=transcript.to_source(word.box.corners),
            printed=word.detection.printed > 0.5,
            alternatives=_alternatives(word),
            digits=[
                Digit(
                    int(glyph.symbol), round(glyph.confidence, 6), transcript.to_source(box.corners)
                )
                for glyph, box in zip(
                    word.glyphs[start:end], word.glyph_boxes[start:end], strict=True
                )
                if glyph.symbol.isdigit()
            ],
            steps=_steps(word) if options.with_steps else None,
        )

    def _reading(self, lines: list[Line], parts: list[Status], min_confidence: float) -> Reading:
        """Return some lines as the answer for one page, whose parts have these statuses."""
        confidences = (line.confidence for line in lines)
        status, confidence = acceptance.combined(parts, confidences, min_confidence)
        text = "\n".join(line.text for line in lines)
        return Reading(self._name, self._version, status, text, confidence, lines, [status], [])

    def _numbers(
        self, transcript: Transcript, options: Options, rows: Sequence[list[Word]]
    ) -> Iterator[list[Number]]:
        """Yield the numbers of each line that has any."""
        in_rows = {id(word) for row in rows for word in row}
        words = [w for w in transcript.words if id(w) not in in_rows]
        words = [w for w in words if acceptance.is_number(w) or w.symbols.endswith("-")]
        lines = ([words[index] for index in own] for own in lines_of([word.box for word in words]))
        for line in heapq.merge(lines, rows, key=lambda own: own[0].box.y):
            numbers = [
                self.number(
                    replace(word, is_suspect=True) if _is_minus(before, word, transcript) else word,
                    transcript,
                    options,
                )
                for before, word in zip([None, *line], line, strict=False)
                if acceptance.is_number(word)
            ]
            if numbers:
                yield numbers

    @staticmethod
    def _line(page: int, numbers: list[Number], options: Options) -> Line:
        status, confidence = acceptance.combined(
            (n.status for n in numbers), (n.confidence for n in numbers), options.min_confidence
        )
        digits = [digit for number in numbers for digit in number.digits]
        return Line(page, status, " ".join(n.text for n in numbers), confidence, digits, numbers)


def _alternatives(word: Word) -> list[Alternative]:
    """Return the word's own text and its likeliest rivals. Another spelling is no rival."""
    ranked = sorted(word.probabilities, key=word.probabilities.__getitem__, reverse=True)
    texts: dict[str, str] = {}
    for text in [word.text, *filter(WELL_FORMED.fullmatch, ranked)]:
        texts.setdefault(acceptance.meaning(text), text)
    best = list(texts.values())[:MOST_ALTERNATIVES]
    found = [Alternative(text, acceptance.confidence(word, text)) for text in best]
    return sorted(found, key=lambda own: -own.confidence)


def _is_minus(before: Word | None, word: Word, transcript: Transcript) -> bool:
    """Tell whether the word before a number is a dash that may belong to it."""
    if before is None or before.text or not before.symbols.endswith("-"):
        return False
    gap = (
        -word.box.from_page((before.box.x, before.box.y))[0]
        - (word.box.width + before.box.width) / 2
    )
    levels = transcript.survey.levels
    return gap < DASH_REACH * word.box.height and not is_ruled_between(before.box, word.box, levels)


def _steps(word: Word) -> Steps:
    view = word.view
    return Steps(
        data_url(view.image), view.stride, view.alphabet, view.probabilities.round(3).tolist()
    )


def _core_map(transcript: Transcript) -> str:
    """Return where the detector saw writing, at any scale, as a picture of the page's shape."""
    survey = transcript.survey
    height, width = survey.grey.shape
    zoom = min(1, MAP_SIDE / max(height, width))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    cores = [
        warp(level.maps[..., Channel.CORE].astype(np.float32), similarity(level.cell * zoom), *size)
        for level in survey.levels
    ]
    return data_url(rotated((255 * np.max(cores, axis=0)).astype(np.uint8), -survey.quarters)[0])
