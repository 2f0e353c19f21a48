"""Whole numbers and pages."""

import csv
import io
import json
import re
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from inkwise.model import BadInput, Ink, InkwiseError
from inkwise.model.errors import TooLarge
from inkwise.model.limits import Limits
from inkwise.model.reading.decoding import decode, number_in
from inkwise.model.reading.symbols import GAP, SYMBOLS
from tests.pictures import STROKES, drawn, photographed, saved, strokes_of, written
from tests.support import inkwise


@pytest.fixture
def read(shipped):
    return shipped("number").read


@pytest.mark.parametrize(
    "text",
    [
        "7",
        "1",
        "42",
        "007",
        "1111",
        "1.5",
        ".5",
        "0,25",
        "-5",
        "-12.75",
        "1,234.50",
        "1234567890" * 3,
    ],
)
def test_a_number_is_kept_as_written(read, text):
    for source in (written(text), photographed(written(text)), Ink.from_strokes(strokes_of(text))):
        assert read(source).text == text


@pytest.mark.parametrize(
    "text", ["1", "11", "111", "17", "11897", "1.1", "-1", "101\n41", "7\n1\n4"]
)
def test_a_bare_stroke_is_a_one_and_no_border(read, text, monkeypatch):
    monkeypatch.setitem(STROKES, 1, [[[20, 0], [20, 100]]])
    assert read(written(text)).text == read(photographed(written(text))).text == text


@pytest.mark.parametrize("pen", [2, 4, 8])
@pytest.mark.parametrize("text", ["1", "9  1", "1  30"])
def test_a_bare_one_that_stands_apart_is_read(read, text, pen, monkeypatch):
    monkeypatch.setitem(STROKES, 1, [[[20, 0], [20, 100]]])
    assert read(written(text, pen=pen)).text.split() == text.split()


def test_a_stray_dot_is_no_zero(read):
    page = written("4170", height=200, pen=18, margin=90)
    ImageDraw.Draw(page).circle((200, 25), 11, 0)
    assert read(page).text == "4170"


def test_trailing_marks_are_not_digits(read):
    assert read(written("250.-")).text == "250"


def test_words_and_blank_paper_give_no_digits(read):
    words = Image.new("L", (600, 120), 255)
    ImageDraw.Draw(words).text((20, 30), "Thank everyone", 0, font_size=56)
    assert (read(words).status, read(words).text, read(words).lines) == ("not_a_digit", "", [])
    assert read(photographed(Image.new("L", (600, 400), 255), shadow=0.4)).status == "blank"


PAGE = "305 27\n8146\n92 1.5 670\n48"


@pytest.mark.parametrize("skew", [0, -4, 3, 12])
@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_page_comes_in_reading_order(read, skew, is_ruled):
    page = written(PAGE, margin=90)
    for y in range(90 + 54, page.height, 90) if is_ruled else ():
        ImageDraw.Draw(page).line((0, y, page.width, y), 120, 2)
    page = page.rotate(skew, Image.Resampling.BILINEAR, fillcolor=255)
    assert read(photographed(page, shadow=0.3)).text == PAGE


@pytest.mark.parametrize(
    ("rows", "columns", "cell"), [(2, 2, 200), (3, 3, 170), (3, 5, 140), (6, 2, 140)]
)
def test_a_ruled_table(read, rows, columns, cell):
    table = Image.new("L", (columns * cell + 80, rows * 80 + 80), 255)
    texts = [
        [str(200 + 97 * row + 43 * column) for column in range(columns)] for row in range(rows)
    ]
    for row, column in np.ndindex(rows, columns):
        x, y = 40 + column * cell, 40 + row * 80
        table.paste(written(texts[row][column], margin=4), (x + 8, y + 10))
        ImageDraw.Draw(table).rectangle((x, y, x + cell + 1, y + 81), outline=40, width=2)
    assert read(table).text == "\n".join(" ".join(row) for row in texts)


