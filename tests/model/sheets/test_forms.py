"""Forms: their files, and their fields on other sheets."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inkwise.model import BadInput
from inkwise.model.sheets.form import Form
from tests.pictures import saved
from tests.sheets import CORNER, SIZE, cell_box, detecting, form_file, on_desk, sheet, write

FIELDS = [
    {"name": "first", "box": cell_box(0, 0)},
    {"name": "empty", "box": cell_box(0, 1)},
    {"name": "mark", "box": cell_box(1, 3), "min": 0, "max": 50},
    {"name": "code", "box": [70, 440, 270, 500]},
    {"name": "weight", "box": [340, 440, 620, 500]},
]
EXPECTED = {"first": "3", "empty": "", "mark": "42", "code": "0825", "weight": "64"}


def filled(first="3", second="", mark="42", code="0825", weight="64"):
    page = sheet([[first, second, "", "8", ""], ["", "6", "", mark, "5"], [""] * 5])
    canvas = ImageDraw.Draw(page)
    for place in range(4):
        box = [70 + 50 * place, 440, 121 + 50 * place, 501]
        canvas.rectangle(box, outline=30, width=2)
        if code:
            write(page, code[place], box, 38)
    canvas.rectangle(FIELDS[4]["box"], outline=30, width=2)
    canvas.text((350, 458), "Kilograms", 0, font_size=22)
    if weight:
        write(page, weight, [490, 440, 610, 500])
    return page


FORM = Form.from_bytes(form_file(filled("8", "25", "6", "4430", "35"), FIELDS))


@pytest.fixture
def read(shipped):
    return lambda source, form=FORM: shipped("number").read_form(source, form).pages[0]


def entries(page):
    return {name: cell.text for name, cell in page.fields.items()}


@pytest.mark.parametrize("turn", [4, 130, 270])
def test_a_photo_at_any_rotation_gives_the_fields(read, turn):
    photo, place = on_desk(filled(), turn)
    page = read(photo)
    assert entries(page) == EXPECTED
    assert page.fields["empty"].status == "blank"
    assert page.rotation == pytest.approx(360 - turn, abs=3)
    middle = np.reshape(page.fields["mark"].box, (2, 2)).mean(axis=0)
    assert middle == pytest.approx(place(*np.reshape(cell_box(1, 3), (2, 2)).mean(axis=0)), abs=4)


def test_the_forms_own_print_and_boxes_are_no_entry(read):
    page = read(on_desk(filled("", "", "", "", ""))[0])
    assert {cell.status for cell in page.fields.values()} == {page.status} == {"blank"}


def test_a_neat_digit_that_looks_printed_is_not_dropped(read, monkeypatch):
    def last_is_printed(found, _):
        digits = [own for own in found if own.box.width < own.box.height]
        last = max(digits, key=lambda own: own.box.x)
        return [
            replace(own, printed=0.9 * (own == last)) if own in digits else own for own in found
        ]

    detecting(monkeypatch, last_is_printed)
    page = sheet([["3", "", "", "", ""], ["", "", "", "6", "5"], [""] * 5])
    form = Form.from_bytes(form_file(page, [{"name": "code", "box": cell_box(1, 3, 2)}]))
    cell = read(page, form).fields["code"]
    assert (cell.text, cell.status) == ("65", "uncertain")


def test_a_field_out_of_its_range_is_in_doubt(read):
    page = read(filled(mark="83"))
    assert (page.fields["mark"].status, page.status) == ("uncertain", "uncertain")
    assert page.fields["mark"].alternatives[0].text == "83"


def test_a_field_that_is_covered_or_cut_off_is_not_blank(read):
    page = filled()
    page.paste(235, (CORNER[0] - 20, CORNER[1] - 25, CORNER[0] + 135, CORNER[1] + 95))
    fields = read(page.crop((0, 0, 560, SIZE[1]))).fields
    assert (fields["first"].status, fields["weight"].status) == ("uncertain", "uncertain")
    assert fields["code"].text == "0825"


def test_a_grid_that_is_one_column_off_is_never_read_in_the_old_places(read):
    page, top = filled(), CORNER[1] - 5
    page.paste(page.crop((0, top, 640, top + 225)), (110, top))
    page.paste(255, (0, top, 110, top + 225))
    fields = read(page).fields
    assert all(c.text == EXPECTED[name] or c.status == "uncertain" for name, c in fields.items())


def other_layout():
    page = sheet([])
    for at in range(5):
        ImageDraw.Draw(page).rectangle((95, 235 + 52 * at, 645, 288 + 52 * at), None, 30, 2)
        write(page, "24", [100, 235 + 52 * at, 200, 288 + 52 * at])
    return page


@pytest.mark.parametrize(
    "other", [other_layout(), Image.new("L", SIZE, 255), Image.new("L", (1, 1))]
)
def test_another_page_does_not_match_even_under_the_same_title(read, other):
    page = read(other)
    assert (page.status, page.fields) == ("no_match", {})


def test_a_forms_image_may_lie_beside_it_but_is_not_opened_for_bytes(tmp_path):
    (tmp_path / "a.png").write_bytes(FORM.image)
    content = form_file(filled(), FIELDS, "a.png")
    (tmp_path / "form.json").write_bytes(content.decode().encode("utf-16"))
    assert Form.load(tmp_path / "form.json") == FORM
    with pytest.raises(BadInput, match="must be a data URL"):
        Form.from_bytes(form_file(filled(), FIELDS, str(tmp_path / "a.png")))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format"),
        ({"fields": []}, "at least 1"),
        ({"fields": FIELDS[:1] * 2}, "2 fields are named 'first'"),
        ({"fields": FIELDS[:1] * 9_000}, "1,000 fields"),
        ({"fields": [{"name": " ", "box": [0, 0, 9, 9]}]}, "name"),
        ({"fields": [{"name": "a", "box": [50, 50, 20, 20]}]}, "left, top, right and bottom"),
        ({"fields": [{"name": "a", "box": [900, 0, 990, 50]}]}, "720 by 640"),
        ({"fields": [{"name": n, "box": [0, 0, *SIZE]} for n in "abc"]}, "over 2 times"),
        ({"fields": [FIELDS[0] | {"patern": "1"}]}, "patern: unknown key"),
        ({"fields": [FIELDS[0] | {"pattern": "("}]}, "RE2"),
        ({"image": "data:image/png;base64,AAAA"}, "The form's image cannot be read"),
    ],
)
def test_a_faulty_form_is_refused_with_its_cause(read, change, cause):
    content = json.dumps(json.loads(form_file(Image.new("L", SIZE), FIELDS)) | change).encode()
    with pytest.raises(BadInput, match=cause):
        read(saved(Image.new("L", (9, 9))), Form.from_bytes(content))
