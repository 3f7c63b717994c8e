"""Rules load from a buffer as they do from a file."""

from pathlib import Path

import pytest
from conftest import ROOT

from referee.errors import RulesetError
from referee.language.compiler import compile_ruleset
from referee.language.loader import BufferLoader, FileLoader


def test_a_buffer_gives_the_same_program_as_its_file():
    path, unsaved = ROOT / "examples" / "pig.rules", Path("nowhere/pig.rules")
    saved = compile_ruleset([path], FileLoader())[0]
    buffered = compile_ruleset([unsaved], BufferLoader({str(unsaved): path.read_text(encoding="utf-8")}))[0]
    assert (buffered.name, buffered.fast.code) == (saved.name, saved.fast.code)


def test_buffers_extend_each_other_and_the_bundled_games_and_have_translations():
    loader = BufferLoader(
        {
            "mine/top.rules": 'game "Top" extends "../base.rules"',
            "mine/top.zh-TW.po": 'msgctxt "title"\nmsgid "Top"\nmsgstr "頂"\n',
            "base.rules": 'game "Base" extends bad-bones\nplayers 2 to 3',
        }
    )
    ruleset = compile_ruleset([Path("mine/top.rules")], loader)[0]
    assert (ruleset.players, ruleset.translations["zh-TW"]["title", "Top"]) == ((2, 3), "頂")


def test_an_unsaved_mistake_is_found_and_the_file_is_left_alone(write):
    path = write('game "V" extends othello\n', "v.rules")
    with pytest.raises(RulesetError) as error:
        compile_ruleset([path], BufferLoader({str(path): 'game "V" extends othello\n\ndrop rule nothing'}))
    assert [(mistake.place.file, mistake.place.line) for mistake in error.value.faults] == [(str(path), 3)]
    assert path.read_text() == 'game "V" extends othello\n'
