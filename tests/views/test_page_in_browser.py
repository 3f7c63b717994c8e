"""The page in headless Chromium, opened as a file."""

import json
import shutil
from functools import cache

import pytest
from conftest import ROOT

from referee.logs.read import read_log
from referee.logs.script import read_script
from referee.views.page.assemble import render

playwright = pytest.importorskip("playwright.sync_api", reason="playwright isn't installed")

BONES = ROOT / "scenarios/bad-bones/full-game.yaml"
TRAIN = ROOT / "scenarios/survival-begins/full-game.yaml"
PHONE = {"viewport": {"width": 320, "height": 640}}
# These keep the browser itself off the network.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
# Goes through every step, and gives the values of an expression.
AT_EACH_STEP = """() => Array.from(document.querySelectorAll("#index a"), (link) => (link.click(), %s))"""


@cache
def html_of(log):
    return render(read_script(read_log(log)))


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("there is no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a log's page. Any request but the page's own, console message or dialog fails the test."""
    file, trouble, pages = tmp_path / "game.html", [], []

    def visit(log, link="", **settings):
        file.write_text(html_of(log), encoding="utf-8")
        pages.append(page := browser.new_page(**settings))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri() + link)
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []


def now(page):
    return page.text_content("#when"), page.text_content("#headline")


JOURNEY = [
    ("ArrowRight", "Next step", ("set-up", "Ann: draws T1 R2 L2 R5")),
    ("]", "Next round", ("round 1, phase hero", "Ann: hero d2")),
    ("Shift+ArrowRight", "Next phase", ("round 1, phase trap", "Ann: places catapult e5")),
    ("]", "Next round", ("round 2, phase hero", "Ann: hero e2")),
    ("ArrowLeft", "Back a step", ("round 1, phase spawn", "Bo: draws T3 R3 L3")),
    ("Shift+ArrowLeft", "Back a phase", ("round 1, phase spawn", "Ann: draws T3 L3 T4")),
    ("[", "Back a round", ("round 1, phase hero", "Ann: hero d2")),
    ("End", "Go to the end", ("round 5", "Ann wins")),
    ("Home", "Go to the start", ("set-up", "the game starts")),
]


def test_keys_step_by_line_phase_and_round(visit):
    page = visit(BONES)
    page.keyboard.press("ArrowLeft")
    assert now(page) == ("set-up", "the game starts")
    for key, _button, reached in JOURNEY:
        page.keyboard.press(key)
        assert now(page) == reached


def test_buttons_and_the_slider_do_the_same_on_a_phone(visit):
    page = visit(BONES, **PHONE)
    for _key, button, reached in JOURNEY:
        page.get_by_role("button", name=button).click()
        assert now(page) == reached
    assert page.get_by_role("button", name="Back a step").is_disabled()
    page.locator("#slider").fill("5")
    assert now(page)[1] == "Bo: hero b2"


def test_a_link_points_at_a_step(visit):
    page = visit(BONES, "#step-6")
    assert now(page)[1] == "Ann: places catapult e5"
    assert "trap-from-supply" in page.text_content("#story")
    page.locator(".mark", has_text="catapult e5").click()
    assert page.text_content("#told") == "e5: catapult e5"
    page.keyboard.press("ArrowRight")
    assert page.url.endswith("#step-7")
    line = BONES.read_text(encoding="utf-8").partition("Bo: hero b1")[0].count("\n") + 1
    for link, headline in [
        ("#round-3", "Ann: hero d2"),
        (f"#line-{line}", "Bo: hero b1"),
        ("#nonsense", "Bo: hero b1"),
        ("#step-9999", "Ann wins"),
    ]:
        page.evaluate("link => new Promise(done => { onhashchange = done; location.hash = link })", link)
        assert now(page)[1] == headline


def test_a_page_with_a_foul_opens_at_it(visit, write):
    page = visit(write("game: othello\nplayers: [Ann, Bo]\nmoves:\n  - f5\n  - a1\n"))
    assert now(page) == ("round 1", "illegal at line 5")
    assert page.locator(".fouled").is_visible()
    assert page.locator(".mark").count() == 5


@pytest.mark.parametrize("log", [BONES, TRAIN], ids=lambda log: log.parent.name)
def test_no_step_scrolls_sideways_on_a_phone(visit, log):
    page = visit(log, **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(box => box.open = true)")
    widths = page.evaluate(AT_EACH_STEP % "document.documentElement.scrollWidth")
    assert len(widths) > 40
    assert set(widths) == {320}


def test_names_and_notes_stay_text(visit, write):
    names = ["<img src=x onerror=alert(1)>", "\"'></title></script><u>&lt{{7*7}}", "W" * 60]
    note = "</script><!-- <script>alert(2)</script>\n<a href=x>here</a> " + "long" * 60
    moves = [{names[0]: "draws T1 R2 L2 R5"}, {"note": note}, {names[1]: "draws T1 R2 L2 R5"}]
    moves += [{names[2]: "draws T1 R2 L2 R5"}, {names[1]: "hero b2"}, {names[0]: "hero a1"}]
    log = {"game": "bad-bones", "title": note, "notes": note, "date": names[0], "players": names}
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in log.items())
    page = visit(write(text + "moves:\n" + "".join(f"  - {json.dumps(m)}\n" for m in moves)), **PHONE)
    assert page.text_content("h1") == note
    assert page.locator("#sheets h3 bdi").all_text_contents() == names
    assert f"note: {note}" in page.evaluate(AT_EACH_STEP % "document.querySelector('#story h2').textContent")
    strays = "document.querySelectorAll('img, u, a[href=x], [onerror]').length + document.scripts.length - 2"
    assert set(page.evaluate(AT_EACH_STEP % strays)) == {0}
    page.evaluate("document.querySelectorAll('details').forEach(box => box.open = true)")
    assert set(page.evaluate(AT_EACH_STEP % "document.documentElement.scrollWidth")) == {320}


def test_the_page_follows_light_and_dark(visit):
    page = visit(TRAIN)
    for scheme, dark in [("light", False), ("dark", True)]:
        page.emulate_media(color_scheme=scheme)
        back, ink = (
            page.evaluate(f"Number(getComputedStyle(document.body).{name}.match(/\\d+/)[0])")
            for name in ("backgroundColor", "color")
        )
        assert (back < 60 and ink > 200) if dark else (back > 200 and ink < 60)


def test_a_viewer_that_runs_no_script_shows_the_last_position(visit):
    page = visit(BONES, java_script_enabled=False)
    assert page.locator(".score").all_text_contents() == ["38", "out"]
    assert page.get_by_text("open this file in a web browser").is_visible()
    assert page.locator("#index").get_by_text("Ann: places catapult e5").is_visible()
    assert not page.locator("#bar").is_visible()
