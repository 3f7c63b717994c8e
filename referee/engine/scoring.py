"""Scores, with their sums, and who wins."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from referee.engine.hidden import tracking
from referee.engine.machine import BUGS, blame
from referee.engine.state import State
from referee.limits import STEPS
from referee.model.ruleset import Rank
from referee.model.values import Message, Unseen, unknowns_in

T = TypeVar("T")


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


def sure_score(state: State, seat: int) -> Score | None:
    """Where it rests on an unknown value, it is what every value gives, with the parts that all do."""
    found = _in_every_case(state, lambda table: score(table, seat), lambda one: one and one.total)
    return (
        found[0]
        if not found[0] or all(repr(one) == repr(found[0]) for one in found)
        else found[0]._replace(parts=[])
    )


def sure_winners(state: State, scores: list[Score | None]) -> Result:
    found = _in_every_case(state, lambda table: result(table, scores), lambda one: one.winners)
    return found[0] if found.count(found[0]) == len(found) else Result(found[0].winners, [])


def sure_result(state: State) -> tuple[list[int | None], list[int]] | None:
    """The scores and winners of a finished game, unless they depend on an unknown value."""
    state = state.copy()
    try:
        found = [sure_score(state, seat) for seat in range(len(state.players))]
        return [one and one.total for one in found], sure_winners(state, found).winners
    except Unseen:
        return None


def _in_every_case(state: State, work: Callable[[State], T], gist: Callable[[T], object]) -> list[T]:
    """What the work gives with each value of the unknowns that it looks at. Raises Unseen if that matters."""
    try:
        return [work(state)]
    except Unseen as unseen:
        found: list[T] = []
        for one in tracking.every_case(state, work, unseen):
            if gist(one) != gist((found or [one])[0]):
                raise
            found.append(one)
        if not found:
            raise
        return found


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
