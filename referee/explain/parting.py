"""The first step at which two replays of one log go different ways."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from referee.engine.state import State
from referee.logs.script import Script
from referee.notation.write import Writer
from referee.replay.driver import Ending, Replay
from referee.replay.events import Event, News, Scored
from referee.replay.outcome import conclude
from referee.replay.stepper import Care


class Contrast(NamedTuple):
    """One key of the table, in each replay. Of a list, only the items that the other lacks."""

    player: str | None
    key: str
    one: list[str]
    other: list[str]


class Parting(NamedTuple):
    """`rule` is the one that asked for the ruling there. `phase` is None in the scoring."""

    line: int | None
    round: int
    phase: str | None
    rule: str | None
    contrasts: list[Contrast]


class _Moment(NamedTuple):
    """An event, the table after it, and what else it came to. Where the replay stopped, there is no table."""

    event: Event
    state: State | None
    result: object = None


def parting(one: Script, other: Script, ruling: str) -> Parting | None:
    """The two scripts differ in their reading of that ruling."""
    for first, second in zip(_moments(one), _moments(other), strict=False):
        if _summary(first) != _summary(second):
            a, b = first.event, second.event
            rule = next((firing.rule for firing in a.firings + b.firings if ruling in firing.rulings), None)
            alike = type(a) is type(b)
            contrasts = (
                list(_contrasts(first.state, second.state)) if alike and first.state and second.state else []
            )
            return Parting(a.line, a.round, None if isinstance(a, Scored) else a.phase, rule, contrasts)
    return None


def _moments(script: Script) -> Iterator[_Moment]:
    """An entry at a time, so that a long log takes little memory and is left where it parts."""
    replay, moments = Replay(script.setting, script.position, Care.TRACE), list[_Moment]()

    def keep(news: News) -> None:
        if isinstance(news, Event):
            moments.append(_Moment(replay.history.pop(), replay.state.copy()))

    for entry in [*script.entries, None]:
        problem = replay.run([entry], observer=keep) if entry else replay.run((), Ending.RUN_ON, keep)
        yield from moments
        moments.clear()
        if problem:
            yield _Moment(
                Event(problem.line, replay.state.round, replay.state.phase_name), None, problem.verdict
            )
            break
    if (outcome := conclude(script, replay, problem)).begun:
        totals = [score.total if score else None for score in outcome.scores]
        yield _Moment(replay.history[-1], replay.state, (totals, outcome.result.winners))


def _summary(moment: _Moment) -> str:
    """As text, in which one unknown value is like another."""
    state = moment.state
    table = state and (state.ended, state.seats, state.to_move, state.owed, state.game, state.players)
    return repr((type(moment.event), moment.result, table))


def _contrasts(one: State, other: State) -> Iterator[Contrast]:
    writer = Writer(one.setting)
    for (seat, field, mine), (_seat, _field, theirs) in zip(one.fields(), other.fields(), strict=True):
        if field.noted:
            continue
        sides = []
        for value in (mine[field.index], theirs[field.index]):
            if type(value) is dict:
                sides.append([writer.value(field.type, {key: item}) for key, item in value.items()])
            elif field.type.is_list and type(value) is list and not field.ordered:
                sides.append([writer.value(field.type.inner, item) for item in value])
            else:
                sides.append([writer.value(field.type, value)])
        first, second = (Counter(filter(None, side)) for side in sides)
        if first != second:
            player = None if seat is None else one.setting.names[seat]
            yield Contrast(player, field.name, [*(first - second).elements()], [*(second - first).elements()])
