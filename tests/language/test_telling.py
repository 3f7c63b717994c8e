"""Sayings that stand apart from their rule, under `tell` or in a telling file."""

import re

import pytest
from conftest import ROOT

import referee
from referee.logs.setting import load_machine

GAME = """\
game "Coins"
players 1
each player has
  coins = 0
phase turn: in turn
  rule turns "Each turn is a payment."
    must pay
move pay "pays {amount: 1 to 3}"
  rule turns, continued
    add 1 to coins
  rule paying "The amount is added, a coin at a time."
    let before = coins
    for each coin in 1 to amount
      add 1 to coins
    add 10 to coins
  rule enough "Twenty end the game."
    when coins is at least 20
    end the game
"""


@pytest.fixture
def story(write, run):
    def tell(telling, variant=""):
        write(GAME, "coins.rules")
        write(telling, "coins.telling")
        write('game "Mine" extends "coins.rules"\n' + variant, "mine.rules")
        log = write(f"game: {'mine' if variant else 'coins'}.rules\nplayers: [Ann]\nmoves: [pays 2]\n")
        return run("explain", log).output

    return tell


@pytest.mark.parametrize(
    ("telling", "told"),
    [
        ('tell rule paying\n  say player "had {before} and has {coins}"', "Ann had 1 and has 1"),
        ('tell rule paying\n  before "add 10"\n    say player "has {coins}"', "Ann has 3"),
        ('tell rule paying\n  after "add 10"\n    say player "has {coins}"', "Ann has 13"),
        (
            'tell rule paying\n  after "add 1 to"\n    say player "pays coin {coin}"',
            "coin 1, and pays coin 2",
        ),
        ('tell rule turns in move pay\n  say player "starts with {coins}"', "Ann starts with 0"),
        ('tell rule enough\n  if not, say "only {coins}"', "Only 13."),
        ('tell move pay\n  spoken "pay up"', "Ann is to pay up"),
    ],
)
def test_a_saying_is_told_at_its_place(story, telling, told):
    assert told in story(telling)


def test_a_variant_retells_a_rule_or_replaces_it_with_its_sayings(story):
    telling = 'tell rule paying\n  say player "pays"\n  after "add 1 to"\n    say player "counts"\n'
    retold = story(telling, 'tell rule paying\n  say player "shells out"')
    assert "Ann shells out." in retold and "counts" not in retold
    assert "counts" not in story(telling, 'replace rule paying "Five."\n  add 5 to coins')


def test_a_tell_lapses_where_a_rival_variant_drops_its_rule(write):
    one = write('game "One" extends tic-tac-toe\ndrop rule three-in-a-line', "one.rules")
    other = write('game "Other" extends tic-tac-toe\ntell rule three-in-a-line\n  say "x"', "other.rules")
    assert "three-in-a-line" not in load_machine([str(one), str(other)]).ruleset.rules


@pytest.mark.parametrize(
    ("telling", "line", "words"),
    [
        ('tell rule payng\n  say "x"', 1, "did you mean 'paying'"),
        ('tell rule paying\n  say "{cions}"', 2, "did you mean 'coins'"),
        ("tell rule paying\n  add 1 to coins", 2, "a rule is told with"),
        ('tell rule paying\n  after "add"\n    say "x"', 2, "several lines"),
        ('tell rule paying\n  after "take"\n    say "x"', 2, "no line that begins so"),
        ('tell rule paying\n  after "add 10"\n    end the game', 3, "a rule is told with"),
        ('tell rule paying in phase turn\n  say "x"', 1, "no part of the rule"),
        ('tell phase turn\n  say "x"', 1, "only a rule, a move or a piece"),
        ("tell rule paying", 1, "needs lines"),
        ('tell rule paying\n  after add 10 to coins\n    say "x"', 2, 'like: after "add 10 to coins"'),
        ('game "Coins"', 1, "no title line"),
        ("players 3", 1, "put this in the rules file"),
        ("drop rule enough", 1, "put this in the rules file"),
    ],
)
def test_a_mistake_is_shown_in_the_telling_file(write, telling, line, words):
    path = write(telling, "coins.telling")
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(write(GAME, "coins.rules"))
    ((message, place, _other),) = error.value.faults
    assert (place.file, place.line) == (str(path), line) and words in message


def test_a_telling_that_comes_or_changes_is_noticed(write, run):
    write(GAME, "coins.rules")
    log = write("game: coins.rules\nplayers: [Ann]\n")
    for spoken in ("", "pay up", "cough up"):
        if spoken:
            write(f'tell move pay\n  spoken "{spoken}"', "coins.telling")
        assert f"Ann is to {spoken}" in run("explain", log).output


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_a_games_rules_file_has_no_telling_and_plays_the_same_alone(game, write, run):
    text = (ROOT / "rulesets" / f"{game}.rules").read_text(encoding="utf-8")
    assert not re.search(
        r"(?m)^ *(if not, )?(say|announce|mention|spoken|asked|tell|question|picture|aim)\b(?!:)", text
    )
    assert "plays the same" in run("diff", game, write(text, "alone.rules")).output
