"""What a variant can do to its base, and how variants stack."""

import textwrap

import pytest

import referee

BASE = """
game "Base"
players 2
option step = 1 "The step."
ruling mood "The mood."
  calm "Calm."
  wild "Wild."
kind Gem with shine: Number
  ruby 3
table price: Gem to Number
  ruby 5
the game has
  trail: list of Number, ordered
define extra = 2
phase play: in turn
  must act
move act "acts"
  rule one "One."
    add option step to trail
  rule two "Two."
    add extra to trail
  rule gems "Gems."
    add Gem.shine + (price[gem] for each gem in Gem) to trail
  rule wild "Wild."
    when ruling mood is wild
    add 9 to trail
after every move
  rule two, continued
    add 0 to trail
scoring
  rule points "Points."
    score "trail": count(trail)
"""
SEVEN = '  rule seven "Seven."\n    add 7 to trail'


@pytest.fixture
def stack(write):
    write(BASE, "base.rules")

    def load(*variants):
        files = [
            write(f'game "{name}" extends "base.rules"\n{textwrap.dedent(text)}\n', f"{name}.rules")
            for name, text in zip("abc", variants, strict=False)
        ]
        return referee.load_rules(files)

    return load


def trail(rules):
    game = rules.start(["Ann", "Bo"])
    game.play("acts")
    return game.position["trail"]


@pytest.mark.parametrize(
    "variant, expected",
    [
        ("", [1, 2, 3, 5, 0]),
        ("option step = 4", [4, 2, 3, 5, 0]),
        ("ruling mood is wild", [1, 2, 3, 5, 9, 0]),
        ("replace define extra = 8", [1, 8, 3, 5, 0]),
        ('replace rule two "Two."\n  add 8 to trail', [1, 8, 3, 5, 0]),
        ("replace rule two, continued\n  add 8 to trail", [1, 2, 3, 5, 8]),
        ("drop rule two", [1, 3, 5]),
        ("drop continued two", [1, 2, 3, 5]),
        (f"before rule two\n{SEVEN}", [1, 7, 2, 3, 5, 0]),
        (f"after rule two\n{SEVEN}", [1, 2, 7, 3, 5, 0]),
        (f"add to move act\n{SEVEN}", [1, 2, 3, 5, 7, 0]),
        ("add to rule one\n  add 7 to trail", [1, 7, 2, 3, 5, 0]),
        (f"after every move\n{SEVEN}", [1, 2, 3, 5, 0, 7]),
        (f"replace after every move\n{SEVEN}", [1, 2, 3, 5, 7]),
        ("add  to  kind Gem\n  jade 4; ruby 6", [1, 2, 6, 4, 5, 0]),
        ("add to table price\n  ruby 6", [1, 2, 3, 6, 0]),
        ("the game has\n  trail: list of Number = [7], ordered", [7, 1, 2, 3, 5, 0]),
        (
            'before phase play\n  phase dawn: all at once\n    at the end\n      rule dawn "Dawn."\n'
            "        add 7 to trail",
            [7, 1, 2, 3, 5, 0],
        ),
    ],
)
def test_change(stack, variant, expected):
    assert trail(stack(variant)) == expected


def test_different_changes_stack_and_equal_ones_agree(stack):
    shared = "option step = 4\ndrop rule gems\n"
    assert trail(stack(shared + "replace define extra = 8", shared + "ruling mood is wild")) == [4, 8, 9, 0]


def test_a_variant_overrules_what_it_extends(stack, write):
    stack('replace rule one "One."\n  add 7 to trail')
    path = write('game "B" extends "a.rules"\nreplace move act "acts"\n  rule two "Two."\n', "b.rules")
    assert trail(referee.load_rules([path.with_name("a.rules"), path])) == [0]


MOVE = 'replace move act "acts"\n  rule one "One."\n  rule two "Two."'


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "pair",
    [
        ('replace rule one "A."', 'replace rule one "B."'),
        ('replace rule one "A."', "drop rule one"),
        ("option step = 2", "option step = 3"),
        ("ruling mood is wild", "ruling mood is calm"),
        ("players 3", "players 4"),
        (MOVE, 'replace rule one "B."'),
        (MOVE, "drop rule one"),
        (MOVE, f"before rule one\n{SEVEN}"),
        (MOVE, f"add to move act\n{SEVEN}"),
        ('replace rule one "A."', "add to rule one\n  add 7 to trail"),
        ('replace scoring\n  rule points "A."', 'replace rule points "B."'),
        ("replace table price: Gem to Number\n  ruby 1", "add to table price\n  ruby 2"),
    ],
)
def test_a_conflict_shows_both_places(stack, pair, order):
    with pytest.raises(referee.RulesetError) as error:
        stack(*pair[::order])
    (fault,) = error.value.faults
    assert str(fault.place).endswith("b.rules:2")
    assert str(fault.other).endswith("a.rules:2")


def test_two_rows_for_one_member_conflict(stack):
    with pytest.raises(referee.RulesetError, match="conflict: both change kind Gem jade"):
        stack("add to kind Gem\n  jade 1", "add to kind Gem\n  jade 2")


@pytest.mark.parametrize(
    "variant, cause",
    [
        ("drop rule gem", "no rule called 'gem' to change; did you mean 'gems'"),
        ("option stepp = 2", "did you mean 'step'"),
        ('rule one "Again."', "use 'replace'"),
        ('rule new "New."', "after rule NAME"),
        ("define extra = 3", "use 'replace'"),
        ("before rule one", "needs lines"),
        ("drop rule one\n  add 7 to trail", "takes no lines"),
    ],
)
def test_mistake(stack, variant, cause):
    with pytest.raises(referee.RulesetError) as error:
        stack(variant)
    (fault,) = error.value.faults
    assert cause in fault.message


def test_different_games_dont_stack():
    with pytest.raises(referee.RulesetError, match="different games"):
        referee.load_rules(["othello", "tic-tac-toe"])
