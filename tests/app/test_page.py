import json
import os
import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.service import Service, free_port
from tests.namesakes import RELEASED, bundle_with_namesakes

expect.set_options(timeout=30_000)
PHONE = {"width": 340, "height": 700}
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


def show(page, service, text):
    page.goto(service.url)
    page.locator("#text").fill(text)
    settle(page)


def settle(page):
    expect(page.locator("#sentences")).to_have_attribute("aria-busy", "false")


def run_command(page, **variables):
    env = {name: value for name, value in os.environ.items() if name != "POLYTAG_API_KEY"}
    command = page.inner_text("#curl")
    return subprocess.run("sh", input=command, env=env | variables, capture_output=True, text=True)


def test_typing_shows_all_four_annotations(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").fill("Maria sold the boat.")
    expect(page.locator(".tag")).to_have_text(["NNP", "VBD", "DT", "NN", "."])
    expect(page.locator(".chunk .label:visible")).to_have_text(["NP", "VP", "NP"])
    expect(page.locator(".entity-name .label:visible")).to_have_text(["PERSON"])
    expect(page.locator(".frame")).to_contain_text("ARG0 SellerMaria")


def test_markup_stays_text_and_the_curl_command_gives_the_json(page, service, need):
    need("curl")
    text = "It's <img src=x onerror=alert(1)> $(true) \U0001f6b2"
    page.goto(service.url)
    page.get_by_role("textbox").fill(text)
    page.get_by_label("Tree").check()
    expect(page.locator(".tree")).to_contain_text("onerror")
    assert page.locator("main img").count() == 0
    page.get_by_text("JSON", exact=True).click()
    expect(page.locator("#json")).to_contain_text("onerror")
    tasks = ["pos", "chunk", "ner", "srl", "parse", "triples"]
    output = run_command(page)
    assert json.loads(output.stdout) == json.loads(page.inner_text("#json"))
    assert json.loads(output.stdout)["documents"] == service.annotate(text=text, tasks=tasks)


def test_examples_work_by_keyboard(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").focus()
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#sentences")).to_contain_text("Priya")


def test_a_dark_phone(page, service):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.goto(service.url)
    page.get_by_role("textbox").fill(f"We read https://example.org/{'long' * 40} today.")
    page.get_by_label("Tree").check()
    expect(page.locator(".tree")).to_contain_text("longlong")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 23)")


def test_long_text_is_shown_a_part_at_a_time(page, service):
    page.goto(service.url)
    page.get_by_role("textbox").fill("We left.\n\n" * 50)
    page.get_by_role("button", name="Show more (10 sentences hidden)").click()
    expect(page.locator(".sentence")).to_have_count(50)


def test_editing_the_end_of_a_long_text_keeps_the_view(page, service):
    show(page, service, "We left.\n\n" * 90)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator(".sentence").nth(40).locator(":focus")).to_have_count(1)
    page.locator("#text").press("Control+End")
    page.evaluate("scrollTo(0, 9000)")
    page.locator("#text").evaluate(
        "box => { box.value += 'They stayed.'; box.dispatchEvent(new Event('input')) }"
    )
    expect(page.locator("#more")).to_have_text("Show more (11 sentences hidden)")
    expect(page.locator(".sentence")).to_have_count(80)
    assert page.evaluate("scrollY") == 9000
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".sentence").last).to_contain_text("stayed")


def test_the_command_for_a_very_long_text_runs(page, service, need):
    need("curl")
    show(page, service, "We left." + " " * 140_000)
    [document] = json.loads(run_command(page).stdout)["documents"]
    assert document["sentences"][0]["text"] == "We left."


