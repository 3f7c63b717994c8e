from collections import Counter
from random import Random

import pytest

import referee
from referee.engine import flow, judge, random_moves
from referee.engine.state import State
from referee.logs.setting import load_machine, make_setting
from referee.simulation.lookahead import Lookahead, lookahead_choice
from referee.simulation.trials import SeatView

GUESSING = """
    game "Guessing"
    players 2
    kind Cup: red, green, blue, white
    each player has
      hidden: Cup or none SECRET
      points: Number = 0
    phase hiding: in turn
      must hide
    phase guessing: in turn
      must guess
    after every round
      rule one-round "One round is all."
        end the game
    move hide "hides {cup: Cup}"
      rule hide "Hide a ball."
        set hidden to cup
    move guess "guesses {cup: Cup}"
      rule guess "Finding the other's ball scores."
        when cup is next(player).hidden
        add 1 to points
    scoring
      rule points "Points."
        score "points": points
      rule best "The best wins."
        win by BEST score, ties drawn
"""


def guessing(write, secret="", best="highest"):
    return write(GUESSING.replace(" SECRET", secret).replace("BEST", best), "guessing.rules")


def after(ruleset, players, count, seed):
    """The state after that many random moves."""
    state, random = State.new(make_setting(load_machine([str(ruleset)]), "ABCD"[:players])), Random(seed)
    flow.settle(state)
    for _move in range(count):
        choice = random_moves.random_choice(state, flow.movers(state)[0], random)
        random_moves.apply_and_settle(state, *choice[:2], random_moves.with_draws(state, choice, random))
    return state


def held(state, seat, name):
    return state.players[seat][state.setting.ruleset.player_fields[name].index]


def hold(state, seat, name, value):
    state.players[seat][state.setting.ruleset.player_fields[name].index] = value


def test_a_random_move_is_uniform_across_kinds_of_move():
    state, random = after("bad-bones", 2, 10, seed=3), Random(1)
    while state.phase_name != "trap":
        choice = random_moves.random_choice(state, flow.movers(state)[0], random)
        random_moves.apply_and_settle(state, *choice[:2], random_moves.with_draws(state, choice, random))
    legal = judge.legal_moves(state, [0])
    assert {offer.kind.name for _seat, offer, values in legal} == {"place", "retrieve", "pass"}
    picked = (random_moves.random_choice(state, 0, random) for _try in range(100 * len(legal)))
    counts = Counter((offer.kind.name, repr(values)) for _seat, offer, values in picked)
    assert set(counts) == {(offer.kind.name, repr(values)) for _seat, offer, values in legal}
    assert 55 < min(counts.values()) <= max(counts.values()) < 145


@pytest.mark.parametrize(
    ("secret", "best", "least", "most"),
    [
        ("", "highest", 1, 1),
        ("", "lowest", 0, 0),
        (", secret", "highest", 0.1, 0.4),
        (", secret unless viewer is not player", "highest", 1, 1),
    ],
)
def test_lookahead_uses_what_it_can_see_and_nothing_else(write, secret, best, least, most):
    path = guessing(write, secret, best)
    result = referee.simulate(path, games=40, players=["random", "lookahead"], budget=150)
    assert least <= result.seats[1].scores.mean <= most


def test_the_choice_stays_the_same_when_the_secrets_change():
    chosen = set()
    for seed in range(8):
        state = after("survival-begins", 3, 11, seed)
        [viewer] = flow.movers(state)
        if held(state, viewer, "character")[0] == "peeker":
            continue
        other = state.copy()
        for owner in {0, 1, 2} - {viewer}:
            hold(other, owner, "hand", [["zombie", 1]] * 3)
            hold(other, owner, "table", [["human", 9]] * len(held(state, owner, "table")))
        assert other.players != state.players
        rankings = [
            [
                (option.values, option.ratings)
                for option in Lookahead(table, viewer, 200, Random(1)).rank_moves()
            ]
            for table in (state, other)
        ]
        assert repr(rankings[0]) == repr(rankings[1])
        one, two = (lookahead_choice(table, viewer, 200, Random(1)) for table in (state, other))
        assert repr(one[2]) == repr(two[2])
        chosen.add(repr(one[2]))
    assert len(chosen) > 2


def test_a_guess_keeps_what_is_seen_and_draws_the_rest_from_the_deck():
    state, random = after("survival-begins", 3, 9, seed=1), Random(1)
    hold(state, 0, "hand", [["human", 5]] * 3)
    hold(state, 0, "masks", [["human", 5]])
    view, guessed = SeatView(state, 0), set()
    for _guess in range(200):
        table = view.guess(random)
        assert held(table, 0, "hand") == [["human", 5]] * 3
        assert [len(held(table, owner, "hand")) for owner in (1, 2)] == [3, 3]
        guessed |= {tuple(card) for owner in (1, 2) for card in held(table, owner, "hand")}
    # The stand-in box has four of each, and the viewer can see all four of this one.
    assert guessed == {(side, number) for side in ("human", "zombie") for number in range(1, 10)} - {
        ("human", 5)
    }


def test_a_secret_that_a_move_is_owed_about_stays_secret(write):
    text = (
        GUESSING.replace(" SECRET", ", secret")
        .replace("BEST", "highest")
        .replace("    phase guessing: in turn\n      must guess\n", "")
        .replace("set hidden to cup", "set hidden to cup\n        ask next(player) to guess(cup)")
        .replace("move guess ", "move guess(answer: Cup) ")
        .replace("cup is next(player).hidden", "cup is answer")
    )
    result = referee.simulate(
        write(text, "asked.rules"), games=40, players=["random", "lookahead"], budget=150
    )
    assert 0.1 < result.seats[1].scores.mean < 0.4


@pytest.mark.parametrize("budget", [1, 7, 100, 600])
def test_lookahead_keeps_to_its_budget(monkeypatch, budget):
    state, made, make = after("bad-bones", 2, 4, seed=1), [], random_moves.apply_and_settle
    before = state.copy()
    monkeypatch.setattr(random_moves, "apply_and_settle", lambda *move: made.append(make(*move)))
    assert random_moves.is_legal(state, lookahead_choice(state, 0, budget, Random(1)))
    # Working out the aim takes its share.
    assert budget // 4 <= len(made) <= budget
    assert (state.game, state.players) == (before.game, before.players)


def test_lookahead_beats_random_from_the_worse_seat():
    """At random, the second seat wins 29% of the games. The benchmarks measure a real game."""
    result = referee.simulate(
        "tic-tac-toe", games=30, players=["random", "lookahead"], budget=200, fixed_seats=True
    )
    assert result.seats[1].wins.low > 0.29
