"""A comparison that stops by itself, players who are treated alike, and trying what a variant adds."""

import json
import re

import pytest

import referee
from referee.simulation import run as running

COINS = """
    game "Coins"
    players 2 to 3
    option length: 1 to 9 = 3 "Rounds to play."
    option bonus: 0 to 9 = 0, for each player "Added to the score."
    kind Deed with pay: Number
      work 3; rest 1; nap 0
    each player has
      coins = 0
    phase play: all at once
      must act
      must roll
    move act "does {deed: Deed}"
      rule wages "A deed pays."
        add deed.pay to coins
    move roll "rolls {die: 1 to 6}"
      random die from 1 to 6
      rule luck "So does a roll."
        add die to coins
    after every round
      rule time "The last round ends it."
        when round is option length
        end the game
    scoring
      rule coins "Coins score."
        score "coins": coins + option bonus
    aim for highest coins
"""
INVEST = """
    add to kind Deed
      invest 2
    after rule wages
      rule interest "Investing pays less now."
        when deed is invest
        add 0 to coins
"""
FAVOUR = """
    after rule luck
      rule favour "The first player's six counts double."
        when die is 6 and player is first(players)
        add 6 to coins
"""
BOTH = {"players": ["lookahead"] * 2, "budget": 40}


@pytest.fixture
def coins(write):
    return write(COINS, "coins.rules")


@pytest.fixture
def variant(write, coins):
    return lambda lines: write('\n    game "Variant" extends "coins.rules"' + lines, "variant.rules")


@pytest.fixture
def longer(write):
    return write(COINS.replace("9 = 3", "9 = 4").replace("Coins", "Longer"), "longer.rules")


def test_it_stops_as_soon_as_the_answer_is_clear_on_any_number_of_cores(run, coins, longer):
    one, two = (run("simulate", longer, "--vs", coins, "--jobs", jobs).stdout for jobs in (1, 2))
    assert one == two
    assert one.splitlines()[:2] == [
        "“Longer” is longer than “Coins”: 4 rounds on average, against 3.",
        "Nobody gains on the others, as the rules treat all players alike.",
    ]
    assert "as soon as the answer was clear. --games 25 plays the same games" in one
    assert "The smallest change in length that it could have seen is about" in one
    early, fixed = (referee.simulate(longer, vs=coins, games=games) for games in (None, 25))
    assert (early.stopped, fixed.stopped) == ("clear", "count")
    assert (early.seats, early.vs.seats) == (fixed.seats, fixed.vs.seats)


def test_stopping_early_is_paid_for_by_wider_intervals(coins, longer):
    early, fixed = (referee.simulate(longer, vs=coins, games=games).differences[0] for games in (None, 25))
    assert early.low < fixed.low and early.high > fixed.high and early.detectable > fixed.detectable


def test_when_the_time_is_up_it_reports_whole_pairs(run, monkeypatch, coins, variant, tmp_path):
    monkeypatch.setattr(running, "SECONDS", -1)
    words = ["simulate", variant(FAVOUR), "--vs", coins]
    result = json.loads(run(*words, "--json", "--save-logs", tmp_path / "logs").stdout)
    assert (result["stopped"], result["games"], result["vs"]["games"]) == ("time", 1, 1)
    assert sorted(path.name for path in (tmp_path / "logs").iterdir()) == ["game-0001.yaml", "vs-0001.yaml"]
    assert "Play stopped after about a minute." in run(*words).stdout
    assert run(*words, "--save-logs", tmp_path / "logs").exit_code == 2


def test_a_game_alone_is_still_played_200_times(run, coins):
    assert json.loads(run("simulate", coins, "--json").stdout)["games"] == 200


def test_who_gains_is_asked_only_where_somebody_could(run, coins, variant):
    def alike(ruleset, **settings):
        return referee.simulate(ruleset, **{"vs": coins, "games": 20} | settings).seats_alike

    assert alike(variant(INVEST)) and alike(coins, players=3)
    said = run("simulate", variant(INVEST), "--vs", coins, "--games", 20).stdout
    assert "who gains" not in said and "P1 wins" not in said
    assert not alike(variant(FAVOUR))
    assert not alike(variant("\n    everybody wins or loses together"))
    assert not alike(coins, options={"bonus": {"P2": 1}})
    assert not alike(coins, players=["lookahead", "random"], budget=5)
    assert not alike("tic-tac-toe", vs="tic-tac-toe")
    assert alike("tar-pit", vs="bad-bones", players=3, games=5)


def test_the_one_whom_a_rule_favours_is_found(run, coins, variant):
    said = run("simulate", variant(FAVOUR), "--vs", coins).stdout
    assert re.match("In “Variant”, (P1 wins more|P2 wins less) often", said.splitlines()[1])
    assert "The smallest change in wins that it could have seen is about" in said


def test_lookahead_tries_a_new_piece_that_looks_a_little_worse_but_only_once(variant):
    result = referee.simulate(variant(INVEST), games=20, **BOTH)
    assert result.rules["interest"].games >= 10
    assert result.rules["interest"].times == 2 * result.rules["interest"].games


def test_it_seldom_tries_the_worst_move_and_never_one_that_loses(variant):
    ruin = variant(INVEST.replace("add 0 to coins", "take 50 from coins"))
    assert 0 < referee.simulate(ruin, games=30, options={"length": 9}, **BOTH).rules["interest"].games < 15
    suicide = variant(INVEST.replace("add 0 to coins", "take 50 from coins\n        end the game"))
    # In the last round, a player may be losing anyway.
    assert referee.simulate(suicide, games=30, **BOTH).rounds.min == 3


@pytest.mark.parametrize("players", [{}, BOTH])
def test_a_move_at_any_time_is_tried_once_and_nobody_gives_up(variant, players):
    lines = """
    move beg "begs", at any time
      rule alms "Begging pays."
        add 9 to coins
    move quit "quits", at any time
      rule quit "Anybody may leave."
        drop out
    """
    result = referee.simulate(variant(lines), games=10, **players)
    assert (result.finished, result.rules["quit"].games) == (10, 0)
    assert 10 <= result.rules["alms"].times <= 20


def test_a_skeleton_meets_the_tar_pit():
    result = referee.simulate("tar-pit", games=4, players=["lookahead"] * 2, max_moves=30)
    assert result.rules["tar-holds"].games >= 3
