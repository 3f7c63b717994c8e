"""A named line is taken apart in one way, wherever it is typed."""

import json

import pytest

import referee
from referee.live.draft import Refusal
from referee.live.session import Session

PLAYERS = ["Dr: Who", "Dr"]
HEAD = f"game: tic-tac-toe\nplayers: {json.dumps(PLAYERS)}\n"
LINES = {
    "Dr: Who: a1": "legal",
    "dr: who：a1": "legal",
    "- Dr: Who: a1": "legal",
    "'Dr: Who': a1": "legal",
    "a1": "legal",
    "Dr: a1": "illegal",
    "Dr: Why: a1": "unreadable",
    "Nobody: a1": "unreadable",
}


def through_python(text):
    try:
        referee.load_rules("tic-tac-toe").start(PLAYERS).play(text)
    except referee.RefereeError as error:
        return "unreadable" if isinstance(error, referee.Unreadable) else "illegal"
    return "legal"


def through_a_session(text):
    try:
        Session(HEAD, "game.yaml").play(text)
    except Refusal as refusal:
        return refusal.problem.verdict
    except referee.Unreadable:
        return "unreadable"
    return "legal"


@pytest.mark.parametrize(("text", "verdict"), LINES.items())
def test_a_log_a_try_python_and_a_live_game_agree(text, verdict, check, write, run):
    # A player with no line at all may have moved unnoted.
    later = [f"{PLAYERS[0]}: b2"] * (verdict == "illegal")
    assert check(f"{HEAD}moves: {json.dumps([text, *later])}").verdict == verdict
    assert json.loads(run("explain", write(HEAD), "--json", "--try", text).output)["verdict"] == verdict
    assert through_python(text) == verdict
    assert through_a_session(text) == verdict


@pytest.mark.parametrize(("typed", "verdict"), [("翻開人類7", "legal"), ("攤開人類7", "unreadable")])
def test_a_word_is_not_cut_into_a_move_of_nothing_and_another(check, typed, verdict):
    position = "{phase: showdown, players: {Ann: {table: [H7]}, Bo: {table: [H3]}}}"
    log = f"game: survival-begins\nplayers: [Ann, Bo, Cy]\nposition: {position}\nmoves: [Ann: {typed}]\n"
    assert check(log).verdict == verdict


def test_a_trap_may_be_placed_at_a_cell_in_chinese(check):
    log = "game: bad-bones\nplayers: [Ann, Bo]\nposition: {phase: trap}\nmoves: [Ann: 放城牆在e4 右下斜]\n"
    assert check(log).position["players"]["Ann"]["traps"] == ["wall e4 falling"]
