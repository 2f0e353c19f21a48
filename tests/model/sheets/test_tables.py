"""Ruled tables, with no set-up."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from inkwise.model.reading.geometry import Box
from inkwise.model.reading.maps import STRIDE
from inkwise.model.sheets.rulings import Rulings
from inkwise.model.sheets.straightening import straightened
from tests.pictures import photographed
from tests.sheets import CORNER, SIZE, cell_box, detecting, on_desk, sheet, texts, write

MARKS = [["3", "3", "2", "", "8"], ["25", "", "40", "6", "375"], ["", "4", "", "52", "0"]]


@pytest.fixture
def read(shipped):
    return shipped("number").read


@pytest.mark.parametrize("turn", [0, -9, 90])
def test_a_photo_gives_each_cell_in_its_place(read, turn):
    photo, place = on_desk(sheet(MARKS), turn)
    reading = read(photo)
    (table,) = reading.tables
    assert texts(table.cells) == MARKS
    assert [cell.status for row in table.cells for cell in row if not cell.text] == ["blank"] * 4
    assert reading.text == "3 3 2 8\n25 40 6 375\n4 52 0"
    middle = np.reshape(table.cells[1][4].box, (2, 2)).mean(axis=0)
    assert middle == pytest.approx(place(*np.reshape(cell_box(1, 4), (2, 2)).mean(axis=0)), abs=4)


def test_a_merged_cell_is_in_its_first_position_and_words_are_no_number(read):
    rows = [["", None, None, "8"], ["2", "3", "", "4"], ["6", "52", None, None]]
    page = sheet(rows)
    ImageDraw.Draw(page).text((CORNER[0] + 60, CORNER[1] + 20), "Marks awarded", 0, font_size=26)
    (table,) = read(page).tables
    assert texts(table.cells) == [[text or "" for text in row] for row in rows]
    assert [cell.status for cell in table.cells[0][:3]] == ["not_a_digit", "blank", "blank"]


def test_columns_without_an_outer_ruling_count(read):
    rows = [["2", "30", "4"], ["5", "8", "6"], ["3", "42", "0"]]
    page = Image.new("L", SIZE, 255)
    canvas = ImageDraw.Draw(page)
    left, top, right, bottom = *CORNER, *cell_box(2, 2)[2:]
    for y in np.linspace(top, bottom, 4):
        canvas.line((left, y, right, y), 30, 2)
    for x in np.linspace(left, right, 4)[1:3]:
        canvas.line((x, top, x, bottom), 30, 2)
    for row, column in np.ndindex(3, 3):
        write(page, rows[row][column], cell_box(row, column))
    assert [texts(table.cells) for table in read(page).tables] == [rows]


def test_a_postcodes_boxes_are_one_number_and_no_table(read):
    page = Image.new("L", (400, 160), 255)
    for place, digit in enumerate("50823"):
        box = [70 + 50 * place, 50, 121 + 50 * place, 110]
        ImageDraw.Draw(page).rectangle(box, outline=60, width=2)
        write(page, digit, box, 40)
    reading = read(page)
    assert (reading.text, reading.tables) == ("50823", [])


@pytest.mark.parametrize("pitch", [24, 48])
def test_squared_paper_is_no_table(read, pitch):
    page = Image.new("L", (620, 460), 255)
    for at in range(17, 620, pitch):
        ImageDraw.Draw(page).line((at, 0, at, 460), 110, 2)
        ImageDraw.Draw(page).line((0, at, 620, at), 110, 2)
    for row, text in enumerate(["4820", "365", "2035"]):
        write(page, text, [100, 65 + 96 * row, 400, 113 + 96 * row])
    reading = read(photographed(page))
    assert reading.lines and not reading.tables


@pytest.mark.parametrize(("beside", "tables"), [("", 0), ("8", 1)])
def test_margins_make_a_table_only_if_they_part_writing(read, monkeypatch, beside, tables):
    detecting(monkeypatch, lambda found, _: [replace(own, printed=0) for own in found])
    lines = np.zeros((*SIZE[::-1], 2), np.uint8)
    for offset in (-1, 0):
        lines[90 + offset :: 60, :, 0] = lines[89:631, np.add((70, 190, 482), offset), 1] = 1
    maps = lines.reshape(-1, STRIDE, SIZE[0] // STRIDE, STRIDE, 2).max(axis=(1, 3))
    # The detector is made to take the paper's lines for a table's, as it sometimes does.
    monkeypatch.setattr(Rulings, "of", lambda survey: Rulings(survey.grey, 1, np.float32(maps)))
    page = Image.fromarray(255 - 200 * lines.max(axis=2))
    for row, text in enumerate(["4820", "365", "2035", "64"]):
        top = 150 + 60 * row
        write(page, text, [200, top, 400, top + 60])
        if beside:
            write(page, beside, [70, top, 190, top + 60])
    assert len(read(page).tables) == tables


def test_a_number_that_the_detector_missed_is_not_blank(read, monkeypatch):
    detecting(monkeypatch, lambda found, at: [own for own in found if own != at(1, 2)])
    reading = read(sheet(MARKS))
    cell = reading.tables[0].cells[1][2]
    assert (cell.text, cell.status, reading.status) == ("40", "uncertain", "uncertain")


def test_a_digit_that_the_detector_left_out_is_not_dropped(read, monkeypatch):
    def shortened(found, at):
        box = at(1, 4).box
        short = replace(at(1, 4), box=replace(box, x=box.x - box.width / 6, width=box.width * 0.62))
        return [short if own == at(1, 4) else own for own in found]

    detecting(monkeypatch, shortened)
    cell = read(sheet(MARKS)).tables[0].cells[1][4]
    assert cell.text == "375" or cell.status == "uncertain"


def test_marks_that_the_detector_ran_together_are_cut_at_the_rulings(read, monkeypatch):
    def merged(found, at):
        three = [at(0, column) for column in range(3)]
        box = Box.around(np.vstack([own.box.corners for own in three]))
        return [replace(three[0], box=box), *(own for own in found if own not in three)]

    detecting(monkeypatch, merged)
    reading = read(sheet(MARKS))
    assert texts(reading.tables[0].cells) == MARKS
    assert reading.lines[0].text == "3 3 2 8"


def test_a_number_on_a_ruling_is_in_doubt_on_both_sides(read):
    page = sheet(MARKS)
    write(page, "68", np.add(cell_box(1, 1), (0, 35, 0, 35)), 30)
    page.paste(255, np.add(cell_box(2, 1), (4, 24, -4, -4)).tolist())
    cells = read(page).tables[0].cells
    assert (cells[1][1].status, cells[2][1].status) == ("uncertain", "uncertain")


@settings(max_examples=12)
@given(st.floats(-0.2, 0.2), st.floats(0, 12), st.floats(-0.15, 0.15), st.integers(0, 2**16))
def test_broken_curves_are_joined_into_their_rulings(slope, curl, perspective, seed):
    rng, curves = np.random.default_rng(seed), []
    for level in range(0, 240, 30):
        x = np.arange(0, 800, 4.0)
        y = level * (1 + perspective * x / 800) + slope * x + curl * np.sin(x / 150)
        points = np.column_stack([x, y + rng.normal(0, 0.3, len(x))])
        gap = rng.integers(20, 160)
        curves += [points[:gap], points[gap + 20 :]]
    fit, rulings = straightened(curves)
    assert [len(own) for own in rulings] == [180] * 8
    assert max(np.std(fit.level_of(own)) for own in rulings) < 1
