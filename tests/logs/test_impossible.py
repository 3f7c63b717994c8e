"""Positions that can't exist are refused, and their near neighbours aren't."""

import pytest

from referee.errors import RulesetError
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log

PLAYERS = {
    "tic-tac-toe": "Ann, Bo",
    "othello": "Ann, Bo",
    "bad-bones": "Ann, Bo",
    "childrens-game": "Ann, Bo",
    "halves.rules": "Ann, Bo",
}
LINE = "board: {a1: Ann, b1: Ann, c1: Ann, a2: Bo, b2: Bo}"
OWES = "round: 3, phase: %s, to-move: [], players: {Ann: {skeletons: [%s], traps: [%s], owes: [%s]}}"
PEEKER = "players: {Cy: {character: peeker Z2 H4 +2}}"
TABLES = "players: {Ann: {table: [Z1]}, Bo: {table: [H9], character: adder Z9 H4 +2}}"


@pytest.fixture
def at(check):
    return lambda game, position, moves="": check(
        f"game: {game}\nplayers: [{PLAYERS.get(game, 'Ann, Bo, Cy')}]\nposition: {{{position}}}\n"
        f"moves: [{moves}]\n"
    )


@pytest.mark.parametrize(
    ("game", "wrong", "rule", "right"),
    [
        ("tic-tac-toe", f"round: 4, {LINE}", "game-over", f"round: 4, phase: over, {LINE}"),
        ("tic-tac-toe", "round: 2, to-move: [Ann]", "take-turns", "round: 2, to-move: [Bo]"),
        ("tic-tac-toe", "round: 2, to-move: [Bo, Ann]", "take-turns", "round: 2, to-move: [Ann, Bo]"),
        ("othello", "round: 9, board: {d4: black, e5: black}", "game-over", "round: 9, board: {d4: black}"),
        (
            "bad-bones",
            "round: 4, players: {Ann: {tower: 0}}",
            "elimination",
            "round: 4, phase: spawn, players: {Ann: {tower: 0}}",
        ),
        (
            "survival-begins",
            f"round: 2, phase: reward, to-move: [], {TABLES}",
            "one-reward",
            f"round: 2, phase: showdown, to-move: [], {TABLES}",
        ),
        (
            "survival-begins",
            "round: 2, phase: recruit, to-move: [], players: {Ann: {character: none}}",
            "new-character",
            "round: 2, phase: recruit, to-move: []",
        ),
        (
            "survival-begins",
            f"round: 2, phase: add, to-move: [Cy], {PEEKER}",
            "adder-adds",
            f"round: 2, phase: peek, to-move: [Cy], {PEEKER}",
        ),
        ("childrens-game", "round: 9", "elimination", "round: 8"),
        (
            "survival-begins",
            "round: 5, players: {Bo: {score: 12}}",
            "target-score",
            "round: 5, players: {Bo: {score: 11}}",
        ),
        (
            "survival-begins",
            f"round: 2, phase: reward, to-move: [Ann, Bo], {TABLES}",
            "one-reward",
            f"round: 2, phase: reward, to-move: [Bo], {TABLES}",
        ),
        (
            "my-box",
            "round: 2, discards: [H9], players: {Bo: {masks: [H9, H9]}}",
            "box-count",
            "round: 2, players: {Bo: {masks: [H9, H9]}}",
        ),
        (
            "my-box",
            "round: 2, players: {Bo: {masks: 56}}",
            "box-count",
            "round: 2, players: {Bo: {masks: 55}}",
        ),
        (
            "my-box",
            "round: 2, players: {Ann: {character: adder Z2 H4 +2}, Bo: {character: adder Z2 H4 +2}}",
            "character-pile",
            "round: 2, players: {Ann: {character: adder Z2 H4 +2}}",
        ),
        *(
            ("bad-bones", OWES % wrong, None, OWES % ("march", "T4 d2 down", "dragon d2", "repel T4 d2 down"))
            for wrong in (
                ("march", "T4 d2 down", "wall d2 rising", "repel T4 d2 down"),
                ("march", "", "dragon d2", "repel T4 d2 down"),
                ("spawn", "T4 d2 down", "dragon d2", "repel T4 d2 down"),
                ("march", "T4 d2 down", "dragon d2", "repel T4 d2 down, repel T4 d2 down"),
                ("march", "", "", "throw catapult a4"),
            )
        ),
    ],
)
def test_a_position_that_cant_exist_is_unreadable(at, game, wrong, rule, right):
    report = at(game, wrong)
    assert (report.verdict, report.problem.rule) == ("unreadable", rule)
    assert report.problem.message.startswith("this position can't exist")
    assert at(game, right).verdict == "legal"


