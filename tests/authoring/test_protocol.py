"""The server as a process: its flags, its manners, and texts that no editor should make it fail on."""

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from typist import BUNDLED_VARIANT, VARIANT, Typist

from benchmarks.client import Editor

METHODS = ("completion", "hover", "definition", "documentSymbol", "semanticTokens/full")
SAMPLES = [ROOT / "rulesets/variants/portals.rules", ROOT / "scenarios/bad-bones/full-game.yaml"]


def test_it_speaks_chinese_and_counts_as_the_editor_asks(tmp_path):
    editor = Editor("--lang", "zh-TW", capabilities={"general": {"positionEncodings": ["utf-8"]}})
    typist = Typist(editor, tmp_path)
    (found,) = typist.check(VARIANT + "define 甲 = towr")
    assert editor.capabilities["positionEncoding"] == "utf-8"
    assert found["range"]["start"]["character"] == len("define 甲 = ".encode())
    assert not found["message"].isascii()
    assert "英雄" in typist.hover(BUNDLED_VARIANT + 'after rule hero-st‸ep\n  rule mine "Mine."')
    assert editor.stop() == 0


def test_a_bad_message_gets_no_traceback_and_stops_nothing(tmp_path):
    with (tmp_path / "errors").open("wb") as errors:
        editor = Editor(stderr=errors)
    editor.write(b"{not json")
    editor.tell("textDocument/didOpen", textDocument=7)
    position = {"line": 0, "character": 0}
    assert (
        editor.ask("textDocument/hover", textDocument={"uri": "file:///shut.rules"}, position=position)
        is None
    )
    assert Typist(editor, tmp_path).check(VARIANT) == []
    editor.tell("exit")
    assert editor.process.wait(60) == 1
    assert (tmp_path / "errors").read_text() == "" and "Traceback" not in str(editor.notices)


@pytest.mark.parametrize("text", ["", "\0", "\ud800", "\tgame", 'game "A" extends "mine.rules"', "format 2"])
def test_an_odd_text_is_a_mistake(typist, text):
    assert typist.check(text)
    for method in METHODS:
        typist.ask(method, text, position={"line": 9, "character": 9})


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
@given(data=st.data())
def test_no_edit_makes_it_fail(typist, path, data):
    """The fixture looks for failures."""
    text = path.read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    edited = text[:start] + data.draw(st.text('a .:"{}(\n😀', max_size=3)) + "‸"
    edited += text[start + data.draw(st.integers(0, 60)) :]
    for method in METHODS:
        typist.ask(method, edited, path.name)
    for found in typist.check(edited.replace("‸", ""), path.name):
        assert found["range"]["end"]["line"] <= edited.count("\n")
