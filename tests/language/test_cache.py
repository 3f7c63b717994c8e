"""The cache of compiled rulesets never changes a result."""

import platformdirs
import pytest

import referee
from referee.language import compiler
from referee.language.cache import load_ruleset, read_header
from referee.language.loader import FileLoader
from referee.language.model import lines as ln
from referee.language.syntax import sources

BASE = 'game "Base" extends bad-bones\noption floors = 7\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache" / "referee"


@pytest.fixture
def variant(write):
    write(BASE, "base.rules")
    return write('game "Top" extends "base.rules"\n', "top.rules")


def floors(ruleset):
    return next(line.text for line in ruleset.tree.declarations(ln.OptionLine) if line.name == "floors")


def test_a_second_load_compiles_nothing(folder, variant, monkeypatch):
    first = load_ruleset([variant], FileLoader())
    monkeypatch.setattr(compiler, "compile_ruleset", None)
    assert load_ruleset([variant], FileLoader()).fast == first.fast


def test_a_change_to_a_base_or_a_new_translation_is_seen(folder, variant, write):
    load_ruleset([variant], FileLoader())
    write(BASE.replace("7", "8"), "base.rules")
    assert floors(load_ruleset([variant], FileLoader())) == "option floors = 8"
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
    assert floors(load_ruleset([variant], FileLoader())) == "option floors = 7"


def test_a_cache_that_cannot_be_written_is_done_without(folder, variant):
    folder.parent.write_text("a file where the folder should be")
    assert floors(load_ruleset([variant], FileLoader())) == "option floors = 7"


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
