from playwright.sync_api import expect

from tests.static.driving import behind_a_proxy, press
from tests.support import serving


def test_the_key_and_the_token_are_asked_for_behind_a_proxy(new_page):
    secrets = {"INKWISE_API_KEY": "key", "INKWISE_TOKEN": "token"}
    with serving("--only", "mlp", "--root-path", "/some/prefix", **secrets) as (server, _):
        page = new_page()
        home, strays = behind_a_proxy(page, server)
        page.goto(f"{home}/")
        press(page, "Cancel")
        press(page, "Enter the key")
        page.get_by_label("The API key").fill("key")
        press(page, "Continue")
        press(page, "A three")
        expect(page.locator("#digit")).to_have_text("3")
        press(page, "Teach")
        page.get_by_label("The token").fill("token")
        press(page, "Continue")
        expect(page.locator("#studio")).to_contain_text("None yet")
        page.reload()
        press(page, "Two digits")
        expect(page.locator("#reason")).to_contain_text("no model for whole numbers")
        assert not strays
        page.unroute_all(behavior="ignoreErrors")
