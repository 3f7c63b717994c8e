"""Games and rules to time, made afresh from the benchmark's seed, so that no code is tuned to them."""

import re
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from random import Random

import referee
from referee.simulation.plan import Experiment, make_plans
from referee.simulation.playing import GameRecord
from referee.simulation.run import run

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
# With these, a random game goes on until it is cut.
_ENDLESS: Mapping[str, Mapping[str, int]] = {
    "bad-bones": {"floors": 1000, "houses": 1000},
    "survival-begins": {"target": 1000},
}


@cache
def rounds_of(game: str, rounds: int, players: int, seed: int) -> str:
    """The log of that many rounds of random play, with a move on each line."""
    played = referee.load_rules(game).start(NAMES[:players], seed=seed, options=_ENDLESS[game])
    choose = Random(seed).choice
    while played.position["round"] <= rounds:
        played.play(choose(played.legal_moves()))
    return played.log().partition(f"  - round: {rounds + 1}\n")[0]


def without_secrets(log: str) -> str:
    """A log of Survival Begins as an onlooker would write it."""
    return re.sub(r"(?m)^.*: (draws|plays|picks)\b.*\n|(?<=adds) .*", "", log)


def without_draws(log: str) -> str:
    return re.sub(r"(?m)^.*: draws\b.*\n", "", log)


def with_slip(log: str) -> str:
    """A log of Bad Bones in which the last step of a hero is to where it stands, which is a foul."""
    *_earlier, before, last = re.finditer(r"Ann: hero (\w+)", log)
    return log[: last.start(1)] + before[1] + log[last.end(1) :]


def lines_of(log: str) -> list[str]:
    """A log's moves, as `Name: move`."""
    return re.findall(r"(?m)^  - ((?!round).*)", log.partition("moves:\n")[2])


def variant(rules: int, seed: int) -> str:
    """A variant of Bad Bones with that many house rules."""
    random = Random(seed)
    return 'game "Timed" extends bad-bones\n' + "".join(
        f'rule rush-{number} "In one round, a high tower draws one more tile."\n'
        f"  when round is {random.randint(1, 99)} and tower is more than {random.randint(1, 3)}\n"
        "  add 1 to draws-due\n"
        for number in range(rules)
    )


def whole_games(ruleset: str, games: int, players: int, seed: int) -> list[GameRecord]:
    """Random games played to their end, with their logs."""
    played: list[GameRecord] = []
    plans = make_plans(Experiment([ruleset], games=games, seed=seed, players=players, keep_logs=True))
    with ProcessPoolExecutor() as pool:
        run(plans, pool, [lambda _index, game: played.append(game)])
    return played
