"""Scores, with their sums, and who wins."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from referee.engine import ranking
from referee.engine.hidden import tracking
from referee.engine.ranking import Result, Score
from referee.engine.state import State
from referee.language.model.values import Unseen

T = TypeVar("T")


def score(state: State, seat: int) -> Score | None:
    """None for a player who is out: one who dropped out, or whom no scoring rule fits."""
    return state.within_budget(lambda: ranking.score(state, seat, state.code))


def scores(state: State) -> list[Score | None]:
    return [score(state, seat) for seat in range(len(state.players))]


def known_scores(state: State) -> dict[int, Score | None]:
    """The scores by seat, leaving out each that rests on an unknown value."""
    found = {}
    for seat in range(len(state.players)):
        with suppress(Unseen):
            found[seat] = score(state, seat)
    return found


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
    return found[0] if found.count(found[0]) == len(found) else found[0]._replace(contests=[])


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
    """Who wins a finished game. Without a rule for it, ties are shared."""
    teams, winning = state.setting.ruleset.teams, state.setting.ruleset.winning
    found = state.within_budget(
        lambda: ranking.leading(state, ranking.own_scores(state) if teams else scores, state.code)
    )
    return found._replace(winners=[]) if found.tied and winning and not winning.shared else found
