"""The Sheets screen, in a real browser against a real server."""

import csv
import json

import numpy as np
import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.pictures import saved, written
from tests.sheets import form_file
from tests.static.auditing import audit
from tests.static.driving import PHONE, as_file, chromium_path, press
from tests.static.mark_sheets import CANDIDATE, SIZE, cell, mark_sheet
from tests.support import AS_OWNER, TOKEN

FIRST = mark_sheet("0427", ["3", "8", "2", "", "5", "4"])  # An 8 is more than a question can get.
SECOND = mark_sheet("0356", ["2", "4", "9", "3", "", "0"])
KEPT = """async () => {
    const { getAll } = await import("./static/js/sheets/database.js");
    const kinds = ["sheet", "file", "picture", "correction"];
    return (await Promise.all(kinds.map((kind) => getAll([kind])))).flat().length;
}"""


@pytest.fixture
def open_sheets(new_page, server):
    def open_sheets(**options):
        page = new_page(**options)
        page.set_default_timeout(90_000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{server}/sheets#token={TOKEN}")
        page.locator("#welcome").wait_for()
        return page

    return open_sheets


def add(page, files, chooser="#files"):
    parts = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.locator(chooser).set_input_files(parts)


def wait_until_read(page, count):
    page.locator("#rows tbody tr").nth(count - 1).wait_for()
    page.locator("#progress").wait_for(state="hidden")
    page.get_by_text("Not read yet").first.wait_for(state="detached")


def on_board(page, x, y):
    board = page.locator("#board").bounding_box()
    zoom = board["width"] / SIZE[0]
    return board["x"] + zoom * x, board["y"] + zoom * y


def drag(page, box):
    page.mouse.move(*on_board(page, *box[:2]))
    page.mouse.down()
    page.mouse.move(*on_board(page, *box[2:]), steps=3)
    page.mouse.up()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path()


def csv_rows(page):
    text = downloaded(page, "Download CSV").read_text("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def crop_shape(page):
    page.locator("#crop canvas").wait_for()
    return page.locator("#crop canvas").evaluate("canvas => [canvas.width, canvas.height]")


def set_up_the_form(page):
    press(page, "Set up a form")
    page.locator("#board .found rect").first.wait_for()
    drag(page, CANDIDATE)
    page.keyboard.type("candidate")
    press(page, "Row")
    page.mouse.click(*on_board(page, *np.add(cell(1, 1)[:2], 20)))
    page.get_by_label("Name").fill("q")
    selection = page.locator("#selection")
    selection.get_by_label("Expect").select_option(label="Whole number")
    selection.get_by_label("To", exact=True).fill("5")
    selection.get_by_label("To", exact=True).blur()


def test_a_pile_becomes_a_checked_spreadsheet(open_sheets):
    page = open_sheets()
    add(page, {"a.png": saved(FIRST)})
    wait_until_read(page, 1)
    set_up_the_form(page)
    names = ["candidate", *(f"q{number}" for number in range(1, 7))]
    expect(page.locator("#fields button")).to_have_text(names)
    audit(page, "main")
    form = json.loads(downloaded(page, "Save as a file").read_text())
    assert np.allclose(form["fields"][0]["box"], CANDIDATE, atol=3)
    assert np.allclose(form["fields"][6]["box"], cell(1, 6), atol=8)
    assert [field.get("max") for field in form["fields"]] == [None] + [5] * 6
    press(page, "Use this form")

    sideways = saved(SECOND.transpose(Image.Transpose.ROTATE_90), "JPEG", quality=92)
    add(page, {"b.jpg": sideways, "c.png": saved(written("1234")), "<i>d.png": b"no picture"})
    wait_until_read(page, 4)
    rows = {row["file"]: row for row in csv_rows(page)}
    assert "q2" in rows["a.png"]["check"]
    assert "q3" in rows["b.jpg"]["check"]
    assert (rows["c.png"]["status"], rows["<i>d.png"]["status"]) == ("no_match", "error")
    expect(page.locator("#rows .failed", has_text="<i>d.png")).to_be_visible()

    doubts, visited = page.locator("td.doubt").count(), []
    page.locator("#review").press("Enter")
    audit(page, "main")
    for _ in range(doubts):
        visited.append(page.locator("#place").inner_text())
        width, height = crop_shape(page)
        assert width > height  # The ink of the sheet that lay on its side is upright too.
        if visited[-1] == "q2 · a.png":
            expect(page.locator("#value")).to_have_value("8")
            expect(page.locator("#remark")).to_contain_text("8, which does not fit")
            page.keyboard.type("3")
        elif visited[-1] == "q3 · b.jpg":
            page.keyboard.type("9\n")
            expect(page.locator("#remark")).to_contain_text("Accept again to keep 9")
        page.keyboard.press("Enter")
    assert len(set(visited)) == doubts
    expect(page.locator("td.checked")).to_have_count(doubts)
    page.locator("#rows tr", has_text="a.png").locator("td").first.click()
    page.keyboard.type("0099\n")
    for key in ("ArrowRight", *"=1+1", "Enter", "Enter"):
        page.keyboard.press(key)

    page.reload()
    expect(page.locator("#summary")).to_have_text("4 sheets · 2 not read · nothing to check")
    with downloaded(page, "Download XLSX").open("rb") as file:
        headings, *lines = openpyxl.load_workbook(file).active.iter_rows()
    table = {
        line[0].value: dict(zip((h.value for h in headings), line, strict=True)) for line in lines
    }
    first = table["a.png"]
    assert [first[name].value for name in ("status", *names[:3])] == ["ok", "0099", "=1+1", 3]
    assert first["q1"].data_type == "s"
    assert table["b.jpg"]["q3"].value == 9

    assert page.evaluate(KEPT) > 8
    press(page, "Delete all")
    expect(page.locator("#welcome")).to_be_visible()
    assert page.evaluate(KEPT) == 0


def test_on_a_phone_a_correction_stays_with_its_cell_and_becomes_a_sample(open_sheets, client):
    page = open_sheets(viewport=PHONE, has_touch=True, is_mobile=True)
    photo = saved(FIRST, "JPEG", quality=92)
    add(page, {"image.jpg": photo}, "#photo")
    wait_until_read(page, 1)
    marks = page.get_by_role("grid", name="Table 1").locator("tbody tr").nth(1).locator("td")
    expect(marks).to_have_count(7)
    marks.nth(2).tap()
    page.locator("#value").fill("4½")
    press(page, "Accept")
    audit(page, "main")
    assert csv_rows(page)[1]["3"] == "4½"

    fields = [{"name": "second", "box": cell(1, 2)}, {"name": "third", "box": cell(1, 3)}]
    form = json.dumps({"format": 1, "image": "image.jpg", "fields": fields}).encode()
    add(page, {"form.json": form}, "#form-file")
    expect(page.locator("#rows thead")).to_contain_text("second")
    add(page, {"image.jpg": photo}, "#photo")
    wait_until_read(page, 2)
    expect(page.locator("#rows tbody th span")).to_have_text(["image.jpg", "image (2).jpg"])
    expect(page.locator("td.checked")).to_have_text(["4½"])
    expect(page.locator("#rows td").first).to_have_text("4½")

    page.locator("#set-up").tap()
    press(page, "Turn")
    expect(page.locator("#board canvas")).to_have_attribute("width", str(SIZE[1]))
    left, top, right, bottom = cell(1, 2)
    turned = json.loads(downloaded(page, "Save as a file").read_text())
    assert turned["fields"][0]["box"] == [SIZE[1] - bottom, left, SIZE[1] - top, right]
    press(page, "Cancel")

    page.get_by_text("Teach it from your corrections").tap()
    for _ in range(2):
        with page.expect_response("**/samples?*") as response:
            press(page, "Save 1 checked number as samples")
        expect(page.locator("#teaching")).to_contain_text("Saved 1 sample.")
    assert client.get("/api/v1/samples", headers=AS_OWNER).json()["counts"]["4½"] == 1
    client.delete(f"/api/v1/samples/{response.value.json()['id']}", headers=AS_OWNER)


def test_reading_can_be_cancelled_and_outlasts_a_reload_and_an_outage(open_sheets):
    page = open_sheets()
    page.route("**/api/v1/read*", lambda route: route.abort())
    add(page, {f"{number}.png": saved(written(f"{number}")) for number in (10, 9, 11)})
    expect(page.locator("#progress")).to_contain_text("0 of 3 sheets read. Waiting for the server")
    press(page, "Cancel")
    page.unroute("**/api/v1/read*")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Stopped, with 0 of 3 sheets read.")
    assert [row["error"] for row in csv_rows(page)] == ["Not read yet."] * 3

    press(page, "Delete 10.png")
    page.route("**/api/v1/read*", lambda route: route.fulfill(status=503), times=2)
    press(page, "Read the rest")
    wait_until_read(page, 2)
    assert [(row["file"], row["error"]) for row in csv_rows(page)] == [
        ("9.png", ""),
        ("11.png", ""),
    ]


def test_a_large_file_is_read_from_a_profile_on_disk(browser, server, tmp_path):
    """Other tests' tabs are private ones, which keep a large file in memory and not in a file."""
    launch = browser.browser_type.launch_persistent_context
    with launch(tmp_path, executable_path=chromium_path()) as profile:
        page = profile.new_page()
        page.goto(f"{server}/sheets")
        page.locator("#welcome").wait_for()
        add(page, {"a.bmp": saved(FIRST, "BMP")})
        expect(page.locator("#rows")).to_contain_text("21 cells", timeout=60_000)
        page.reload()
        expect(page.locator("#viewer canvas")).to_be_visible()


def test_a_pdf_is_read_page_by_page_and_goes_on_where_it_stopped(open_sheets):
    page, asked = open_sheets(), []
    page.on("request", lambda request: asked.extend(request.url.split("pages=")[1:]))
    page.route("**/read?pages=2-2", lambda route: route.abort())
    add(page, {"a.pdf": as_file("PDF", *(written(text) for text in ("24", "35", "67")))})
    expect(page.locator("#progress")).to_contain_text("1 of 3 sheets read. Waiting", timeout=90_000)
    press(page, "Cancel")
    page.unroute("**/read?pages=2-2")
    page.reload()
    press(page, "Read the rest")
    wait_until_read(page, 3)
    found = [(row["page"], row["1"]) for row in csv_rows(page)]
    assert found == [("1", "24"), ("2", "35"), ("3", "67")]
    assert asked.count("1-1") == 1


def test_a_lone_field_is_shown_upright_and_as_written_though_its_pattern_forbids_that(open_sheets):
    page = open_sheets()
    form = form_file(SECOND, [{"name": "mark", "box": cell(1, 2), "pattern": "[0-5]"}])
    add(page, {"form.json": form, "a.png": saved(FIRST.transpose(Image.Transpose.ROTATE_90))})
    press(page, "Review 1 doubt")
    width, height = crop_shape(page)
    assert width > height
    page.keyboard.press("Enter")
    expect(page.locator("#remark")).to_contain_text("Accept again to keep 8")
