"""Help, usage errors and record's menu in Chinese."""

import ast
import gettext
import re
from pathlib import Path

import click
import pytest
from rich.cells import cell_len

from referee.cli import COMMANDS
from referee.cli.language import CLICK_TEXTS, REWORDED

ZH = ("--lang", "zh-TW")
# What is typed or printed on a key as it stands, and the names of formats.
AS_TYPED = {
    *COMMANDS,
    *("referee", "en", "zh-tw", "random", "lookahead", "result", "html"),
    *("JSON", "Schema", "Markdown", "Tab", "Ctrl-C", "QR", "npm", "CSV", "csv", "tsv", "xlsx"),
}


def english(text):
    text = re.sub(r"(?m)^ +referee .*|(?<!\w)--?[a-z-]+|'.*?'", "", text)
    return set(re.findall("[A-Za-z][A-Za-z-]+", text)) - AS_TYPED


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_is_in_chinese_and_fits_the_screen(run, command):
    before = run(*command.split(), "--help").output
    output = run(*command.split(), "--help", *ZH).output
    assert output.startswith("用法：") and english(output.replace("用法：main", "")) == set()
    assert set(re.findall(" --[a-z-]+", before)) <= set(re.findall(" --[a-z-]+", output))
    assert max(cell_len(line) for line in output.splitlines() if "  referee " not in line) <= 80
    assert run(*command.split(), "--help").output == before


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("", "缺少指令"),
        ("chek", "沒有 'chek' 這個指令"),
        ("check", "缺少引數 '紀錄"),
        ("report a", "缺少選項"),
        ("check a --plyers", "你是指 '--players'"),
        ("check a --json=1", "後面不能接值"),
        ("check a --rules", "後面要接 1 個值"),
        ("check a --option b", "請寫成「名稱=值」"),
        ("check a --lang fr", "其中之一"),
        ("show a b", "多了用不到的引數"),
        ("show a --line 0", "0 不在 x>=1 的範圍內"),
        ("show a --line b", "'b' 不是整數"),
        ("show a --line 1 --round 1", "只能擇一"),
        ("explain a --score --cell b", "只能搭配"),
        ("test nowhere", "找不到 'nowhere'"),
    ],
)
def test_a_usage_error_is_in_chinese(run, words, phrase):
    result = run(*ZH, *words.split())
    assert result.exit_code == 2
    assert phrase in result.stderr
    assert english(result.stderr) <= {"main"}
    assert run(*words.split()).stderr.isascii()


@pytest.mark.parametrize(
    "words",
    ["--lang zh-TW check -h", "check --lang=zh-tw -h", "check -h --lang zh-TW", "check --no --lang zh-TW"],
)
def test_the_flag_may_stand_anywhere(run, words):
    assert "用法：" in run(*words.split()).output


def test_a_file_after_two_dashes_isnt_the_flag(run):
    assert "unreadable" in run("check", "--", "--lang=zh-TW").output


def test_the_locale_chooses_the_language_of_help(run, monkeypatch):
    monkeypatch.setenv("LANG", "zh_TW.UTF-8")
    assert "用法：" in run("--help").output
    assert "Usage:" in run("--help", "--lang", "en").output


def test_click_still_says_what_we_translate():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(click.__file__).parent.glob("*.py")]
    said = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert {*CLICK_TEXTS, *REWORDED} - said == set()


def test_clicks_lookups_are_put_back_after_a_command(run):
    before = gettext.dgettext, gettext.dngettext
    assert "缺少指令" in run(*ZH).stderr
    assert (gettext.dgettext, gettext.dngettext) == before


def test_record_offers_games_by_their_titles(run, tmp_path):
    result = run("record", tmp_path / "new.yaml", *ZH, input="黑白棋\n小八,阿鬼\n")
    assert "骷髏來襲、黑白棋、屍數列車、井字遊戲" in result.output
    assert "game: othello" in (tmp_path / "new.yaml").read_text("utf-8")
