"""How `lookahead` plays: for its side, by the ruleset's aim, and exactly where it can."""

from functools import cache
from random import Random

import pytest

import referee
from referee.engine import flow, random_moves
from referee.engine.table import table_key
from referee.game import Move
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.plan import BUDGET

GIFTS = """
    game "Gifts"
    players 4
    each player has
      points = 0
    phase giving: in turn
      must give
    after every round
      rule one-round "One round is all."
        end the game
    move give "gives to {other: Player}"
      rule give "A gift to another is worth more than one to oneself."
        add (if other is player then 1 else 3) to other's points
    scoring
      rule points "Points."
        score "points": points
"""
SAVING = """
    game "Saving"
    players 1
    each player has
      points = 0
      saved = 0
      hunch: 1 to 3 = 1, secret unless no
    phase turn: in turn
      must spend or save
    after every round
      rule payday "After forty rounds, savings count threefold."
        when round is 40
        add 3 * saved to points
        end the game
    move spend "spends"
      rule spend "A point now."
        add 1 to points
    move save "saves"
      rule save "More later."
        add 1 to saved
    scoring
      rule points "Points."
        score "points": points
"""
NIM = """
    game "Nim"
    players 2
    the game has
      heap = 14
      taker: Player or none
    phase turn: in turn
      must grab
    move grab "takes {amount: 1 to 3}"
      rule grab "Take one to three."
        require amount is at most heap else "there are only {heap}"
        take amount from heap
        set taker to player
      rule last "The last one ends it."
        when heap is 0
        end the game
    scoring
      rule last-taken "Who took the last?"
        score "the last": if heap is 0 and taker is player then 1 else 0
      rule best "The best wins."
        win by BEST score, ties drawn
"""
LINES = ["a1 b1 c1", "a2 b2 c2", "a3 b3 c3", "a1 a2 a3", "b1 b2 b3", "c1 c2 c3", "a1 b2 c3", "a3 b2 c1"]
CELLS = frozenset(" ".join(LINES).split())


def chosen(game, seed=1, budget=BUDGET):
    state = game._state
    seat, offer, values = lookahead_choice(state, flow.movers(state)[0], budget, Random(seed))
    return Move(state.setting, seat, offer.kind, values, False).text


def mean_score(path, **more):
    return referee.simulate(path, games=1, players=["lookahead"], budget=60, **more).seats[0].scores.mean


@cache
def worth(mine, theirs):
    """Tic-tac-toe with perfect play, for whoever is to move."""
    if any(theirs.issuperset(line.split()) for line in LINES):
        return -1
    return max((-worth(theirs, mine | {cell}) for cell in CELLS - mine - theirs), default=0)


@pytest.mark.parametrize("aim", ["", "aim for lowest (if board[b2] is player then 1 else 0)"])
@pytest.mark.parametrize("seat", [0, 1])
def test_no_opponent_beats_it_at_tic_tac_toe_even_with_a_bad_aim(write, aim, seat):
    rules = referee.load_rules(write(f'game "T" extends tic-tac-toe\n{aim}', "t.rules"))
    waiting, ends = [rules.start(["X", "O"])], set()
    seen = set()
    while waiting:
        game = waiting.pop()
        if (key := table_key(game._state)) in seen:
            continue
        seen.add(key)
        if game.finished:
            ends.add(tuple(game.winners))
            continue
        ours = len(game.moves) % 2 == seat
        # Every other opening is one of these, turned round.
        theirs = game.legal_moves() if game.moves else ["a1", "b1", "b2"]
        for move in [chosen(game, len(waiting))] if ours else theirs:
            waiting.append(game.copy())
            waiting[-1].play(move)
    assert ends == {(), ("XO"[seat],)}


def test_it_takes_a_forced_win_at_tic_tac_toe():
    rules, won = referee.load_rules("tic-tac-toe"), 0
    for seed in range(20):
        game, cells = rules.start(["X", "O"]), Random(seed).sample(sorted(CELLS), 4)
        for cell in cells:
            game.play(cell)
        mine, theirs = frozenset(cells[::2]), frozenset(cells[1::2])
        assert -worth(theirs, mine | {chosen(game, seed)}) == worth(mine, theirs)
        won += worth(mine, theirs) == 1
    assert won > 5


