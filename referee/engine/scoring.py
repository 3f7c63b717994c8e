"""Scores, with their sums, and who wins."""

from typing import NamedTuple

from referee.engine.machine import BUGS, blame
from referee.engine.state import State
from referee.limits import STEPS
from referee.model.ruleset import Rank
from referee.model.values import Message, Unseen, unknowns_in


class Part(NamedTuple):
    rule: str
    label: Message
    points: int


class Score(NamedTuple):
    total: int
    parts: list[Part]


class Result(NamedTuple):
    """`contests` has each rank that was needed, with its value for every seat still in the running."""

    winners: list[int]
    contests: list[tuple[Rank, dict[int, int]]]


def score(state: State, seat: int) -> Score | None:
    """None for a player who is out: one who dropped out, or whom no scoring rule fits."""
    functions, parts = state.setting.ruleset.scoring, list[tuple[str, Message, int]]()
    state.fuel = STEPS
    try:
        fitted = [state.code[function](state, seat, parts) for function in functions if seat in state.seats]
    except BUGS as error:
        raise blame(error) from None
    if seat not in state.seats or (functions and not any(fitted)):
        return None
    return Score(sum(points for _rule, _label, points in parts), [Part(*part) for part in parts])


def scores(state: State) -> list[Score | None]:
    return [score(state, seat) for seat in range(len(state.players))]


def result(state: State, scores: list[Score | None]) -> Result:
    """Who wins a finished game. Without a rule for it, the highest score does, and ties are shared."""
    totals = {seat: score.total for seat, score in enumerate(scores) if score}
    winning = state.setting.ruleset.winning
    if winning is None:
        return Result([seat for seat, total in totals.items() if total == max(totals.values())], [])
    contests = []
    try:
        leaders = [seat for seat in totals if state.code[winning.eligible](state, seat, [])]
    except BUGS as error:
        raise blame(error) from None
    for rank in winning.ranks:
        if len(leaders) > 1:
            values = {seat: state.run(rank.function, seat, totals[seat]) for seat in leaders}
            for unknown in unknowns_in(values):
                raise Unseen(unknown)
            best = (max if rank.highest else min)(values.values())
            leaders = [seat for seat in leaders if values[seat] == best]
            contests.append((rank, values))
    return Result(leaders if winning.shared or len(leaders) == 1 else [], contests)
