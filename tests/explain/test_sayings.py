"""A ruleset's own sentences, and what is told of a rule that has none."""

import pytest

import referee

GAME = """game "Test"
players 1 to 2
grid a to c, 1 to 3
piece Pawn
  written "{at}"
  at: Cell
  spoken = no
each player has
  pawns: list of Pawn = [Pawn(a1)]
  coins = 2
phase play: in turn
  must act
move act "acts"
  rule acting "Acting."
"""


@pytest.fixture
def told(run, write):
    def told(lines, game=GAME, *flags):
        write(game + "".join(f"    {line}\n" for line in lines), "test.rules")
        result = run("explain", write("game: test.rules\nplayers: [Ann]\nmoves: [acts]"), *flags)
        return [
            line.strip() for line in result.output.splitlines() if line.startswith("  ") or result.exit_code
        ]

    return told


@pytest.mark.parametrize(
    ("lines", "story"),
    [
        (
            ['say player "pays"', "take 1 from coins", 'say player "has {coins} coin(s)"'],
            "Ann pays, and has 1 coin.",
        ),
        (['say "rich" when coins > 5 else "poor, with {coins} coin(s)"'], "Poor, with 2 coins."),
        (['announce "{player} is through"', 'say "it was easy"'], "Ann is through: it was easy."),
        (["when coins > 5", 'if not, say "too poor"', 'say "never"'], "Too poor."),
        (['say "all is well"', 'say "{1 / (coins - 2)}"'], "All is well."),
    ],
)
def test_what_a_rule_says(told, lines, story):
    assert told(lines) == [story]


@pytest.mark.parametrize(
    ("lines", "story"),
    [
        (
            ["when coins > 1", "add 3 to coins"],
            "This takes Ann's coins from 2 to 5, as Ann's coins (2) is more than 1.",
        ),
        (
            ["set first(pawns).at to b2", "set first(pawns).spoken to yes"],
            "moves to b2 and now counts as “spoken”.",
        ),
        (
            ["when count(pawns) is 1 and round < 3"],
            "Nothing changes, as the number of Ann's pawns is 1 and the round (1) is less than 3.",
        ),
        (["end the game"], "The game ends."),
    ],
)
def test_a_rule_with_no_sentence_is_told_in_words(told, lines, story):
    assert any(f"{story} The rule says: “Acting.”" in line for line in told(lines))


def test_a_change_to_a_copy_is_not_told(told):
    lines = ["let twin = Pawn(a1)", "set twin.at to c3", "add 1 to coins"]
    assert "c3" not in "".join(told(lines) + told(lines, GAME, "--trace"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['say "{nobody}"'], "there is nothing called 'nobody'"),
        (['say coins "grow"'], "about one player or one piece"),
        (["say coins"], "a sentence in quotes"),
        (['if not, say "no"'], "a rule that has a 'when'"),
        (['say "a" else "b"'], "needs a 'when'"),
    ],
)
def test_mistakes(told, lines, message):
    assert message in told(lines)[0]


def test_a_sentence_cannot_make_a_rule_run_for_each_player(told):
    assert (
        "this rule runs once"
        in told(['say "{player}"'], GAME + '    add 1 to coins\nafter every round\n  rule once "Once."\n')[0]
    )


def test_a_variant_that_takes_away_what_its_base_speaks_of_still_loads_and_is_told(run, write):
    variant = """game "First wins" extends survival-begins
replace define winner = first(players)
drop define winning-number
"""
    log = f"game: {write(variant, 'first.rules').name}\nplayers: [A, B, C]\n"
    log += "position: {round: 2, phase: reward, players: {A: {table: [H1]}, B: {table: [H9]}}}\n"
    assert referee.check(write(log)).owed[0].player == "A"
    assert "wins round" not in run("explain", write(log)).output


def test_lines_that_a_variant_adds_to_a_rule_are_told_too(run, write):
    write(
        'game "Toll" extends tic-tac-toe\neach player has\n  toll = 0\nadd to rule empty-cell\n'
        "  add 1 to toll\n",
        "toll.rules",
    )
    output = run("explain", write("game: toll.rules\nplayers: [A, B]\nmoves: [b2]")).output
    assert "A marks b2" in output
    assert "takes A's toll from 0 to 1" in output
