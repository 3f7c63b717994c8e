"""The details of a foul: its causes, and the moves that would have been legal."""

import pytest
from samples import TRAIN

from referee.explain import fouls
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play

BONES = """\
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - round: 1
  - Ann: hero b2; places treasure d5; draws T3 R3 L3
  - Bo: hero d2; draws T3 T3 L4
  - round: 2
  - Ann: hero a2
  - Bo: hero c2
"""


@pytest.fixture
def helped(write):
    return lambda text, *lines: fouls.foul_help(
        play(resolve_log(read_log(write(text + "".join(f"  - {line}\n" for line in lines)))))
    )


def causes(found):
    return [(reason["line"], reason["message"]) for reason in found["because"]]


def test_a_piece_in_the_way_is_traced_to_the_line_that_brought_it(helped):
    found = helped(BONES, "Bo: places wall b1 rising")
    assert causes(found) == [
        (None, "in the march phase of round 1, Bo's yellow skeleton from slot T2 stops on b1"),
        (5, "on line 5, Bo draws L5, T2, R4 and L1, which stand in their forest slots"),
    ]
    assert found["legal_instead"][:2] == ["places dragon b1", "places wall c1 rising"]
    # Four placements on each of 20 free cells, the dragon on 24, and the pass.
    assert len(found["legal_instead"]) + found["more"] == 4 * 20 + 24 + 1


@pytest.mark.parametrize(
    ("log", "lines", "line", "words"),
    [
        (BONES, ["Ann: places treasure e1"], 7, "Ann places a treasure on d5"),
        (BONES, ["Ann: places wall d5 rising"], 7, "Ann places a treasure on d5"),
        (
            BONES.removesuffix("  - Bo: hero c2\n"),
            ["Bo: hero a5"],
            8,
            "Bo moves the hero from the tower (c3) to d2",
        ),
        (TRAIN, ["Bo: removes Cy"], 6, "Cy takes the character peeker"),
        (TRAIN, ["Bo: adds"], 5, "Bo takes the character remover"),
        (
            TRAIN,
            ["Ann: plays H9", "Bo: plays H5", "Cy: plays H3", "Bo: removes Ann", "Bo: evacuates H9"],
            11,
            "Bo removes Ann's played card, H9",
        ),
        ("game: tic-tac-toe\nplayers: [A, B]\nmoves:\n", ["b2", "a1", "b2"], 4, "A marks b2"),
        ("game: othello\nplayers: [A, B]\nmoves:\n", ["d4"], None, "d4 holds white, as at set-up"),
    ],
)
def test_the_earlier_line_is_named(helped, log, lines, line, words):
    ((at, message),) = causes(helped(log, *lines))
    assert at == line
    assert words in message


def test_a_line_that_took_the_turn_away_is_named_with_its_own_rule(helped):
    first, second = causes(helped(TRAIN, "Cy: plays H5", "Ann: plays H4"))
    assert first[0] == second[0] == 8
    assert first[1].startswith("rule peeker-plays-last") and "only written down too early" in second[1]


def test_the_reckoning_is_given_whoever_asks_for_the_reward(helped):
    found = helped(TRAIN, "Ann: shows Z5", "Bo: shows H2", "Cy: shows H3", "Cy: collects")
    assert "so the lowest card wins" in causes(found)[0][1]


def test_a_losers_reward_is_refused_with_the_reckoning_of_the_round(helped):
    found = helped(TRAIN, "Ann: shows Z5", "Bo: shows H2", "Cy: shows H3", "Ann: collects")
    messages = [message for _line, message in causes(found)]
    assert messages == [
        "the winner is Bo: humans and zombies are level at 5, which counts as more zombies, so the "
        "lowest card wins"
    ]
    assert found["legal_instead"][0] == "Bo: collects"


def test_a_requirement_that_held_is_not_blamed(helped):
    found = helped(TRAIN, "Ann: shows H1", "Bo: shows Z5", "Cy: shows H6", "Cy: lures Z5 to Cy")
    assert found["because"] == []
    assert found["legal_instead"][:2] == ["lures Z5 to Ann", "lures Z5 to Bo"]


def test_a_move_after_the_end_names_what_ended_the_game(helped):
    log = """\
game: bad-bones
players: [Ann, Bo]
position:
  round: 6
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
    Bo: {skeletons: [T1 a5 down]}
moves:
"""
    found = helped(log, "Bo: hero b2")
    assert causes(found) == [
        (None, "in the march phase of round 6, Ann is out: the red skeleton from c2 took the last floor")
    ]
    assert (found["legal_instead"], found["more"]) == ([], 0)


def test_a_line_that_a_fix_overruled_is_not_blamed(helped):
    log = BONES.removesuffix("  - Bo: hero c2\n")
    found = helped(log, "fix: {players: {Bo: {hero: e5}}}", "Bo: hero c2")
    assert causes(found) == [(None, "Bo's hero is on e5")]


def test_a_long_log_is_traced_only_near_its_foul_and_claims_nothing_of_the_rest(helped):
    assert causes(helped(BONES, *["note: a long pause"] * 600, "Ann: places treasure e1")) == [
        (None, "Ann's supply holds wall, wall, catapult, catapult and dragon")
    ]


def test_a_legal_log_needs_no_help(helped):
    assert helped(BONES) == {"because": [], "legal_instead": [], "more": 0}


def test_every_move_offered_instead_is_legal_there(helped, check):
    for move in helped(BONES, "Bo: places wall b1 rising")["legal_instead"]:
        report = check(f"{BONES}  - Bo: {move}\n")
        assert (report.verdict, report.unchecked) == ("legal", [])


def test_a_bug_in_a_move_that_nobody_made_costs_only_the_advice(run, write):
    write(
        """
        game "Buggy"
        players 1
        phase play: in turn
          must rest or jump
        move rest "rests"
          rule no-rest "Nobody may rest in the first round."
            require round > 1 else "it is the first round"
        move jump "jumps"
          rule jumping "A jump divides by nothing."
            require 1 / (round - 1) > 0 else "it is too low"
        """,
        "buggy.rules",
    )
    result = run("explain", write("{game: buggy.rules, players: [Ann], moves: [rests]}"))
    assert (result.exit_code, "it is the first round" in result.output) == (1, True)
    assert "legal instead" not in result.output
    assert run("explain", write("{game: buggy.rules, players: [Ann], moves: [jumps]}")).exit_code == 2


def test_a_value_that_was_shown_later_is_not_put_down_to_the_position(write, run):
    spy = 'move spy "spies {card: Card}", at any time\n  reveal card from played\n  rule spy "A look."\n'
    write(f'game "Spy" extends survival-begins\n{spy}', "spy.rules")
    position = "{phase: showdown, players: {Ann: {table: [unknown]}, Bo: {table: [unknown]}}}"
    head = f"game: spy.rules\nplayers: [Ann, Bo, Cy]\nposition: {position}\n"
    output = run("check", write(head + "moves: [Ann: spies Z2, Ann: shows Z3]\n")).output
    assert "because: Ann's table holds Z2\n" in output
