"""Who is on whose side, what each side scores, and who wins."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

from referee.engine import hidden
from referee.engine.machine import Namespace
from referee.engine.table import Table
from referee.i18n import N_
from referee.language.model.ruleset import Rank, Teams
from referee.language.model.types import PLAYER
from referee.language.model.values import Fact, Message, Unseen, Value, unknowns_in

T = TypeVar("T")


class Part(NamedTuple):
    """The points that one line of a scoring rule gives."""

    rule: str
    label: Message
    points: int


class Score(NamedTuple):
    total: int
    parts: list[Part]


class Result(NamedTuple):
    """Who wins or leads, and whether more than one player or team is `tied` for that.

    `contests` has each rank that was compared, with its value for every seat still in contention.
    """

    winners: list[int]
    contests: list[tuple[Rank, dict[int, int]]]
    tied: bool = False


def score(state: Table, seat: int, alone: bool = False) -> Score | None:
    """A player's score, or None for one who dropped out or fits no scoring rule. `alone` omits the team's."""
    return state.within_budget(_own_score if alone else _team_score, state, seat, state.code)


def scores(state: Table) -> list[Score | None]:
    return [score(state, seat) for seat in range(len(state.players))]


def result(state: Table, scores: list[Score | None]) -> Result:
    """Who wins a finished game. Without a rule for it, ties are shared."""
    teams, winning = state.ruleset.teams, state.ruleset.winning
    found = state.within_budget(lambda: leaders(state, own_scores(state) if teams else scores, state.code))
    return found._replace(winners=[]) if found.tied and winning and not winning.shared else found


# ---- On a table with unknown values


def known_scores(state: Table) -> dict[int, Score | None]:
    """The scores by seat, leaving out any that depend on an unknown value."""
    found = {}
    for seat in range(len(state.players)):
        with suppress(Unseen):
            found[seat] = score(state, seat)
    return found


def sure_score(state: Table, seat: int) -> Score | None:
    """The score, if every value of the unknowns gives one total. Parts are kept only if they agree too."""
    first, *others = _in_every_case(state, lambda table: score(table, seat), lambda one: one and one.total)
    return first._replace(parts=[]) if first and any(repr(one) != repr(first) for one in others) else first


def sure_winners(state: Table, scores: list[Score | None]) -> Result:
    """The result, if every value of the unknowns gives the same winners. Otherwise raises Unseen."""
    first, *others = _in_every_case(state, lambda table: result(table, scores), lambda one: one.winners)
    return first if all(one == first for one in others) else first._replace(contests=[])


def winners_if_unopposed(state: Table) -> Result:
    """The result where scores are unknown, but needn't be compared. Otherwise raises Unseen."""

    def own_score(seat: int) -> Score | None:
        parts: list[tuple[str, Message, int]] = []
        try:
            return _own_score(state, seat, state.machine.fast, parts)
        except Unseen as unseen:
            if not parts:
                raise
            # A rule has begun to count, so the player has some score.
            return Score(cast(int, unseen.unknown), [])

    own = state.within_budget(lambda: [*map(own_score, range(len(state.players)))])
    return state.within_budget(leaders, state, own, state.machine.fast)


def sure_result(state: Table) -> tuple[list[int | None], list[int]] | None:
    """The totals and winners of a finished game, or None if they depend on an unknown value."""
    state = state.copy()
    try:
        found = [sure_score(state, seat) for seat in range(len(state.players))]
        return [one and one.total for one in found], sure_winners(state, found).winners
    except Unseen:
        return None


def _in_every_case(state: Table, work: Callable[[Table], T], key: Callable[[T], object]) -> list[T]:
    """The results of `work` for each value of the unknowns it reads. Raises Unseen if `key`s differ."""
    try:
        return [work(state)]
    except Unseen as unseen:
        found: list[T] = []
        for one in hidden.results_in_every_case(state, work, unseen):
            if found and key(one) != key(found[0]):
                raise
            found.append(one)
        if not found:
            raise
        return found


