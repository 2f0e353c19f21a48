"""The classic networks show in every view."""

import pytest
from playwright.sync_api import expect

from tests.static.driving import open_stage, press
from tests.static.odd_networks import save_recipe_untrained
from tests.support import serving

STAGES = {
    "lenet5": ("conv1", "pool1", "conv2", "pool2", "conv3", "dense1", "rbf1"),
    "elman": ("slices1", "elman1", "dense1"),
}
VIEWS = {
    "Preparation": ".steps li",
    "Why this digit": ".finding:not(:empty)",
    "Map": ".nearest canvas",
    "About the model": ".facts",
}


@pytest.fixture(scope="module")
def classic_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in STAGES:
        save_recipe_untrained(folder, name)
    with serving("--models", folder, INKWISE_ONLY=",".join(STAGES)) as (url, _):
        yield url


@pytest.mark.parametrize("model", STAGES)
def test_every_stage_and_view_opens(new_page, classic_server, model):
    page = new_page()
    page.goto(f"{classic_server}/#model={model}")
    press(page, "A three")
    for stage in STAGES[model]:
        open_stage(page, stage)
        units = page.locator("#view :is(.maps button, .scores button, .heatmap[role=slider])")
        units.first.click()
        if not stage.startswith("slices"):
            expect(page.locator(".equation").first).to_be_visible()
        expect(page.locator("#view")).not_to_contain_text("NaN")
    for title, sign in VIEWS.items():
        page.get_by_role("tab", name=title).click()
        expect(page.locator(sign).first).to_be_visible()
    expect(page.locator("#notice")).to_be_empty()


def test_a_radial_basis_score_adds_up(new_page, classic_server):
    page = new_page()
    page.goto(f"{classic_server}/#model=lenet5&layer=rbf1&unit=3")
    expect(page.locator(".term")).to_have_count(3)
    texts = page.locator(".term b").all_text_contents()
    squares, divisor, score = (float(text.replace("\N{MINUS SIGN}", "-")) for text in texts)
    assert squares / divisor == pytest.approx(score, abs=0.004)
