"""The page in headless Chromium, opened as a file."""

import json
from functools import cache

import pytest
from conftest import ROOT

from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.render.page.replay_page import render_replay

playwright = pytest.importorskip("playwright.sync_api", reason="playwright isn't installed")

BONES = ROOT / "scenarios/bad-bones/full-game.yaml"
TRAIN = ROOT / "scenarios/survival-begins/full-game.yaml"
PHONE = {"viewport": {"width": 320, "height": 640}}
UPRIGHT = {"viewport": {"width": 390, "height": 720}}
SIDEWAYS = {"viewport": {"width": 720, "height": 390}}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
SIX = ["Ann", "Bo", "Cy", "Di", "Wolfgang Amadeus", "Evangelina"]
# Goes through every step, and gives the values of an expression.
AT_EACH_STEP = """() => Array.from(document.querySelectorAll("#index a"), (link) => (link.click(), %s))"""
# Whether all of the first such element is on the screen, with nothing over it.
IN_VIEW = """((selector) => {
  const element = document.querySelector(selector), box = element.getBoundingClientRect();
  const spots = [box.top + 3, box.bottom - 3].map((y) => document.elementFromPoint(box.x + box.width / 2, y));
  return box.height > 9 && spots.every((top) => element.contains(top));
})"""


@cache
def html_of(log):
    return render_replay(resolve_log(read_log(log)))


@pytest.fixture(scope="module")
def tab(browser):
    """Most tests share one, since a new one takes longer than they do."""
    return watched(browser.new_page())


def is_own(url):
    return url.startswith("file:") and url.partition("#")[0].endswith("/game.html")


def watched(page):
    """Any request but a page's own, console message or dialog is its `trouble`."""
    page.trouble = trouble = []
    page.set_default_timeout(10_000)
    page.on("request", lambda request: is_own(request.url) or trouble.append(request))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    return page


@pytest.fixture
def visit(browser, tab, tmp_path):
    """Opens a log's page. Any trouble fails the test."""
    file, pages = tmp_path / "game.html", []

    def visit(log, link="", viewport=LAPTOP["viewport"], **settings):
        file.write_text(html_of(log), encoding="utf-8")
        pages.append(page := watched(browser.new_page(**settings)) if settings else tab)
        page.trouble.clear()
        page.set_viewport_size(viewport)
        page.goto(file.as_uri() + link)
        return page

    yield visit
    assert [page.trouble for page in pages if page.trouble] == []


def now(page):
    return page.text_content("#when"), page.text_content("#headline")


def whose(page):
    when, sentence = now(page)
    return when, sentence.split()[0]


def in_view(page, selector):
    return page.evaluate(IN_VIEW, selector)


def log_of(game, names, *turns):
    """Each turn is the number of a round, a move that everybody makes, or a list with one for each."""
    entries = []
    for turn in turns:
        moves = [turn] * len(names) if isinstance(turn, str) else turn
        entries += [("round", turn)] if isinstance(turn, int) else zip(names, moves, strict=False)
    lines = "".join(f"  - {key}: {value}\n" for key, value in entries)
    return f"game: {game}\nplayers: [{', '.join(names)}]\nmoves:\n{lines}"


SIX_BOARDS = log_of("bad-bones", SIX, "draws T1 R2 L2 R5", "hero b2")
SHOWDOWN = [f"shows H{number}" for number in range(6, 0, -1)]
SIX_HANDS = log_of(
    "survival-begins", SIX, "takes adder Z9 H9 +2", 1, SHOWDOWN, ["evacuates H1"], 2, SHOWDOWN, ["collects"]
)
FIFTH_FOULS = log_of("bad-bones", SIX[:5], "draws T1 R2 L2 R5", ["hero b2"] * 4 + ["hero a1"])


JOURNEY = [
    ("ArrowRight", "Next step", ("set-up", "Ann")),
    ("]", "Next round", ("round 1, phase hero", "Ann")),
    ("Shift+ArrowRight", "Next phase", ("round 1, phase trap", "Ann")),
    ("]", "Next round", ("round 2, phase hero", "Ann")),
    ("ArrowLeft", "Back a step", ("round 1, phase spawn", "Bo")),
    ("Shift+ArrowLeft", "Back a phase", ("round 1, phase spawn", "Ann")),
    ("[", "Back a round", ("round 1, phase hero", "Ann")),
    ("End", "Go to the end", ("round 5", "Ann")),
    ("Home", "Go to the start", ("set-up", "The")),
]


