"""Where a rule looks at an unknown value, every value is tried."""

import json

import pytest

DIE = """
game "Hidden die"
players 1
each player has
  die: 1 to 6 or none
  points = 0
phase turn: in turn
  must roll or claim or bank or add or show or stop
move roll "rolls {rolled: 1 to 6}"
  random rolled from 2 to 5
  rule roll "The die shows 2 to 5."
    set die to rolled
move claim "claims {least: 1 to 6}"
  rule claim "The die shows at least as much as is claimed."
    require die >= least else "the die shows {die}"
move bank "banks {least: 1 to 6}"
  rule bank "A die of at least so much is a point."
    when die >= least
    add 1 to points
move add "adds"
  rule add "The die is added."
    add die to points
move show "shows {shown: 1 to 6}"
  reveal shown from die
  rule show "The die is shown."
move stop "stops"
  rule stop "The game ends."
    end the game
scoring
  rule points "Points score, and a die over 1 scores 10."
    score "points": points
    score "die": if die is not none and die > 1 then 10 else 0
"""


@pytest.fixture
def log(write):
    write(DIE, "die.rules")
    head = "game: die.rules\nplayers: [Ann]\nmoves:\n  - rolls ?\n"
    return lambda *moves: write(head + "".join(f"  - {move}\n" for move in moves))


@pytest.fixture
def report(log, run):
    return lambda *moves: json.loads(run("check", "--json", log(*moves)).output)


@pytest.mark.parametrize(
    ("moves", "verdict", "score"),
    [
        (["claims 2"], "legal", 10),
        (["claims 6"], "illegal", 10),
        (["claims 4"], "undetermined", 10),
        (["claims 4", "shows 5"], "legal", 10),
        (["claims 4", "shows 3"], "illegal", 10),
        (["banks 2"], "legal", 11),
        (["banks 4"], "undetermined", "unknown"),
        (["banks 4", "shows 4"], "legal", 11),
        (["banks 4", "claims 6"], "illegal", 10),
        (["adds"], "undetermined", "unknown"),
        (["stops"], "legal", 10),
        (["banks 2", "stops"], "legal", 11),
    ],
)
def test_an_answer_that_every_value_gives_is_given(report, moves, verdict, score):
    found = report(*moves)
    assert (found["verdict"], found["scores"]["Ann"]) == (verdict, score)


def test_the_value_stays_unknown_and_the_example_is_named(report):
    found = report("claims 2")
    assert found["position"]["players"]["Ann"]["die"] == "unknown"
    assert "makes no difference; it is told here with 2" in found["warnings"][0]["message"]
    found = report("claims 6")
    assert found["position"]["players"]["Ann"]["die"] == "unknown"
    assert "no other values make the log hold either" in found["problem"]["message"]


@pytest.mark.parametrize(
    "command", [["explain"], ["show"], ["show", "--round", "2"], ["dispute"], ["report", "-o", "-"]]
)
def test_every_command_gives_the_one_answer(log, run, command):
    assert run(*command, log("banks 2", "stops")).exit_code == 0


def test_record_takes_a_line_that_holds_with_every_value(log, run):
    path = log()
    assert run("record", path, input="banks 2\nbanks 2\n").exit_code == 0
    assert path.read_text().count("banks 2") == 2


BONES = "game: bad-bones\nplayers: [Ann, Bo, Cy]\n"


def test_the_last_rounds_unknown_draws_change_nothing(check):
    draws = "".join(f"  - {name}: draws ? ? ?\n" for name in ("Ann", "Bo", "Cy"))
    report = check(BONES + "position: {round: 3, phase: spawn, players: {Ann: {tower: 0}}}\nmoves:\n" + draws)
    assert (report.verdict, report.winners) == ("legal", ["Bo", "Cy"])
    assert report.position["players"]["Bo"]["skeletons"] == ["unknown"] * 3


@pytest.mark.parametrize(("tiles", "verdict"), [("T1 R1 ? ?", "illegal"), ("T1 T2 ? ?", "undetermined")])
def test_an_opening_is_a_foul_only_if_no_tiles_mend_it(check, tiles, verdict):
    assert check(BONES + f"moves:\n  - Ann: draws {tiles}\n").verdict == verdict


def test_too_many_values_are_not_tried(run, write):
    result = run(
        "check", write("game: survival-begins\nplayers: [A, B, C]\nposition: {round: 2}\nmoves: [A: adds]\n")
    )
    assert (result.exit_code, "too many values" in result.output) == (3, True)
