import openpyxl
import pytest

import referee
from referee.language.loader import bundled_rulesets
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log

NAMES = ["=SUM(1)", "<b>Bo</b>", "備註", "Player", "007", "+Di"]


@pytest.mark.parametrize("language", ["en", "zh-TW"])
@pytest.mark.parametrize("name", bundled_rulesets())
def test_a_blank_sheet_is_a_game_that_has_not_begun(run, tmp_path, name, language):
    names = NAMES[: referee.load_rules(name)._machine.ruleset.player_counts[-1]]
    # A workbook and a page are slow to make, so each ruleset has them in one language, and a game in both.
    in_full = language != "en" or bundled_rulesets()[name].parent.name != "variants"
    files = [tmp_path / f"game.{end}" for end in ("csv", "tsv", "xlsx", "html")][: 4 if in_full else 2]
    outputs = (word for file in files for word in ("-o", file))
    result = run("sheet", name, "--players", ",".join(names), "--rounds", 2, "--lang", language, *outputs)
    assert result.exit_code == 0
    for report in map(referee.check, files[:3]):
        assert (report.verdict, report.game, list(report.scores)) == ("legal", name, names)
    assert "'=SUM" in files[0].read_text("utf-8")
    if in_full:
        assert "<b>Bo" not in files[3].read_text("utf-8")
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(files[2]).active for cell in row)


def test_a_workbook_is_filled_in_and_the_page_has_the_board_and_the_notation(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = (
        "sheet",
        "bad-bones",
        "--players",
        "Ann,Bo",
        "--option",
        "floors=Bo:2",
        "--ruling",
        "all-fall=best-score",
    )
    assert run(*words).exit_code == 0
    book = openpyxl.load_workbook("bad-bones.xlsx")
    next(row for row in book.active if row[0].value == 0)[1].value = "draws T1 R2 L2 R5"
    book.save("bad-bones.xlsx")
    players = referee.check("bad-bones.xlsx").position["players"]
    assert (len(players["Ann"]["skeletons"]), players["Bo"]["tower"]) == (4, 2)
    assert resolve_log(read_log("bad-bones.xlsx")).setting.rulings["all-fall"] == "best-score"
    page = (tmp_path / "bad-bones.html").read_text("utf-8")
    assert all(text in page for text in (">e5<", ">R5<", "hero &lt;cell&gt;", "rising (/)", "floors: Bo 2"))
    assert (
        "already exists" in run(*words).output
        and referee.check("bad-bones.xlsx").position["players"] == players
    )


def test_there_is_room_for_a_long_game(run):
    assert "\n30,,\n" in run("sheet", "othello", "--players", "Ann,Bo", "-o", "-").output


def test_a_mistake_in_the_picture_spares_the_sheet_and_is_reported_for_a_real_table(run, write, tmp_path):
    rules = write(
        """
        game "Smudged" extends tic-tac-toe
        the game has
          ink = 0
        picture
          draw 1 / ink, at b2
        """,
        "smudged.rules",
    )
    assert run("sheet", rules, "--players", "Ann,Bo", "-o", tmp_path / "sheet.html").exit_code == 0
    assert "<figure>" not in (tmp_path / "sheet.html").read_text("utf-8")
    result = run("show", write("{game: smudged.rules, players: [Ann, Bo]}"))
    assert result.exit_code == 2 and "smudged.rules:" in result.output and "divided by 0" in result.output
