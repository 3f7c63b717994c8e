"""Moves are listed, and loops are run, by shorter ways than the rules spell out."""

from collections import Counter
from math import comb
from random import Random

import pytest

import referee
from referee.engine import flow
from referee.engine.random_moves import random_choice
from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.codegen.emit import Emitter
from referee.language.codegen.listing import early_tests
from referee.language.model.expressions import Walk
from referee.logs.setting import load_machine, make_setting

RULES = """\
game "Test"
players 2
grid a to c, 1 to 3
ruling doubt "In doubt."
  one "One."
  other "The other."
the game has
  pot = 0
  board: Cell to Number or none
each player has
  hand: list of Number = (1 to 13)
define doubled = pot * 2
define ruled = if ruling doubt is one then pot else 0
phase play: in turn
  may act
move act "acts{notation}"
  {source}
  rule acting "Acting."
"""


@pytest.fixture
def rules(write):
    def rules(*lines, notation="", source=""):
        text = RULES.replace("{notation}", notation).replace("{source}", source)
        return write(text + "".join(f"    {line}\n" for line in lines), "test.rules")

    return rules


def test_a_constant_that_fails_is_a_mistake_only_once_play_comes_to_it(rules):
    game = referee.load_rules(rules("add 1 to pot", "if pot is 2", "  add 1 / 0 to pot")).start(["Ann", "Bo"])
    game.play("acts")
    with pytest.raises(RulesetError, match="divided by 0") as error:
        game.play("acts")
    assert error.value.faults[0].place.source.strip() == "add 1 / 0 to pot"


@pytest.mark.parametrize(
    ("test", "walked"),
    [
        ("board[cell + way] is 1", True),
        ("cell + way in top-edge", True),
        ("board[cell + way] is none", False),
        ("board[cell + way] is not 1", False),
        ("board[cell + way] is board[cell]", False),
        ("board[cell + way] is 1 or pot is 0", False),
        ("board[cell + way] is doubled", True),
        ("board[cell + way] is ruled", False),
    ],
)
def test_directions_off_the_grid_are_left_out_only_where_they_cannot_pass(rules, test, walked):
    path = rules(f"add count(each way in Direction where {test}) to pot", notation=" {cell: Cell}")
    ruleset = load_machine([str(path)]).ruleset
    (walk,) = ruleset.tree.find("acting", Walk)
    assert bool(Emitter(ruleset, ruleset.tree, False).steps_to_neighbours(walk)) is walked


def test_a_requirement_is_tested_as_soon_as_its_values_are_picked(rules):
    path = rules(
        'require pot is 0 and board[one] is none else "no"',
        'require distance(one, other) is 1 and one is not b2 else "no"',
        notation=" {one: Cell} {other: Cell}",
    )
    ruleset = load_machine([str(path)]).ruleset
    check = ruleset.tree.routines[ruleset.moves["act"].check]
    assert [test.picked for test in early_tests(check.move, check)[0]] == [0, 1, 2, 2]
    assert len(referee.load_rules(path).start(["Ann", "Bo"]).legal_moves()) == 4 * 3 + 4 * 5 + 1


@pytest.mark.parametrize(("test", "sizes"), [("is 3", [3]), ("in 1 to 2", [1, 2]), ("is 40", [])])
def test_a_list_is_tried_only_at_the_lengths_that_the_rules_allow(rules, test, sizes):
    path = rules(
        f'require count(cards) {test} else "no"',
        notation=" {cards: list of Number}",
        source="choose cards from (1 to 30)",
    )
    moves = referee.load_rules(path).start(["Ann", "Bo"]).legal_moves()
    assert len(set(moves)) == 1 + sum(comb(30, size) for size in sizes)


def test_rules_with_as_many_loops_as_python_allows_still_load(rules):
    loops = "".join(f"some n{depth} in [1] where " for depth in range(18))
    path = rules(f'require {loops}one is other else "no"', notation=" {one: Cell} {other: Cell} {n: 1 to 1}")
    assert len(referee.load_rules(path).start(["Ann", "Bo"]).legal_moves()) == 9 + 1


def test_a_random_player_finds_every_legal_move_equally_often(rules):
    path = rules(
        'require cell in top-edge and number is 1 else "no"', notation=" {cell: Cell} {number: 1 to 5}"
    )
    flow.settle(state := State.new(make_setting(load_machine([str(path)]), ["Ann", "Bo"])))
    random = Random(1)
    counts = Counter(random_choice(state, 0, random)[2] for _try in range(4_000))
    assert counts.keys() == {(), ("a1", 1), ("b1", 1), ("c1", 1)}
    assert all(900 < count < 1_100 for count in counts.values())


@pytest.mark.parametrize(
    "lines",
    [
        ['require cell in top-edge and some other in Cell where spread is 0 and other is z26 else "no"'],
        ['require cell in top-edge else "no"', "for each other in Cell where spread is 0", "  add 1 to pot"],
        ['require cell is not none and spread is 0 and cell in top-edge else "no"'],
    ],
)
def test_a_define_in_a_loop_is_paid_for_once(rules, write, lines):
    path = rules(*lines, notation=" {cell: Cell}")
    spread = "define spread = sum(board[one] for each one in (5 of Cell) where board[one] is not none)"
    write(path.read_text().replace("a to c, 1 to 3", "a to z, 1 to 26") + spread, path.name)
    game = referee.load_rules(path).start(["Ann", "Bo"])
    game.play("acts a1")
    assert len(game.legal_moves()) == 26 + 1
