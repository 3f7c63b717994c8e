"""Adds to a frozen release what its app stores in a browser, links to disputes, and a backup.

It uses the export in Chromium, as a player does. tests/app/test_releases_in_the_app.py opens the result.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import sync_playwright

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "app")]

from chromium import PHONE, InChromium  # noqa: E402
from conftest import FLAGS  # noqa: E402
from hosts import StaticHost  # noqa: E402
from samples import BONES  # noqa: E402
from tapping import AtController  # noqa: E402

OWN_RULES = 'game "Tall" extends bad-bones\noption floors = 9\n'
# Every database, with bytes as text, and all of localStorage.
READ_STORAGE = """async () => {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const databases = [];
  for (const { name, version } of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name));
    const stores = {};
    for (const store of database.objectStoreNames) {
      const rows = database.transaction(store).objectStore(store);
      const [keys, values] = await Promise.all([result(rows.getAllKeys()), result(rows.getAll())]);
      stores[store] = keys.map((key, at) => [key, values[at]]);
    }
    databases.push({ name, version, stores });
  }
  return JSON.stringify({ databases, local: { ...localStorage } }, (_key, value) =>
    value instanceof Uint8Array ? { utf8: new TextDecoder().decode(value) } : value);
}"""


def links(player: InChromium) -> Iterator[dict[str, Any]]:
    """Sets up disputes by taps, and gives each one's link with the rules that settle it."""

    def row(*words: str) -> dict[str, Any]:
        asked = [sys.executable, "-m", "referee", "ask", "--json", *words]
        rules = json.loads(subprocess.check_output(asked))["rules"] if words else []
        return {"link": player.page.url.partition("#")[2], "rules": rules}

    player.tap("go questions", "ask march")
    yield row()
    player.pick("part1", "right", "a2").pick("part3", "wall/rising", "b2")
    yield row("bad-bones", "march skeleton a2 right, wall b2 rising")
    player.tap("clear").page.click("#variants summary")
    player.tap("variant tar-pit").pick("part1", "down", "b1").pick("part3", "tar/None", "b2")
    yield row("tar-pit", "march skeleton b1 down, tar b2")
    player.tap("leave", "game survival-begins", "ask showdown").pick(
        "part0", "zombie/3", "human/4", "human/6"
    )
    yield row("survival-begins", "who wins Z3 H4 H6")
    player.tap("leave", "game bad-bones", "ask march").pick("part1", "down", "b1").pick(
        "part3", "dragon/None", "b2"
    )
    player.tap(player.find("act ")[0])
    yield row()
    player.tap("leave", "go home")


def keep_games(player: InChromium, scratch: Path) -> None:
    """Leaves a finished game, one's own rules, and a game under them with a move half made."""
    player.start("tic-tac-toe", ["小八", "No"])
    for cell in ("a1", "b1", "a2", "b2", "a3"):
        player.tap(next(tap for tap in player.find("pick ") if tap.endswith(f":{cell}")))
    (rules := scratch / "tall.rules").write_text(OWN_RULES, encoding="utf-8")
    player.tap("go home", "go rules").page.set_input_files("[type=file]", rules)
    player.wait().tap("go rules", "go home").open(BONES.replace("bad-bones", "tall.rules"))
    # The log names its rules without their digest, so the app may ask which are meant.
    player.tap(*player.find("rules ")[:1])
    player.tap("pick pass", "pick pass").pick("draw", "T1")


def backup(storage: dict[str, Any], folder: Path) -> str:
    """The backup of the files in a browser's storage."""
    folder.mkdir()
    for name, file in storage["databases"][0]["stores"]["files"]:
        (folder / name).write_bytes(file["data"]["utf8"].encode())
    return AtController(folder).tap("go backup").send(tap="save").download.decode()


@click.command(help=__doc__)
@click.argument("release", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(release: Path) -> None:
    if (file := release / "app.json").exists():
        raise click.ClickException(f"{file} exists, and a release is frozen only once")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        scratch = Path(folder)
        subprocess.run([sys.executable, "-m", "referee", "app", "--export", scratch / "site"], check=True)
        host = StaticHost(scratch / "site", scratch / "host")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        player = InChromium(browser.new_context(**PHONE), host.address)
        frozen: dict[str, Any] = {"links": list(links(player))}
        keep_games(player, scratch)
        frozen["storage"] = json.loads(player.page.evaluate(READ_STORAGE))
        frozen["backup"] = backup(frozen["storage"], scratch / "copy")
        host.stop()
    file.write_text(json.dumps(frozen, ensure_ascii=False, indent=1) + "\n", encoding="utf-8", newline="\n")
    click.echo(f"wrote {file}")


if __name__ == "__main__":
    main()
