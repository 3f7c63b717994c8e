"""`referee simulate --vs`: how often it reports a difference that isn't there, and finds one that is."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from random import Random
from statistics import median

import referee
from benchmarks import inputs
from benchmarks.measure import ROOT, Bench, Row
from referee.simulation.plan import Experiment, make_plans
from referee.simulation.playing import GameRecord
from referee.simulation.run import run
from referee.simulation.statistics import CONFIDENCE, share, z_score

# Fair to every seat. One roll in fifty is worth a great deal, and ends the game in a way of its own.
_LOTTERY = """
game "Lottery"
players 2 to 6
each player has
  coins = 0
phase play: in turn
  must roll
move roll "rolls {die: 1 to 50}"
  random die from 1 to 50
  rule pay "A roll pays its number, and 50 pays a thousand."
    add (if die is 50 then 1000 else die) to coins
after every round
  rule jackpot "A jackpot ends the game."
    when some other in players where other.coins >= 1000
    end the game
  rule time "So does the second round."
    when round is 2
    end the game
scoring
  rule coins "Coins score."
    score "coins": coins
"""
_NO_CENTRE = """
game "No centre" extends tic-tac-toe
after rule empty-cell
  rule no-centre "The player who starts may take the centre only as the last cell."
    require cell is not b2 or player is not first(players) or round is 5 else "the centre is barred"
"""


def _write(bench: Bench, name: str, text: str) -> str:
    return str(bench.write(f"{name}.rules", text))


def _rate(reports: Sequence[bool]) -> str:
    found = share(sum(reports), len(reports), z_score())
    return (
        f"{sum(reports)} of {len(reports)} reports, {found.value:.1%} ({found.low:.1%} to {found.high:.1%})"
    )


def _alarms(work: str, reports: Sequence[bool]) -> Row:
    return Row(work, _rate(reports), "5%", sum(reports) <= (1 - CONFIDENCE) * len(reports))


def _against_itself(experiment: Experiment) -> bool:
    """On the same seed a game plays just as it did, which would prove nothing. So the second has another."""
    one, other = make_plans(replace(experiment, vs=experiment.rulesets))
    return any(row.beyond_noise for row in run([one, replace(other, seed=-other.seed)]).differences)


def false_alarms(bench: Bench) -> Iterator[Row]:
    lottery = _write(bench, "lottery", _LOTTERY)
    for name, experiment, reports in [
        ("tic-tac-toe", Experiment(["tic-tac-toe"], games=20), 400),
        ("tic-tac-toe", Experiment(["tic-tac-toe"], games=100), 400),
        ("a lottery for 4", Experiment([lottery], games=30, players=4), 400),
        ("a lottery for 2", Experiment([lottery], games=200), 200),
        (
            "tic-tac-toe, lookahead and random in turn,",
            Experiment(["tic-tac-toe"], games=30, players=["lookahead", "random"], budget=10),
            100,
        ),
        ("bad-bones", Experiment(["bad-bones"], games=30), 100),
    ]:
        games, seeds = bench.size(experiment.games, 4), range(1, bench.size(reports, 2) + 1)
        found = [_against_itself(replace(experiment, games=games, seed=seed)) for seed in seeds]
        yield _alarms(f"{name} against itself with other luck, {games} games", found)

    # With its cells listed in another order it is the same game, and the pairs keep only partly in step.
    text = (ROOT / "rulesets/tic-tac-toe.rules").read_text(encoding="utf-8")
    text = text.replace('"{cell: Cell}"', '"{cell: Cell}"\n  choose cell from [b2] + (Cell without b2)')
    twin, games, seeds = _write(bench, "twin", text), bench.size(100, 4), range(bench.size(400, 2))
    results = (referee.simulate(twin, vs="tic-tac-toe", games=games, seed=seed) for seed in seeds)
    found = [any(row.beyond_noise for row in result.differences) for result in results]
    yield _alarms(f"tic-tac-toe against a copy on paired seeds, {games} games", found)

    results = (referee.simulate(lottery, players=4, games=games, seed=seed) for seed in seeds)
    found = [result.leads[0].beyond_noise for result in results]
    yield _alarms(f"an edge for one of 4 players in a fair lottery, {games} games", found)


class _Resampler(Executor):
    """Answers each batch with games drawn from some that were played before, until "the time is up"."""

    def __init__(self, played: Sequence[GameRecord], pairs: int, random: Random) -> None:
        self._played, self._pairs, self._random = played, pairs, random

    def submit(self, _play, /, _plan, numbers, _deadline):
        future = Future()
        in_time = (number for number in numbers if number <= self._pairs)
        future.set_result([replace(self._random.choice(self._played), number=number) for number in in_time])
        return future


def early_stops(bench: Bench) -> Iterator[Row]:
    """Both sides draw from the same games, so any difference is a false alarm. A minute becomes a count."""
    random = Random(bench.seed)
    for name, ruleset, players, pairs in [
        ("bad-bones", "bad-bones", 2, 40),
        ("bad-bones", "bad-bones", 2, 3_500),
        ("tic-tac-toe", "tic-tac-toe", 2, 3_500),
        ("a lottery for 4", _write(bench, "lottery", _LOTTERY), 4, 3_500),
    ]:
        played = inputs.whole_games(ruleset, bench.size(2_000, 10), players, bench.seed)
        plans = make_plans(Experiment([ruleset], [ruleset], games=None, players=players))
        pairs, reports = bench.size(pairs, 30), range(bench.size(400, 2))
        results = (run(plans, _Resampler(played, pairs, random)) for _report in reports)
        found = [any(row.beyond_noise for row in result.differences) for result in results]
        yield _alarms(f"{name} against itself, stopping when clear or at {pairs:,} pairs", found)


def real_differences(bench: Bench) -> Iterator[Row]:
    """Barring the centre costs the first of two random players 6.9 percentage points, by exact count."""
    variant, seeds = _write(bench, "no-centre", _NO_CENTRE), range(bench.size(40, 2))
    small = [
        referee.simulate(variant, vs="tic-tac-toe", games=100, seed=seed).differences[0] for seed in seeds
    ]
    advised = round(median(row.games_needed for row in small if row.games_needed))
    games, found = bench.size(advised, 4), []
    for seed in seeds:
        wins = referee.simulate(variant, vs="tic-tac-toe", games=games, seed=-seed - 1).differences[0]
        found.append(wins.beyond_noise and wins.difference < 0)
    yield Row(
        f"a handicap at tic-tac-toe, at the {advised:,} games that runs of 100 advise",
        _rate(found),
        "found in at least 80%",
        sum(found) >= 0.8 * len(found),
    )
