"""No answer outlives its ink or its request, and none that is partial passes for a whole one."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from inkwise.model.ink import strokes
from tests.static.driving import (
    DIGITS,
    amend,
    as_file,
    copied_text,
    draw,
    picture_of,
    press,
    sheet,
    upload,
    written,
)

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
GREY_AT = """(pad, [x, y]) =>
    pad.getContext("2d").getImageData(x * pad.width, y * pad.height, 1, 1).data[0]"""


def expect_no_answer(page, verdict):
    expect(page.locator("#verdict")).to_have_text(verdict)
    for part in ("#numbers", "#wrong", "#view", "#overview", "#boxes rect", ".likeliest"):
        expect(page.locator(part).first).to_be_hidden()


def with_a_number(page):
    press(page, "Two digits")
    expect(page.get_by_role("button", name="Copy text")).to_be_visible()


@pytest.mark.parametrize("step", ["explain/page", "read"])
def test_nothing_old_is_on_show_while_a_file_is_read(page, step):
    with_a_number(page)
    held = []
    page.route(f"**/{step}?*", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/{step}?*"):
        upload(page, picture_of(7))
    expect_no_answer(page, "Reading")
    held[0].continue_()
    expect(page.locator("#digit")).to_have_text("7")


def test_a_failure_takes_the_answer_away_and_can_be_tried_again(page):
    with_a_number(page)
    page.route("**/predict?*", lambda route: route.fulfill(status=500, body="Internal error"))
    press(page, "A three")
    expect_no_answer(page, "No answer")
    expect(page.locator("#reason")).to_contain_text("error 500")
    page.unroute("**/predict?*")
    press(page, "Try again")
    expect(page.locator("#digit")).to_have_text("3")


def test_a_file_that_comes_during_an_outage_is_read_after_it(page):
    with_a_number(page)
    page.route("**/api/**", lambda route: route.abort())
    upload(page, picture_of(7))
    expect_no_answer(page, "No answer")
    page.unroute("**/api/**")
    expect(page.locator("#digit")).to_have_text("7")


def test_a_view_does_not_show_its_answer_about_earlier_ink(page):
    press(page, "A three")
    page.get_by_role("tab", name="Why this digit").click()
    expect(page.get_by_text("The case for 3")).to_be_visible()
    page.route("**/attribution?*", lambda route: None)
    press(page, "A six")
    expect(page.locator("#digit")).to_have_text("6")
    expect(page.locator(".evidence")).to_be_hidden()


def test_every_page_is_accounted_for_and_a_click_loses_none(page):
    unread = [{"page": 2, "box": [0, 0, 9, 9]}]
    amend(page, "read", status="uncertain", pages=["ok", "uncertain", "ok"], unread=unread)
    upload(page, as_file("PDF", sheet("465"), sheet(), sheet("980")))
    expect(page.locator("#reason")).to_contain_text("Some ink on page 2 could not be read")
    expect(page.locator("#reason")).not_to_contain_text("sure of each")
    page.locator("#pad").click()
    expect(page.locator("#notice")).to_contain_text("several pages")
    expect(page.locator(".text > *")).to_have_text(
        ["Page 1", "465", "Page 2: some ink could not be read", "Page 3", "980"]
    )
    assert re.fullmatch("465\n\n+980", copied_text(page))


def test_on_the_wide_pad_a_doubted_point_is_not_passed_over(page):
    def with_a_point(route):
        answer = route.fetch().json()
        for part in (answer, *answer["lines"], *(n for x in answer["lines"] for n in x["numbers"])):
            part.update(status="uncertain", text=f".{part['text']}")
        route.fulfill(json=answer)

    page.route("**/read?*", with_a_point)
    press(page, "Wide pad")
    draw(page, [stroke / (3, 1) for stroke in written("5")])
    expect(page.locator("#verdict")).to_have_text("Perhaps .5")


def test_undo_brings_the_wide_pad_back_with_its_number(page):
    press(page, "Wide pad")
    draw(page, [stroke / (3, 1) for stroke in written("2037")])
    press(page, "Wide pad")
    press(page, "Undo")
    expect(page.locator("#wide")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#boxes rect")).to_have_count(4)
    expect(page.locator(".text")).to_have_text("2037")


def test_an_eraser_mark_stays_on_its_picture_when_the_width_changes(page):
    picture = np.full((200, 200), 255, np.uint8)
    picture[20:180, 94:106] = 0
    upload(page, as_file("PNG", Image.fromarray(picture)))
    expect(page.locator("#digit")).to_have_text("1")
    press(page, "Eraser")
    draw(page, [[(40, 50), (60, 50)]])
    press(page, "Wide pad")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    pad = page.locator("#pad")
    assert pad.evaluate(GREY_AT, [0.5, 0.3]) < 50
    assert pad.evaluate(GREY_AT, [0.5, 0.5]) > 200


def test_turning_an_unevenly_lit_photo_adds_no_edges(page):
    light = np.tile(np.linspace(225, 135, 750), (1000, 1))
    four = strokes.draw(written("4"), 60) / 255
    light[380 : 380 + len(four), 280 : 280 + four.shape[1]] *= 0.2 + 0.8 * four
    upload(page, as_file("PNG", Image.fromarray(light.astype(np.uint8))))
    expect(page.locator("#digit")).to_have_text("4")
    page.get_by_text("Try to fool it").click()
    with page.expect_response("**/explain?*") as turned:
        page.get_by_label("Rotate").fill("5")
    assert turned.value.json()["digit"] == 4
    sent = np.array(Image.open(io.BytesIO(turned.value.request.post_data_buffer)).convert("L"))
    assert np.abs(np.diff(sent[-100].astype(int))).max() < 6


def test_a_link_that_is_cut_short_says_so(page, new_page):
    draw(page, DIGITS[4])
    press(page, "Copy link")
    start = page.url.index("#")
    for end in (start + 4, page.url.index("&"), page.url.rindex(".")):
        other = new_page()
        other.goto(page.url[:end])
        expect(other.locator("#notice")).to_contain_text("cut short")
        expect(other.locator("#verdict")).to_have_text("Nothing to read yet")


def test_a_drop_of_two_files_or_a_folder_says_what_became_of_it(page, tmp_path):
    page.evaluate(DROP, [("a.png", list(picture_of(3))), ("b.png", list(picture_of(7)))])
    expect(page.locator("#digit")).to_have_text("3")
    expect(page.locator("#notice")).to_contain_text("Only a.png is read")
    devtools = page.context.new_cdp_session(page)
    folder = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": folder})
    expect(page.locator("#notice")).to_contain_text("That is a folder")
    expect(page.locator("#offline")).to_be_empty()