@pytest.mark.parametrize(("best", "move"), [("highest", "takes 2"), ("lowest", "takes 1")])
def test_it_works_out_a_game_that_the_score_says_nothing_about(write, best, move):
    game = referee.load_rules(write(NIM.replace("BEST", best), "nim.rules")).start(["A", "B"])
    assert {chosen(game, seed) for seed in range(5)} == {move}


@pytest.mark.parametrize("aim", ["", "aim for highest points"])
@pytest.mark.parametrize(
    ("sides", "gifts"),
    [("", {"A"}), ("teams of 2", {"C"}), ("everybody wins or loses together", {"B", "C", "D"})],
)
def test_it_plays_for_its_side(write, sides, gifts, aim):
    game = referee.load_rules(write(f"{GIFTS}    {sides}\n    {aim}\n", "gifts.rules")).start("ABCD")
    assert {chosen(game, seed).split()[-1] for seed in range(4)} <= gifts


def test_an_aim_shows_what_the_score_does_not(write):
    write(SAVING, "saving.rules")
    aimed = write('game "Wise" extends "saving.rules"\naim for highest points + 3 * saved', "wise.rules")
    assert mean_score(aimed.with_name("saving.rules")) < 80
    assert mean_score(aimed) == 120


@pytest.mark.parametrize("value", ["1 / (saved - saved)", "max(each other in [1] where other is 2)"])
def test_an_aim_that_fails_leaves_it_to_the_score(write, value):
    path = write(f"{SAVING}    aim for highest {value}\n", "failing.rules")
    result = referee.simulate(path, games=1, players=["lookahead"], budget=60)
    assert result.finished == 1
    assert 40 <= result.seats[0].scores.mean < 80


def test_a_mistake_stops_a_game_only_if_the_real_table_meets_it(write):
    text = SAVING.replace("is 40", "is 3").replace("add 1 to", "add 2 / (3 - hunch) to")
    assert mean_score(write(text, "imagined.rules")) >= 3
    real = write(text.replace("3 = 1", "3 = 3"), "real.rules")
    [problem] = referee.simulate(real, games=1, players=["lookahead"], budget=60).problems
    assert "a number is divided by 0" in problem.message


def test_an_aim_is_given_no_secret(write):
    text = f"{SAVING}    aim for highest (if hunch is 3 then saved else points)\n"
    choices = [
        [
            chosen(referee.load_rules(path).start(["A"]), seed, budget=12)
            for path in (write(text.replace("3 = 1", f"3 = {hunch}"), f"{hunch}.rules") for hunch in (1, 3))
        ]
        for seed in range(20)
    ]
    assert {tuple(pair) for pair in choices} == {("spends", "spends"), ("saves", "saves")}


def test_it_sees_what_a_rounds_last_draw_pays(write):
    text = """
        game "Wager"
        players 1
        each player has
          coins = 0
          stake = 0
        phase betting: in turn
          must bet
        phase rolling: in turn
          must roll
        move bet "bets {amount: 0 to 1}"
          rule bet "A stake is paid at once."
            set stake to amount
            take amount from coins
        move roll "rolls {die: 1 to 6}"
          random die from 1 to 6
          rule roll "It pays by the die."
            add stake * (1 + die) to coins
        aim for highest coins
    """
    assert chosen(referee.load_rules(write(text, "wager.rules")).start(["A"])) == "bets 1"


@pytest.mark.parametrize("budget", [1, 2, 9, 50, BUDGET])
@pytest.mark.parametrize("ruleset", ["tic-tac-toe", "othello"])
def test_the_exact_search_keeps_to_the_budget(monkeypatch, ruleset, budget):
    game, made, make = referee.load_rules(ruleset).start(["A", "B"]), [], random_moves.apply_and_settle
    game.play(game.legal_moves()[0])
    monkeypatch.setattr(random_moves, "apply_and_settle", lambda *move: made.append(make(*move)))
    assert chosen(game, budget=budget) in [move.text for move in game.legal_moves()]
    assert len(made) <= budget


def test_it_holds_out_longer_than_by_the_score_alone(write):
    plain = write('game "Plain" extends bad-bones-solo\naim for highest score', "plain.rules")
    aimed, scored = (
        referee.simulate(rules, games=4, players=["lookahead"], budget=400).rounds.mean
        for rules in ("bad-bones-solo", plain)
    )
    assert aimed > scored + 1
