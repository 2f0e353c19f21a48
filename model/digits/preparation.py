"""The one way in which ink becomes a classifier's input, for training and serving alike."""

from collections.abc import Iterable

from inkwise.model.digits.framing import closed_up, frame
from inkwise.model.digits.marks import Marks, isolate
from inkwise.model.digits.paper import COARSE, is_one_mark, without_plain_paper
from inkwise.model.digits.segmenter import Observer, segment
from inkwise.model.errors import BadInput
from inkwise.model.ink import Ink
from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser


def _ignore(step: str, picture: Grey) -> None:
    pass


def normalise(ink: Ink, settings: Normaliser, observe: Observer = _ignore) -> Grey | None:
    """Return light ink on black, centred in a square, or None if the picture is blank."""
    writing = crop_writing(ink, observe)
    if writing is None:
        return None
    framed = frame(writing, settings)
    observe("centred", framed)
    return framed


def normalise_each(
    inks: Iterable[Ink | BadInput], settings: Normaliser
) -> list[Grey | BadInput | None]:
    """Return each picture normalised. An error in place of one stays in its place."""
    return [ink if isinstance(ink, BadInput) else normalise(ink, settings) for ink in inks]


def crop_writing(ink: Ink, observe: Observer = _ignore) -> Grey | None:
    """Return the writing alone, light on black, or None if the picture is blank."""
    observe("picture", ink.grey)
    if (marks := _marks_in(ink.grey, observe)) is None or marks.are_dust_in(ink.grey):
        return None
    writing = closed_up(marks.ink)
    observe("cropped", writing)
    return writing


def _marks_in(grey: Grey, observe: Observer) -> Marks | None:
    """Return the writing's marks. A clean drawing needs no network to find them."""
    if (darkness := without_plain_paper(grey)) is not None:
        marks = isolate(darkness)
        is_coarse = max(grey.shape) <= COARSE
        if marks is None or is_coarse or (is_one_mark(marks.ink) and marks.are_alone_in(darkness)):
            observe("paper removed", darkness)
            return marks
    return segment(grey, observe)
