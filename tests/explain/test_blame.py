"""A foul's first line names the player who erred, the real reason and the right phase."""

import pytest
from samples import BONES, TRAIN

ROUND_TWO = """game: survival-begins
players: [Ann, Bo, Cy]
position: {round: 2, phase: %s,
  players: {Ann: {character: remover Z2 H4 +2}, Bo: {character: remover Z2 H4 +2}}}
moves:
"""
FOULS = {
    "too late": (
        BONES.replace("R3 L3", "R3 L3; places wall a5 rising"),
        "it is too late, as it belongs in the trap phase of round 1, before Ann",
        "Bo",
    ),
    "twice": (
        BONES + "  - Ann: places wall a5 rising\n  - Ann: places dragon e1\n",
        "Ann has had that turn in the trap phase of round 2, with 'places wall a5 rising' on line 12",
        "Bo",
    ),
    "a peeker who doesn't wait": (
        TRAIN + "  - Cy: plays H4\n  - Ann: plays H6\n",
        "Cy moved too soon with 'plays H4' on line 8: it belongs in the peek phase",
        "showdown",
    ),
    "out of turn": (
        ROUND_TWO % "play" + "  - Bo: plays H9\n  - Ann: plays H1\n",
        "Bo moved out of turn with 'plays H9' on line 6: in the play phase of round 2, it was Ann's turn",
        "missing",
    ),
    "a hint that mends the log": (
        ROUND_TWO % "showdown" + "  - Ann: shows H9\n",
        "no 'table' for Ann",
        "round: 3",
    ),
    "a move before its round's line": (
        BONES.replace("  - round: 2", "  - Bo: hero d1\n  - round: 2"),
        "Bo made the move 'hero d1' on line 9 too soon: round 2 begins only here",
        "round is 3",
    ),
    "an adder out of turn": (
        TRAIN.replace("remover", "adder") + "  - Bo: adds\n  - Ann: adds\n",
        "Bo moved out of turn with 'adds' on line 8",
        "too late",
    ),
    "a card that was removed": (
        TRAIN + "  - Bo: removes Ann\n  - Ann: shows H1\n",
        "Ann has no such move to make in the showdown phase",
        "Cy",
    ),
    "no hint of a round's line that is there": (
        TRAIN + "  - Ann: shows H1\n  - Bo: shows H2\n  - Cy: collects\n  - Cy: shows H9\n  - round: 2\n",
        "Cy",
        "missing",
    ),
    "no hint of a move that the player can't make": (
        TRAIN + "  - Bo: shows H4 H5\n",
        "Bo has 1 on the table and shows 2",
        "adds",
    ),
}


@pytest.mark.parametrize(("log", "said", "unsaid"), FOULS.values(), ids=FOULS)
def test_the_first_line(check, log, said, unsaid):
    report = check(log)
    assert (
        report.verdict == "illegal"
        and said in report.problem.message
        and unsaid not in report.problem.message
    )


@pytest.mark.parametrize(
    ("move", "verdict"),
    [
        ("lures H1 to Bo", "illegal"),
        ("evacuates Z1", "illegal"),
        ("lures Z1 to Cy", "illegal"),
        ("lures Z1 to Bo", "undetermined"),
    ],
)
def test_a_move_that_no_table_allows_is_illegal_however_much_is_unknown(check, move, verdict):
    assert check(TRAIN + f"  - Cy: {move}\n").verdict == verdict
