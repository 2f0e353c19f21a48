"""A page's writing, shared out among cells. What runs across a ruling is cut there."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from inkwise.model.reading import acceptance
from inkwise.model.reading.alphabet import has_numerals
from inkwise.model.reading.cores import Detection
from inkwise.model.reading.geometry import Box
from inkwise.model.reading.recognition import LineRecognizer, Word
from inkwise.model.reading.transcript import Transcript

# These are in heights of the writing.
OVERHANG = 0.4  # Writing may reach this far into the next cell and still be all in its own.
ASTRIDE = 0.1  # Writing whose middle is this near a level ruling may belong on either side.
CLEAR = 0.2  # A digit whose middle is this far from an upright ruling is plainly on one side.

LIKE_SIZE = 0.7  # The digits of one hand are at least this share of its usual height.
TALLEST = 1.7  # Writing that is this many times as high as a cell has run across rows.


class Writing:
    def __init__(self, transcript: Transcript, recognise: LineRecognizer) -> None:
        self._survey, self._recognise = transcript.survey, recognise
        self._words: defaultdict[Detection, list[Word]] = defaultdict(list)
        for word in transcript.words:
            self._words[word.detection].append(word)
        self.cut: set[Detection] = set()  # These reach up to a ruling, wherever their ink ends.
        boxes = (own.box for own in self._survey.detections)
        self._circles = np.reshape([(b.x, b.y, b.width / 2 + b.height) for b in boxes], (-1, 3))

    def words(self, detection: Detection) -> list[Word]:
        """Return what a box says, which is read only once. Plain printed words are not read."""
        if detection not in self._words:
            self._words[detection] = (
                [] if detection.is_printed_word else self._recognise(self._survey.grey, detection)
            )
        return self._words[detection]

    def unspaced(self, detection: Detection) -> list[Word]:
        """Return what a box says if no gap in it parts two numbers."""
        return self._recognise(self._survey.grey, detection, is_unspaced=True)

    def has_number(self, detection: Detection) -> bool:
        return any(map(acceptance.is_number, self.words(detection)))

    def neat_digits(self, labels: list[Detection], pieces: list[Detection]) -> list[Detection]:
        """Return the labels that are one digit, as large as the numbers in the other pieces.

        Print is told by its regularity, of which one digit shows too little.
        """
        if not (digits := list(filter(self._is_one_digit, labels))):
            return []
        heights = [own.box.height for own in pieces if own not in labels and self.has_number(own)]
        return [
            own for own in digits if heights and own.box.height >= LIKE_SIZE * np.median(heights)
        ]

    def near(self, frame: Box) -> list[Detection]:
        gaps = np.hypot(*(self._circles[:, :2] - (frame.x, frame.y)).T) - self._circles[:, 2]
        places = np.flatnonzero(gaps < np.hypot(frame.width, frame.height) / 2)
        return [self._survey.detections[place] for place in places]

    def pieces(self, frame: Box) -> tuple[list[Detection], bool]:
        """Return a cell's writing from left to right, and whether what belongs to it is unclear."""
        shares = [self._share(own, frame) for own in self.near(frame)]
        pieces = [piece for piece, _ in shares if piece]
        pieces.sort(key=lambda own: frame.from_page((own.box.x, own.box.y))[0])
        return pieces, any(is_unclear for _, is_unclear in shares)

    def _is_one_digit(self, detection: Detection) -> bool:
        symbols = "".join(word.symbols for word in self.words(detection))
        return len(symbols) == 1 and symbols.isdigit()

    def _share(self, detection: Detection, frame: Box) -> tuple[Detection | None, bool]:
        box = detection.box
        ends = frame.from_page(box.ends)
        start, end = ends[:, 0].tolist()
        left, right = max(start, -frame.width / 2), min(end, frame.width / 2)
        if end <= start or right - left < min(OVERHANG * box.height, (end - start) / 2):
            return None, False
        outside = abs(float(np.interp((left + right) / 2, *ends.T))) - frame.height / 2
        is_too_tall = box.height > TALLEST * frame.height and outside < box.height / 4
        is_astride = is_too_tall or abs(outside) < ASTRIDE * box.height
        is_unclear = is_astride and self.has_number(detection)
        if outside > 0 or (is_too_tall and not is_unclear):
            return None, is_unclear
        if max(left - start, end - right) < OVERHANG * box.height:
            return detection, is_unclear
        first, last = (np.array([left, right]) - start) / (end - start) - 0.5
        part = box.span(first * box.width, last * box.width)
        piece, is_badly_cut = self._cut(detection, part, frame)
        return piece, is_unclear or is_badly_cut

    def _cut(self, whole: Detection, part: Box, frame: Box) -> tuple[Detection, bool]:
        """Return a cell's part of longer writing, and whether it reads otherwise when alone."""
        glyphs = [
            (glyph.symbol, abs(frame.from_page((box.x, box.y))[0]) - frame.width / 2)
            for word in self.words(whole)
            for glyph, box in zip(word.glyphs, word.glyph_boxes, strict=True)
        ]
        if not glyphs:
            return whole, False
        inside = "".join(symbol for symbol, beyond in glyphs if beyond < 0)
        is_close = any(has_numerals(s) and abs(b) < CLEAR * part.height for s, b in glyphs)
        if len(inside) == len(glyphs):
            return whole, is_close
        piece = replace(whole, box=part)
        self.cut.add(piece)
        again = "".join(word.symbols for word in self.words(piece))
        return piece, is_close or (again != inside and has_numerals(again + inside))