def test_an_api_key_is_asked_for(page, need):
    need("curl")
    key = "sésame-鍵"
    with Service("--api-key", key, "--threads", 1) as service:
        page.goto(service.url)
        for wrong in "wrong", "\u201cwrong\u201d", "wr\x01ong":
            page.get_by_label("API key").fill(wrong)
            page.keyboard.press("Enter")
            settle(page)
            expect(page.get_by_role("status")).to_have_text("That key is wrong.")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator(".frame").first).to_be_visible()

        assert key not in page.inner_text("#curl")
        expect(page.get_by_text("First set POLYTAG_API_KEY")).to_be_visible()
        assert "POLYTAG_API_KEY: set it to the API key" in run_command(page).stderr
        assert "documents" in json.loads(run_command(page, POLYTAG_API_KEY=key).stdout)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("HTML", "<p><b>Maria</b> sold the <i>old</i> caf&eacute;'s boat.</p>"),
        ("Markdown", "- **Maria** sold the [old](x.md) café's boat."),
        ("None", "Maria sold the old ca\u200bfé's boat."),
    ],
)
def test_words_are_shown_as_they_were_read(page, service, markup, text):
    show(page, service, text)
    page.get_by_label("Markup").select_option(label=markup)
    words = ["Maria", "sold", "the", "old", "café", "'s", "boat", "."]
    expect(page.locator(".text")).to_have_text(words)
    for row in ".frame", ".triple":
        expect(page.locator(f"{row} bdi")).to_have_text(["Maria", "sold", "the old café's boat"])
    assert (f'"markup":"{markup.lower()}"' in page.inner_text("#curl")) == (markup != "None")


def test_the_tree_has_an_arrow_from_each_head_to_its_word(page, service):
    show(page, service, "Maria sold the boat.")
    expect(page.locator(".tree")).to_have_count(0)
    page.get_by_label("Tree").press("Space")
    expect(page.locator(".node .label")).to_have_text(["nsubj", "root", "det", "obj", "punct"])
    words = {word.inner_text(): word.bounding_box() for word in page.locator(".node bdi").all()}

    def ends(arc):
        box = arc.bounding_box()
        return tuple(
            next(word for word, at in words.items() if abs(at["x"] + at["width"] / 2 - x) < 10)
            for x in (box["x"], box["x"] + box["width"])
        )

    assert set(map(ends, page.locator(".leftward").all())) == {("Maria", "sold"), ("the", "boat")}
    assert set(map(ends, page.locator(".rightward").all())) == {("sold", "boat"), ("sold", ".")}
    assert ends(page.locator(".root")) == ("sold", "sold")


@pytest.mark.parametrize("relations", [{}, {"relation": {"nsubj": "subject"}}])
def test_a_relation_is_explained_with_or_without_its_gloss(page, service, relations):
    info = service.client.get("/info").json()
    info["labels"].pop("relation", None)
    info["labels"] |= relations
    page.route("**/info", lambda route: route.fulfill(json=info))
    show(page, service, "Owls hunt.")
    page.get_by_label("Tree").check()
    page.get_by_role("button", name="nsubj").click()
    gloss = "subject; " if relations else ""
    expect(page.locator("#meaning")).to_contain_text(f"nsubj: {gloss}“Owls” depends on “hunt”")


def test_triples_show_and_can_be_turned_off(page, service):
    show(page, service, "Maria will not sell the boat in May.")
    expect(page.locator(".triple bdi")).to_have_text(
        ["Maria", "will not sell", "the boat", "in May"]
    )
    expect(page.locator(".triple small")).to_have_text(["negated", "modal: will"])
    page.get_by_label("Triples").uncheck()
    expect(page.locator(".triple")).to_have_count(0)
    assert "tasks" not in page.inner_text("#curl")


@pytest.mark.parametrize("has_namesakes", [False, True])
def test_a_bundle_without_the_parser(page, tmp_path, has_namesakes):
    bundle = bundle_with_namesakes(tmp_path) if has_namesakes else RELEASED
    with Service("--model", bundle, "--threads", 1) as service:
        show(page, service, "Ada bought the drum.")
        expect(page.locator(".frame")).to_contain_text("the drum")
        expect(page.get_by_role("checkbox")).to_have_count(0)
        own = sorted(page.locator(".custom .row-name").all_inner_texts())
        assert own == (["parse", "triples"] if has_namesakes else [])


def test_a_tap_on_a_phone_gives_a_meaning(browser, service):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        show(page, service, "Maria left Lisbon.")
        page.get_by_role("button", name="GPE").tap()
        expect(page.locator("#meaning")).to_contain_text("GPE: country, state or city")
        expect(page.locator("#meaning")).to_be_in_viewport(ratio=1)
        expect(page.locator("h2")).to_contain_text(["entities above", "arguments", "statement"])
        sizes = page.locator(".label:visible").evaluate_all(
            "all => all.map(it => [parseFloat(getComputedStyle(it).fontSize), it.offsetHeight])"
        )
        assert min(font for font, _ in sizes) >= 12
        assert min(height for _, height in sizes) >= 24
        page.locator("h1").tap()
        expect(page.locator("#meaning")).to_be_empty()


