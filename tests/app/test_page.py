import json
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.service import Service

expect.set_options(timeout=30_000)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser(need):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=_QUIET)


@pytest.fixture
def page(browser):
    """A page that may load nothing from elsewhere, and may raise no error."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.route(
        lambda url: not url.startswith("http://127.0.0.1"),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert faults == []


def test_typing_shows_all_four_annotations(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").fill("Maria sold the boat.")
    expect(page.locator(".tag")).to_have_text(["NNP", "VBD", "DT", "NN", "."])
    expect(page.locator(".chunk-start .chunk")).to_have_text(["NP", "VP", "NP"])
    expect(page.locator(".entity .entity-name")).to_have_text(["PERSON"])
    expect(page.locator(".frame")).to_contain_text("ARG0 SellerMaria")


def test_markup_stays_text_and_the_curl_command_gives_the_json(page, service, need):
    need("curl")
    text = "It's <img src=x onerror=alert(1)> $(true) \U0001f6b2"
    page.goto(service.url)
    page.get_by_role("textbox").fill(text)
    expect(page.locator("#curl")).to_contain_text("onerror")
    assert page.locator("main img").count() == 0
    page.get_by_text("JSON", exact=True).click()
    expect(page.locator("#json")).to_contain_text("onerror")
    output = subprocess.run(page.inner_text("#curl"), shell=True, capture_output=True, check=True)
    assert json.loads(output.stdout) == json.loads(page.inner_text("#json"))
    assert json.loads(output.stdout)["documents"] == service.annotate(text=text)


def test_examples_work_by_keyboard(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").focus()
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#sentences")).to_contain_text("Priya")


def test_a_dark_phone(page, service):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(service.url)
    page.get_by_role("textbox").fill(f"We read https://example.org/{'long' * 40} today.")
    expect(page.locator("#sentences")).to_contain_text("longlong")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 23)")


def test_long_text_is_shown_a_part_at_a_time(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").fill("We left.\n\n" * 50)
    page.get_by_role("button", name="Show more (10 left)").click()
    expect(page.locator(".sentence")).to_have_count(50)


def test_an_api_key_is_asked_for(page):
    with Service("--api-key", "open-sesame") as service:
        page.goto(service.url)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("That key is wrong.")
        page.get_by_label("API key").fill("open-sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".frame").first).to_be_visible()
        assert "open-sesame" not in page.inner_text("#curl")


def test_the_api_docs_work_offline(page, service):
    page.goto(f"{service.url}/docs")
    expect(page.locator(".opblock-post")).to_contain_text("/annotate")
