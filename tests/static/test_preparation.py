from PIL import Image
from playwright.sync_api import expect

from tests.pictures import drawn, photographed, saved
from tests.static.driving import upload


def test_a_photos_steps_are_shown_and_a_blank_one_says_why_they_end(page):
    steps, ending = page.locator(".steps b"), page.get_by_text("No writing was found")
    upload(page, saved(photographed(drawn(5))))
    page.get_by_role("tab", name="Preparation").click()
    expect(steps).to_contain_text(["picture", "ink found", "close-up", "cropped", "centred"])
    expect(ending).to_be_hidden()

    upload(page, saved(photographed(Image.new("L", (280, 280), 255))))
    expect(ending).to_be_visible()
    expect(steps).to_have_count(1)
