"""Pieces, items and players that leave the table while rules are at work on them."""

from pathlib import Path

import pytest

import referee

LOOP = """\
game "Loop"
players 1
piece Mine
  number: 1 to 9
each player has
  numbers: list of Number = [1, 2, 2, 3], ordered
  mines: list of Mine = [Mine(1), Mine(2), Mine(3)], ordered
  seen: list of Number, ordered
define everybody = players
phase turn: in turn
  must go
move go "goes"
  rule go "Go."
"""
OUT = """\
game "Out"
players 2
phase turn: all at once
  must stay or leave
move stay "stays"
  rule stay "Staying."
move leave "leaves"
  rule leave "A player may leave."
    drop out
"""


@pytest.fixture
def bomb(write, check):
    write(Path(__file__).with_name("bomb.rules").read_bytes(), "bomb.rules")
    head = "game: bomb.rules\nplayers: [Ann, Bo]\nposition: {round: 3, phase: march, players: {Ann: {%s}}}\n"
    return lambda ann: check(head % f"hero: e5, tower: 1, {ann}")


def test_a_destroyed_piece_does_not_march(bomb):
    report = bomb("traps: [bomb b2], skeletons: [L2 a2 right, L3 b3 right]")
    assert not report.finished and report.position["players"]["Ann"]["tower"] == 1


def test_no_move_is_owed_for_a_destroyed_piece(bomb):
    report = bomb("traps: [bomb b2, dragon b3], skeletons: [L3 a3 right, L2 a2 right]")
    assert report.position["phase"] == "spawn" and report.position["players"]["Ann"]["skeletons"] == []


@pytest.mark.parametrize(
    ("loop", "effect", "seen"),
    [
        ("one in numbers", "take 3 from numbers", [1, 2, 2]),
        ("one in numbers", "take one from numbers", [1, 2, 2, 3]),
        ("one in player's numbers", "empty numbers", [1]),
        ("one in numbers", "take (if one is 1 then [2] else []) from numbers", [1, 2, 3]),
        ("one in next(player)'s numbers", "take 3 from numbers", [1, 2, 2]),
        ("one in known(numbers)", "take 3 from numbers", [1, 2, 2]),
        ("one in players.numbers", "take 3 from numbers", [1, 2, 2]),
        ("one in everybody.numbers", "take 3 from numbers", [1, 2, 2]),
        ("one in numbers + [4]", "take 3 from numbers", [1, 2, 2, 4]),
        ("one in (each n in numbers where n > 1)", "take 3 from numbers", [2, 2]),
        ("one in [2] + numbers", "empty numbers", [2]),
        ("one in (each n in numbers where n > 2) + [2] + numbers", "take 2 from numbers", [3, 2, 1, 3]),
        ("one in known(numbers)", "take one from numbers", [1, 2, 2, 3]),
        ("one in numbers", "add 4 to numbers", [1, 2, 2, 3]),
        ("one in mines.number", "empty mines", [1, 2, 3]),
        ("mine in mines", "take Mine(2) from mines", [1, 3]),
        ("mine in (each other in mines where other.number > 1)", "take Mine(3) from mines", [2]),
        ("mine in [Mine(1), Mine(2)]", "empty mines", [1, 2]),
    ],
)
def test_a_loop_passes_over_what_has_left(write, loop, effect, seen):
    item = "one" if loop.startswith("one") else "mine.number"
    rules = write(f"{LOOP}    for each {loop}\n      add {item} to seen\n      {effect}\n", "loop.rules")
    game = referee.load_rules(rules).start(["Ann"])
    game.play("goes")
    assert game.position["players"]["Ann"]["seen"] == seen


@pytest.mark.parametrize(
    ("more", "moves"),
    [
        ("", "[Ann: leaves, Bo: leaves]"),
        ('after every round\n  rule tired "All go home."\n    drop out\n', "[Ann: stays, Bo: stays]"),
    ],
)
def test_the_game_is_over_when_every_player_has_left(write, run, check, more, moves):
    rules = write(OUT + more, "out.rules")
    report = check(f"game: out.rules\nplayers: [Ann, Bo]\nmoves: {moves}\n")
    assert (report.verdict, report.finished, report.winners, report.position["round"]) == (
        "legal",
        True,
        [],
        1,
    )
    log = rules.with_name("game.yaml")
    assert "nobody wins, as every player has left" in run("check", log).output
    again = check(f"game: out.rules\nplayers: [Ann, Bo]\n{run('show', '--yaml', log).output}")
    assert (again.finished, again.warnings, again.position) == (True, [], report.position)
    assert run("lint", rules).exit_code == 0


