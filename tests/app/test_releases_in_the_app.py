"""The links that a release's app shared, and the games that its export stored, open in today's."""

import json

import pytest
from chromium import PHONE, InChromium
from conftest import ROOT
from tapping import AtController

# Written by tools/freeze_app.py.
FROZEN = {path.parent.name: json.loads(path.read_bytes()) for path in ROOT.glob("tests/releases/*/app.json")}
WRITE_STORAGE = """async (text) => {
  const stored = JSON.parse(text, (_key, one) => (one?.utf8 ? new TextEncoder().encode(one.utf8) : one));
  Object.assign(localStorage, stored.local);
  for (const { name, version, stores } of stored.databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const [store, rows] of Object.entries(stores)) {
        const made = opening.result.createObjectStore(store);
        for (const [key, value] of rows) made.put(value, key);
      }
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }
}"""
each_release = pytest.mark.parametrize("release", sorted(FROZEN))


def stored_files(release):
    [database] = FROZEN[release]["storage"]["databases"]
    return {name: file["data"]["utf8"] for name, file in database["stores"]["files"]}


@each_release
def test_a_link_opens_the_same_dispute(release, tmp_path):
    for row in FROZEN[release]["links"]:
        player = AtController(tmp_path).send(link=row["link"])
        assert player.link == row["link"] and 'class="notice' not in player.html
        assert [rule for rule in row["rules"] if rule not in player.text] == []


@each_release
def test_the_game_in_hand_goes_on_from_the_half_made_move(release, tmp_path):
    for name, text in stored_files(release).items():
        (tmp_path / name).write_bytes(text.encode())
    state = json.loads(FROZEN[release]["storage"]["local"]["referee.game"])
    assert AtController(tmp_path, mark=state).pick("draw", "T2", "T4").log.endswith("Ann: draws T1 T2 T4\n")


@pytest.mark.parametrize("release", [name for name in sorted(FROZEN) if "backup" in FROZEN[name]])
def test_a_backup_restores_every_file(release, tmp_path):
    AtController(tmp_path).tap("go backup").upload("backup.json", FROZEN[release]["backup"].encode())
    stored = {
        name: text for name, text in stored_files(release).items() if name.endswith((".yaml", ".rules"))
    }
    assert len(stored) > 2 and {name: (tmp_path / name).read_text("utf-8") for name in stored} == stored


@each_release
@pytest.mark.parametrize("host", ["export"], indirect=True)
def test_the_stored_games_and_rules_open_whole(release, browser, host):
    logs = {name: text for name, text in stored_files(release).items() if name.endswith(".yaml")}
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.goto(host.address + "manifest.json")
        page.evaluate(WRITE_STORAGE, json.dumps(FROZEN[release]["storage"]))
        player = InChromium(context, host.address)
        assert "Round 2" in player.text and player.find("pick draw:")
        assert {name: player.tap("go home", f"resume {name}").log for name in logs} == logs
        assert "Tall" in player.tap("go home", "go new", "game bad-bones").text
