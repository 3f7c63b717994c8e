"""Mistakes, warnings and verdicts, as the protocol delivers them."""

import pytest
from conftest import ROOT
from typist import BUNDLED_VARIANT, VARIANT, covered

from referee import limits

SMALL = (ROOT / "rulesets/tic-tac-toe.rules").read_text(encoding="utf-8")
LOG = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n"
RULE = VARIANT + 'after rule hero-step\n  rule mine "Mine."\n'


def test_mistakes_come_and_go_in_a_text_that_was_never_saved(typist):
    text = VARIANT + "define a = towr\ndefine b = (1 +\n"
    first, second = typist.check(text)
    assert (covered(text, first["range"]), first["severity"]) == ("towr", 1)
    assert "did you mean 'tower'" in first["message"]
    assert second["range"]["start"]["line"] == 2
    assert typist.check(VARIANT) == []


def test_lints_findings_are_shown(typist):
    (idle,) = typist.check(text := VARIANT + "define idle = 1\n")
    assert idle["severity"] == 2 and "idle" in covered(text, idle["range"])
    endless = typist.check(SMALL.replace("    end the game\n", ""))
    assert [one["severity"] for one in endless if "never ends" in one["message"]] == [1]


def test_a_variants_own_example_is_asked(typist):
    question = 'question mine "mine"\n  example "mine"\n  example "yours"\n  stop at the score\n'
    assert typist.underlined(BUNDLED_VARIANT + question) == ['example "yours"']


@pytest.mark.parametrize(
    "text",
    [
        RULE + '    require tower > 0 else "骷髏 🎲🎲 {towr}"\n',
        RULE + "    require tower ＞ 0 else “😀｛count（traps）＋towr｝”\n",
        RULE + '    require tower > 0\n      and houses > 0\n      else "😀 {towr}"\n',
        RULE + '    require tower > 0 else "e\u0301e\u0301 {towr}\u0020e\u0301"\n',
        RULE + '    note "a\u2028b"\n    when towr\n',
        (RULE + "    when towr\n").replace("\n", "\r\n"),
        (RULE + "    when towr\n").replace("\n", "\r"),
        '\ufeffgame "😀" extends towr\n',
    ],
)
def test_a_mistake_is_underlined_exactly(typist, text):
    assert typist.underlined(text) == ["towr"]


def test_an_untitled_text_is_known_by_its_language_or_its_title(typist):
    assert typist.check(SMALL + "define a = towr\n", "untitled:Untitled-0", "plaintext")
    (found,) = typist.check(f"# Mine\n{BUNDLED_VARIANT}define a = towr\n", "untitled:Untitled-1", "referee")
    assert "towr" in found["message"]
    assert len(typist.check(LOG + "  - a1\n  - a1\n", "untitled:Untitled-2", "yaml")) == 1


def test_open_variants_and_logs_follow_their_unsaved_base(typist, write):
    write(SMALL, "base.rules")
    editor, variant, log = typist.editor, typist.uri("mine.rules"), typist.uri("game.yaml")
    assert typist.check('game "Mine" extends "base.rules"\ndrop rule winner\n') == []
    assert typist.check(LOG.replace("tic-tac-toe", "mine.rules") + "  - c3\n", "game.yaml") == []
    typist.check(SMALL, "base.rules")
    typist.check(SMALL.replace("rule winner", "rule victor"), "base.rules")
    assert "no rule called 'winner'" in editor.diagnostics(variant)[0]["message"]
    assert "mine.rules:2" in editor.diagnostics(log)[0]["message"]
    editor.close(typist.uri("base.rules"))
    assert editor.diagnostics(variant) == editor.diagnostics(log) == []


def test_a_base_is_found_once_it_is_open_and_read_again_when_it_changes_on_disk(typist, write):
    assert typist.underlined(text := 'game "Mine" extends "base.rules"\n') == ['"base.rules"']
    typist.check(SMALL, "base.rules")
    assert typist.editor.diagnostics(typist.uri("mine.rules")) == []
    write(SMALL, "base.rules")
    typist.editor.close(typist.uri("base.rules"))
    assert typist.check(text) == []
    write(SMALL + "define a = b\n", "base.rules")
    assert len(typist.check(text)) == 1


def test_closing_clears(typist):
    assert typist.check("nonsense")
    typist.editor.close(typist.uri("mine.rules"))
    assert typist.editor.diagnostics(typist.uri("mine.rules")) == []