def test_the_keyboard_gives_a_meaning(page, service):
    show(page, service, "Maria left.")
    page.get_by_label("Triples").focus()
    for key, meaning in [
        ("Tab", "PERSON: person"),
        ("ArrowRight", "NNP: singular proper noun"),
        ("ArrowRight", "NP: noun phrase"),
        ("ArrowLeft", "NNP: singular proper noun"),
        ("Tab", "ARG0: "),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#meaning")).to_contain_text(meaning)
    page.keyboard.press("Escape")
    expect(page.locator("#meaning")).to_be_empty()


def test_a_wrapped_entity_has_its_label_on_each_line(page, service):
    show(page, service, "She joined the International Business Machines Corporation.")
    labels = page.locator(".entity-name .label:visible")
    expect(labels).to_have_text(["ORG"])
    page.set_viewport_size(PHONE)
    expect(labels).not_to_have_count(1)
    lines = {word.bounding_box()["y"] for word in page.locator(".entity").all()}
    expect(labels).to_have_text(["ORG"] * len(lines))


def test_the_picture_returns_after_an_outage(page):
    port = free_port()
    with Service("--threads", 1, port=port) as service:
        show(page, service, "Owls hunt.")
    page.locator("#text").fill("Ada bought the drum.")
    expect(page.get_by_role("status")).to_contain_text("cannot be reached. Trying again")
    expect(page.locator("#sentences")).to_have_css("opacity", "0.4")
    with Service("--threads", 1, "--model", RELEASED, port=port):  # which has no triples
        expect(page.locator(".frame")).to_contain_text("the drum")
        expect(page.locator("#sentences")).to_have_css("opacity", "1")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 429, "json": {"detail": "Too much work."}}, "Too much work."),
        ({"status": 502, "body": "<h1>Bad gateway</h1>"}, "answered, with status 502."),
        ({"status": 200, "body": "<h1>Sign in</h1>"}, "answered, with status 200."),
    ],
)
def test_a_passing_failure_is_tried_again(page, service, reply, message):
    page.route("**/annotate", lambda route: route.fulfill(**reply))
    page.goto(service.url)
    expect(page.get_by_role("status")).to_contain_text(f"{message} Trying again")
    page.unroute("**/annotate")
    expect(page.locator("#sentences")).to_contain_text("Siemens")


def test_a_slow_reply_shows_a_busy_sign_and_the_new_command(page, service):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    show(page, service, "Owls hunt.")
    held = []
    page.route("**/annotate", lambda route: held.append(route))
    with page.expect_request("**/annotate"):
        page.locator("#text").fill("Bats fly.")
    expect(page.get_by_text("Working")).to_have_css("opacity", "1")
    expect(page.locator("#sentences")).to_have_css("opacity", "0.4")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert "Bats fly." in page.evaluate("navigator.clipboard.readText()")
    held[0].continue_()
    expect(page.locator("#sentences")).to_contain_text("Bats")
    expect(page.get_by_text("Working")).to_be_hidden()


def test_typed_text_outlives_examples_and_reloads(page, service):
    show(page, service, "My *own* words.")
    page.get_by_label("Markup").select_option("markdown")
    page.reload()
    expect(page.locator("#text")).to_have_value("My *own* words.")
    for name in "Chat", "Science":
        page.get_by_role("button", name=name).click()
    page.locator("#text").fill("Other words.")
    page.reload()
    page.get_by_role("button", name="Back to your text").click()
    expect(page.locator("#text")).to_have_value("My *own* words.")
    expect(page.get_by_label("Markup")).to_have_value("markdown")
    page.get_by_role("button", name="Back to your text").click()
    expect(page.locator("#text")).to_have_value("Other words.")


def test_typing_at_once_replaces_the_example(page, service):
    page.goto(service.url)
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type("Hi")
    expect(page.locator("#text")).to_have_value("Hi")
    expect(page.get_by_role("status")).to_have_text(re.compile("^1 token in"))


def test_the_api_docs_work_offline(page, service):
    page.goto(f"{service.url}/docs")
    expect(page.locator(".opblock-post")).to_contain_text("/annotate")
