"""What one cell of a table, or one field of a form, holds."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from inkwise.model.answers import Status
from inkwise.model.reading import acceptance
from inkwise.model.reading.cores import Detection
from inkwise.model.reading.decoding import BEAM_WIDTH
from inkwise.model.reading.geometry import Box
from inkwise.model.reading.reader import Options, Reader
from inkwise.model.reading.recognition import SURE, Word
from inkwise.model.reading.results import Cell
from inkwise.model.reading.transcript import Transcript
from inkwise.model.sheets.blots import find_blots
from inkwise.model.sheets.frames import frame_of, is_level_with, line_through, within
from inkwise.model.sheets.writing import Writing

CONCEIVABLE = 0.12  # Writing that is this likely to be a number is shown to someone.
PLAINLY_PRINTED = 0.8
SAME_INK = 0.25  # A blot and a box that share this much of the smaller are the same writing.


@dataclass(frozen=True)
class Content:
    cell: Cell
    words: list[Word]


class CellReader:
    """Takes a cell's entry from the page's detections, and reads again what they do not settle."""

    def __init__(
        self, reader: Reader, transcript: Transcript, quads: np.ndarray, is_known: np.ndarray
    ) -> None:
        """Each quad runs clockwise from its top left. `is_known` masks rulings and print."""
        self._reader, self._transcript = reader, transcript
        self._writing = Writing(transcript, reader.transcribe.recognise)
        corners = quads.reshape(-1, 2)
        found = self._writing.near(Box.around(corners))
        usual = float(np.median([frame_of(quad).height for quad in quads]))
        heights = [own.box.height for own in found if own.printed < 0.5]
        self._height = min(usual, float(np.median(heights))) if heights else usual / 2
        self._blots, self._strays = find_blots(
            transcript.survey.grey, is_known, [own.box for own in found], self._height, corners
        )

    def read(self, quad: np.ndarray, options: Options, is_suspect: bool = False) -> Content:
        frame, box = frame_of(quad), self._transcript.to_source(quad)
        pieces, is_unclear = self._writing.pieces(frame)
        labels = list(filter(self._is_label, pieces))
        # What looks printed may be a neat digit of the number beside it, so it is not dropped.
        neat = self._writing.neat_digits(labels, pieces)
        labels = [own for own in labels if own not in neat]
        words, has_print = self._words(pieces, labels, frame, options)
        is_suspect |= is_unclear or bool(neat)
        if guesses := list(filter(_may_be_a_number, words)):
            best = max(guesses, key=lambda word: (acceptance.is_number(word), word.box.area))
            is_suspect |= len(words) > 1 or not acceptance.is_number(best)
            entry = replace(_as_number(best), is_suspect=True) if is_suspect else best
            if entry.text:
                cell = replace(self._reader.number(entry, self._transcript, options), box=box)
                kept = replace(entry, text=best.text) if entry.text != best.text else entry
                return Content(cell, [kept if word is best else word for word in words])
        if is_suspect:
            return Content(empty_cell(box, Status.UNCERTAIN, 0), words)
        status = Status.NOT_A_DIGIT if words or has_print else Status.BLANK
        absence = min((word.probabilities.get("", 0) for word in words), default=1)
        return Content(empty_cell(box, status, round(absence, 6)), words)

    def _words(
        self, pieces: list[Detection], labels: list[Detection], frame: Box, options: Options
    ) -> tuple[list[Word], bool]:
        """Return the words of a cell's entry, and whether the cell also has print."""
        words = self._entry([own for own in pieces if own not in labels], frame, options)
        # Where the detector's box gave nothing, the ink inside that box is unexplained too.
        is_boxed = bool(pieces) and not labels
        words = words or self._missed(self._blots if is_boxed else self._strays, frame)
        # A printed number is an entry if it stands alone. Among words, it is part of a heading.
        if not words and all(map(self._is_only_numbers, labels)):
            return self._entry(labels, frame, options), False
        return words, bool(labels)

    def _is_label(self, piece: Detection) -> bool:
        return piece.printed >= (PLAINLY_PRINTED if self._writing.has_number(piece) else 0.5)

    def _is_only_numbers(self, piece: Detection) -> bool:
        words = self._writing.words(piece)
        return bool(words) and all(map(acceptance.is_number, words))

    def _entry(self, pieces: list[Detection], frame: Box, options: Options) -> list[Word]:
        words = [w for own in pieces for w in self._writing.words(own) if self._is_real(w, frame)]
        if not any(map(_may_be_a_number, words)):
            return words
        line = max((word.detection for word in words), key=lambda own: own.box.area)
        strays = [own for own in within(self._strays, frame) if is_level_with(own, line.box, frame)]
        boxes = [word.detection.box for word in words] + strays
        if len(boxes) == 1:
            return [self._confirmed(words[0], frame)]
        if not all(is_level_with(box, line.box, frame) for box in boxes):
            return words
        line = replace(line, box=line_through(boxes, frame), score=1)
        return self._joined(words, line, options)

    def _ink_of(self, word: Word, frame: Box) -> list[Box]:
        box = word.detection.box
        blots = within(self._blots, frame)
        return [b for b in blots if b.intersection(box) > SAME_INK * min(b.area, box.area)]

    def _is_real(self, word: Word, frame: Box) -> bool:
        """Tell whether a word is more than grain, or what shows through from the back."""
        if acceptance.is_number(word):
            return True
        is_seen = word.detection.score >= acceptance.CLEAR_CORE or self._ink_of(word, frame)
        return bool(is_seen and (word.symbols or _may_be_a_number(word)))

    def _confirmed(self, word: Word, frame: Box) -> Word:
        """Return a lone word in the light of its ink: it is surely there, and this is its size."""
        if acceptance.confidence(word, word.text) >= SURE or not (ink := self._ink_of(word, frame)):
            return word
        seen = replace(word.detection, score=1)
        if word.probabilities[word.text] < SURE:
            known = word.glyph_boxes if word.detection in self._writing.cut else [seen.box]
            box = Box.around(np.vstack([own.corners for own in [*known, *ink]]), seen.box.angle)
            again = self._writing.unspaced(replace(seen, box=box))
            if len(again) == 1 and again[0].text:
                return replace(again[0], is_suspect=again[0].text != word.text)
        return replace(word, detection=seen)

    def _joined(self, words: list[Word], line: Detection, options: Options) -> list[Word]:
        """Return as one number the digits in a row of boxes, or in groups.

        It is suspect unless it reads the same as a whole and piece by piece.
        """
        whole, *others = self._writing.unspaced(line)
        if others or not acceptance.is_number(whole):
            return [replace(word, is_suspect=True) for word in words]
        is_same = whole.text == "".join(word.text for word in words)
        in_turn = _in_turn(words)
        if (
            is_same
            and len(words) > 1
            and in_turn.get(whole.text, 0) > whole.probabilities[whole.text]
        ):
            whole = replace(whole, probabilities=in_turn)
        # A gap between longer groups may part two numbers, unless a pattern says what to expect.
        is_one = (
            all(len(word.text) == 1 for word in words)
            or bool(options.expected.pattern)
            or len(self._writing.words(line)) == 1
        )
        is_plain = is_same and is_one and all(word.text for word in words)
        return [replace(whole, is_suspect=not is_plain)]

    def _missed(self, blots: np.ndarray, frame: Box) -> list[Word]:
        """Return what the recogniser makes of ink that the detector passed over."""
        if not (strays := within(blots, frame)):
            return []
        box = line_through(strays, frame)
        box = replace(box, height=max(box.height, 0.8 * self._height))
        words = self._writing.unspaced(Detection(box, 1, 0.5, 0, False))
        return [replace(w, is_suspect=True) for w in words if w.symbols or _may_be_a_number(w)]


def empty_cell(box: list[float], status: Status = Status.BLANK, confidence: float = 1.0) -> Cell:
    return Cell(status, "", confidence, box, False, [], [])


def _may_be_a_number(word: Word) -> bool:
    return acceptance.is_number(word) or word.probabilities.get("", 0) < 1 - CONCEIVABLE


def _in_turn(words: list[Word]) -> dict[str, float]:
    """Return the probabilities of the likeliest texts that words spell one after another."""
    joint = {"": 1.0}
    for word in words:
        so_far, joint = sorted(joint.items(), key=lambda own: -own[1])[:BEAM_WIDTH], {}
        for (start, p), (text, q) in product(so_far, word.probabilities.items()):
            joint[start + text] = joint.get(start + text, 0) + p * q
    return joint


def _as_number(word: Word) -> Word:
    """Return a word with its likeliest text that is a number, if it has any."""
    if word.text:
        return word
    texts = filter(None, word.part.beams)
    return replace(word, text=max(texts, key=word.probabilities.__getitem__, default=""))