def test_a_move_after_everybody_has_left_cites_the_rule_by_which_they_did(write, check):
    write(OUT, "out.rules")
    report = check("game: out.rules\nplayers: [Ann, Bo]\nmoves: [Ann: leaves, Bo: leaves, Ann: stays]\n")
    assert (report.verdict, report.problem.rule) == ("illegal", "leave")
    assert "Bo is out" in report.help["because"][0]["message"]


def test_a_move_by_a_player_who_has_left_says_so(write, check):
    write(OUT, "out.rules")
    report = check("game: out.rules\nplayers: [Ann, Bo]\nmoves: [Ann: leaves, Bo: stays, Ann: stays]\n")
    assert "Ann has left the game" in report.help["because"][0]["message"]


@pytest.mark.parametrize(("phase", "verdict"), [("", "unreadable"), ("phase: turn, ", "legal")])
def test_a_fix_that_brings_somebody_back_after_all_have_left_needs_the_phase(write, check, phase, verdict):
    write(OUT, "out.rules")
    fix = "fix: {" + phase + "players: {Bo: {dropped-out: no}}}"
    log = f"game: out.rules\nplayers: [Ann, Bo]\nmoves: [Ann: leaves, Bo: leaves, {fix}, Bo: stays]\n"
    assert check(log).verdict == verdict


def test_a_fix_can_take_out_a_player_and_the_last_one(write, check):
    write(OUT, "out.rules")
    log = "game: out.rules\nplayers: [Ann, Bo]\nmoves: [Ann: %s, fix: {players: {Bo: {dropped-out: yes}}}%s]"
    assert check(log % ("leaves", "")).finished
    assert check(log % ("stays", ", Bo: stays")).help["because"][0]["message"] == "Bo has left the game"


def test_the_rules_about_positions_pass_over_a_player_who_has_left(check):
    position = "{round: 2, phase: play, players: {Bo: {character: none, dropped-out: true}}}"
    assert check(f"game: survival-begins\nplayers: [Ann, Bo, Cy]\nposition: {position}\n").verdict == "legal"


def test_a_move_about_a_player_who_has_left_says_so(write, check):
    write(
        OUT.replace("stay or", "stay or hit or") + 'move hit "hits {one: Player}"\n  rule hit "H."\n',
        "out.rules",
    )
    report = check("game: out.rules\nplayers: [Ann, Bo]\nmoves: [Ann: leaves, Bo: hits Ann]\n")
    assert "Ann has left the game" in report.problem.message


HIDDEN = """\
game "Hidden"
players 1
piece Card
  written "C{number}"
  number: 1 to 6
each player has
  hand: list of Card, secret
  points = 0
phase setup: all at once
  must deal
phase turn: in turn
  must act
move deal "draws {cards: list of Card}", secret
  random cards: 3 from (Card(number) for each number in 1 to 6)
  rule deal "Deal."
    set hand to cards
move give(card: Card) "gives {card}"
  rule give "Give."
scoring
  rule points "Points."
    score "points": points
move act "acts"
  rule act "Act."
"""


@pytest.mark.parametrize(
    ("effect", "verdict", "points"),
    [
        ("empty hand", "legal", 1),
        ("take card from hand", "legal", 3),
        ("take last(hand) from hand", "legal", 2),
        ("take Card(1) from hand", "undetermined", "unknown"),
    ],
)
def test_a_loop_over_unknown_cards_scores_as_any_deal_would(write, check, effect, verdict, points):
    write(f"{HIDDEN}    for each card in hand\n      add 1 to points\n      {effect}\n", "h.rules")
    report = check("game: h.rules\nplayers: [Ann]\nmoves: [round: 1, acts]\n")
    assert (report.verdict, report.scores["Ann"]) == (verdict, points)


def test_a_move_that_is_owed_about_an_unknown_card_is_no_foul(write, check):
    write(f"{HIDDEN}    ask player to give(first(hand))\n", "h.rules")
    assert (
        check("game: h.rules\nplayers: [Ann]\nmoves: [round: 1, acts, gives C1]\n").verdict == "undetermined"
    )
