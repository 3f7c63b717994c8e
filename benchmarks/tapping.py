"""The app in Chromium: how soon each host answers each kind of tap, and how large and ready the export is."""

import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from threading import Event, Thread
from typing import Any, NamedTuple

from benchmarks import inputs
from benchmarks.measure import REFEREE, SCALES, Bench, Row, duration, peak_memory, process, scaled_row
from referee.app.backup import Backup
from referee.app.export.site import PYODIDE
from referee.app.rules_files import RulesFiles

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PHONE = {"width": 360, "height": 700}
_READY = '#app[aria-busy="false"]'
# From the click to the frame after the answer is in the page. It taps what is allowed, by turns.
_TAP = """(turn) => new Promise((resolve) => {
  const app = document.getElementById("app"), all = (selector) => [...app.querySelectorAll(selector)];
  const buttons = all(".dock .pick:not(.forbidden)"), spots = all(".target.lit");
  const choices = buttons.length && !app.querySelector(".pick[aria-pressed=true]") ? buttons : spots;
  const start = performance.now(), heading = app.querySelector("h1").textContent;
  new MutationObserver((_changes, observer) => {
    if (app.ariaBusy === "true") return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve([heading, performance.now() - start])));
  }).observe(app, { attributeFilter: ["aria-busy"] });
  choices[turn % choices.length].dispatchEvent(new MouseEvent("click", { bubbles: true }));
})"""
# The same for the button that has a label, after typing any words. `whole` waits for later work too.
_PRESS = """([selector, label, words, whole]) => new Promise((resolve, reject) => {
  const app = document.getElementById("app"), start = performance.now();
  const button = [...app.querySelectorAll(selector)].find((one) => one.textContent.includes(label));
  new MutationObserver((_changes, observer) => {
    if (app.ariaBusy === "true" || (whole && app.querySelector("[data-then]"))) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  }).observe(app, { attributes: true, childList: true, subtree: true });
  if (words) app.querySelector("[name=words]").value = words;
  button.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  setTimeout(() => reject(new Error(`${selector} got no answer`)), 200_000);
})"""
# Notes when the screen last changed, by a clock that all the pages share.
_WHEN_SHOWN = """() => new MutationObserver(() => {
  requestAnimationFrame(() => setTimeout(() => (window.shownAt = Date.now())));
}).observe(document.getElementById("said"), { childList: true })"""
_TYPING_MS = 1000
_QUESTIONS = (
    "does my knight really have to budge every single turn",
    "she says the chest pulls diagonal skellies too, is that so",
    "we ended on the same points so who gets it",
    "can the remover chuck the card of somebody who peeked",
    "who won, Z8, H4 and H6?",
    "skeleton on a2 facing right, wall / on b2, wall \\ on b1, hero on d4, where does it end up",
    "skeleton b2 right, then places dragon b2",
    "I have 2 floors, 4 houses and a wall. Sam has 3 floors, 3 houses and the treasure. Who wins?",
    "what size of sleeves do the cards take",
    "火龍可以直接丟在一堆骷髏上面嗎",
    "兩邊加起來一樣多的話是比大還是比小",
    "3層塔 2間房子 一個城牆 一隻龍 幾分",
    "我的角色Z2 H6，身上已經有一張殭屍3，再被塞一張殭屍4會死嗎",
)
# How far a loop counts in a second.
_SPIN = """() => {
  let count = 0;
  for (const end = performance.now() + 1000; performance.now() < end; ) count++;
  return count;
}"""
_WHEN_READY = """new MutationObserver(() => {
  if (document.querySelector('%s')) window.readyAt ??= performance.now();
}).observe(document, { subtree: true, attributes: true });"""
_BARE = {
    "index.html": '<script type="module">new Worker("bare.js", {type: "module"})'
    ".onmessage = () => { window.readyAt = performance.now(); };</script>",
    "bare.js": 'import { loadPyodide } from "./pyodide.mjs"; await loadPyodide(); postMessage("");',
}


def app(bench: Bench) -> Iterator[Row]:
    chromium, npm = shutil.which("chromium"), shutil.which("npm")
    if not (chromium and npm):
        yield Row("The app", "Chromium or npm isn't on the PATH")
        return
    from playwright.sync_api import sync_playwright

    round_, site = bench.size(10, 2), bench.folder / "site"
    logs = [inputs.rounds_of("bad-bones", round_ * scale - 1, 6, bench.seed) for scale in SCALES]
    hosts = {"Server": [*REFEREE, "app", bench.folder / "games", "--port", "0", "--no-open"]}
    if not bench.quick:
        process([*REFEREE, "app", "--export", site / "app"])
        hosts["Export"] = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", site]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_FLAGS)
        for host, command in hosts.items():
            with _serving(command) as (server, address):
                app = _App(browser, host, address + "app/" * (host == "Export"), server.pid)
                yield from _taps(app, logs, round_, bench.size(2, 1))
                yield from _old_moves(app, logs)
                yield _asking(app)
                yield from _season(app, bench)
                if not bench.quick:
                    yield _slowed_taps(app, logs[0], round_)
                if host == "Export":
                    yield from _starting(browser, address, site, npm)
        command = [*REFEREE, "app", bench.folder / "table", "--port", "0", "--no-open", "--lan"]
        with _serving(command) as (_server, address):
            yield _six_phones(browser, address, logs[0], round_)