def test_keys_step_by_line_phase_and_round(visit):
    page = visit(BONES)
    page.keyboard.press("ArrowLeft")
    assert now(page) == ("set-up", "The game starts.")
    for key, _button, reached in JOURNEY:
        page.keyboard.press(key)
        assert whose(page) == reached


def test_buttons_and_the_slider_do_the_same_on_a_phone(visit):
    page = visit(BONES, **PHONE)
    for _key, button, reached in JOURNEY:
        page.get_by_role("button", name=button).click()
        assert whose(page) == reached
    assert page.get_by_role("button", name="Back a step").is_disabled()
    page.locator("#slider").fill("5")
    assert whose(page) == ("round 1, phase hero", "Bo")


def test_a_link_points_at_a_step(visit):
    page = visit(BONES, "#step-6")
    assert now(page)[1].startswith("Ann places a catapult")
    assert "trap-from-supply" in page.text_content("#story")
    page.locator(".mark", has_text="catapult e5").click()
    assert page.text_content("#told") == "e5: catapult e5"
    page.keyboard.press("ArrowRight")
    assert page.evaluate("location.hash") == "#step-7"
    line = BONES.read_text(encoding="utf-8").partition("Bo: hero b1")[0].count("\n") + 1
    for link, reached in [
        ("#round-3", ("round 3, phase hero", "Ann")),
        (f"#line-{line}", ("round 2, phase hero", "Bo")),
        ("#nonsense", ("round 2, phase hero", "Bo")),
        ("#step-9999", ("round 5", "Ann")),
    ]:
        page.evaluate("link => new Promise(done => { onhashchange = done; location.hash = link })", link)
        assert whose(page) == reached


def test_a_page_with_a_foul_opens_at_it(visit, write):
    page = visit(write("game: othello\nplayers: [Ann, Bo]\nmoves:\n  - f5\n  - a1\n"))
    assert now(page) == ("round 1", "Bo can't make the move 'a1': a1 turns nothing over")
    assert page.locator(".fouled").is_visible()
    assert page.locator(".mark").count() == 5


def test_back_and_forward_undo_and_redo_a_jump(visit, write):
    page = visit(write(FIFTH_FOULS), **UPRIGHT)
    foul, headline = now(page), page.locator("#headline")
    page.evaluate("location.hash = '#step-3'")
    playwright.expect(headline).to_contain_text("Bo")
    page.go_back()
    playwright.expect(headline).to_have_text(foul[1])
    page.click("#index summary")
    page.locator("#index a").nth(1).click()
    # Steps from there add nothing to go back through.
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.go_back()
    playwright.expect(headline).to_have_text(foul[1])
    page.go_forward()
    playwright.expect(headline).to_contain_text("Cy")


def test_the_keyboard_goes_on_from_where_a_jump_lands(visit):
    page = visit(BONES, **LAPTOP)
    page.locator("#rulings a").first.focus()
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.closest('#story') !== null")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('#replay') !== null")
    assert in_view(page, ".concerned .board")


@pytest.mark.parametrize("log", [SIX_BOARDS, SIX_HANDS], ids=["boards", "cards"])
def test_the_sentence_and_the_player_concerned_are_in_view(visit, write, log):
    page = visit(write(log))
    thing = ".board" if log is SIX_BOARDS else ".rows"
    for screen, sentence in [(UPRIGHT, "#headline"), (SIDEWAYS, "#story h2"), (LAPTOP, "#story h2")]:
        page.set_viewport_size(screen["viewport"])
        wanted = json.dumps([sentence, f".mat.concerned {thing}", ".mat.concerned h3"])
        seen = f"""document.querySelector(".mat.concerned") && {wanted}.every({IN_VIEW})"""
        seen = page.evaluate(AT_EACH_STEP % seen)
        assert False not in seen and seen.count(True) > 12, screen


def test_a_pinned_player_stays_where_it_is(visit, write):
    page = visit(write(SIX_BOARDS), **UPRIGHT)
    pin, board = page.get_by_role("button", name="Pin Evangelina"), "[data-seat='5'] .board"
    place = f"""{IN_VIEW}("{board}") && document.querySelector("{board}").getBoundingClientRect().top"""
    pin.click()
    assert pin.get_attribute("aria-pressed") == "true"
    (top,) = {round(top) for top in page.evaluate(AT_EACH_STEP % place)}
    assert 0 < top < 120
    pin.click()
    assert False in page.evaluate(AT_EACH_STEP % place)


