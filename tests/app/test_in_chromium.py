"""Both hosts in a real browser, on a phone's screen."""

import gzip

import pytest
from chromium import PHONE, InChromium
from hosts import Server
from samples import BONES, SHEET, TRAIN, workbook
from tapping import AtController, random_game

import referee

on_server = pytest.mark.parametrize("host", ["server"], indirect=True)
on_export = pytest.mark.parametrize("host", ["export"], indirect=True)
# What is wrong with the things to tap: too small, off the side, or with no name.
FLAWS = """() => [...document.querySelectorAll("button,.target,input,textarea,summary")].flatMap((one) => {
  const box = (one.querySelector(".reach") ?? one).getBoundingClientRect();
  if (!one.checkVisibility() || one.type === "file") return [];
  const name = one.ariaLabel || one.textContent.trim() || one.labels?.[0]?.textContent;
  const off = box.right > innerWidth + 1 && !one.closest(".lists, .seats");
  const least = one.matches(".target") ? 40 : one.closest(".seats.long") ? 31.5 : 43.5;
  const small = Math.min(box.width, box.height) < least;
  return small || off || !name ? [one.outerHTML] : [];
})"""


@pytest.fixture
def context(browser):
    yield (found := browser.new_context(**PHONE))
    found.close()


@pytest.fixture
def player(context, host):
    return InChromium(context, host.address)


@pytest.mark.parametrize(
    ("game", "names", "seed"),
    [("bad-bones", ["小八", "No", "Kai"], 0), ("survival-begins", list("ABCDEF"), 3)],
)
def test_a_whole_game_by_taps_is_saved_as_check_reads_it(player, check, game, names, seed):
    played, moves = random_game(game, names, seed)
    player.start(game, names).play_out(moves, names)
    report = check(player.reload().log.encode())
    assert (report.verdict, report.finished) == ("legal", True)
    assert (report.scores, report.winners) == (played.scores, played.winners)
    with player.page.expect_download() as download:
        player.tap("fetch replay")
    assert "Key moments" in download.value.path().read_text(encoding="utf-8")


def test_a_killed_tab_keeps_even_half_a_move_and_a_stale_one_overwrites_nothing(player, context, host):
    player.open(BONES).tap("pick pass", "pick pass").pick("draw", "T1").page.close()
    one, other = InChromium(context, host.address), InChromium(context, host.address)
    other.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    one.pick("draw", "T2", "T4")
    assert "wasn't taken" in other.pick("draw", "T5").text and "Ann draws T1, T2 and T4" in other.text
    assert other.log.endswith("Bo: passes\n  - Ann: draws T1 T2 T4\n")


def test_a_workbook_is_opened_and_the_standings_fit_a_phone(player, tmp_path):
    (book := tmp_path / "Friday.xlsx").write_bytes(workbook(SHEET))
    player.tap("go open").page.set_input_files("[type=file]", book)
    player.page.wait_for_selector("[data-tap='game bad-bones']")
    assert "Round 2" in player.wait().tap("game bad-bones").text
    player.tap("go home").open(
        '{"game":\t"tic-tac-toe", "players": ["\\ud83d\\ude00", "Bo"], "date": "2026-05-01",\n'
        '\t"moves": [{note: why?}, "a1b1a2b2a3"]}'
    )
    assert "😀 leads, after 1 game" in player.tap("go home", "go standings").text
    assert "Mei, Ming: the game isn't over" in player.text and player.page.evaluate(FLAWS) == []
    assert "no finished game" in player.type("first", "2026-06-01").tap("dates").text


def test_a_link_opens_on_another_phone_and_own_rules_are_compiled(player, browser, host, tmp_path):
    player.tap("go questions", "ask march").pick("part1", "right", "a2").pick("part3", "wall/rising", "b2")
    with browser.new_context(**PHONE) as elsewhere:
        assert "is turned up by the wall on b2" in InChromium(elsewhere, player.page.url).text
    (rules := tmp_path / "tall.rules").write_text('game "Tall" extends bad-bones\noption floors = 9\n')
    player.tap("leave", "go home", "go rules").page.set_input_files("[type=file]", rules)
    assert "“Tall” is saved" in player.wait().text
    player.tap("go rules", "go home").open(BONES.replace("bad-bones", "tall.rules"))
    player.tap(*player.find("rules "), "go table", "spot a2", "spot a3", "done")
    assert "hero a3" in player.wait().text


@on_server
def test_a_killed_server_says_so_and_the_page_catches_up(player, host):
    player.open(BONES).tap("pick pass")
    host.stop()
    player.click("pick pass")
    player.page.wait_for_selector("#alarm:has-text('answering')")
    host.start()
    player.page.wait_for_selector("#alarm:empty", state="attached")
    assert player.wait().log == BONES + "  - Ann: passes\n  - Bo: passes\n"
    assert referee.check(host.folder / "pasted.yaml").verdict == "legal"


@on_server
def test_every_screen_has_large_named_targets(player):
    taps = "go new, go home, go rulebook, go home, go rules, go home, go questions"
    taps += ", board, go table, go play, leave, ask march, leave"
    taps += (
        ", ask score, leave, game survival-begins, ask showdown, leave, ask mission, leave, go home, go open"
    )
    flaws = {tap: player.tap(tap).page.evaluate(FLAWS) for tap in taps.split(", ")}
    player.type("text", BONES).tap("read")
    taps = "pick place:wall/rising, go moves, go change, go play, go table"
    taps += ", spot a2, less tower, done, fix, go keep"
    flaws |= {tap: player.tap(min(player.find(tap))).page.evaluate(FLAWS) for tap in taps.split(", ")}
    player.tap("go play", "go home").open(TRAIN).tap("pick pass", "pick pass")
    assert {tap: found for tap, found in flaws.items() if found} == {} and player.page.evaluate(FLAWS) == []