def test_columns_that_are_out_of_step(read):
    page = Image.new("L", (760, 400), 255)
    page.paste(written("305\n682\n947", margin=10), (30, 20))
    page.paste(written("27\n48\n60", margin=10), (480, 62))
    assert read(page).text.split() == ["305", "27", "682", "48", "947", "60"]


@pytest.mark.parametrize("pitch", [50, 52, 54, 56, 60])
def test_lines_that_touch_are_read_or_doubted(read, pitch):
    page, texts = Image.new("L", (400, 520), 255), ["305", "947", "8146", "2860", "7532", "48"]
    for text, top in zip(texts, [20, 120, 220, 220 + pitch, 220 + 2 * pitch, 430], strict=True):
        line = written(text, margin=10)
        page.paste(0, (30, top), ImageOps.invert(line))
    reading = read(page)
    assert reading.text.split() == texts or (reading.status == "uncertain" and pitch <= 54)


@pytest.mark.parametrize("length", [14, 30, 60, 80])
@pytest.mark.parametrize("gap", [10, 40, 70, 110, 250])
def test_a_minus_of_any_length_and_distance_is_kept_or_doubted(read, gap, length):
    page = Image.new("L", (600, 130), 255)
    page.paste(written("375", margin=5), (350, 35))
    ImageDraw.Draw(page).line((355 - gap - length, 66, 355 - gap, 66), 0, 4)
    reading = read(page)
    assert (reading.text, reading.status) in {
        ("-375", "ok"),
        ("-375", "uncertain"),
        ("375", "uncertain"),
    }


