"""Variants and positions that lean on what a bundled game no longer has."""

import pytest

from referee.authoring.lint import lint
from referee.language.loader import FileLoader
from referee.logs.setting import load_machine

HEAD = 'game "Mine" extends survival-begins\n'


@pytest.mark.parametrize(
    ("text", "retired"),
    [
        ("replace define box = 2 of Card(human, 1)", False),
        ('replace rule peeker-immune "Anybody."', False),
        ('replace rule character-dies "Never."', False),
        ("define mine = played", False),
        ("define mine = held", True),
        ("action mine\n  do discard(hand)", True),
        ("each player has\n  played = 0", True),
        ('replace rule box-count "Anything goes."', True),
        ("drop rule reshuffle", True),
        ("add to kind Pile\n  plus-5 5", True),
        ('replace move add "adds"\n  rule mine "Nothing happens."', True),
        (
            'replace move add "adds"\n  rule mine "It is the played card again."\n    set extra to played',
            False,
        ),
    ],
)
def test_the_old_names_are_stacked_only_where_they_are_needed(write, text, retired):
    ruleset = load_machine([str(write(HEAD + text, "mine.rules"))]).ruleset
    assert (bool(ruleset.retired), "held" in ruleset.player_fields) == (retired, retired)


def test_the_bundled_variants_need_none_and_stack_with_one_that_does(write):
    variants = ["cure", "swapper", "pot", "my-box", "humans-win-ties", "quick-game"]
    assert [name for name in variants if load_machine([name]).ruleset.retired] == []
    assert load_machine([*variants, str(write(HEAD + "define mine = held", "mine.rules"))]).ruleset.retired


def test_lint_points_at_the_retired_name(write):
    findings = lint(str(write(HEAD + "option target = 2\ndefine mine = held\n", "mine.rules"))).findings
    assert [one.mistake.place.line for one in findings if "earlier release" in one.mistake.message] == [3]


def test_a_line_that_cannot_be_parsed_is_not_tried_again_with_the_retired_names(write, monkeypatch):
    monkeypatch.setattr(FileLoader, "with_retired_names", None)
    findings = lint(str(write(HEAD + "define mine = 1 +\n", "mine.rules"))).findings
    assert [one.mistake.place.line for one in findings] == [2]


@pytest.mark.parametrize("value", ["hnad", "1 +"])
def test_a_mistake_beside_a_retired_name_is_the_only_one_shown(write, value):
    findings = lint(str(write(HEAD + f"define mine = held\ndefine yours = {value}\n", "mine.rules"))).findings
    assert [one.mistake.place.line for one in findings] == [3]


@pytest.mark.parametrize(
    ("position", "move", "rule"),
    [
        (
            "phase: showdown, players: {Ann: {table: [unknown], held: [H1, H2, H3]}}",
            "shows Z9",
            "card-in-hand",
        ),
        (
            "phase: recruit, picked: [+4, +4, +4, +4], players: {Ann: {character: none}}",
            "picks +4",
            "character-pile",
        ),
    ],
)
def test_an_old_position_keeps_its_books(check, position, move, rule):
    report = check(
        f"game: survival-begins\nplayers: [Ann, Bo, Cy]\nposition: {{round: 2, {position}}}\n"
        f"moves: [Ann: {move}]\n"
    )
    assert (report.verdict, report.problem.rule) == ("illegal", rule)
