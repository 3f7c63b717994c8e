"""Listing and the cheaper loops give the same states, moves, fouls, remarks and traces as plain rules."""

from pathlib import Path
from random import Random

import pytest
from twins import assert_alike, plain, story

from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine

GAMES = sorted((Path(__file__).parent.parent / "releases").glob("1.0.0/games/*.rules"))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*bundled_rulesets(), *map(str, GAMES)], ids=lambda name: Path(name).stem)
def test_every_ruleset_plays_the_same(name):
    machine = load_machine([name])
    twin = plain(machine)
    assert twin.ruleset.fast.code != machine.ruleset.fast.code
    assert len(assert_alike(machine, twin, 1, 60)[0]) > 20
    # A variant is mostly its game over again.
    if len(machine.ruleset.files) == 1:
        assert_alike(machine, twin, 2, 30, traced=True)
        assert_alike(machine, twin, 3, 60, hiding=0.3)


# Every define is used in every way round every sort of change, so a value that is kept too long shows.
MIXED = """\
game "Mixed"
players 2 to 3
grid a to c, 1 to 3, with diagonals
kind Colour: red, blue
piece Pawn
  written "{{at}} {{size}}"
  at: Cell
  size: 0 to 3
the game has
  board: Cell to Colour or none
  spare: Cell to Colour or none
  pot = 0
  noted: list of Number
each player has
  coins = 1
  pawns: list of Pawn = [Pawn(a1, 1), Pawn(b2, 2)]
  hand: list of Number = [1, 2, 2]
define wealth = coins + pot
define held = count(players.hand)
define twos(number: Number) = count(each other in hand where other is number)
define pawn-on(cell: Cell) = the pawn in pawns where pawn.at is cell
define bulk = sum(pawns.size) + count(players)
define reds = count(each cell in Cell where board[cell] is red)
define beside(cell: Cell, colour: Colour) = count(each way in Direction where board[cell + way] is colour)
define score-of(cell: Cell) = beside(cell, red) + twos(2) + 3 * count(top-edge)
define share(number: Number) = 60 / number
define rich: the first rule that fits
  rule riches "Riches."
    when remainder(pot, 3) is 0
    gives yes
  rule rags "Rags."
    gives no
action churn
  rule churning "Churning."
    add 1 to pot
    set board[b2] to blue
phase play: all at once
  rule acting "Acting."
    when rich or remainder(coins, 2) is 1 or round is less than 3
    must act
  may rest
move rest "rests"
  rule resting "Resting."
    add 1 to coins
move act "acts {{cell: Cell}} {{colour: Colour}}"
  rule first-test "A test."
    require remainder({0}, 5) is not 0 and remainder({1}, 7) is not 0 else "no"
  rule second-test "Another."
    {when}
    let number = {2}
    require remainder(number + {3}, 4) is not 0 or colour is red else "not {{number}}"
  rule effects "Effects."
    empty noted
{effects}
"""
VALUES = [
    *("wealth", "held", "twos(2)", "bulk", "reds", "score-of(cell)", "score-of(a1)", "next(player).wealth"),
    *(
        "beside(cell, colour)",
        "beside(cell, red)",
        "count(each way in Direction where cell + way in pawns.at)",
    ),
    *("(if pawn-on(cell) is none then 1 else pawn-on(cell).size)", "sum((1 to 4))", "share(twos(2) + 1)"),
]
CHANGES = [
    *("add 1 to coins", "add 2 to pot", "set board[cell] to colour", "set spare[cell] to red", "do churn"),
    *("add 2 to hand", "take 2 from hand", "set next(player)'s hand to [2]", "set first(pawns).at to cell"),
    "set last(pawns).size to remainder(pot, 4)",
]
RARE_CHANGES = ["set board to spare", "add share(twos(2)) to noted", "add 1 / 0 to noted", "drop out"]


def effects(random, values, changes, indent):
    for _line in range(random.randint(3, 6)):
        yield f"{indent}add {random.choice(values)} to noted"
        if len(indent) < 8 and random.random() < 0.4:
            opening = (
                "for each cell in [a1, b2]",
                "for each colour in Colour",
                f"if {values[0]} is more than 2",
            )
            yield indent + random.choice(opening)
            yield from effects(random, values, changes, indent + "  ")
        else:
            yield indent + random.choice(changes)


@pytest.mark.parametrize("seed", range(20))
def test_made_up_rules_play_the_same(write, seed):
    random = Random(seed)
    changes = CHANGES + random.sample(RARE_CHANGES, seed % 3 == 0)
    text = MIXED.format(
        *random.choices(VALUES, k=4),
        when=random.choice(["", "when wealth is more than 3"]),
        effects="\n".join(effects(random, random.sample(VALUES, 4), changes, "    ")),
    )
    machine = load_machine([str(write(text, "mixed.rules"))])
    twin = plain(machine)
    _seen, fuel = assert_alike(machine, twin, seed, 12)
    assert_alike(machine, twin, seed, 4, traced=True)
    assert story(machine, seed, 12, traced=True)[1] == fuel
