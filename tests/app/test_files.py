"""Logs and rules in and out, and all that must never be lost or reached."""

import json

import pytest
from conftest import ROOT
from samples import BONES
from tapping import AtController, opened

from referee.app.controller import Controller, NotARequest
from referee.app.export import site


def test_a_pasted_log_has_its_problem_at_its_line(tmp_path):
    foul = opened(tmp_path, BONES + "  - Bo: places wall b1 rising\n")
    assert "Illegal, in round 2" in foul.text and "'places wall b1 rising'" in foul.text
    broken = opened(tmp_path, "game: bad-bones\nplayers: [Ann, Bo\n")
    assert "Ann, Bo</pre>" in broken.html.replace("</mark>", "") and "line 2" not in broken.text
    assert "players: [Ann, Bo\n</textarea>" in broken.html
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_picked_log_is_read_as_check_reads_it(tmp_path, encoding):
    player = (
        AtController(tmp_path)
        .tap("go open")
        .upload("../週五.txt", BONES.replace("\n", "\r\n").encode(encoding))
    )
    assert (player.file, player.log) == (tmp_path / "週五.yaml", BONES)


def test_a_log_in_a_code_page_is_told_to_be_utf8(tmp_path):
    assert (
        "save as UTF-8"
        in AtController(tmp_path).tap("go open").upload("a.yaml", "title: 骷髏".encode("cp950")).text
    )


def test_a_stale_write_is_refused_and_the_page_catches_up(tmp_path):
    one = opened(tmp_path, BONES)
    other = AtController(one.controller, mark=one.mark)
    written = one.pick("place", "wall/rising", "e4").log
    assert "wasn't taken: the game has been changed somewhere else" in other.tap("undo").text
    assert other.log == written and "Ann places a rising wall on e4" in other.text


def test_text_edited_from_an_older_log_keeps_the_moves_made_since(tmp_path):
    one = opened(tmp_path, BONES)
    other = AtController(one.controller, mark=one.mark).tap("go keep", "write")
    one.tap("pick pass")
    assert other.type("text", "# mine\n" + BONES).tap("read").log == f"# mine\n{BONES}  - Ann: passes\n"


def test_text_edited_from_an_older_log_never_replaces_a_corrected_one(tmp_path):
    one = opened(tmp_path, BONES)
    other = AtController(one.controller, mark=one.mark).tap("go keep", "write")
    written = one.tap("undo").log
    assert other.type("text", BONES + "# mine\n").tap("read").log == BONES + "# mine\n"
    assert one.log == written != BONES


def test_an_edit_in_the_file_is_noticed_and_kept(tmp_path):
    player = opened(tmp_path, BONES)
    player.file.write_text(BONES + "  - Ann: passes  # by hand\n")
    assert "Bo may place a trap" in player.tap("seat 1").send(tap="look").text
    assert "# by hand\n  - Bo: passes" in player.tap("seat 1", "pick pass").log


def test_a_full_disk_is_said_and_loses_nothing(tmp_path, monkeypatch):
    def full(_file):
        raise OSError(28, "No space left on device")

    player = opened(tmp_path, BONES)
    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        assert "That tap wasn't saved" in player.tap("pick pass").text
    assert (player.log, player.seat, len(list(tmp_path.iterdir()))) == (BONES, 0, 1)
    assert player.tap("pick pass").log == BONES + "  - Ann: passes\n"


@pytest.mark.parametrize(
    "data", [b"\xff\x00\x9c", b"", b"game: chess\nplayers: [A]\n", BONES.encode() + b"  - [\n"]
)
def test_a_damaged_game_can_be_had_and_hides_no_other(tmp_path, data):
    (tmp_path / "good.yaml").write_text(BONES)
    (tmp_path / "bad.yaml").write_bytes(data)
    player = AtController(tmp_path)
    assert sorted(player.find("resume")) == ["resume bad.yaml", "resume good.yaml"]
    assert "can't be opened as it is" in player.tap("resume bad.yaml").text
    assert player.tap("fetch log").download == data
    assert player.type("text", BONES).tap("read").mark["file"] == "bad-2.yaml"
    assert (tmp_path / "bad.yaml").read_bytes() == data


def test_a_folder_that_has_gone_is_said_to_be_unwritable(tmp_path):
    assert "That tap wasn't saved" in AtController(tmp_path / "gone").tap("go new", "start").text


def test_names_and_notes_stay_text(tmp_path):
    name = "<img src=x> \"'&"
    player = opened(tmp_path, BONES.replace("Ann", json.dumps(name)) + "  - note: </textarea><img src=x>\n")
    for tap in ("pick pass", "go moves", "go play", "go keep", "write", "go play", "go home", "go new"):
        assert "<img" not in player.tap(tap).html
    assert name in player.tap("start").text


@pytest.fixture
def fenced(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "secret.yaml").write_text(BONES)
    (tmp_path / "secret.rules").write_text("hunter2\n")
    return tmp_path / "games"


