"""`python -m docs.images.screenshots` retakes the pictures beside this file.

With `--review FOLDER` it takes every view instead, on a phone and a desktop, light and dark.
"""

import argparse
import io
from itertools import product
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

from tests.static.driving import DESKTOP, PHONE, chromium, draw, press, tour, written
from tests.support import serving

HERE = Path(__file__).parent
SETTLE_MS = 400
IN_DOCS = ("convolution", "lstm")


def with_example(browser: Browser, url: str, **options: object) -> Page:
    page = browser.new_page(reduced_motion="reduce", **options)
    page.goto(url)
    page.get_by_role("button", name="A three").click()
    page.locator("#digit", has_text="3").wait_for()
    page.wait_for_timeout(SETTLE_MS)
    return page


def explorer(page: Page) -> bytes:
    page.wait_for_timeout(SETTLE_MS)
    return page.locator("#explorer").screenshot()


def write_number(page: Page) -> None:
    press(page, "Clear")
    press(page, "Wide pad")
    draw(page, [stroke / (3, 1) for stroke in written("2037")])
    page.locator(".timeline-frame svg").wait_for()
    page.wait_for_timeout(SETTLE_MS)


def save_small(screenshot: bytes, name: str) -> None:
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=4)
    palette.save(HERE / f"{name}.png", optimize=True)


def for_docs(browser: Browser, url: str) -> None:
    page = with_example(browser, url, viewport=DESKTOP | {"height": 1200})
    page.get_by_text("Try to fool it").click()
    save_small(page.screenshot(full_page=True), "page")
    page.emulate_media(color_scheme="dark")
    for view in tour(page):
        if view in IN_DOCS:
            save_small(explorer(page), view)
    page = with_example(browser, url, viewport=DESKTOP | {"height": 940})
    write_number(page)
    save_small(page.screenshot(), "wide-pad")


def for_review(browser: Browser, url: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for viewport, scheme in product((DESKTOP, PHONE), ("light", "dark")):
        page = with_example(browser, url, viewport=viewport, color_scheme=scheme)
        prefix = f"{viewport['width']}-{scheme}"
        page.get_by_text("Try to fool it").click()
        page.screenshot(path=folder / f"{prefix}-page.png", full_page=True)
        for view in tour(page):
            (folder / f"{prefix}-{view}.png").write_bytes(explorer(page))
        write_number(page)
        press(page, "Teach")
        page.locator(".fields").first.wait_for()
        page.screenshot(path=folder / f"{prefix}-number-and-teaching.png", full_page=True)
        page.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--review", type=Path, metavar="FOLDER")
    review = parser.parse_args().review
    with serving() as (address, _), chromium() as launched:
        if review:
            for_review(launched, address, review)
        else:
            for_docs(launched, address)