def test_a_foul_opens_with_its_culprit_and_its_reason_in_view(visit, write):
    page = visit(write(FIFTH_FOULS), **UPRIGHT)
    assert SIX[4] in page.text_content(".foul h3") and "a1" in page.text_content("#headline")
    for _ in ("unpinned", "pinned"):
        assert all(in_view(page, part) for part in (".foul h3", ".foul .board", "#headline"))
        page.get_by_role("button", name="Pin Ann").click()
        page.keyboard.press("End")


def test_a_key_moment_leads_to_its_news_and_a_pin_to_the_player_s_own(visit):
    page = visit(BONES, **UPRIGHT)
    assert in_view(page, "#moments")
    page.locator("#moments").get_by_text("Bo is out").click()
    assert now(page)[1].startswith("Bo is out") and in_view(page, "[data-seat='1'] .board")
    page.get_by_role("button", name="Pin Ann").click()
    page.locator("#slider").fill("8")
    assert whose(page) == ("round 1, phase march", "Ann's")
    page.get_by_role("button", name="Pin Bo").click()
    assert whose(page)[1] == "Bo's"


def test_a_phone_on_its_side_has_room_for_a_board(visit):
    page = visit(BONES, "#step-6", **SIDEWAYS)
    assert in_view(page, ".concerned .board") and in_view(page, "#buttons")
    assert page.locator(".concerned .board").bounding_box()["height"] > 280


def test_a_card_says_what_it_is_and_the_legend_is_about_cards(visit):
    page = visit(TRAIN, "#step-7", **UPRIGHT)
    page.locator(".card", has_text="H4").last.click()
    assert page.text_content("#told") == "table: H4 (side human, number 4)" and in_view(page, "#bar")
    page.locator(".card.hidden").first.click()
    assert page.text_content("#told") == "table: the log doesn't say which card this is"
    legend = page.text_content("#legend")
    assert "A striped card" in legend and "piece" not in legend


def test_filled_in_moves_are_no_steps(visit):
    page = visit(TRAIN, "#step-5")
    assert "Ann" in now(page)[1] and now(page)[0] == "round 1, phase add"
    page.keyboard.press("ArrowLeft")
    assert now(page)[0] == "set-up"
    assert page.locator("#index a").count() <= 94 - 31


def test_a_house_rule_s_new_state_is_written_on_the_piece(visit, write):
    table = "{skeletons: [T2 b2 down stuck, T4 d2 down], traps: [tar a4 used, catapult e4 damaged]}"
    log = f"game: tar-pit\nplayers: [Ann, Bo]\nposition: {{round: 2, players: {{Ann: {table}}}}}\n"
    page = visit(write(log), **UPRIGHT)
    assert page.locator(".badge").all_text_contents() == ["used", "stuck"]
    assert page.locator(".mark", has_text="T2").locator(".badge text").bounding_box()["height"] >= 10


def test_a_printed_arrow_has_a_tail_on_each_side(visit):
    arrow = visit(BONES).locator(".flat use").first
    filled = """(use, spots) => spots.map(([x, y]) =>
        document.querySelector(use.href.baseVal).isPointInFill(new DOMPoint(x, y)))"""
    assert arrow.evaluate(filled, [[0, -18], [-24, 9], [24, 9], [0, 16]]) == [True, True, True, False]


def test_long_names_stay_whole_in_the_table_of_scores(visit, write):
    page = visit(write(SIX_HANDS), **PHONE)
    page.click("#scores summary")
    assert page.locator("#scores tr").first.bounding_box()["height"] < 60
    assert page.evaluate("document.documentElement.scrollWidth") == 320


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
    assert page.locator("#mats h3 bdi").all_text_contents() == names
    headings = page.evaluate(AT_EACH_STEP % "document.querySelector('#story h2').textContent")
    assert any(" ".join(note.split())[:99] in heading for heading in headings)
    strays = "document.querySelectorAll('img, u, a[href=x], [onerror]').length + document.scripts.length - 2"
    assert set(page.evaluate(AT_EACH_STEP % strays)) == {0}
    page.evaluate("document.querySelectorAll('details').forEach(box => box.open = true)")
    assert set(page.evaluate(AT_EACH_STEP % "document.documentElement.scrollWidth")) == {320}


def test_the_page_follows_light_and_dark(visit):
    page = visit(TRAIN, color_scheme="light")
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
    assert page.locator("#index").get_by_text("Ann places a catapult").is_visible()
    assert not page.locator("#bar").is_visible()