@on_server
def test_a_turn_is_played_by_the_keyboard_alone(player):
    def keys(*names):
        for name in names:
            player.page.keyboard.press(name)
            player.wait()

    def tab_to(start):
        for _try in range(30):
            if player.page.evaluate("document.activeElement.dataset.tap ?? ''").startswith(start):
                return
            keys("Tab")
        pytest.fail(f"Tab never reaches {start}")

    player.open(BONES)
    tab_to("pick place:dragon")
    keys("Enter")
    tab_to("pick place:a1")
    keys("ArrowRight", "ArrowDown", "Space")
    assert "Ann places a dragon on b2" in player.page.text_content("#said")
    keys("Control+z")
    assert player.log == BONES


@on_server
def test_a_reload_keeps_what_was_typed(player):
    player.tap("go new", "join").type("name2", "Kai").reload()
    assert "Kai" in player.tap("start").text


@on_server
def test_back_and_the_language_of_the_phone(browser, host):
    with browser.new_context(locale="zh-TW", **PHONE) as context:
        player = InChromium(context, host.address).tap("go questions", "ask march")
        assert "骷髏會走到哪裡" in player.text
        player.page.go_back()
        player.page.go_back()
        player.page.click('[data-language="en"]')
        assert "Keep a game" in player.wait().reload().text


def test_the_token_lets_a_phone_in_and_stays_out_of_links(context, tmp_path):
    server = Server(tmp_path, "--lan")
    try:
        player = InChromium(context, server.address).tap("go questions", "ask march").reload()
        assert "token" not in player.page.url and "Where does a skeleton go?" in player.text
    finally:
        server.stop()


def kept_offline(page):
    page.evaluate("navigator.serviceWorker.ready")
    page.wait_for_function("() => navigator.serviceWorker.controller")


@on_export
def test_the_export_installs_works_with_no_network_and_outlives_an_update(context, host):
    assert sum(len(gzip.compress(file.read_bytes(), 1)) for file in host.folder.rglob("*.*")) < 10_000_000
    context.add_init_script(
        "navigator.wakeLock.request = async () => { window.awake = true; return {release() {}}; }"
    )
    player = InChromium(context, host.address).open(BONES).tap("pick pass")
    kept_offline(player.page)
    errors = context.new_cdp_session(player.page).send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert [error for error in errors if error["errorId"] != "in-incognito"] == []
    assert player.page.evaluate("window.awake")

    old = next(host.folder.glob("v-*"))
    old.rename(old.with_name("v-000000000000"))
    for file in (host.folder / "index.html", host.folder / "offline.js", host.folder / "manifest.json"):
        file.write_text(
            file.read_text(encoding="utf-8").replace(old.name, "v-000000000000"), encoding="utf-8"
        )
    player.page.evaluate(
        """() => new Promise((resolve) => {
          navigator.serviceWorker.oncontrollerchange = () => resolve();
          navigator.serviceWorker.ready.then((registration) => registration.update());
        })"""
    )
    host.stop()
    player.reload().tap("pick pass")
    assert "v-000000000000/app.js" in player.page.content()
    assert player.log == BONES + "  - Ann: passes\n  - Bo: passes\n"


@on_export
def test_a_full_store_says_that_the_tap_was_not_saved(player):
    player.open(BONES)
    # The worker is the last to have been started.
    full = "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError'); }"
    player.page.workers[-1].evaluate(f"() => {{ self.put = IDBObjectStore.prototype.put; {full} }}")
    assert "That tap wasn't saved: this browser's storage is full" in player.tap("pick pass").text
    assert (player.seat, player.log) == (0, BONES)
    player.page.workers[-1].evaluate("() => { IDBObjectStore.prototype.put = self.put; }")
    assert player.tap("pick pass").reload().log == BONES + "  - Ann: passes\n"


@pytest.mark.parametrize("host", ["export"], indirect=True)
def test_a_notice_outlasts_checking_and_the_results_outlast_the_page(browser, host, tmp_path):
    won = "game: tic-tac-toe\nplayers: [Ann, Bo]\nresult: {winners: [Ann]}\n"
    (folder := tmp_path / "season").mkdir()
    for at in range(12):
        (folder / f"{at}.yaml").write_text(f"{won}# {at} {'.' * 1500}\n# {'.' * 1500}\n")
    backup = AtController(folder).tap("go backup").send(tap="save").download.decode()
    with browser.new_context(**PHONE) as context:
        player = InChromium(context, host.address).open(backup)
        player.page.wait_for_selector("[data-then]", state="detached")
        assert player.wait().text.count("Ann won") == 12 and "12 games are added" in player.text
        player.page.close()
        context.add_init_script(
            "new MutationObserver(() => (window.checked ||= Boolean(document.querySelector('[data-then]'))))"
            ".observe(document, {subtree: true, childList: true, attributes: true})"
        )
        player = InChromium(context, host.address)
        assert player.text.count("Ann won") == 12 and not player.page.evaluate("window.checked")