def test_a_mistake_in_a_base_is_shown_at_the_way_to_it(typist, write):
    base = write('game "Base" extends bad-bones\ndefine a = towr\n', "base.rules")
    (found,) = typist.check(text := 'game "Mine" extends portals, "base.rules"\n')
    assert covered(text, found["range"]) == '"base.rules"' and found["message"].startswith("base.rules:2: ")
    location = found["relatedInformation"][0]["location"]
    assert (location["uri"], covered(base.read_text(), location["range"])) == (base.as_uri(), "towr")


def test_a_clash_is_shown_at_the_place_in_the_open_file(typist):
    (found,) = typist.check(text := BUNDLED_VARIANT + "the game has\n  last-round = no\n")
    assert covered(text, found["range"]) == "last-round"
    assert found["relatedInformation"][0]["location"]["uri"].endswith("/bad-bones.rules")


def test_a_saved_variant_of_an_earlier_release_is_told_to_upgrade(typist, write):
    text = 'game "Old" extends survival-begins\ndefine mine = count(held)\n'
    assert "referee upgrade" not in str(typist.check(text))
    write(text, "old.rules")
    assert "referee upgrade" in str(typist.check(text, "old.rules"))


def test_a_telling_file_is_checked_with_the_ruleset_beside_it(typist, write):
    write(SMALL, "small.rules")
    (found,) = typist.check(text := 'tell rule empty-cell\n  say player "takes {cel}"\n', "small.telling")
    assert covered(text, found["range"]) == "cel"
    assert typist.check(text.replace("cel}", "cell}"), "small.telling") == []


@pytest.mark.parametrize(
    "name, text",
    [
        ("mine.rules", VARIANT + "define a = 1\n" * limits.RULESET_BYTES),
        ("mine.rules", VARIANT + "a\n" * limits.RULESET_LINES),
        ("mine.rules", VARIANT + "define a = " + "(" * limits.LINE_LENGTH),
        ("game.yaml", LOG + "  - a1\n" * (limits.FILE_BYTES // 7)),
    ],
    ids=["bytes", "lines", "line", "log"],
)
def test_too_much_is_refused(typist, name, text):
    (found,) = typist.check(text, name)
    assert "limit" in found["message"]
    assert typist.offered(text + "  - ‸", name) == []


@pytest.mark.parametrize(
    "moves, underlined",
    [
        ("  - Ann: a1\n  - Bo: b2\n", []),
        ("  - Ann: a1\n  - Bo: a1\n", ["a1"]),
        ("  - Ann：a1\r\n  －Bo：z9\r\n", ["z9"]),
        ("  - Ann: a1\n  - Cy: a2\n", ["Cy"]),
        ("  - Ann: a1\n  - [a2\n", ["- [a2"]),
    ],
)
def test_a_logs_problem_is_underlined(typist, moves, underlined):
    assert typist.underlined(LOG + moves, "game.yaml") == underlined


def test_a_foul_cites_its_rule(typist):
    text = "\ufeff" + LOG.replace("Bo", "小🎲") + "  - Ann: a1\n  - 小🎲：a1 # again\n"
    (found,) = typist.check(text, "game.yaml")
    assert (found["range"]["start"]["line"], covered(text, found["range"])) == (4, "a1")
    assert found["message"].startswith("illegal: ") and "Mark an empty cell." in found["message"]
    assert found["code"] == "empty-cell"
    assert "rule empty-cell" in covered(SMALL, found["relatedInformation"][0]["location"]["range"])


def test_a_mismatch_is_an_error_and_a_fix_a_warning(typist):
    found = typist.check(LOG + "  - fix: {board: {a1: Bo}}\n  - expect: {board: {a1: Ann}}\n", "game.yaml")
    assert [(one["range"]["start"]["line"], one["severity"]) for one in found] == [(4, 1), (3, 2)]
    assert found[0]["message"].startswith("mismatch: ")


@pytest.mark.parametrize(
    "text, is_log",
    [
        ("遊戲：tic-tac-toe\n玩家：[小美]\n", True),
        ("", False),
        ("name: CI\non: [push\n", False),
        ("game: chess\nport: 80\n", False),
        ("server:\n  game: othello\n  players: 4\n", False),
        ("game: othello\n", True),
        ("# Ours\n---\nGame：otello\nplayers: [A, B]\n", True),
        ('{"game": "othello", "players": ["A"]}', True),
    ],
)
def test_other_yaml_is_left_alone(typist, text, is_log):
    assert bool(typist.check(text, "some.yaml")) == is_log
    assert (typist.ask("completion", text + "‸", "some.yaml") is not None) == is_log