# ---- These don't refuel, since compiled rules call them too


def builtin_value(state: Table, name: str, seat: int) -> Value:
    """What a rule reads as `score`, `team`, `partner`, `leaders` or `leader`."""
    fast = state.machine.fast
    if name == "score":
        return (_team_score(state, seat, fast) or Score(0, [])).total
    if name in ("team", "partner"):
        team = [other for other in team_of(state, seat) if other in state.seats]
        return team if name == "team" else next((other for other in team if other != seat), None)
    ahead = [other for other in leaders(state, own_scores(state), fast).winners if other in state.seats]
    return ahead if name == "leaders" else ahead[0] if len(ahead) == 1 else None


def team_of(state: Table, seat: int) -> list[int]:
    """The seats on a player's side, counting the player and any who have dropped out."""
    teams, everybody = state.ruleset.teams, range(len(state.players))
    if teams is None:
        return [seat]
    if teams.size:
        count = max(1, len(everybody) // teams.size)
        return [other for other in everybody if other % count == seat % count]
    if teams.by is None:
        return list(everybody)
    side = state.machine.fast[teams.by]
    own = side(state, seat)
    return [other for other in everybody if other == seat or (own is not None and side(state, other) == own)]


def own_scores(state: Table) -> list[Score | None]:
    """Each seat's own score, without their team-mates' points."""
    return [_own_score(state, seat, state.machine.fast) for seat in range(len(state.players))]


def _own_score(state: Table, seat: int, code: Namespace, parts: list[Any] | None = None) -> Score | None:
    if seat not in state.seats:
        return None
    if state.doubts and seat in state.doubts.may_have_left:
        raise Unseen(state.doubts.cause)
    parts = [] if parts is None else parts
    fitted = [code[function](state, seat, parts) for function in state.ruleset.scoring]
    if fitted and not any(fitted):
        return None
    return Score(sum(points for _rule, _label, points in parts), [Part(*part) for part in parts])


def _team_score(state: Table, seat: int, code: Namespace) -> Score | None:
    """The sum of the scores of a player's team, or None if no member has a score."""
    found = _own_score(state, seat, code)
    for other in team_of(state, seat):
        if other != seat and (theirs := _own_score(state, other, state.machine.fast)):
            label = Message(N_("{player}'s share"), (Fact("player", PLAYER, other),))
            total, parts = found or (0, [])
            shared = [Part(first.rule, label, theirs.total) for first in theirs.parts[:1]]
            found = Score(total + theirs.total, parts + shared)
    return found


def leaders(state: Table, own: list[Score | None], code: Namespace) -> Result:
    """The players ranked first by the rule for winning, or if there is no such rule, by highest score.

    A team is in the running if one of its players is, and is ranked by the sum of their values.
    """
    winning, fast = state.ruleset.winning, state.machine.fast
    totals = {seat: one.total for seat, one in enumerate(own) if one}
    running = [seat for seat in totals if winning is None or code[winning.eligible](state, seat, [])]
    if state.ruleset.teams == Teams() and len(running) < len(own):
        return Result([], [])
    sides, contests = list(dict.fromkeys(tuple(team_of(state, seat)) for seat in running)), []
    for rank in winning.ranks if winning else [None]:
        if len(sides) > 1:
            each = {seat: totals[seat] for side in sides for seat in side if seat in totals}
            if rank:
                each = {seat: fast[rank.function](state, seat, total) for seat, total in each.items()}
            for unknown in unknowns_in(each):
                raise Unseen(unknown)
            values = {seat: sum(each.get(one, 0) for one in side) for side in sides for seat in side}
            best = (min if rank and not rank.highest else max)(values.values())
            sides = [side for side in sides if values[side[0]] == best]
            contests += [(rank, dict(sorted(values.items())))] if rank else []
    return Result(sorted(seat for side in sides for seat in side), contests, len(sides) > 1)
