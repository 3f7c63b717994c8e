"""The first step at which two replays of one log go different ways."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from referee.engine.state import State
from referee.engine.trace import Firing
from referee.language.model.values import Unseen
from referee.logs.entries import Entry
from referee.logs.notation.write import Writer
from referee.logs.script import Script
from referee.replay.driver import Ending, Replay
from referee.replay.events import Event, News, Scored
from referee.replay.outcome import conclude
from referee.replay.stepper import Recording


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


class _Source(NamedTuple):
    """A moment is number `at` among those of an entry, or with None, of the log's end."""

    start: Replay
    entry: Entry | None
    at: int


def parting(one: Script, other: Script, ruling: str) -> Parting | None:
    """The two scripts differ in their reading of that ruling."""
    for (first, mine), (second, theirs) in zip(_moments(one), _moments(other), strict=False):
        if not _alike(first, second):
            a, b = first.event, second.event
            firings = _firings(one, mine) + _firings(other, theirs)
            rule = next((firing.rule for firing in firings if ruling in firing.rulings), None)
            alike = type(a) is type(b)
            contrasts = (
                list(_contrasts(first.state, second.state)) if alike and first.state and second.state else []
            )
            return Parting(a.line, a.round, None if isinstance(a, Scored) else a.phase, rule, contrasts)
    return None


def _moments(script: Script) -> Iterator[tuple[_Moment, _Source]]:
    """An entry at a time, so that a long log takes little memory and is left where it parts."""
    replay = Replay(script.setting, script.position, Recording.ROLLBACK)
    for entry in [*script.entries, None]:
        start = replay.checkpoint()
        moments, over = _play(script, replay, entry)
        yield from ((moment, _Source(start, entry, at)) for at, moment in enumerate(moments))
        if over:
            break


def _firings(script: Script, source: _Source) -> list[Firing]:
    """Tracing is slow, so only this entry is played again with it."""
    source.start.stepper.take_care(Recording.TRACE)
    moments, _over = _play(script, source.start, source.entry)
    return moments[source.at].event.firings


def _play(script: Script, replay: Replay, entry: Entry | None) -> tuple[list[_Moment], bool]:
    """The moments of one entry, and whether the replay stops there."""
    moments = []

    def keep(news: News) -> None:
        if isinstance(news, Event):
            moments.append(_Moment(news, replay.state.copy()))

    problem = replay.run([entry], observer=keep) if entry else replay.run((), Ending.RUN_ON, keep)
    if problem:
        stop = Event(problem.line, replay.state.round, replay.state.phase_name)
        moments.append(_Moment(stop, None, problem.verdict))
    elif entry:
        return moments, False
    if (outcome := conclude(script, replay, problem)).begun:
        totals = [score.total if score else None for score in outcome.scores]
        scored = replay.history[-1] if replay.stepper.trace else replay.stepper.event(Scored)
        moments.append(_Moment(scored, replay.state, (totals, outcome.result.winners)))
    return moments, True


def _alike(one: _Moment, other: _Moment) -> bool:
    first, second = _summary(one), _summary(other)
    try:
        return first == second
    except Unseen:
        # As text, one unknown value is like another.
        return repr(first) == repr(second)


def _summary(moment: _Moment) -> object:
    state = moment.state
    table = state and (state.ended, state.seats, state.to_move, state.owed, state.game, state.players)
    return type(moment.event), moment.result, table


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
