"""When two tables are the same, and what the engine answers where a value is unknown or a rule has a bug."""

import pytest

import referee
from referee.engine import flow, judge, scoring
from referee.engine.table import same_progress, same_table, same_values, table_key
from referee.language.model.values import Unknown

RULES = """
    game "Sums"
    players 2
    each player has
      points = 0
    phase turn: in turn
      must gain
    after every round
      rule enough "Ten is enough."
        when max(other.points for each other in players) is at least 10
        end the game
    move gain "gains {amount: 0 to 2} and {more: 0 to 1}"
      rule gain "Gain some."
        require TEST else "not that"
        add amount to points
    scoring
      rule points "Points."
        score "points": 2 * points
"""


def start(write, test="amount is at least 0"):
    return referee.load_rules(write(RULES.replace("TEST", test), "sums.rules")).start(["A", "B"])


def after(game, *amounts):
    game = game.copy()
    for amount in amounts:
        game.play(f"gains {amount} and 0")
    return game._state.copy()


def test_tables_are_the_same_however_they_were_reached(write):
    game = start(write)
    one, other = after(game, 1, 0, 2, 0), after(game, 2, 0, 1, 0)
    assert same_table(one, other)
    assert table_key(one) == table_key(other)
    assert not same_table(one, after(game, 1, 0, 1, 0))


def test_equal_values_at_another_point_of_play_are_another_table(write):
    game = start(write)
    first, next_turn, next_round = after(game), after(game, 0), after(game, 0, 0)
    for later in (next_turn, next_round):
        assert same_values(first, later)
        assert not same_progress(first, later)
        assert table_key(first) != table_key(later)
    assert table_key(first, any_round=True) == table_key(next_round, any_round=True)
    assert table_key(first, any_round=True) != table_key(next_turn, any_round=True)


def test_one_unknown_value_is_like_another_and_unlike_a_known_one(write):
    known, one, other = (after(start(write)) for _table in range(3))
    one.players[0][0], other.players[0][0] = Unknown(), Unknown()
    assert same_table(one, other)
    assert not same_table(one, known)


def test_what_rests_on_an_unknown_value_has_no_answer(write):
    state = after(start(write), 1)
    state.players[0][0] = Unknown()
    assert list(scoring.known_scores(state)) == [1]
    flow.apply(state, *judge.legal_moves(state)[0])
    assert flow.next_decision(state) is None


def test_a_bug_met_in_listing_moves_is_reported_at_its_line(write):
    state = after(start(write, "2 / amount is at least 0"))
    with pytest.raises(referee.RulesetError, match="divided by 0") as raised:
        judge.try_legal_moves(state)
    assert "require 2 / amount" in raised.value.faults[0].place.source
