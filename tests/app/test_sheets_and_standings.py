import pytest
from samples import SHEET, workbook
from tapping import AtController, opened

import referee
from referee.app.controller import Controller
from referee.app.screens import standings

WON = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves: [a1 b1 a2 b2 a3]\ndate: 2026-05-01\n"


@pytest.mark.parametrize("name", ["Friday.csv", "Friday.xlsx"])
def test_a_picked_sheet_is_asked_for_its_game_and_kept_as_a_log(tmp_path, name):
    player = (
        AtController(tmp_path)
        .tap("go open")
        .upload(name, SHEET.encode() if "csv" in name else workbook(SHEET))
    )
    assert "Which game" in player.text and SHEET in player.html and not list(tmp_path.iterdir())
    player.type("text", SHEET).tap("game bad-bones")
    assert (player.file.name, referee.check(player.file).scores) == ("Friday.yaml", {"Mei": 46, "Ming": 45})


def test_pasted_cells_have_every_problem_at_its_row_and_column(tmp_path):
    cells = ("game,bad-bones\n" + SHEET).replace(",", "\t")
    player = opened(tmp_path, cells.replace("b2", "z2").replace("wall", "wlal"))
    assert "row 5, column 'hero'" in player.text and "row 6, column 'trap'" in player.text
    assert "Round 2" in player.type("text", cells).tap("read").text


def test_a_sheet_in_the_folder_goes_on_in_a_copy(tmp_path):
    (sheet := tmp_path / "Friday.csv").write_text(text := "game,bad-bones\n" + SHEET)
    player = AtController(tmp_path).tap("sheet Friday.csv").pick("step", "a2")
    assert "hero a2" in player.log and sheet.read_text() == text
    assert not player.send(tap="go home").find("sheet ")


def test_a_log_with_chinese_keys_is_listed_and_played_on(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "遊戲：tic-tac-toe\n玩家：[小美、阿明]\n行動：\n  – 回合：1\n  – a1\u200b\n", "utf-8"
    )
    player = AtController(tmp_path)
    assert "round 1" in player.text.lower()
    player.tap("resume a.yaml").pick("mark", "b2")
    assert referee.check(player.file).position["round"] == 2


def test_the_standings_follow_the_folder_and_the_dates(tmp_path):
    (tmp_path / "a.yaml").write_text(WON)
    player = AtController(tmp_path).tap("go standings")
    assert "Ann leads, after 1 game" in player.text
    (tmp_path / "a.yaml").write_text(WON.replace("Ann, Bo", "<i>Cy, Bo"))
    (tmp_path / "b.yaml").write_text(WON.replace("a3", "a1"))
    assert (
        "<i>Cy leads" in player.tap("dates").text
        and "Ann, Bo (2026-05-01): illegal: Ann can't" in player.text
    )
    assert player.tap("download").download.startswith(b"\xef\xbb\xbfgame,player")
    assert "no finished game" in player.type("first", "2026-06-01").tap("dates").text
    assert "which day" in player.type("first", "soon").tap("dates").text


def test_the_standings_open_nothing_outside_the_folder(tmp_path):
    (tmp_path / "outside.rules").write_text('game "Outside" extends tic-tac-toe\n')
    (folder := tmp_path / "games").mkdir()
    (folder / "a.csv").write_text("game,../outside.rules\nround,Ann,Bo\n")
    assert "outside the folder" in AtController(folder).tap("go standings").text
    assert "outside the folder" in AtController(folder).tap("sheet a.csv").text


def test_a_sheets_foul_is_named_by_its_cell_over_its_players_board(tmp_path):
    player = opened(tmp_path, text := SHEET.replace("a5", "c3")).type("text", text)
    assert "The problem is in cell D5 of the sheet" in player.tap("game bad-bones").text
    assert player.seat == 1 and "Change this move" in player.text


def test_kept_results_are_used_after_a_restart_until_a_game_or_its_rules_change(tmp_path, monkeypatch):
    (folder := tmp_path / "games" / "rules").mkdir(parents=True)
    (rules := folder / "own.rules").write_text('game "Own" extends tic-tac-toe\n')
    (log := folder.parent / "a.yaml").write_text(WON.replace("tic-tac-toe", "rules/own.rules"))

    def restarted():
        return AtController(Controller(log.parent, results_file=tmp_path / "results")).tap("go standings")

    assert "Own: Ann leads" in restarted().text
    with monkeypatch.context() as patch:
        patch.delattr(standings, "read_game_result")
        assert "Own: Ann leads" in restarted().text
    log.write_text(log.read_text().replace("Ann", "Amy"))
    assert "Own: Amy leads" in (player := restarted()).text
    rules.write_text('game "Other" extends tic-tac-toe\n')
    assert "Other: Amy leads" in player.tap("dates").text
    (tmp_path / "results").write_bytes(b"")
    assert "Other: Amy leads" in restarted().text
