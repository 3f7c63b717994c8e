"""What a table is worth to a player's side: alone, a team, or all who win or lose together."""

from collections.abc import Mapping
from typing import NamedTuple

from referee.engine import scoring
from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.model.ruleset import Rank, Teams
from referee.language.model.values import Unseen

WON, LOST = 1.0, -1.0
# Between an even game and a lost one: out of the running, though nobody else has won.
OUT = -0.5


class Outlook(NamedTuple):
    """`result` runs from LOST to WON, and a shared win is less. `lead` is over the best other side."""

    result: float = 0.0
    lead: float = 0.0


class Aimless(Exception):
    """The ruleset's aim can't be worked out on this table."""


def side_of(state: State, seat: int) -> list[int]:
    return state.within_budget(lambda: scoring.team_of(state, seat))


def outlook_of(state: State, seat: int) -> Outlook:
    """By the score, or whatever else the ruleset ranks players by first."""
    own, winning = _own_scores(state), state.setting.ruleset.winning
    standings = {other: score.total for other, score in enumerate(own) if score}
    if winning and winning.ranks:
        rank = winning.ranks[0]
        standings = {other: _signed(state, rank, other, total) for other, total in standings.items()}
    return _outlook(state, seat, standings, own)


def aimed_outlook(state: State, seat: int) -> Outlook:
    """By what the ruleset says to aim for."""
    aim = state.setting.ruleset.aim
    assert aim
    try:
        standings = {other: _signed(state, aim, other) for other in state.seats}
    except (RulesetError, Unseen):
        raise Aimless from None
    return _outlook(state, seat, standings, None)


def result_of(state: State, seat: int, own: list[scoring.Score | None] | None = None) -> float:
    """For a game that is over."""
    scores, winning = own or _own_scores(state), state.setting.ruleset.winning
    leading = state.within_budget(lambda: scoring.leaders(state, scores, state.code))
    if seat not in leading.winners:
        return LOST if leading.winners or len(side_of(state, seat)) == len(scores) else OUT
    if not leading.tied:
        return WON
    return 0.0 if winning and not winning.shared else len(side_of(state, seat)) / len(leading.winners)


def _own_scores(state: State) -> list[scoring.Score | None]:
    return state.within_budget(lambda: scoring.own_scores(state))


def _signed(state: State, rank: Rank, seat: int, *total: int) -> int:
    """So that more is better."""
    value = state.run(rank.function, seat, *total)
    if type(value) is not int:
        raise Unseen(value)
    return value if rank.highest else -value


def _outlook(
    state: State, seat: int, standings: Mapping[int, int], own: list[scoring.Score | None] | None
) -> Outlook:
    """`standings` has those who are still in the running."""
    teams, ours = state.setting.ruleset.teams, side_of(state, seat)
    others = {tuple(side_of(state, other)) if teams else (other,) for other in standings if other not in ours}
    best = max((sum(standings.get(one, 0) for one in side) for side in others), default=0)
    lead = sum(standings.get(one, 0) for one in ours) - best
    if state.ended is not None:
        return Outlook(result_of(state, seat, own), lead)
    gone = sum(one not in standings for one in ours)
    return Outlook(OUT * (bool(gone) if teams == Teams() else gone / len(ours)), lead)