class _App(NamedTuple):
    """The app on one host."""

    browser: Any
    host: str
    address: str
    server: int

    def memory(self) -> float | None:
        """The peak of the process that runs the Python: the server, or the browser's largest."""
        processes = [self.server] if self.host == "Server" else _processes(self.browser)
        return max(filter(None, map(peak_memory, processes)), default=None)

    def opened(self, log: str) -> Any:
        # The comment makes it another game than one that has been played on.
        return _opened(self.browser, self.address, f"# {time.time()}\n{log}")

    def home(self) -> Any:
        page = self.browser.new_page(viewport=_PHONE)
        page.goto(self.address)
        page.wait_for_selector(_READY, timeout=60_000)
        return page


def _press(page: Any, tap: str, label: str = "", words: str = "", whole: bool = False) -> float:
    """Taps a button whose tap begins so, and gives the seconds until its answer is shown."""
    page.wait_for_selector(f"{_READY}:not(:has([data-then]))", timeout=100_000)
    # Two taps in quick succession would count as one.
    time.sleep(0.35)
    return float(page.evaluate(_PRESS, [f'[data-tap^="{tap}"]', label, words, whole]))


def _taps(app: _App, logs: Sequence[str], round_: int, turns: int) -> Iterator[Row]:
    rounds = []
    for scale, log in zip(SCALES, logs, strict=True):
        tries = []
        for _turn in range(turns):
            tries.append(_round(page := app.opened(log), round_ * scale))
            memory = app.memory()
            page.context.close()
        rounds.append(_best_of(tries))
    yield scaled_row(f"{app.host}: the median tap", [median(times) for times in rounds], memory)
    yield scaled_row(f"{app.host}: the slowest tap", [max(times) for times in rounds], None, 0.1)


def _best_of(tries: Sequence[Sequence[float]]) -> list[float]:
    """Each tap's best time, from several tries of the same taps."""
    return [min(times) for times in zip(*tries, strict=True)]


def _slowed_taps(app: _App, log: str, round_: int) -> Row:
    tries, slowdowns = [], []
    for _turn in range(2):
        page = app.opened(log)
        with _slowed(page, [app.server, *_processes(app.browser)]) as slowdown:
            tries.append(_round(page, round_))
        slowdowns.append(slowdown)
        page.context.close()
    times = _best_of(tries)
    figure = f"{duration(max(times))}; the median {duration(median(times))}"
    work = f"{app.host}: the slowest tap, slowed {min(slowdowns):.1f} times"
    return Row(work, figure, "250 ms", max(times) <= 0.25)


def _old_moves(app: _App, logs: Sequence[str]) -> Iterator[Row]:
    """Takes out the first entry, a note, so that all the rest is judged again, and puts it back."""
    sizes = []
    for log in logs:
        page = app.opened(log.replace("moves:\n", "moves:\n  - note: Timed\n"))
        listing = _press(page, "go moves")
        sizes.append(
            (listing, max(_press(page, "go change", "Timed"), _press(page, "remove"), _press(page, "undo")))
        )
        page.context.close()
    listings, changes = zip(*sizes, strict=True)
    yield scaled_row(f"{app.host}: **Moves**", listings, None)
    yield scaled_row(f"{app.host}: changing an old move, its slowest tap", changes, None, 0.25)