@pytest.mark.parametrize(
    "name", ["../secret.yaml", "..\\secret.yaml", "link.yaml", "/etc/passwd", "a\0.yaml"]
)
def test_no_log_outside_the_folder_is_reached(fenced, name):
    (fenced / "link.yaml").symlink_to("../secret.yaml")
    for screen, tap in (
        ("home", f"resume {name}"),
        ("keep", "fetch log"),
        ("keep", "remove"),
        ("play", "undo"),
    ):
        player = AtController(fenced, mark={"screen": screen, "file": name}).send(tap=tap)
        player.mark |= {"screen": screen, "file": name}
        assert not player.send(tap=tap).download and "Ann" not in player.text
    assert (fenced.parent / "secret.yaml").read_text() == BONES


@pytest.mark.parametrize("game", ["../secret.rules", "../missing.rules", "link.rules", "leans.rules"])
def test_no_ruleset_outside_the_folder_is_read(fenced, game):
    (fenced / "link.rules").symlink_to("../secret.rules")
    (fenced / "leans.rules").write_text('game "Leans" extends "../secret.rules"\n')
    said = opened(fenced, f"game: {game}\nplayers: [A, B]\n").text
    assert "outside the folder of games" in said and "hunter2" not in said


def test_the_rulebook_is_searched(tmp_path):
    player = AtController(tmp_path).tap("go rulebook")
    assert "No trap may be placed on the tower." in player.text
    found = player.type("words", "dragon skeleton").tap("search").text
    assert "Only the dragon may be placed on a skeleton." in found and "placed on the tower" not in found
    assert "No rule mentions “pizza”." in player.type("words", "pizza").tap("search").text


@pytest.mark.parametrize(
    "data",
    ["", "[]", '{"tap": 1}', '{"upload": {"name": "a", "data": "!"}}', "[" * 9999, '{"tap": "\\ud800"}'],
)
def test_what_no_page_sends_is_refused(tmp_path, data):
    with pytest.raises(NotARequest):
        Controller(tmp_path).answer(data)


@pytest.mark.parametrize(
    "mark",
    [
        {"screen": "play", "since-renamed": 1},
        {"screen": "gone"},
        {"screen": []},
        {"screen": "new", "names": 1},
    ],
)
def test_a_state_that_names_no_game_or_screen_opens_the_first_screen(tmp_path, mark):
    assert "go new" in AtController(tmp_path, mark=mark).taps


@pytest.mark.parametrize(
    "screen", ["play", "moves", "change", "table", "slips", "keep", "rulebook", "questions"]
)
def test_a_state_with_every_screens_keys_leads_to_its_screen_of_its_game(tmp_path, screen):
    """Release 1.1 stored them so."""
    game = opened(tmp_path, BONES).mark
    mark = {
        "screen": screen,
        "file": game["file"],
        "seen": game["seen"],
        "seat": 1,
        "whole": False,
        "entry": 0,
    }
    mark |= dict.fromkeys(("held", "text", "question"), "") | {"options": {}, "rulings": {}}
    mark |= {key: [] for key in ("picks", "past", "undone", "games", "names")}
    found = AtController(tmp_path, mark=mark).mark
    assert (found["screen"], found["file"], found["seat"]) == (screen, game["file"], 1)


def test_a_variant_with_curly_quotes_is_listed_under_its_game(tmp_path):
    (tmp_path / "curly.rules").write_text("game “Curly” extends bad-bones\n", "utf-8")
    player = AtController(tmp_path).tap("go new")
    assert "variant curly.rules" in player.taps and "game curly.rules" not in player.taps
    assert "Curly" in player.text


@pytest.mark.parametrize(
    ("old", "new", "shown", "screen"),
    [
        ("if has-line then 1 else 0", "{}", "In the rules: score", "play"),
        ("require board[cell] is none", "require {} > 0", "require 1 / (count(players) - 2) > 0", "keep"),
    ],
)
def test_a_mistake_in_the_rules_is_shown_at_its_line(tmp_path, old, new, shown, screen):
    rules = (ROOT / "rulesets/tic-tac-toe.rules").read_text(encoding="utf-8")
    (tmp_path / "mine.rules").write_text(rules.replace(old, new.format("1 / (count(players) - 2)")), "utf-8")
    player = opened(tmp_path, text := "game: mine.rules\nplayers: [Ann, Bo]\nmoves:\n")
    assert "divided by 0" in player.text and shown in player.text
    assert (player.mark["screen"], player.log) == (screen, text)


def test_the_export_refuses_a_library_that_its_stand_in_was_not_tested_with(run, tmp_path, monkeypatch):
    monkeypatch.setitem(site._TESTED_WITH_RPDS, "referencing", ("0.1",))
    result = run("app", "--export", tmp_path / "site")
    assert result.exit_code == 2 and "install referencing==0.1.*" in result.output
    assert list(tmp_path.iterdir()) == []


def test_a_huge_file_that_is_refused_stays_out_of_the_box(tmp_path):
    player = AtController(tmp_path).tap("go rules").upload("huge.rules", b"# filler\n" * 100_000)
    assert "larger than the limit" in player.text and "filler" not in player.html
