"""The cache of compiled rulesets never changes a result."""

import pickle
import pickletools
import re

import platformdirs
import pytest

import referee
from referee.i18n import use_language
from referee.language import compiler
from referee.language.cache import load_ruleset, read_header
from referee.language.loader import FileLoader
from referee.language.model import lines as ln
from referee.language.syntax import sources

BASE = """\
game "Base" extends tic-tac-toe
option floors = 7 "How high."
each player has
  tower: Number = option floors
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache" / "referee"


@pytest.fixture
def variant(write):
    write(BASE, "base.rules")
    return write('game "Top" extends "base.rules"\n', "top.rules")


def floors(ruleset):
    return next(
        line.default.text for line in ruleset.tree.declarations(ln.OptionLine) if line.name == "floors"
    )


def test_a_second_load_compiles_nothing(folder, variant, monkeypatch):
    first = load_ruleset([variant], FileLoader())
    monkeypatch.setattr(compiler, "compile_ruleset", None)
    assert load_ruleset([variant], FileLoader()).fast == first.fast


def test_a_change_to_a_base_or_a_new_translation_is_seen(folder, variant, write):
    load_ruleset([variant], FileLoader())
    write(BASE.replace("7", "8"), "base.rules")
    assert floors(load_ruleset([variant], FileLoader())) == "8"
    write('msgctxt "title"\nmsgid "Top"\nmsgstr "頂"\n', "top.zh-TW.po")
    assert load_ruleset([variant], FileLoader()).translations["zh-TW"]["title", "Top"] == "頂"


def test_a_change_is_seen_within_one_process(folder, variant, write, check):
    log = "game: top.rules\nplayers: [Ann, Bo]\n"
    assert check(log).position["players"]["Ann"]["tower"] == 7
    write(BASE.replace("7", "8"), "base.rules")
    assert check(log).position["players"]["Ann"]["tower"] == 8
    variant.with_name("base.rules").unlink()
    with pytest.raises(referee.Unreadable, match="no ruleset file"):
        referee.load_rules(variant)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"floors = 7", b"floors = 9")],
)
def test_a_damaged_entry_is_made_again(folder, variant, damage):
    load_ruleset([variant], FileLoader())
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert floors(load_ruleset([variant], FileLoader())) == "7"


def test_a_cache_that_cannot_be_written_is_done_without(folder, variant):
    folder.parent.write_text("a file where the folder should be")
    assert floors(load_ruleset([variant], FileLoader())) == "7"


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("game “Curly” extends bad-bones", ("Curly", ["bad-bones"])),
        ('# game "No"\nformat 1\ngame　「全形」 extends othello # why', ("全形", ["othello"])),
        ('game "Two" extends "a, b.rules",\n  othello\nnot a line', ("Two", ["a, b.rules", "othello"])),
        ('\ufeffgame "Alone"\n  note "A note."', ("Alone", [])),
    ],
)
def test_a_header_is_read_as_the_parser_reads_it(folder, write, text, header):
    assert read_header(write(text, "mine.rules"), FileLoader()) == header


@pytest.mark.parametrize("text", ["", "players 2", "game Bare", 'format 2\ngame "New"', "\tx\n" * 60])
def test_a_file_with_no_header_is_unreadable(folder, write, text):
    with pytest.raises(referee.Unreadable):
        read_header(write(text, "mine.rules"), FileLoader())


def test_a_header_is_parsed_again_only_when_its_file_changes(folder, variant, write, monkeypatch):
    assert read_header(variant, FileLoader()).title == "Top"
    write('game "New"', "top.rules")
    assert read_header(variant, FileLoader()).title == "New"
    monkeypatch.setattr(sources, "parse_header", None)
    assert read_header(variant, FileLoader()).title == "New"


CARELESS = """\
game "Careless"
players 2
ruling doubt "In doubt."
  one "One."
  other "The other."
piece Pawn
  size: 0 to 3
the game has
  pot = 0
  spare = 0
each player has
  coins = 0
define paint = if pot is 0 then "rde" else "xxxxxx"
phase play: in turn
  may grow
move grow "grows {pawn: Pawn}"
  rule growing "It grows."
    set pawn.size to 1
  rule paying "It pays."
    add 1 to coins
after every round
  rule tax "A tax."
    when coins is 0
    add 1 to pot
scoring
  rule rich "The rich score."
    when coins is 1
    score "coins": coins
picture
  draw "pot", colour paint
"""
EMPTYING = """\
game "Emptying" extends "careless.rules"
replace rule paying "It is free."
scoring
  rule all "All score."
    score "all": 1
"""


def test_a_cached_ruleset_holds_no_words_of_the_language_it_was_compiled_in(folder, write):
    write(CARELESS, "careless.rules")
    with use_language("zh-TW"):
        ruleset = load_ruleset([write(EMPTYING, "emptying.rules")], FileLoader())
        assert all(re.search("[\u4e00-\u9fff]", one.message) for one in ruleset.warnings + ruleset.pitfalls)
    assert len({one.message for one in ruleset.stored_warnings + ruleset.stored_pitfalls}) == 7
    for data in (pickle.dumps(ruleset), ruleset.packed_tree):
        texts = [text for _code, text, _at in pickletools.genops(data) if isinstance(text, str)]
        assert [text for text in texts if re.search("[\u4e00-\u9fff]", text)] == []


def test_lint_warns_in_the_language_of_each_run(folder, write, run):
    path = write(CARELESS, "careless.rules")
    assert "never used" not in run("lint", path, "--lang", "zh-TW").output
    english = run("lint", path, "--lang", "en").output
    assert "'spare' is never used" in english and "did you mean 'red'?" in english
    assert not re.search("[\u4e00-\u9fff]", english)