def test_a_variant_may_owe_a_move_for_reasons_of_its_own(at, write):
    rule = (
        'replace rule wall-deflects "The owner turns it."\n  when trap.kind is wall\n'
        "  ask player to repel(skeleton)\n"
    )
    write('game "Soft walls" extends bad-bones\n' + rule, "soft.rules")
    assert (
        at("soft.rules", OWES % ("march", "T4 d2 down", "wall d2 rising", "repel T4 d2 down")).verdict
        == "legal"
    )


@pytest.mark.parametrize(
    ("game", "phase", "own", "verdict"),
    [
        ("bad-bones", "march", "traps: [treasure b2], skeletons: [T2 b2 down]", "unreadable"),
        ("bad-bones", "march", "traps: [treasure b2, dragon b1 damaged], skeletons: [T2 b2 down]", "legal"),
        ("survival-begins", "showdown", "character: peeker Z2 H4 +2, table: [H1, H2]", "unreadable"),
        ("survival-begins", "showdown", "character: adder Z2 H4 +2, table: [H1, H2]", "legal"),
        ("survival-begins", "recruit", "character: none, lured: [Z1]", "unreadable"),
        ("survival-begins", "recruit", "character: none, table: [Z1]", "unreadable"),
        ("survival-begins", "add", "character: adder Z2 H4 +2, table: [H1, H2]", "unreadable"),
        ("survival-begins", "add", "character: peeker Z2 H4 +2, table: [H1]", "unreadable"),
    ],
)
def test_what_only_an_air_drop_an_adder_or_a_character_explains(at, game, phase, own, verdict):
    assert at(game, f"round: 3, phase: {phase}, players: {{Ann: {{{own}}}}}").verdict == verdict


def test_a_game_that_is_said_to_be_over_cites_only_a_rule_that_ends_it(at):
    over = "round: 4, phase: over, players: {Ann: {tower: %d, supply: []}, Bo: {supply: []}}"
    report = at("bad-bones", over % 1, "Ann: hero b2")
    assert (report.winners, report.problem.rule, len(report.warnings)) == (["Bo"], None, 1)
    assert at("survival-begins", "round: 4, phase: over", "Ann: adds").problem.rule is None
    report = at("bad-bones", over % 0, "Ann: hero b2")
    assert (report.winners, report.problem.rule, report.warnings) == (["Bo"], "elimination", [])


@pytest.mark.parametrize("line", ["-Bo:a2", "Bo:a2", "a2", "－Bo：a2", "-Bo:a9", "-round:2"])
def test_a_move_that_joins_a_note_is_refused(check, line):
    report = check(
        f"game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n  - a1\n  - note: a think\n      {line}\n"
    )
    assert (report.verdict, report.problem.line) == ("unreadable", 6)


def test_a_note_may_go_on_for_several_lines(check):
    head = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n  - a1\n"
    report = check(head + "  - note: Bo thinks\n      about a2 for long\n  - a2\n")
    assert (report.verdict, report.warnings) == ("legal", [])
    report = check(head + "  - note: |\n      a think\n      - Bo: a2\n")
    assert (report.verdict, [warning.line for warning in report.warnings]) == ("legal", [7])


# ---- A ruleset's bugs

HALVES = """
    game "Halves"
    players 2
    piece Coin
      written "{worth}"
      worth: Number
      require 8 / worth > 0 else "a coin is worth at most 8"
    the game has
      pot = 2
      coins: list of Coin
    phase play: in turn
      rule take-turns "Each player shares the pot in turn."
        when 8 / pot > 0
        must share
    move share "shares"
      rule share-out "The pot grows."
        set pot to pot + 1
      rule game-over "The game ends with a large pot."
        when 8 / pot < 1
        end the game
    scoring
      rule pot-scores "The pot is the score."
        score "pot": pot
      rule winner "The highest score wins."
        win by highest score, ties drawn
    """


def test_a_bug_that_a_position_meets_is_the_rulesets_mistake(at, write):
    write(HALVES, "halves.rules")
    problem = at("halves.rules", "round: 2, coins: [0]").problem
    assert "halves.rules:6: the ruleset has a mistake: a number is divided by 0" in problem.message
    log = write("game: halves.rules\nplayers: [Ann, Bo]\nposition: {coins: [0]}\n")
    with pytest.raises(RulesetError):
        resolve_log(read_log(log))


@pytest.mark.parametrize("position", ["round: 2, phase: over, pot: 0", "round: 2, pot: 1, to-move: []"])
def test_a_bug_that_only_imagined_play_meets_changes_no_verdict(at, write, position):
    # The first has its ending tested, and the second a move made, only to judge the position.
    write(HALVES.replace("pot + 1", "pot - 1"), "halves.rules")
    assert at("halves.rules", position).verdict == "legal"
