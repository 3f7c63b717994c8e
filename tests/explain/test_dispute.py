import json

import pytest
from conftest import CASES
from samples import TRAIN

import referee
from referee.explain.dispute import compare_readings
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log

OWN_TIE = TRAIN + ("  - Ann: adds; shows H7 H7\n  - Bo: shows Z1\n  - Cy: shows H2\n  - Ann: evacuates H7\n")
WALL = """
    game: bad-bones
    players: [Ann, Bo]
    position:
      round: 4
      phase: march
      players:
        Ann: {hero: e5, traps: [treasure b2, wall b1 rising], skeletons: [L1 a1 right]}
    moves:
      - Ann: draws T1 T2 T3
"""
ALL_FALL = """
    game: bad-bones
    players: [Ann, Bo]
    position:
      round: 4
      phase: trap
      players:
        Ann: {tower: 1, skeletons: [L3 b3 right]}
        Bo: {tower: 1, houses: 2, skeletons: [L3 b3 right]}
"""


@pytest.fixture
def data(run, write):
    return lambda text, *flags: json.loads(run("dispute", "--json", *flags, write(text)).output)


def reading(data, ruling, name):
    (found,) = (one for one in data["rulings"] if one["name"] == ruling)
    return next(one for one in found["readings"] if one["name"] == name)


def test_a_reading_that_makes_a_line_illegal(data):
    found = data(OWN_TIE)
    assert found["depends_on"] == ["own-tie"]
    void = reading(found, "own-tie", "void")
    assert (void["verdict"], void["problem"]["line"]) == ("illegal", 11)
    assert void["parts_at"] == {"line": 11, "round": 1, "phase": "reward", "rule": "adder-ties"}
    assert reading(found, "own-tie", "wins")["changes"] == []
    assert reading(found, "three-way-tie", "void")["parts_at"] is None


def test_the_reading_in_force_comes_from_the_command_line(data):
    found = data(OWN_TIE, "--ruling", "own-tie=void")
    assert (found["verdict"], found["rulings"][0]["in_force"]) == ("illegal", "void")
    assert reading(found, "own-tie", "wins")["verdict"] == "legal"


def test_the_exit_status_is_that_of_the_rulings_in_force(run, write):
    assert run("dispute", write(OWN_TIE)).exit_code == 0
    assert run("dispute", "--ruling", "own-tie=void", write(OWN_TIE)).exit_code == 1


def test_a_reading_that_changes_scores_and_position(data, run, write):
    assert reading(data(WALL), "treasure-lure", "disarms")["changes"] == ["scores", "position"]
    output = run("dispute", write(WALL)).output
    assert "The readings part in round 4, at line 9." in output
    assert "stops on the wall on b1, which doesn't fire" in output


def test_a_reading_that_changes_only_the_scoring(data, run, write):
    found = data(ALL_FALL)
    assert found["depends_on"] == ["all-fall"]
    assert reading(found, "all-fall", "nobody")["winners"] == []
    assert reading(found, "all-fall", "best-score")["winners"] == ["Ann"]
    assert "part only in the scoring" in run("dispute", write(ALL_FALL)).output


def test_no_winner_is_named_where_later_lines_become_illegal(data):
    """Counted by their numbers, the masks complete a mission and win the game before the log's next round."""
    found = data("""
        game: survival-begins
        players: [Ann, Bo, Cy]
        position:
          round: 3
          phase: reward
          players:
            Ann: {character: adder Z9 H1 +2, score: 11, evacuated: [H1], table: [H9]}
            Bo: {character: adder Z2 H4 +2, table: [H2]}
            Cy: {character: adder Z2 H4 +2, table: [H3]}
        moves:
          - Ann: collects
          - round: 4
    """)
    values = reading(found, "mask-count", "values")
    assert (values["verdict"], values["winners"], values["finished"]) == ("illegal", [], False)


def test_readings_that_part_and_meet_again_change_nothing(data, run, write):
    text = (
        WALL.replace("      - Ann: draws T1 T2 T3\n", "")
        + "      - fix: {players: {Ann: {skeletons: [], traps: [treasure b2]}, Bo: {cemetery: []}}}\n"
    )
    assert data(text)["depends_on"] == []
    output = run("dispute", write(text)).output
    assert "no other reading of any ruling changes anything" in output
    assert "'treasure-lure' comes up in round 4, but every reading ends the same" in output


def test_a_game_without_rulings(run, write):
    result = run("dispute", write("game: tic-tac-toe\nplayers: [X, O]\nmoves: [a1]\n"))
    assert result.exit_code == 0
    assert "this game has no rulings" in result.output


@pytest.mark.parametrize("text", ["game: [", OWN_TIE + "  - Ann: dances\n"])
def test_an_unreadable_log_gets_no_answer(run, write, text):
    result = run("dispute", "--json", write(text))
    found = json.loads(result.output)
    assert (result.exit_code, found["verdict"], found["depends_on"]) == (2, "unreadable", None)
    assert "unreadable" in run("dispute", write(text)).output


def test_depends_on_agrees_with_checking_under_each_reading():
    paths = sorted(CASES.glob("played/*-ruling-*.yaml"))
    assert paths

    def ending(report):
        return report.verdict, report.winners, report.scores, report.position

    for path in paths:
        resolved, played = resolve_log(read_log(path)), ending(referee.check(path))
        wanted = []
        for name, ruling in resolved.setting.ruleset.rulings.items():
            others = ruling.readings.keys() - {resolved.setting.rulings[name]}
            if any(ending(referee.check(path, rulings={name: one})) != played for one in others):
                wanted.append(name)
        assert compare_readings(resolved).depends_on == wanted, path.name
