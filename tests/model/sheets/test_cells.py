"""The choice of a cell's guess."""

from dataclasses import replace

from inkwise.model.ink.document import image_page
from inkwise.model.limits import DEFAULT_LIMITS
from inkwise.model.sheets.cells import _as_number
from tests.pictures import written


def test_digits_that_were_read_box_by_box_keep_their_guess(shipped):
    """Their probabilities are those of the boxes, and lack texts of the line's beams."""
    (word,) = shipped("number")._reader.transcribe(image_page(written("65")), DEFAULT_LIMITS).words
    beams = word.part.beams | {"6/5": word.part.beams["65"]}
    joined = replace(word, probabilities={"65": 1.0}, part=replace(word.part, beams=beams))
    assert _as_number(joined).text == "65"