@pytest.mark.parametrize("text", ["12.5", "-2.25", ".1", ".7", "42,7", "22.22"])
@pytest.mark.parametrize("height", [30, 50, 140])
def test_a_point_is_kept_or_doubted(read, text, height):
    for source in written(text, height, pen=height // 12), Ink.from_strokes(strokes_of(text)):
        assert (reading := read(source)).text == text or reading.status == "uncertain"


def test_a_tables_row_of_single_digits_is_no_comb(read):
    table, rows = Image.new("L", (640, 320), 255), ["4 5 3 4", "5 10 3 6", "12 14 10 25"]
    for row, column in np.ndindex(3, 4):
        x, y = 40 + column * 140, 40 + row * 80
        table.paste(written(rows[row].split()[column], margin=4), (x + 25, y + 10))
        ImageDraw.Draw(table).rectangle((x, y, x + 141, y + 81), outline=40, width=2)
    assert read(table).text == "\n".join(rows)


def printed(text):
    page = Image.new("L", (700, 120), 255)
    ImageDraw.Draw(page).text((20, 30), text, 0, font_size=48)
    return page


def test_a_number_beside_a_word(read):
    (line,) = read(printed("Cheese 14.75")).lines
    assert (line.text, [digit.digit for digit in line.digits]) == ("14.75", [1, 4, 7, 5])


@pytest.mark.parametrize("text", ["1. 250", "20  30  45", "28.5  63.5", "98,  48"])
def test_numbers_that_stand_close_are_not_one_safe_number(read, text):
    reading = read(printed(text))
    assert (
        reading.text.split() == re.sub(r"[.,] ", " ", text).split() or reading.status == "uncertain"
    )


def test_a_short_second_line_and_pencil_beside_pen(read):
    page = Image.new("L", (700, 230), 255)
    pencil = written("809", margin=10).point(lambda grey: 190 + grey * 65 // 255)
    page.paste(written("609", margin=10), (20, 20))
    page.paste(pencil, (420, 20))
    page.paste(written("7", height=34, margin=10), (60, 140))
    assert read(page).text == "609 809\n7"


def test_a_minus_on_squared_paper(read):
    page = written("-48", margin=60)
    for at in range(1, page.width, 32):
        ImageDraw.Draw(page).line((0, at, page.width, at), 150, 2)
        ImageDraw.Draw(page).line((at, 0, at, page.height), 150, 2)
    assert read(photographed(page)).text == "-48"


@pytest.mark.parametrize("tilt", [0, 2])
def test_an_empty_comb_has_no_digits(read, tilt):
    form = Image.new("L", (400, 130), 255)
    for left in range(40, 340, 60):
        ImageDraw.Draw(form).rectangle((left, 28, left + 61, 100), outline=60, width=2)
    assert (
        read(photographed(form.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255))).text == ""
    )


def test_small_and_faint_writing_is_not_passed_over(read):
    page = Image.new("L", (900, 520), 255)
    page.paste(written("2024", height=130, pen=9, margin=10), (30, 20))
    page.paste(written("68", height=40, margin=10), (760, 100))
    page.paste(written("305", height=40, margin=10), (30, 240))
    page.paste(written("947", margin=10).point(lambda grey: 190 + grey * 65 // 255), (30, 380))
    assert read(page).text == "2024 68\n305\n947"


def test_a_small_sheet_on_a_dark_desk(read):
    desk = Image.new("L", (1400, 1100), 55)
    desk.paste(written("305\n682\n947", margin=130), (150, 120))
    assert read(photographed(desk)).text == "305\n682\n947"


def test_a_shadow_across_a_sheet_and_its_desk(read):
    text = "305 27\n682 48\n947 60\n823 95\n570 36\n204 89"
    desk = Image.new("L", (1200, 1000), 70)
    sheet = Image.new("L", (900, 700), 245)
    sheet.paste(written(text).point(lambda v: min(v, 245)), (150, 60))
    desk.paste(sheet, (150, 150))
    across = np.add.outer(np.arange(1000) / 2, np.arange(1200))
    photo = (np.asarray(desk) * np.interp(across, (800, 880), (1, 0.55))).astype(np.uint8)
    assert read(photo).text == text


def test_comb_boxes(read):
    form = written("40381", pitch=130)
    for left in range(24, 24 + 5 * 65, 65):
        ImageDraw.Draw(form).rectangle((left, 28, left + 65, 102), outline=60, width=2)
    assert read(form).text == "40381"


def test_boxes_are_in_the_upright_pictures_pixels(read):
    exif = Image.Exif()
    exif[0x0112] = 6
    sheet = Image.new("L", (6000, 4000), 255)  # large enough to be scaled down
    sheet.paste(written("705", height=400, pen=30, margin=50), (2000, 1500))
    (line,) = read(saved(sheet.rotate(90, expand=True), "JPEG", exif=exif)).lines
    assert [digit.digit for digit in line.digits] == [7, 0, 5]
    for place, digit in enumerate(line.digits):
        left = 2050 + 4 * 85 * place
        assert digit.box == pytest.approx([left, 1550, left + 250, 1950], abs=35)


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_every_page_is_read(read, format):
    first, *rest = (written("12\n34"), Image.new("L", (300, 300), 255), written("560"))
    content = saved(first, format, save_all=True, append_images=rest)
    assert [(line.page, line.text) for line in read(content).lines] == [
        (1, "12"),
        (1, "34"),
        (3, "560"),
    ]
    assert read(content).pages == ["ok", "blank", "ok"]
    with pytest.raises(TooLarge, match="3 pages"):
        read(content, limits=Limits(max_pages=2))
    with pytest.raises(BadInput, match="damaged"):
        read(content[:60])


def test_each_kind_of_model_points_to_the_other(shipped):
    with pytest.raises(InkwiseError, match="use number"):
        shipped("cnn").read(drawn(1))
    with pytest.raises(InkwiseError, match="Use `read`"):
        shipped("number").predict(drawn(1))


@pytest.mark.parametrize(
    ("symbols", "number"),
    [
        ("#12.-", "12"),
        ("-#5", "-5"),
        ("--5", "5"),
        ("3#4", "3 4"),
        ("??1", ""),
        ("12??", "12"),
        ("?.57", "57"),
        ("?????#45", "45"),
        ("??.5", "5"),
        ("????12", "12"),
        ("????10", ""),
        ("-.5", "-.5"),
    ],
)
def test_the_number_among_signs(symbols, number):
    assert number_in(symbols) == number


@given(st.text("0123456789", min_size=1, max_size=30), st.integers(1, 3))
def test_decoding_merges_repeats_but_not_across_gaps(text, repeats):
    steps = [SYMBOLS.index(symbol) for digit in text for symbol in digit * repeats + GAP]
    number = decode(np.eye(len(SYMBOLS))[steps])
    assert (number.text, number.confidence) == (text, pytest.approx(1))


def test_a_point_that_may_be_there_lowers_the_confidence():
    chances = np.eye(len(SYMBOLS))[[SYMBOLS.index(symbol) for symbol in "1___5"]]
    chances[2, [SYMBOLS.index("."), -1]] = 0.3, 0.7
    assert (decode(chances).text, decode(chances).confidence) == ("15", pytest.approx(0.7))


def test_a_digit_that_is_spread_over_two_steps_is_kept():
    chances = np.eye(len(SYMBOLS))[[SYMBOLS.index(symbol) for symbol in "2____5"]]
    chances[2:4, [1, -1]] = 0.45, 0.55
    assert (decode(chances).text, decode(chances).confidence) == ("215", pytest.approx(0.6975))


@given(st.integers(0, 2**32 - 1))
def test_the_confidence_sums_every_way_to_the_number(seed):
    symbols, chances = f"1.{GAP}", np.zeros((3, len(SYMBOLS)))
    shares = np.random.default_rng(seed).dirichlet([1, 1, 1], 3) * 0.7 + 0.1
    chances[:, [SYMBOLS.index(symbol) for symbol in symbols]] = shares
    totals = Counter()
    for path in np.ndindex(3, 3, 3):
        spelt = "".join(symbols[s] for s, _ in groupby(path)).replace(GAP, "")
        totals[number_in(spelt)] += shares[range(3), path].prod()
    number = decode(chances)
    assert 0.75 * max(totals.values()) < number.confidence <= totals[number.text] + 1e-9


@pytest.mark.parametrize("margin", [0, 3])
def test_a_field_that_is_cut_tight_and_half_in_shadow(read, margin):
    whole = written("15207")
    left, top, right, bottom = ImageOps.invert(whole).getbbox()
    field = np.asarray(whole.crop((left - margin, top - margin, right + margin, bottom + margin)))
    light = np.interp(np.arange(field.shape[1]), (60, 90), (0.9, 0.4))
    assert read(((60 + 0.75 * field) * light).astype(np.uint8)).text == "15207"


def test_the_api_and_the_command_agree(client, tmp_path):
    written("12 3.5\n-8").save(tmp_path / "page.png")
    answer = client.post("/api/v1/read", content=(tmp_path / "page.png").read_bytes()).json()
    printed = json.loads(inkwise("read", tmp_path / "page.png", "--json").stdout)
    assert printed == {"file": str(tmp_path / "page.png")} | answer
    assert answer["text"] == "12 3.5\n-8"


def test_the_csv_has_a_row_for_each_number_and_each_bad_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written("12 034").save("=1+1.png")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF junk")
    assert inkwise("read", ".", "--csv", "out.csv").returncode == 1
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    found = [(row["file"], row["page"], row["text"]) for row in rows]
    assert found == [("./=1+1.png", "1", "12"), ("./=1+1.png", "1", "034"), ("broken.pdf", "", "")]
    assert (rows[2]["status"], "damaged" in rows[2]["error"]) == ("error", True)


def test_the_command_accounts_for_every_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written("12").save("two.pdf", save_all=True, append_images=[Image.new("L", (300, 300), 255)])
    first, second = inkwise("read", "two.pdf").stdout.splitlines()
    assert (first.split(" (")[0], second) == ("two.pdf, page 1: 12", "two.pdf, page 2: blank")
    inkwise("read", "two.pdf", "--csv", "out.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert [(row["page"], row["text"], row["status"]) for row in rows][1:] == [("2", "", "blank")]


@pytest.mark.parametrize("shape", [(40, 70_000), (70_000, 40), (1, 500), (500, 1), (9, 9)])
def test_noise_of_any_shape_gets_an_answer_and_not_a_sure_one(read, shape):
    noise = np.random.default_rng(0).random(shape) < 0.3
    assert read(noise.astype(np.uint8) * 255).confidence < 0.9
