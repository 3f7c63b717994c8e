from collections import Counter
from math import comb
from random import Random

import pytest

from referee.simulation import statistics
from referee.simulation.playing import GameRandom

Z = statistics.z_score()


def test_wilsons_interval_matches_scipy():
    assert statistics.share(81, 263, Z)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert statistics.z_score(10) == pytest.approx(2.807, abs=1e-3)


@pytest.mark.parametrize("rows", [1, 7, 20])
def test_the_exact_chance_of_a_false_alarm_on_a_share_is_about_its_due(rows):
    """Where nothing differs, each pair that disagrees is a toss of a coin."""
    z = statistics.z_score(rows)
    for tosses in range(1, 41):
        alarms = sum(
            comb(tosses, heads)
            for heads in range(tosses + 1)
            if statistics.share_difference(
                Counter({(1, 0): heads, (0, 1): tosses - heads, (0, 0): 10}), z, 0.05
            ).beyond_noise
        )
        assert alarms / 2**tosses <= 1.3 * 0.05 / rows


@pytest.mark.parametrize(("more", "fewer", "games"), [(0.3, 0.1, 40), (0.02, 0, 50), (0.05, 0.1, 200)])
def test_an_interval_holds_the_true_difference_of_shares(more, fewer, games):
    random, held = Random(1), 0
    for _trial in range(400):
        pairs = Counter(random.choices([(1, 0), (0, 1), (1, 1)], [more, fewer, 1 - more - fewer], k=games))
        _value, low, high = statistics.share_difference(pairs, Z, 0.05).estimate
        held += low <= more - fewer <= high
    assert held >= 0.94 * 400


@pytest.mark.parametrize("games", [10, 30, 200])
@pytest.mark.parametrize("values", [range(10), [0] * 30 + [1000], [3, 3, 3, 4], [1, 2, 9, None]])
def test_a_mean_raises_few_false_alarms_whatever_its_shape(values, games):
    random, alarms = Random(1), 0
    for _trial in range(400):
        pairs = Counter(zip(random.choices(values, k=games), random.choices(values, k=games), strict=True))
        alarms += statistics.mean_difference(pairs, Z, 0.1).beyond_noise
    assert alarms <= 0.07 * 400


def test_pairs_show_a_change_that_is_lost_in_the_spread():
    paired = Counter((value + 1, value) for value in range(100))
    apart = Counter((value + 1, 99 - value) for value in range(100))
    assert statistics.mean_difference(paired, Z, 1).beyond_noise
    assert not statistics.mean_difference(apart, Z, 1).beyond_noise


@pytest.mark.parametrize("difference", [statistics.share_difference, statistics.mean_difference])
def test_pairs_that_all_agree_still_leave_room_for_a_difference(difference):
    few, many = (difference(Counter({(1, 1): games}), Z, 0.05) for games in (12, 1200))
    assert few.estimate.high > 0.2 > many.estimate.high > 0
    assert (few.games_needed > 12, many.games_needed) == (True, None)


@pytest.mark.parametrize("difference", [statistics.share_difference, statistics.mean_difference])
def test_the_games_that_are_advised_find_what_matters(difference):
    random, z = Random(1), statistics.z_score(7)

    def trial(games):
        pairs = random.choices([(1, 0), (0, 1), (0, 0)], [0.2, 0.15, 0.65], k=games)
        return difference(Counter(pairs), z, 0.05)

    found = [trial(trial(100).games_needed or 100) for _trial in range(100)]
    assert 70 <= sum(one.beyond_noise for one in found) <= 95
    assert sum(bool(one.games_needed) for one in found) <= 5


def test_luck_is_even_and_no_occasion_follows_another():
    rolls = Counter()
    for game in range(3600):
        luck = GameRandom(1, game)
        rolls[tuple(luck.at("chance", 1, 0, "roll").randrange(6) for _roll in "ab")] += 1
    # The chi-square of 35 degrees of freedom passes 66.6 one time in a thousand.
    assert len(rolls) == 36 and sum((count - 100) ** 2 / 100 for count in rolls.values()) < 66.6
    assert luck.getrandbits(200).bit_length() > 180
