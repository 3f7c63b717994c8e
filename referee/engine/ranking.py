"""Who is on whose side, what each side scores, and who leads. All of it draws on the budget in hand."""

from typing import TYPE_CHECKING, NamedTuple

from referee.engine.machine import Namespace
from referee.i18n import N_
from referee.language.model.ruleset import Rank, Teams
from referee.language.model.types import PLAYER
from referee.language.model.values import Fact, Message, Unseen, Value, unknowns_in

if TYPE_CHECKING:
    from referee.engine.state import State


class Part(NamedTuple):
    rule: str
    label: Message
    points: int


class Score(NamedTuple):
    total: int
    parts: list[Part]


class Result(NamedTuple):
    """`contests` has each rank that was needed, with its value for every seat still in the running.

    It is `tied` if they left more than one player, or team, level.
    """

    winners: list[int]
    contests: list[tuple[Rank, dict[int, int]]]
    tied: bool = False


def team_of(state: "State", seat: int) -> list[int]:
    """With those who have dropped out."""
    teams, everybody = state.setting.ruleset.teams, range(len(state.players))
    if teams is None:
        return [seat]
    if teams.size:
        count = max(1, len(everybody) // teams.size)
        return [other for other in everybody if other % count == seat % count]
    if teams.by is None:
        return list(everybody)
    side = state.setting.machine.fast[teams.by]
    own = side(state, seat)
    return [other for other in everybody if other == seat or (own is not None and side(state, other) == own)]


def _own_score(state: "State", seat: int, code: Namespace) -> Score | None:
    functions, parts = state.setting.ruleset.scoring, list[tuple[str, Message, int]]()
    fitted = [code[function](state, seat, parts) for function in functions if seat in state.seats]
    if seat not in state.seats or (functions and not any(fitted)):
        return None
    return Score(sum(points for _rule, _label, points in parts), [Part(*part) for part in parts])


def score(state: "State", seat: int, code: Namespace) -> Score | None:
    """A team's players share the sum of their scores, so long as one of them has any."""
    found, fast = _own_score(state, seat, code), state.setting.machine.fast
    for other in team_of(state, seat):
        if other != seat and (theirs := _own_score(state, other, fast)):
            label = Message(N_("{player}'s share"), (Fact("player", PLAYER, other),))
            total, parts = found or (0, [])
            shared = [Part(first.rule, label, theirs.total) for first in theirs.parts[:1]]
            found = Score(total + theirs.total, parts + shared)
    return found


def own_scores(state: "State") -> list[Score | None]:
    """Each seat's score, without the shares of their team."""
    return [_own_score(state, seat, state.setting.machine.fast) for seat in range(len(state.players))]


def leading(state: "State", own: list[Score | None], code: Namespace) -> Result:
    """Those whom the rule for winning puts first. Without one, the highest score does.

    A team is in the running if one of its players is, and is ranked by the sum of their values.
    """
    ruleset, fast = state.setting.ruleset, state.setting.machine.fast
    winning, seats = ruleset.winning, range(len(own))
    totals = {seat: one.total for seat, one in enumerate(own) if one}
    running = [seat for seat in totals if winning is None or code[winning.eligible](state, seat, [])]
    if ruleset.teams == Teams() and len(running) < len(seats):
        return Result([], [])
    sides, contests = list(dict.fromkeys(tuple(team_of(state, seat)) for seat in running)), []
    for rank in winning.ranks if winning else [None]:
        if len(sides) > 1:
            each = {
                seat: fast[rank.function](state, seat, totals[seat]) if rank else totals[seat]
                for side in sides
                for seat in side
                if seat in totals
            }
            for unknown in unknowns_in(each):
                raise Unseen(unknown)
            values = {seat: sum(each.get(one, 0) for one in side) for side in sides for seat in side}
            best = (min if rank and not rank.highest else max)(values.values())
            sides = [side for side in sides if values[side[0]] == best]
            contests += [(rank, dict(sorted(values.items())))] if rank else []
    return Result(sorted(seat for side in sides for seat in side), contests, len(sides) > 1)


def value(state: "State", name: str, seat: int) -> Value:
    """What a rule reads as `score`, `team`, `partner`, `leaders` or `leader`."""
    fast = state.setting.machine.fast
    if name == "score":
        return (score(state, seat, fast) or Score(0, [])).total
    if name in ("team", "partner"):
        team = [other for other in team_of(state, seat) if other in state.seats]
        return team if name == "team" else next((other for other in team if other != seat), None)
    leaders = [other for other in leading(state, own_scores(state), fast).winners if other in state.seats]
    return leaders if name == "leaders" else leaders[0] if len(leaders) == 1 else None