def _season(app: _App, bench: Bench) -> Iterator[Row]:
    """Restores a backup of 50 games, and then one of 500, and opens the standings twice after each."""
    games = inputs.whole_games("bad-bones", bench.size(500, 10), 2, bench.seed)
    page, sizes = app.home(), []
    for count in (len(games) // 10, len(games)):
        logs = {f"{game.number}.yaml": (game.log or "").encode() for game in games[:count]}
        _press(page, "go backup")
        start = time.perf_counter()
        data = Backup(logs, RulesFiles({})).write()
        page.set_input_files("input[type=file]", {"name": "b.json", "mimeType": "text/plain", "buffer": data})
        page.wait_for_selector(f"{_READY} .home", timeout=300_000)
        times = [time.perf_counter() - start]
        for _view in range(2):
            times += [_press(page, "go standings", whole=True), _press(page, "go home")]
        sizes.append(times)
    memory = app.memory()
    page.context.close()
    restoring, first, _home, again, home = zip(*sizes, strict=True)
    yield scaled_row(f"{app.host}: restoring 50 and 500 games", restoring, None)
    yield scaled_row(f"{app.host}: their list", home, None)
    yield scaled_row(f"{app.host}: their standings, the first time", first, memory)
    figure = ", ".join(map(duration, again))
    yield Row(f"{app.host}: their standings again", figure, "250 ms for 500", again[-1] <= 0.25)


def _six_phones(browser: Any, address: str, log: str, round_: int) -> Row:
    """Times each move of a round, from its tap until the last of the other five phones shows it."""
    pages = [_opened(browser, address, log, seat) for seat in range(6)]
    times = []
    for page in pages:
        page.evaluate(_WHEN_SHOWN)
    for turn in range(200):
        due = [one for one in pages if one.query_selector(".dock .pick, .target.lit")]
        start = time.time() * 1000
        if (page := due[turn % len(due)]).evaluate(_TAP, 7 * turn)[0].split()[1] != str(round_):
            break
        time.sleep(0.8)
        shown = [one.evaluate("window.shownAt ?? 0") for one in pages if one is not page]
        times += [max(shown) - start] if min(shown) > start else []
    figure = f"{max(times):.0f} ms at the slowest; the median {median(times):.0f} ms"
    return Row("Server: a move is shown on five other phones", figure, "500 ms", max(times) < 500)


def _asking(app: _App) -> Row:
    """Types questions into the home screen's box, which searches every game."""
    page = app.home()
    # The first question waits for the search to load, as it would if it were typed in no time.
    first, times = _press(page, "words", words=_QUESTIONS[0]), []
    for words in _QUESTIONS[1:]:
        _press(page, "go home")
        page.focus("[name=words]")
        page.wait_for_timeout(_TYPING_MS)
        times.append(_press(page, "words", words=words))
    page.context.close()
    figure = f"{duration(max(times))}; the median {duration(median(times))}; the first {duration(first)}"
    return Row(f"{app.host}: the slowest of {len(times)} questions", figure, "100 ms", max(times) <= 0.1)


@contextmanager
def _serving(command: Sequence[object]) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield server, re.findall(r"http://[0-9.:]+/(?:\?token=[\w-]+)?", server.stdout.readline())[0]
        finally:
            server.terminate()


def _opened(browser: Any, address: str, log: str, seat: int | None = None) -> Any:
    page = browser.new_page(viewport=_PHONE)
    page.goto(address)
    if seat:
        page.click("[data-tap^=resume]")
    else:
        page.click('[data-tap="go open"]')
        page.fill("#app textarea", log, timeout=60_000)
        page.click('[data-tap="read"]')
    if seat is not None:
        page.locator(f'[data-tap="sit {seat}"]').dispatch_event("click")
    page.wait_for_selector(".target")
    # The export is still putting itself away for use with no network.
    page.wait_for_timeout(1500)
    return page


def _round(page: Any, round_: int) -> list[float]:
    times: list[float] = []
    while (tap := page.evaluate(_TAP, 7 * len(times)))[0].split()[1] == str(round_):
        times.append(tap[1] / 1000)
        time.sleep(0.1)
    return times


def _processes(browser: Any) -> list[int]:
    found = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return [one["id"] for one in found]


@contextmanager
def _slowed(page: Any, processes: list[int]) -> Iterator[float]:
    """Stops them every 2 ms, for as long as makes a loop four times slower, and gives what it measured last.

    The browser's own throttle would spare the worker and the server.
    """
    done, stopped, unslowed = Event(), 3.0, page.evaluate(_SPIN)

    def send(number: int) -> None:
        for one in processes:
            with suppress(ProcessLookupError):
                os.kill(one, number)

    def throttle() -> None:
        while not done.is_set():
            start = time.perf_counter()
            time.sleep(0.002)
            ran = time.perf_counter() - start
            send(signal.SIGSTOP)
            time.sleep(stopped * ran)
            send(signal.SIGCONT)

    (thread := Thread(target=throttle)).start()
    try:
        for _try in range(8):
            if 3.9 <= (slowdown := unslowed / page.evaluate(_SPIN)) <= 4.3:
                break
            stopped *= 3.1 / (slowdown - 1)
        yield slowdown
    finally:
        done.set()
        thread.join()


def _starting(browser: Any, address: str, site: Path, npm: str) -> Iterator[Row]:
    size = sum(len(gzip.compress(file.read_bytes())) for file in (site / "app").rglob("*.*"))
    yield Row("Export: its size, by gzip", f"{size / 1e6:.1f} MB", "10 MB", size < 10e6)
    process([npm, "pack", PYODIDE, "--prefer-offline", "--silent"], site)
    with tarfile.open(next(site.glob("*.tgz"))) as archive:
        archive.extractall(site, filter="data")
    for name, text in _BARE.items():
        (site / "package" / name).write_text(text)

    def visit(folder: str) -> list[float]:
        page = browser.new_page(viewport=_PHONE, service_workers="block")
        page.add_init_script(_WHEN_READY % _READY)
        page.goto(address + folder)
        page.wait_for_function("() => window.readyAt", polling=200, timeout=60_000)
        found: list[float] = page.evaluate(
            "[readyAt, performance.getEntriesByName('first-contentful-paint')[0]?.startTime]"
        )
        page.context.close()
        return found

    visits = [(*visit("app/"), visit("package/")[0]) for _turn in range(5)]
    ready, painted, bare = (median(column) for column in zip(*visits, strict=True))
    figure = f"{ready / bare:.2f}: {duration(ready / 1000)}; first painted at {painted:.0f} ms"
    yield Row("Export: ready for taps, against bare Pyodide", figure, "1.3", ready <= 1.3 * bare)
